"""Sets every block beside PyTorch's and ONNX Runtime's, checks that all compute the same, and prints their ratios."""

import argparse
import csv
import hashlib
import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
os.environ.setdefault("TORCHINDUCTOR_FREEZING", "1")

import onnxruntime
import torch
from blocks import BLOCKS, RANDOM, TWO_INPUTS, UPDATES, Block, Parameters, Shape, pattern
from common import HERE, Table, median_seconds, options, run_benchmarks
from torch import Tensor

SIZES = ["small", "usual", "large", "odd", "single"]
PEERS = ["eager", "compiled", "onnxruntime"]
Pass = Callable[[], Any]


class Exported(torch.nn.Module):
    def __init__(self, block: Block) -> None:
        super().__init__()
        self.block = block

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.block(*inputs)


def onnx_pass(given: argparse.Namespace, name: str, block: Block, inputs: tuple[Tensor, ...]) -> Pass:
    # An export takes far longer than its timing, so it is kept for as long as its source stays the same.
    source = hashlib.sha256((HERE / "blocks.py").read_bytes() + torch.__version__.encode()).hexdigest()[:12]
    file = given.bin.parent / "onnx" / source / f"{name}-{'x'.join(map(str, inputs[0].shape))}.onnx"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        torch.onnx.export(Exported(block).eval(), inputs, file, verbose=False, external_data=False)
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = given.threads
    session = onnxruntime.InferenceSession(file, settings)
    named = {place.name: x.numpy() for place, x in zip(session.get_inputs(), inputs, strict=True)}
    return lambda: session.run(None, named)[0]


def peer_pass(given: argparse.Namespace, name: str, shape: Shape, kind: str, peer: str) -> Pass:
    training = kind == "backward"
    torch.set_grad_enabled(training)
    torch.compiler.reset()
    p = Parameters(training)
    block = (BLOCKS | UPDATES)[name](p, shape)
    inputs = tuple(pattern(shape, stream).requires_grad_(training) for stream in (0, 50)[: 1 + (name in TWO_INPUTS)])
    if peer == "onnxruntime":
        return onnx_pass(given, name, block, inputs)
    seed = pattern(tuple(block(*inputs).shape), 1) if training else None
    if peer == "compiled":
        block = torch.compile(block, dynamic=False)
    if not training:
        return lambda: block(*inputs)
    wanted, nothing = [*inputs, *(value for value in p.made if value.requires_grad)], torch.zeros(0)

    def gradients() -> Tensor:
        found = torch.autograd.grad(block(*inputs), wanted, seed, allow_unused=True)[0]
        return nothing if found is None else found

    return gradients


def agrees(name: str, ours: dict[str, Any], theirs: Any) -> bool:
    values = torch.as_tensor(theirs).detach().double().flatten()
    norm, probe = float(values.norm()), float(values @ pattern((len(values),), 99).double())
    if name in RANDOM:
        return abs(ours["norm"] - norm) <= 0.2 * norm
    # Rounding that flips a ReLU or a pick moves a gradient by more than itself.
    return max(abs(ours["norm"] - norm), abs(ours["probe"] - probe)) <= 5e-3 * norm + 1e-7


def time_peer(given: argparse.Namespace, ours: dict[str, Any], peer: str) -> float:
    name, kind, _, _, extents, _ = ours["name"].split("/")
    bags, length, width = map(int, extents.split("x"))
    once = peer_pass(given, name, (bags, length, width), kind, peer)
    if not agrees(name, ours, once()):
        sys.exit(f"{ours['name']}: we and {peer} differ")
    time.sleep(0.02)  # the threads of the library before this one stop spinning
    return 1e6 * median_seconds(once, given.seconds)


def compare(given: argparse.Namespace, name: str, log: Any) -> dict[str, list[float]]:
    """The ratios at each size: forward, then for a training pass."""
    passes = "backward" if name in RANDOM else "[a-z]+"
    found: dict[str, list[float]] = {size: [] for size in given.sizes}
    flags = f"--benchmark_min_time={given.seconds}", f"--threads={given.threads}"
    for ours in run_benchmarks(given.bin / "bench_blocks", f"^{name}/{passes}/cpu/({'|'.join(given.sizes)})/", *flags):
        _, kind, _, size, *_ = ours["name"].split("/")
        # ONNX Runtime does not train, and a time encoding has no input there, so it would only copy a constant.
        able = PEERS if kind == "forward" and name != "time_encoding" else PEERS[:2]
        times = {peer: time_peer(given, ours, peer) for peer in given.peers if peer in able}
        log.writerow([name, kind, size, ours["real_time"], *map(times.get, PEERS)])
        found[size].append(min(times.values()) / ours["real_time"])
    return found


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--only", nargs="+", choices=BLOCKS | UPDATES, default=list(BLOCKS | UPDATES))
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS)
    parser.add_argument("--seconds", type=float, default=0.05)
    given = parser.parse_args()
    torch.set_flush_denormal(True)
    torch.set_num_threads(given.threads)
    table = Table("Block", *given.sizes)
    by_size: dict[str, list[float]] = {size: [] for size in given.sizes}
    with Path(given.bin.parent, "block-times.csv").open("w", buffering=1) as file:
        log = csv.writer(file, lineterminator="\n")
        log.writerow(["block", "pass", "size", *(f"{side}_us" for side in ["anomlet", *PEERS])])
        for name in given.only:
            found = compare(given, name, log)
            table.row(name, *(" / ".join(map(table.ratio, ratios)) for ratios in found.values()))
            by_size = {size: by_size[size] + found[size] for size in given.sizes}
    table.row("Geometric mean", *(f"{statistics.geometric_mean(ratios):.2f}" for ratios in by_size.values()))
    table.close()


if __name__ == "__main__":
    main()
