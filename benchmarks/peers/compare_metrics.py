"""Sets ROC-AUC beside the libraries that compute it, in one run, on synthetic float32 scores, and prints a table.

Every side has one thread, and we have no tuning flags. The peers get their inputs in their own formats.
"""

import argparse
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

for threads in ("POLARS_MAX_THREADS", "RAYON_NUM_THREADS", "OMP_NUM_THREADS"):
    os.environ.setdefault(threads, "1")

import numpy as np
import polars
import polars_ds
import rapidstats.metrics
import scors
import sklearn.metrics
import torch

# torcheval still asks for TorchScript, which PyTorch has dropped.
vars(torch.jit).setdefault("script", lambda function: function)
import torcheval.metrics.functional


def peers(labels: Any, scores: Any) -> dict[str, Callable[[], float]]:
    frame = polars.DataFrame({"label": labels.astype(np.uint32), "score": scores})
    flags = polars.Series(labels)
    tensors = torch.from_numpy(scores), torch.from_numpy(labels).long()
    return {
        "scikit-learn": lambda: sklearn.metrics.roc_auc_score(labels, scores),
        "scors": lambda: scors.roc_auc(labels, scores),
        "rapidstats": lambda: rapidstats.metrics.roc_auc(flags, frame["score"]),
        "polars-ds": lambda: frame.select(polars_ds.query_roc_auc("label", "score")).item(),
        "torcheval": lambda: torcheval.metrics.functional.binary_auroc(*tensors).item(),
    }


def timed(call: Callable[[], float]) -> tuple[float, float]:
    """The best time in seconds, and the result."""
    times: list[float] = []
    while sum(times) < 0.3 or (len(times) < 3 and sum(times) < 4):
        start = time.perf_counter()
        value = call()
        times.append(time.perf_counter() - start)
    return min(times), value


def time_ours(program: Path, labels: Any, scores: Any) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, "labels.npy"), Path(folder, "scores.npy")]
        np.save(files[0], labels)
        np.save(files[1], scores)
        row = json.loads(subprocess.check_output([program, "--benchmark_format=json", *files]))["benchmarks"][0]
    return row["real_time"] / 1e9, row["value"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True)
    parser.add_argument("--sizes", type=float, nargs="+", default=[1e3, 3e4, 1e6, 1e7])
    given = parser.parse_args()
    print("| Samples | Positives | Scores | anomlet, ms | Fastest peer | Ratio | Ratio to scikit-learn |")
    print("|--:|--:|---|--:|---|--:|--:|")
    for size, share, tied in itertools.product(map(int, given.sizes), (0.01, 0.5), (False, True)):
        random = np.random.default_rng(0)
        labels = random.random(size, np.float32) < share
        scores = 1 / (1 + np.exp(1 - random.standard_normal(size, np.float32) - labels))
        scores = scores.round(2) if tied else scores
        ours, value = time_ours(given.bin / "bench_metrics", labels, scores)
        times = {}
        for name, call in peers(labels, scores).items():
            if size <= 1e7 or name not in ("scikit-learn", "torcheval"):  # the slowest by far
                times[name], theirs = timed(call)
                if abs(theirs - value) > (1e-10 if name == "scikit-learn" else 1e-3):
                    print(f"{name} gives {theirs} where we give {value}", file=sys.stderr)
        best = min(times, key=times.__getitem__)
        against = f"{times['scikit-learn'] / ours:.0f}" if "scikit-learn" in times else ""
        cells = [f"{size:,}", f"{share:.0%}", "100 values" if tied else "distinct", f"{1000 * ours:.3g}", best]
        print("|", " | ".join([*cells, f"{times[best] / ours:.1f}", against]), "|", flush=True)


if __name__ == "__main__":
    main()
