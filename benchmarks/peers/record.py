"""Runs comparisons in turn, and puts their tables in docs/results/benchmarks.md.

Options after a single subject go to it. Such a run is not the one that the page describes, so it only prints.
"""

import argparse
import os
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from common import HERE

SUBJECTS = {
    "precisions": ["openvino", "nncf", "onnxruntime", "torch"],
    "video": ["torch", "onnxruntime"],
    "commands": ["torch", "onnxruntime", "torch_geometric", "scikit-learn", "scors"],
    "threads": ["numpy"],
    "live": ["onnxruntime"],
    "streams": ["torch", "torch_geometric"],
    "blocks": ["torch", "onnxruntime"],
    "metrics": ["scikit-learn", "scors", "rapidstats", "polars-ds", "torcheval"],
    "readers": ["numpy", "safetensors", "polars"],
}
PAGE = HERE.parent.parent / "docs/results/benchmarks.md"


def machine() -> str:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{named[1] if named else os.uname().machine}, {len(os.sched_getaffinity(0))} cores"


def compare(subject: str, options: list[str]) -> str:
    command = [sys.executable, str(HERE / f"compare_{subject}.py"), *options]
    table = ""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout or []:
            print(line, end="", flush=True)
            table += line
    if process.returncode != 0:
        sys.exit(process.returncode)
    return table


def record(subject: str, table: str) -> None:
    peers = ", ".join(f"{name} {version(name).split('+')[0]}" for name in SUBJECTS[subject])
    before, opening, rest = PAGE.read_text().partition(f"<!-- ./dev bench {subject} -->\n")
    PAGE.write_text(f"{before}{opening}{table.rstrip()} {machine()}; {peers}.\n{rest[rest.index('<!-- end -->') :]}")


def main() -> None:
    parser = argparse.ArgumentParser("./dev bench", description=__doc__)
    parser.add_argument("--bin", required=True, help=argparse.SUPPRESS)
    parser.add_argument("subject", nargs="?", choices=SUBJECTS, help="the default is all of them")
    parser.add_argument("options", nargs=argparse.REMAINDER)
    given = parser.parse_args()
    for subject in [given.subject] if given.subject else SUBJECTS:
        table = compare(subject, ["--bin", given.bin, *given.options])
        if not given.options:
            record(subject, table)


if __name__ == "__main__":
    main()
