"""Sets TGN beside PyG's and the brute-force oracle in one run, and prints a table.

PyG's TGN is another network, so it is our logits and the oracle's that are checked against each other.
"""

import argparse
import sys
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import stream_model
import torch
from common import Table, figure, options, run, run_benchmarks
from models import save_weights
from stream_fixtures import logits
from turns import Timer, start_peer, take_turns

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
    floors = {}

    def our_rate(precision: str) -> float:
        row = run_benchmarks(given.bin / "bench_tgn", f"/{job}/cpu/{precision}/file/{features}/", threads, events)[0]
        floors[precision] = row["floor"]
        return row["events"]

    precisions = ["float64"] if job == "label" else ["float32", "int16"]
    peers = ["eager"] if job == "label" else ["eager", "compiled"]
    timers: dict[str, Timer] = {each: partial(our_rate, each) for each in precisions}
    with ExitStack() as running:
        for name in peers:
            words = PEERS_JOBS.get(job, job), name, events, f"--features={features}", threads
            timers[name] = start_peer(running, "stream_peer.py", *words)
        rates = take_turns(timers, given.rounds)
    ours, best = precisions[0], max(rates[name] for name in peers)
    cells = figure(rates[ours]), f"{floors[ours]:.2f}", figure(rates["eager"]), figure(rates.get("compiled"))
    narrow = f"{rates['int16'] / best:.1f}" if "int16" in rates else ""
    table.row(JOBS[job], features, *cells, table.ratio(rates[ours] / best), narrow)


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--events", type=Path, help="a real stream; the default is a synthetic one")
    parser.add_argument("--only", choices=JOBS, nargs="+")
    parser.add_argument("--rounds", type=int, default=3)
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
