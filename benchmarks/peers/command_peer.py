"""Whole jobs as a Python user would script them: command_peer.py JOB MODEL FOLDER THREADS.

Each job imports only what it needs, since starting is part of its time.
"""

import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")

import numpy as np
from runtimes import RUNTIMES, open_runtime

STEPS, BATCH, SEGMENTS = 10, 4, 32


def listed(folder: Path) -> list[Path]:
    return [folder / line.split()[0] for line in (folder / "videos.list").read_text().splitlines()]


def score_each(folder: Path, peer: str, score: Callable[[Any], Any]) -> None:
    (folder / peer).mkdir(exist_ok=True)
    for file in listed(folder):
        np.save(folder / peer / file.name, score(np.load(file)[None])[0])


def runtime_score(runtime: str, model: str, folder: Path, threads: int) -> None:
    score_each(folder, runtime, open_runtime(runtime, folder, threads))


def torch_score(model: str, folder: Path, threads: int) -> None:
    import torch
    from models import MODELS

    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    weights = torch.load(folder / "weights.pt", mmap=True)
    score_each(folder, "torch", lambda x: MODELS[model].score(weights, torch.from_numpy(x)).numpy())


def torch_train(model: str, folder: Path, threads: int) -> None:
    import torch
    from models import MODELS, optimiser_for

    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    videos = (torch.from_numpy(np.load(file)) for file in listed(folder))
    bags = torch.stack([torch.nn.functional.adaptive_avg_pool2d(x, (SEGMENTS, None)) for x in videos])
    weights, half = torch.load(folder / "weights.pt"), len(bags) // 2
    optimiser = optimiser_for(MODELS[model], weights)
    for _ in range(STEPS):
        drawn = torch.cat([torch.randperm(half)[:BATCH] + first for first in (0, half)])
        optimiser.zero_grad()
        torch.stack(list(MODELS[model].loss(weights, bags[drawn]).values())).sum().backward()
        optimiser.step()
    torch.save(weights, folder / "trained.pt")


def pyg_score(model: str, folder: Path, threads: int) -> None:
    import argparse

    import torch
    from stream_peer import pyg_pass

    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    table = np.loadtxt(folder / "events.csv", delimiter=",", skiprows=1)
    pyg_pass(argparse.Namespace(job="score", peer="eager", features=1), table, torch.zeros(len(table), 1))()


def evaluate(library: Any, names: tuple[str, str], folder: Path) -> None:
    files = sorted((folder / "scores").iterdir())
    scores = np.concatenate([np.load(file) for file in files]).repeat(16)
    labels = np.concatenate([np.load(folder / "labels" / file.name) for file in files])
    print(*(getattr(library, name)(labels, scores) for name in names))


def sklearn_evaluate(model: str, folder: Path, threads: int) -> None:
    import sklearn.metrics

    evaluate(sklearn.metrics, ("roc_auc_score", "average_precision_score"), folder)


def scors_evaluate(model: str, folder: Path, threads: int) -> None:
    import scors

    evaluate(scors, ("roc_auc", "average_precision"), folder)


JOBS: dict[str, Callable[[str, Path, int], None]] = {
    job.__name__: job for job in (torch_score, torch_train, pyg_score, sklearn_evaluate, scors_evaluate)
}
JOBS |= {runtime: partial(runtime_score, runtime) for runtime in RUNTIMES}

if __name__ == "__main__":
    JOBS[sys.argv[1]](sys.argv[2], Path(sys.argv[3]), int(sys.argv[4]))
