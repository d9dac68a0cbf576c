"""Sets the video models beside their peers on the CPU, checks that both compute the same, and prints a table."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from common import Table, figure, options, run_peer
from workload import Ours, Workload

# Each with the groups that run it.
WORKLOADS = {
    Workload("rtfm", "train", (16, 10, 32, 2048)): "headline full",
    Workload("rtfm", "train", (64, 10, 32, 2048)): "full",
    Workload("rtfm", "train", (64, 1, 32, 1024)): "full",
    Workload("rtfm", "train", (4, 1, 32, 64)): "full",
    Workload("rtfm", "score", (1, 10, 240, 2048)): "headline full",
    Workload("rtfm", "score", (1, 10, 2001, 2048)): "full",
    Workload("rtfm", "score", (1, 10, 32, 2048)): "full",
    Workload("rtfm", "score", (1, 5, 77, 1000)): "full",
    Workload("rtfm", "score", (1, 1, 32, 1024)): "full",
    Workload("rtfm", "score", (1, 1, 1, 2048)): "full",
    Workload("urdmu", "train", (32, 1, 200, 1024)): "headline full",
    Workload("urdmu", "train", (6, 1, 37, 1000)): "full",
    Workload("urdmu", "score", (1, 10, 240, 1024)): "headline full",
    Workload("urdmu", "score", (1, 1, 6749, 1024)): "full",
    Workload("urdmu", "score", (1, 5, 77, 1000)): "full",
    Workload("urdmu", "score", (1, 1, 32, 1024)): "full",
    Workload("bn_wvad", "train", (32, 1, 200, 1024)): "full",
    Workload("bn_wvad", "score", (1, 10, 240, 1024)): "full",
}
PEERS = ["eager", "compiled", "onnxruntime"]


def compare(given: argparse.Namespace, work: Workload, folder: Path, table: Table) -> None:
    work.save(folder)
    names = PEERS if work.job == "score" else PEERS[:2]
    flags = f"--threads={given.threads}", f"--seconds={given.seconds}"
    peers = {name: run_peer("video_peer.py", work.model, work.job, name, folder, *flags) for name in names}
    ours = Ours(given.bin, given.threads)
    first, *_, median = ours.time(work)
    ours.check(work, folder, (np.load(folder / f"{name}.npy") for name in names))

    times = {name: 1000 * peer["seconds"] for name, peer in peers.items()}
    cells = [figure(median["real_time"]), f"{median['floor']:.2f}", *(figure(times.get(name)) for name in PEERS)]
    memory = f"{first['peak_mib']:,.0f} / {min(peer['peak_mib'] for peer in peers.values()):,.0f}"
    ratio = table.ratio(min(times.values()) / median["real_time"])
    table.row(work.title(), list(work.shape), *cells, ratio, memory if work.job == "train" else "")


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--group", choices=["headline", "full"], default="full")
    parser.add_argument("--only", default="", help="only rows whose model and job contain this")
    parser.add_argument("--seconds", type=float, default=2)
    given = parser.parse_args()
    table = Table(
        "Job", "Shape", "anomlet", "Floor", "Eager", "Compiled", "ONNX Runtime", "Ratio", "Peak MiB", labels=2
    )
    for work, groups in WORKLOADS.items():
        if given.group in groups and given.only in f"{work.model} {work.job}":
            with tempfile.TemporaryDirectory() as folder:
                compare(given, work, Path(folder), table)
    table.close()


if __name__ == "__main__":
    main()
