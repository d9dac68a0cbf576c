"""Sets ROC-AUC and average precision beside the libraries that compute them, on synthetic float32 scores.

Every side has one thread, and we have no tuning flags. The peers get their inputs in their own formats.
"""

import itertools
import os
import sys
import tempfile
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
from common import Table, figure, median_seconds, options, run_benchmarks

# torcheval still asks for TorchScript, which PyTorch has dropped.
vars(torch.jit).setdefault("script", lambda function: function)
import torcheval.metrics.functional


def peers(labels: Any, scores: Any) -> dict[str, dict[str, Callable[[], float]]]:
    frame = polars.DataFrame({"label": labels.astype(np.uint32), "score": scores})
    flags = polars.Series(labels)
    tensors = torch.from_numpy(scores), torch.from_numpy(labels).long()
    return {
        "roc_auc": {
            "scikit-learn": lambda: sklearn.metrics.roc_auc_score(labels, scores),
            "scors": lambda: scors.roc_auc(labels, scores),
            "rapidstats": lambda: rapidstats.metrics.roc_auc(flags, frame["score"]),
            "polars-ds": lambda: frame.select(polars_ds.query_roc_auc("label", "score")).item(),
            "torcheval": lambda: torcheval.metrics.functional.binary_auroc(*tensors).item(),
        },
        "average_precision": {
            "scikit-learn": lambda: sklearn.metrics.average_precision_score(labels, scores),
            "scors": lambda: scors.average_precision(labels, scores),
            "rapidstats": lambda: rapidstats.metrics.average_precision(flags, frame["score"]),
            "torcheval": lambda: torcheval.metrics.functional.binary_auprc(*tensors).item(),
        },
    }


def time_ours(program: Path, metric: str, labels: Any, scores: Any) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, "labels.npy"), Path(folder, "scores.npy")]
        np.save(files[0], labels)
        np.save(files[1], scores)
        return run_benchmarks(program, f"^{metric}/", "--benchmark_min_time=0.2", *files)[0]


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--sizes", type=float, nargs="+", default=[1e3, 1e6, 1e7])
    given = parser.parse_args()
    table = Table(
        "Metric", "Scores", "Fastest peer", "Samples", "anomlet", "Peer", "Ratio", "To scikit-learn", labels=3
    )
    for metric, size, tied in itertools.product(("roc_auc", "average_precision"), map(int, given.sizes), (False, True)):
        random = np.random.default_rng(0)
        labels = random.random(size, np.float32) < (0.01 if tied else 0.5)
        scores = 1 / (1 + np.exp(1 - random.standard_normal(size, np.float32) - labels))
        scores = scores.round(2) if tied else scores
        row = time_ours(given.bin / "bench_metrics", metric, labels, scores)
        ours, times = row["real_time"] / 1000, {}
        for name, call in peers(labels, scores)[metric].items():
            if size > 1e6 and name in ("scikit-learn", "torcheval"):  # the slowest by far
                continue
            times[name] = 1000 * median_seconds(call, 0.2)
            if abs((theirs := call()) - row["value"]) > (1e-10 if name == "scikit-learn" else 1e-3):
                (sys.exit if name == "scikit-learn" else sys.stderr.write)(f"{name}: {theirs}; we: {row['value']}\n")
        best = min(times, key=times.__getitem__)
        kind = "100 values, 1% positive" if tied else "distinct, balanced"
        against = f"{times['scikit-learn'] / ours:.0f}" if "scikit-learn" in times else ""
        table.row(
            metric, kind, best, f"{size:,}", figure(ours), figure(times[best]), table.ratio(times[best] / ours), against
        )
    table.close()


if __name__ == "__main__":
    main()
