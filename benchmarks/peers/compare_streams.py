"""Sets TGN beside PyG's and the brute-force oracle in one run, and prints a table.

PyG's TGN is another network, so it is our logits and the oracle's that are checked against each other.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import stream_model
import torch
from compare_video import run, save_weights
from stream_fixtures import logits

JOBS = {
    "score": "Recorded stream: exact, against stale batches of 200",
    "live": "Event by event",
    "train": "Training",
    "train_exact": "Training on exact memory, against stale",
    "label": "Utility labels in float64, against the oracle in float32",
}


def check_agreement(given: argparse.Namespace, events: Path, folder: Path) -> None:
    w = {name: torch.randn(shape) / shape[-1] ** 0.5 for name, shape in stream_model.tgn_shapes(172, 0).items()}
    save_weights(w, folder)
    run(
        given.bin / "tgn",
        "score",
        "--events",
        events,
        "--weights",
        folder / "weights.safetensors",
        "--out",
        folder / "x.npy",
    )
    rows = np.loadtxt(events, delimiter=",", skiprows=1, max_rows=600).tolist()
    first = [stream_model.Event(i, int(s), int(t), at, 0, torch.zeros(0)) for i, (s, t, at, _) in enumerate(rows)]
    exact = logits({name: value.double() for name, value in w.items()}, first).numpy()
    if not (error := abs(np.load(folder / "x.npy")[: len(exact)] - exact).max()) <= 1e-4:
        sys.exit(f"we and the oracle differ by {error}")


def compare(given: argparse.Namespace, job: str, features: int, events: Path) -> str:
    script = Path(__file__).with_name("stream_peer.py")
    peers = {
        name: json.loads(
            run(
                sys.executable,
                script,
                job.removesuffix("_exact"),
                name,
                events,
                f"--features={features}",
                f"--threads={given.threads}",
            ).splitlines()[-1]
        )["rate"]
        for name in (["eager"] if job == "label" else ["eager", "compiled"])
    }
    backend = "cpu/float64" if job == "label" else "cpu"
    flags = [
        f"--benchmark_filter=/{job}/{backend}/file/{features}/",
        "--benchmark_format=json",
        "--benchmark_repetitions=3",
    ]
    rows = json.loads(run(given.bin / "bench_tgn", *flags, f"--threads={given.threads}", events))["benchmarks"]
    ours = next(row for row in rows if row.get("aggregate_name") == "median")["items_per_second"]
    rates = [f"{rate:,.0f}" if rate else "" for rate in (ours, peers["eager"], peers.get("compiled"))]
    return f"| {JOBS[job]} | {features} | {' | '.join(rates)} | {ours / max(peers.values()):.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True)
    parser.add_argument("--events", type=Path, help="a real stream; the default is a synthetic one")
    parser.add_argument("--only", choices=JOBS)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        events = Path(folder) / "events.csv"
        source = ["--attack", given.events, "--hijacks=0"] if given.events else ["--events=20000"]
        run(given.bin / "synthesise", "--out", events, *source)
        check_agreement(given, events, Path(folder))
        print(f"PyTorch {torch.__version__}, {given.threads} threads. Events or labels a second.\n")
        print("| Job | Edge features | anomlet | Eager | Compiled | Ratio |\n|---|--:|--:|--:|--:|--:|", flush=True)
        for job in [given.only] if given.only else JOBS:
            for features in (1, 172):  # PyG needs at least one
                print(compare(given, job, features, events), flush=True)


if __name__ == "__main__":
    main()
