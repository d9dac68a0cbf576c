"""Sets the readers beside the libraries that read the same formats, on one thread each.

Lists and annotations have no peer. The peers check neither their rows nor their values.
"""

import math
import os
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

os.environ.setdefault("POLARS_MAX_THREADS", "1")

import numpy as np
import polars
import safetensors.numpy
from common import Table, figure, median_seconds, options, run_benchmarks


def last_weight(file: Path) -> float:
    with safetensors.safe_open(file, "numpy") as tensors:
        return [tensors.get_tensor(name)[-1, -1] for name in sorted(tensors.keys())][-1]


def last_score(file: Path) -> float:
    return polars.read_csv(file).partition_by("video")[-1]["score"][-1]


def last_time(file: Path, dated: bool = False) -> float:
    """As ours does, it numbers the nodes, sorts by time and leaves each event's features together."""
    types = {"source": polars.Categorical, "target": polars.Categorical} | ({"time": polars.Datetime} if dated else {})
    rows = polars.read_csv(file, schema_overrides=types).sort("time")
    rows.drop("source", "target", "time", "label").to_numpy(order="c")
    return rows["time"].tail(1).dt.epoch("s")[0] if dated else rows["time"][-1]


PEERS: dict[str, tuple[str, Callable[[Path], float]]] = {
    "one_crop": ("NumPy", lambda file: np.load(file)[-1, -1]),
    "ten_crops": ("NumPy", lambda file: np.ascontiguousarray(np.load(file).swapaxes(0, 1))[-1, -1, -1]),
    "text_features": ("NumPy", lambda file: np.loadtxt(file, np.float32, ndmin=2)[-1, -1]),
    "weights": ("safetensors", last_weight),
    "scores": ("Polars", last_score),
    "events": ("Polars", last_time),
    "dated_events": ("Polars", partial(last_time, dated=True)),
    "wide_events": ("Polars", last_time),
}


def main() -> None:
    given = options(__doc__).parse_args()
    table = Table("Reader", "Peer", "KiB", "anomlet", "Floor", "Peer's time", "Ratio", labels=2)
    for reader, (library, read) in PEERS.items():
        with tempfile.TemporaryDirectory() as folder:
            pattern = f"^{reader}/(small|usual|large)"
            for ours in run_benchmarks(given.bin / "bench_readers", pattern, "--benchmark_min_time=0.2", folder):
                (file,) = Path(folder).glob(f"{reader}_{ours['name'].split('/')[1]}.*")
                if not math.isclose(read(file), ours["value"], rel_tol=1e-6):
                    sys.exit(f"{ours['name']}: we and {library} differ")
                own, peer = ours["real_time"] / 1000, 1000 * median_seconds(partial(read, file), 0.2)
                cells = figure(file.stat().st_size / 1024), figure(own), f"{ours['floor']:.2f}", figure(peer)
                table.row(reader, library, *cells, table.ratio(peer / own))
    table.close()


if __name__ == "__main__":
    main()
