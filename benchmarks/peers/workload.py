"""One job for a video model: its data, our time for it, and whether our program computes what PyTorch does."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from common import run, run_benchmarks
from models import MODELS, save_weights

TOLERANCE = {"float32": 1e-4, "int16": 2e-3, "tf32": 2e-2, "bfloat16": 1e-1}


@dataclass(frozen=True)
class Workload:
    model: str
    job: str
    shape: tuple[int, ...]  # bags or cameras, crops, snippets, width

    def title(self) -> str:
        return f"{MODELS[self.model].title} {self.job}"

    def save(self, folder: Path) -> None:
        save_weights(MODELS[self.model].weights(self.shape[3]), folder)
        np.save(folder / "batch.npy", np.random.default_rng(0).random(self.shape, np.float32))


@dataclass(frozen=True)
class Ours:
    bin: Path
    threads: int
    backend: str = "cpu"
    precision: str = "float32"

    def time(self, work: Workload) -> list[dict[str, Any]]:
        """Google Benchmark's rows for three runs, and then for their median."""
        pattern = f"/{self.backend}/{self.precision}/"
        words = "--benchmark_repetitions=3", f"--threads={self.threads}", work.job, *work.shape
        rows = run_benchmarks(self.bin / f"bench_{work.model}", pattern, *words)
        return [row for row in rows if row.get("aggregate_name", "median") == "median"]

    def check(self, work: Workload, folder: Path, scores: Iterable[Any]) -> float:
        """Runs our program on what `work.save` wrote, and gives its distance from the peers' scores or first loss."""
        batch = np.load(folder / "batch.npy")
        for i, bag in enumerate(batch):
            np.save(folder / f"bag{i}.npy", bag)
        program, weights = self.bin / work.model, folder / "weights.safetensors"
        flags = ["--layout=crop,time", f"--backend={self.backend}", f"--precision={self.precision}"]
        flags += [f"--out={folder / self.precision}"]
        if work.job == "score":
            run(program, "score", "--weights", weights, *flags, folder / "bag0.npy")
            error = np.max([abs(np.load(folder / self.precision / "bag0.npy") - each).max() for each in scores])
        else:
            model, half = MODELS[work.model], len(batch) // 2
            (folder / "bags.list").write_text("".join(f"bag{i}.npy {i // half}\n" for i in range(len(batch))))
            flags += [f"--{name}={value}" for name, value in model.without_chance.items()]
            flags += ["--recipe=released", "--no-shuffle", "--json", "--steps=1"]
            flags += [f"--batch={half}", f"--segments={work.shape[2]}"]
            ours = json.loads(run(program, "train", "--list", folder / "bags.list", "--init", weights, *flags))["loss"]
            terms = model.loss(model.weights(work.shape[3]), torch.from_numpy(batch), **model.without_chance)
            error = abs(ours / float(sum(terms.values())) - 1)
        if not error <= TOLERANCE[self.precision]:
            raise RuntimeError(f"{work}: we and the peers differ by {error}")
        return float(error)
