"""Times one step of a video model on a GPU, ours and then PyTorch's in each way, and checks that they agree.

Each time is added to a table as soon as it is known, and one that fails does not stop the next. ./dev gpu time runs it.
Live, the peers rescore a sliding window with the published network and ours has a look-ahead, so the scores differ.
"""

import argparse
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from common import figure, median_seconds, options
from models import MODELS
from torch_steps import ON_GPU, Peer
from workload import TOLERANCE, Ours, Workload

HEADER = "| Job | Shape | Precision | Run by | ms | Over ours |\n|---|---|---|---|--:|--:|\n"


class Results:
    def __init__(self, file: Path, *labels: object) -> None:
        self.file, self.labels, self.failed = file, labels, False
        if not file.exists():
            file.write_text(HEADER)

    def add(self, *cells: object) -> None:
        line = f"| {' | '.join(map(str, (*self.labels, *cells)))} |"
        print(line, flush=True)
        with self.file.open("a") as table:
            print(line, file=table)

    @contextmanager
    def attempt(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception:
            traceback.print_exc()
            self.failed = True
            self.add(name, "FAILED", "")


def peer_step(given: argparse.Namespace, way: str, folder: Path) -> Callable[[], Any]:
    torch.compiler.reset()
    weights, x = torch.load(folder / "weights.pt", "cuda"), torch.from_numpy(np.load(folder / "batch.npy"))
    return Peer(MODELS[given.model], ON_GPU[way], "cuda", given.precision).step(given.job, weights, x)


def compare(given: argparse.Namespace, work: Workload, folder: Path) -> bool:
    ours = Ours(given.bin, given.threads, "cuda", given.precision)
    results = Results(given.table, work.title(), list(work.shape), given.precision)
    our_ms, outputs = None, []
    with results.attempt("anomlet"):
        median = ours.time(work)[-1]
        our_ms = median["real_time"]
        results.add(f"anomlet, at {median['floor']:.2f} of the floor", figure(our_ms), "")
    for way in ON_GPU:
        with results.attempt(f"PyTorch {way}"):
            once = peer_step(given, way, folder)
            ms = 1000 * median_seconds(once, given.seconds)
            if not np.isfinite(output := once()).all():
                raise RuntimeError("its result is not finite")
            outputs.append(output)
            results.add(f"PyTorch {way}", figure(ms), f"{ms / our_ms:.2f}" if our_ms else "")
            del once
            torch.cuda.empty_cache()
    if work.job != "live":
        with results.attempt("the check that we agree with PyTorch"):
            print(f"We differ from PyTorch by {ours.check(work, folder, outputs):.1e}.")
    return not results.failed


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("model", choices=MODELS)
    parser.add_argument("job", choices=["train", "score", "live"])
    parser.add_argument("shape", type=int, nargs=4, help="bags or cameras, crops, snippets and width")
    parser.add_argument("--precision", choices=TOLERANCE, required=True)
    parser.add_argument("--seconds", type=float, default=0.5)
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("--table", type=Path, help="the Markdown file to add to")
    task.add_argument("--compile", action="store_true", help="time nothing, and only fill torch.compile's cache")
    given = parser.parse_args()
    work = Workload(given.model, given.job, tuple(given.shape))
    with tempfile.TemporaryDirectory() as name:
        work.save(folder := Path(name))
        if given.compile:
            for way in (way for way in ON_GPU if ON_GPU[way].compile_mode):
                peer_step(given, way, folder)
        elif not compare(given, work, folder):
            sys.exit(1)


if __name__ == "__main__":
    main()
