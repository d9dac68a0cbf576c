"""Sets the video models beside their peers in one run, checks that both compute the same, and prints a table."""

import argparse
import json
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from common import Table, figure, options, run, run_benchmarks, run_peer
from models import MODELS, save_weights


@dataclass(frozen=True)
class Workload:
    model: str
    job: str
    shape: tuple[int, int, int, int]
    groups: str  # which of headline, full and gpu run it


WORKLOADS = [
    Workload("rtfm", "train", (16, 10, 32, 2048), "headline full"),
    Workload("rtfm", "train", (64, 10, 32, 2048), "full gpu"),
    Workload("rtfm", "train", (64, 1, 32, 1024), "full"),
    Workload("rtfm", "train", (4, 1, 32, 64), "full"),
    Workload("rtfm", "score", (1, 10, 240, 2048), "headline full"),
    Workload("rtfm", "score", (1, 10, 2001, 2048), "full gpu"),
    Workload("rtfm", "score", (1, 10, 32, 2048), "full gpu"),
    Workload("rtfm", "score", (1, 5, 77, 1000), "full"),
    Workload("rtfm", "score", (1, 1, 32, 1024), "full"),
    Workload("rtfm", "score", (1, 1, 1, 2048), "full"),
    Workload("urdmu", "train", (32, 1, 200, 1024), "headline full"),
    Workload("urdmu", "train", (128, 1, 200, 1024), "gpu"),
    Workload("urdmu", "train", (6, 1, 37, 1000), "full"),
    Workload("urdmu", "score", (1, 10, 240, 1024), "headline full"),
    Workload("urdmu", "score", (1, 1, 6749, 1024), "full gpu"),
    Workload("urdmu", "score", (1, 5, 77, 1000), "full"),
    Workload("urdmu", "score", (1, 1, 32, 1024), "full gpu"),
    Workload("bn_wvad", "train", (32, 1, 200, 1024), "full"),
    Workload("bn_wvad", "score", (1, 10, 240, 1024), "full"),
]
PEERS = ["eager", "compiled", "onnxruntime"]
TOLERANCE = {"float32": 1e-4, "tf32": 2e-2, "bfloat16": 1e-1}


def check_agreement(given: argparse.Namespace, work: Workload, folder: Path, peers: list[str]) -> None:
    batch = np.load(folder / "batch.npy")
    for i, bag in enumerate(batch):
        np.save(folder / f"bag{i}.npy", bag)
    program = given.bin / work.model
    flags = [
        "--layout",
        "crop,time",
        "--backend",
        given.device,
        "--precision",
        given.precision,
        "--out",
        folder / "ours",
    ]
    weights = folder / "weights.safetensors"
    if work.job == "score":
        run(program, "score", "--weights", weights, *flags, folder / "bag0.npy")
        error = max(abs(np.load(folder / "ours/bag0.npy") - np.load(folder / f"{peer}.npy")).max() for peer in peers)
    else:
        model, half = MODELS[work.model], len(batch) // 2
        (folder / "bags.list").write_text("".join(f"bag{i}.npy {i // half}\n" for i in range(len(batch))))
        flags += [f"--{name}={value}" for name, value in model.without_chance.items()]
        flags += [
            "--recipe=released",
            "--no-shuffle",
            "--json",
            "--steps=1",
            f"--batch={half}",
            f"--segments={work.shape[2]}",
        ]
        ours = json.loads(run(program, "train", "--list", folder / "bags.list", "--init", weights, *flags))["loss"]
        start = model.weights(work.shape[3])
        error = abs(ours / float(sum(model.loss(start, torch.from_numpy(batch), **model.without_chance).values())) - 1)
    if not error <= TOLERANCE[given.precision]:
        sys.exit(f"{work}: we and the peers differ by {error}")


def compare(given: argparse.Namespace, work: Workload, folder: Path, table: Table) -> None:
    save_weights(MODELS[work.model].weights(work.shape[3]), folder)
    np.save(folder / "batch.npy", np.random.default_rng(0).random(work.shape, np.float32))
    on_host = given.device == "cpu"
    names = PEERS if work.job == "score" and on_host else PEERS[:2]
    flags = [f"--{name}={getattr(given, name)}" for name in ("threads", "seconds", "device", "precision")]
    peers = {name: run_peer("video_peer.py", work.model, work.job, name, folder, *flags) for name in names}
    first, *_, ours = [
        row
        for row in run_benchmarks(
            given.bin / f"bench_{work.model}",
            "/cpu/" if on_host else f"/cuda/{given.precision}/",
            "--benchmark_repetitions=3",
            f"--threads={given.threads}",
            work.job,
            *work.shape,
        )
        if row.get("aggregate_name", "median") == "median"
    ]
    check_agreement(given, work, folder, names)

    times = {name: 1000 * peer["seconds"] for name, peer in peers.items()}
    cells = [figure(ours["real_time"]), f"{ours['floor']:.2f}", *(figure(times.get(name)) for name in PEERS)]
    memory = f"{first['peak_mib']:,.0f} / {min(peer['peak_mib'] for peer in peers.values()):,.0f}"
    table.row(
        f"{MODELS[work.model].title} {work.job}",
        list(work.shape),
        *cells,
        table.ratio(min(times.values()) / ours["real_time"]),
        memory if on_host and work.job == "train" else "",
    )


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--group", choices=["headline", "full", "gpu"], default="full")
    parser.add_argument("--only", default="", help="only rows whose model and job contain this")
    parser.add_argument("--seconds", type=float, default=2)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--precision", choices=TOLERANCE, default="float32")
    given = parser.parse_args()
    table = Table(
        "Job", "Shape", "anomlet", "Floor", "Eager", "Compiled", "ONNX Runtime", "Ratio", "Peak MiB", labels=2
    )
    for work in WORKLOADS:
        if given.group in work.groups and given.only in f"{work.model} {work.job}":
            with tempfile.TemporaryDirectory() as folder:
                compare(given, work, Path(folder), table)
    table.close()


if __name__ == "__main__":
    main()
