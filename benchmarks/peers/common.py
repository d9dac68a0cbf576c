"""What every comparison shares: its options, its clock, our side's results and the table that it prints."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--bin", type=Path, required=True)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    return parser


def run(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def run_peer(script: str, *arguments: object) -> dict[str, float]:
    """A peer in a process of its own, which prints its result last."""
    return json.loads(run(sys.executable, HERE / script, *arguments).splitlines()[-1])


def run_benchmarks(program: Path, pattern: str, *arguments: object) -> list[dict[str, Any]]:
    flags = ["--benchmark_format=json", f"--benchmark_filter={pattern}"]
    return json.loads(run(program, *flags, *arguments))["benchmarks"]


def median_seconds(once: Callable[[], object], budget: float, least: int = 3) -> float:
    """Of at least `least` calls. If that is several, one more comes first, to warm up."""
    if least > 1:
        once()
    times: list[float] = []
    end = time.perf_counter() + budget
    while len(times) < least or time.perf_counter() < end:
        start = time.perf_counter()
        once()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def figure(value: float | None) -> str:
    return "" if value is None else f"{value:,.0f}" if value >= 999.5 else f"{value:.3g}"


class Table:
    """Prints Markdown a row at a time. The first `labels` columns are text, and the rest numbers."""

    def __init__(self, *columns: str, labels: int = 1) -> None:
        self.ratios: list[float] = []
        self.row(*columns)
        print(f"|{'---|' * labels}{'--:|' * (len(columns) - labels)}")

    def row(self, *cells: object) -> None:
        print("|", " | ".join(map(str, cells)), "|", flush=True)

    def ratio(self, ratio: float) -> str:
        """Counts a ratio, and gives its cell."""
        self.ratios.append(ratio)
        text = f"{ratio:.2f}" if ratio < 2 else f"{ratio:.1f}" if ratio < 10 else f"{ratio:.0f}"
        return f"**{text}**" if ratio < 1 else text

    def close(self) -> None:
        if self.ratios:
            mean, losses = statistics.geometric_mean(self.ratios), sum(ratio < 1 for ratio in self.ratios)
            print(f"\nGeometric mean of {len(self.ratios)} ratios: {mean:.2f}. Below 1: {losses or 'none'}.\n")
