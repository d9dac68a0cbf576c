"""Sets TGN beside PyG's and the brute-force oracle in one run, and prints a table.

PyG's TGN is another network, so it is our logits and the oracle's that are checked against each other.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import stream_model
import torch
from common import Table, figure, median_of_three, options, run, run_peer
from models import save_weights
from stream_fixtures import logits

JOBS = {
    "score": "Recorded stream: exact, against stale batches of 200",
    "gated": "The same, with a gate that skips a tenth of the writes",
    "live": "Event by event",
    "train": "Training",
    "train_exact": "Training on exact memory, against stale",
    "label": "Utility labels in float64, against the oracle in float32",
}

PEERS_JOBS = {"gated": "score", "train_exact": "train"}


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


def compare(given: argparse.Namespace, job: str, features: int, events: Path, table: Table) -> None:
    threads = f"--threads={given.threads}"
    peers = {
        name: run_peer("stream_peer.py", PEERS_JOBS.get(job, job), name, events, f"--features={features}", threads)[
            "rate"
        ]
        for name in (["eager"] if job == "label" else ["eager", "compiled"])
    }

    def ours_at(precision: str) -> dict[str, float]:
        return median_of_three(given.bin / "bench_tgn", f"/{job}/cpu/{precision}/file/{features}/", threads, events)

    ours, best = ours_at("float64" if job == "label" else "float32"), max(peers.values())
    cells = figure(ours["events"]), f"{ours['floor']:.2f}", figure(peers["eager"]), figure(peers.get("compiled"))
    narrow = "" if job == "label" else f"{ours_at('int16')['events'] / best:.1f}"
    table.row(JOBS[job], features, *cells, table.ratio(ours["events"] / best), narrow)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--events", type=Path, help="a real stream; the default is a synthetic one")
    parser.add_argument("--only", choices=JOBS, nargs="+")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        events = Path(folder) / "events.csv"
        source = ["--attack", given.events, "--hijacks=0"] if given.events else ["--events=20000"]
        run(given.bin / "synthesise", "--out", events, *source)
        check_agreement(given, events, Path(folder))
        table = Table("Job", "Edge features", "anomlet", "Floor", "Eager", "Compiled", "Ratio", "In int16")
        for job in given.only or JOBS:
            for features in (1, 172):  # PyG needs at least one
                compare(given, job, features, events, table)
        table.close()


if __name__ == "__main__":
    main()
