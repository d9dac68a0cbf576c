"""Sets the video models beside their peers in one run, checks that both compute the same, and prints a table."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import video_models
from models import MODELS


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
    Workload("urdmu", "score", (1, 1, 32, 1024), "full gpu"),
]
TOLERANCE = {"float32": 1e-4, "tf32": 2e-2, "bfloat16": 1e-1}


def run(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE, text=True).stdout


def save_weights(weights: video_models.Weights, folder: Path) -> None:
    """For both sides. A GPU host may have no safetensors package."""
    torch.save(weights, folder / "weights.pt")
    header, end = {}, 0
    for name, value in weights.items():
        header[name] = {"dtype": "F32", "shape": list(value.shape), "data_offsets": [end, end := end + value.nbytes]}
    text = json.dumps(header).encode()
    values = b"".join(value.numpy().tobytes() for value in weights.values())
    (folder / "weights.safetensors").write_bytes(len(text).to_bytes(8, "little") + text + values)


def time_ours(given: argparse.Namespace, work: Workload) -> tuple[float, float]:
    """The median time in seconds, and the peak memory in MiB."""
    backend = "cpu" if given.device == "cpu" else f"cuda/{given.precision}"
    flags = [f"--benchmark_filter=/{backend}/", "--benchmark_format=json", "--benchmark_repetitions=3"]
    output = run(given.bin / f"bench_{work.model}", *flags, f"--threads={given.threads}", work.job, *work.shape)
    rows = json.loads(output)["benchmarks"]
    median = next(row for row in rows if row.get("aggregate_name") == "median")
    return median["real_time"] / 1000, rows[0]["peak_mib"]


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
        start = video_models.random_weights(model.shapes(work.shape[3]), 0)
        error = abs(ours / float(sum(model.loss(start, torch.from_numpy(batch), **model.without_chance).values())) - 1)
    if not error <= TOLERANCE[given.precision]:
        sys.exit(f"{work}: we and the peers differ by {error}")


def compare(given: argparse.Namespace, work: Workload, folder: Path) -> str:
    save_weights(video_models.random_weights(MODELS[work.model].shapes(work.shape[3]), 0), folder)
    np.save(folder / "batch.npy", np.random.default_rng(0).random(work.shape, np.float32))
    names = ["eager", "compiled"] + (["onnxruntime"] if work.job == "score" and given.device == "cpu" else [])
    flags = [f"--{name}={getattr(given, name)}" for name in ("threads", "seconds", "device", "precision")]
    script = Path(__file__).with_name("video_peer.py")
    peers = {
        name: json.loads(run(sys.executable, script, work.model, work.job, name, folder, *flags).splitlines()[-1])
        for name in names
    }
    seconds, peak = time_ours(given, work)
    check_agreement(given, work, folder, names)

    times = [
        f"{1000 * peers[name]['seconds']:.5g}" if name in peers else "" for name in ("eager", "compiled", "onnxruntime")
    ]
    peaks = [peak, peers["eager"]["peak_mib"], peers["compiled"]["peak_mib"], peers["eager"]["idle_mib"]]
    memory = "{:.0f} / {:.0f} / {:.0f} ({:.0f})".format(*peaks) if work.job == "train" and given.device == "cpu" else ""
    ratio = min(peer["seconds"] for peer in peers.values()) / seconds
    return " | ".join(
        [
            f"| {work.model} {work.job}",
            str(list(work.shape)),
            f"{1000 * seconds:.4g}",
            *times,
            f"{ratio:.2f}",
            f"{memory} |",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True)
    parser.add_argument("--group", choices=["headline", "full", "gpu"], default="headline")
    parser.add_argument("--only", default="", help="only rows whose model and job contain this")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--seconds", type=float, default=3)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--precision", choices=TOLERANCE, default="float32")
    given = parser.parse_args()
    print(f"PyTorch {torch.__version__}, {given.device}, {given.precision}, {given.threads} threads. Times in ms.\n")
    print(
        "| Job | Shape | anomlet | Eager | Compiled | ONNX Runtime | Ratio | Peak MiB: ours / eager / compiled (idle) |"
    )
    print("|---|---|--:|--:|--:|--:|--:|--:|", flush=True)
    for work in WORKLOADS:
        if given.group in work.groups and given.only in f"{work.model} {work.job}":
            with tempfile.TemporaryDirectory() as folder:
                print(compare(given, work, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
