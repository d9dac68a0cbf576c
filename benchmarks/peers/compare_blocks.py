"""Sets every block beside PyTorch's in one run, checks that both compute the same, and prints a table of ratios."""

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

os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
os.environ.setdefault("TORCHINDUCTOR_FREEZING", "1")

import torch
from blocks import BLOCKS, RANDOM, Parameters, Shape, pattern
from torch import Tensor

SIZES = ["small", "usual", "large", "odd", "single"]


def peer_pass(name: str, shape: Shape, training: bool, compiled: bool) -> Callable[[], Tensor]:
    p = Parameters(training)
    block, x = BLOCKS[name](p, shape), pattern(shape, 0).requires_grad_(training)
    torch.set_grad_enabled(training)
    seed = pattern(tuple(block(x).shape), 1)
    if compiled:
        torch.compiler.reset()
        block = torch.compile(block, dynamic=False)
    if not training:
        return lambda: block(x)
    wanted, nothing = [x] + [value for value in p.made if value.requires_grad], torch.zeros(0)

    def gradients() -> Tensor:
        found = torch.autograd.grad(block(x), wanted, seed, allow_unused=True)[0]
        return nothing if found is None else found

    return gradients


def median_microseconds(once: Callable[[], Tensor], seconds: float) -> float:
    once()
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < 3 or time.perf_counter() < end:
        start = time.perf_counter()
        once()
        times.append(time.perf_counter() - start)
    return 1e6 * statistics.median(times)


def agrees(name: str, ours: dict[str, Any], theirs: Tensor) -> bool:
    values = theirs.detach().double().flatten()
    norm, probe = float(values.norm()), float(values @ pattern((len(values),), 99).double())
    if name in RANDOM:
        return abs(ours["norm"] - norm) <= 0.2 * norm
    # Rounding that flips a ReLU or a pick moves a gradient by more than itself.
    return max(abs(ours["norm"] - norm), abs(ours["probe"] - probe)) <= 5e-3 * norm + 1e-7


def compare(given: argparse.Namespace, name: str) -> dict[tuple[str, str], float]:
    passes = "backward" if name in RANDOM else "(forward|backward)"
    flags = [
        f"--benchmark_filter=^{name}/{passes}/cpu/({'|'.join(given.sizes)})/",
        f"--benchmark_min_time={given.seconds}",
    ]
    threads = os.environ | {"OMP_NUM_THREADS": str(given.threads)}
    output = subprocess.check_output([given.bin / "bench_blocks", "--benchmark_format=json", *flags], env=threads)
    ratios = {}
    for ours in json.loads(output)["benchmarks"]:
        _, kind, _, size, extents, _ = ours["name"].split("/")
        bags, length, width = map(int, extents.split("x"))
        times = []
        for compiled in [False, True] if size in given.compiled else [False]:
            once = peer_pass(name, (bags, length, width), kind == "backward", compiled)
            if not agrees(name, ours, once()):
                sys.exit(f"{ours['name']}: we and the peer differ")
            times.append(median_microseconds(once, given.seconds))
        ratios[kind, size] = min(times) / ours["real_time"]
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=BLOCKS, default=list(BLOCKS))
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--compiled", nargs="*", choices=SIZES, default=SIZES, help="the sizes to try torch.compile at")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--seconds", type=float, default=0.1)
    given = parser.parse_args()
    torch.set_flush_denormal(True)
    torch.set_num_threads(given.threads)
    print(f"PyTorch {torch.__version__}, {given.threads} threads. Times the fastest peer: forward / training pass.\n")
    print(f"| Block | {' | '.join(given.sizes)} |\n|---|{'--:|' * len(given.sizes)}", flush=True)
    found: list[tuple[str, float]] = []
    for name in given.only:
        ratios = compare(given, name)
        found += [(size, ratio) for (_, size), ratio in ratios.items()]
        cells = [
            " / ".join(
                f"{ratios[kind, size]:.1f}" if (kind, size) in ratios else "-" for kind in ("forward", "backward")
            )
            for size in given.sizes
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    means = [statistics.geometric_mean(ratio for own, ratio in found if own == size) for size in given.sizes]
    print(f"| Geometric mean | {' | '.join(f'{mean:.2f}' for mean in means)} |")
    every = [ratio for _, ratio in found]
    slower = sum(ratio < 1 for ratio in every)
    print(f"\nOver all {len(every)} rows: {statistics.geometric_mean(every):.2f}; {slower} are slower than a peer.")


if __name__ == "__main__":
    main()
