"""Sets each CPU precision of the video models beside every peer, with its error, and prints two tables."""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from common import HERE, Table, figure, options, run, run_benchmarks
from models import MODELS, Scorer, save_weights
from runtimes import convert_for_openvino
from turns import Timer, start_peer, take_turns
from workload import Ours, Workload

WORKLOADS = [
    Workload("rtfm", "score", (1, 10, 240, 2048)),
    Workload("rtfm", "score", (1, 1, 32, 2048)),
    Workload("urdmu", "score", (1, 10, 240, 1024)),
    Workload("urdmu", "score", (1, 1, 32, 1024)),
    Workload("rtfm", "train", (16, 10, 32, 2048)),
    Workload("urdmu", "train", (32, 1, 200, 1024)),
]
# The crops and snippets of each video.
FOLDERS = {
    "10 files of 10 x 40 to 400": [(10, length) for length in range(40, 401, 40)],
    "300 files of 1 x 16 to 48": [(1, 16 + 7 * video % 33) for video in range(300)],
}
PRECISIONS = ["float32", "int16", "bfloat16"]
TITLES = {
    "openvino": "OpenVINO, default",
    "openvino_float32": "OpenVINO, float32",
    "openvino_int8": "OpenVINO, int8",
    "onnxruntime": "ONNX Runtime",
    "eager": "PyTorch",
    "onednn": "PyTorch, oneDNN",
    "onednn_compiled": "PyTorch, oneDNN, compiled",
    "autocast": "PyTorch, autocast",
    "autocast_compiled": "PyTorch, autocast, compiled",
}
NEGLIGIBLE_ERROR = 1e-3


@dataclass
class Side:
    seconds: float
    error: float

    def cell(self) -> str:
        return f"{figure(1000 * self.seconds)} ({self.error:.0e})".replace("e-0", "e-").replace("0e+00", "0")


Race = dict[str, Side]


def peers_for(job: str) -> list[str]:
    # Without the instructions for it, PyTorch's bfloat16 is many times slower than its float32.
    has_bfloat16 = torch.ops.mkldnn._is_mkldnn_bf16_supported()
    names = [name for name in TITLES if has_bfloat16 or not name.startswith("autocast")]
    return names if job == "score" else names[names.index("eager") :]


def our_seconds(given: argparse.Namespace, precision: str, work: Workload) -> float:
    words = f"--benchmark_min_time={given.seconds}", f"--threads={given.threads}", work.job, *work.shape
    return run_benchmarks(given.bin / f"bench_{work.model}", f"/cpu/{precision}/", *words)[0]["real_time"] / 1000


def race_in_memory(given: argparse.Namespace, work: Workload, folder: Path) -> Race:
    work.save(folder)
    flags = folder, "--serve", f"--threads={given.threads}", f"--seconds={given.seconds}"
    with ExitStack() as running:
        peers = {
            name: start_peer(running, "video_peer.py", work.model, work.job, name, *flags)
            for name in peers_for(work.job)
        }
        seconds = take_turns(
            {each: partial(our_seconds, given, each, work) for each in PRECISIONS} | peers, given.rounds
        )
    exact = np.load(folder / "eager.npy")
    errors = {each: Ours(given.bin, given.threads, precision=each).check(work, folder, [exact]) for each in PRECISIONS}
    for name in peers:
        errors[name] = float(abs(np.load(folder / f"{name}.npy") - exact).max() / (exact if work.job == "train" else 1))
    return {name: Side(seconds[name], errors[name]) for name in seconds}


def race_from_files(given: argparse.Namespace, name: str, shapes: list[tuple[int, int]], folder: Path) -> Race:
    model, width = MODELS[name], 2048 if name == "rtfm" else 1024
    videos = [np.random.default_rng(i).random((*shape, width), np.float32) for i, shape in enumerate(shapes)]
    for i, video in enumerate(videos):
        np.save(folder / f"video{i}.npy", video)
    (folder / "videos.list").write_text("".join(f"video{i}.npy\n" for i in range(len(videos))))
    save_weights(weights := model.weights(width), folder)
    example, any_length = torch.from_numpy(videos[1][None]), {"x": {2: torch.export.Dim.DYNAMIC}}
    torch.onnx.export(
        Scorer(model, weights).eval(), (example,), folder / "model.onnx", dynamic_shapes=any_length, verbose=False
    )
    convert_for_openvino(folder, (video[None] for video in videos[:2]))

    def timed(*command: object) -> float:
        start = time.perf_counter()
        run(*command)
        return time.perf_counter() - start

    ours = given.bin / name, "score", "--weights", folder / "weights.safetensors", "--list", folder / "videos.list"
    flags = "--layout=crop,time", f"--threads={given.threads}"
    timers: dict[str, Timer] = {
        each: partial(timed, *ours, *flags, f"--precision={each}", "--out", folder / each) for each in PRECISIONS
    }
    for peer in "openvino", "openvino_int8", "onnxruntime":
        timers[peer] = partial(timed, sys.executable, HERE / "command_peer.py", peer, name, folder, given.threads)
    seconds = take_turns(timers, given.rounds)

    def scores(side: str) -> Any:
        return np.concatenate([np.load(folder / side / f"video{i}.npy") for i in range(len(videos))])

    return {each: Side(seconds[each], float(abs(scores(each) - scores("onnxruntime")).max())) for each in seconds}


def ratio_to(peer: Side, sides: Race) -> float:
    """With our fastest precision of those that are accurate enough."""
    allowed = max(peer.error, NEGLIGIBLE_ERROR)
    return peer.seconds / min(sides[each].seconds for each in PRECISIONS if sides[each].error <= allowed)


def print_tables(races: dict[tuple[str, str], Race]) -> None:
    table = Table("Job", "Input", "Fastest peer", "Ratio", "To OpenVINO's default", labels=3)
    for titles, sides in races.items():
        fastest = min((name for name in sides if name in TITLES), key=lambda name: ratio_to(sides[name], sides))
        default = f"{ratio_to(sides['openvino'], sides):.2f}" if "openvino" in sides else ""
        table.row(*titles, TITLES[fastest], table.ratio(ratio_to(sides[fastest], sides)), default)
    print()
    names = [name for name in (*PRECISIONS, *TITLES) if any(name in sides for sides in races.values())]
    times = Table("Job", "Input", *(TITLES.get(name, f"anomlet, {name}") for name in names), labels=2)
    for titles, sides in races.items():
        times.row(*titles, *(sides[name].cell() if name in sides else "" for name in names))
    table.close()


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--only", default="", help="only rows whose job and input contain this")
    parser.add_argument("--seconds", type=float, default=0.5)
    parser.add_argument("--rounds", type=int, default=5)
    given = parser.parse_args()
    wanted: dict[tuple[str, str], Callable[[Path], Race]] = {
        (work.title(), str(list(work.shape))): partial(race_in_memory, given, work) for work in WORKLOADS
    }
    for name in "rtfm", "urdmu":
        for about, shapes in FOLDERS.items():
            wanted[f"`{name} score`", about] = partial(race_from_files, given, name, shapes)
    races = {}
    for titles, race in wanted.items():
        if given.only in " ".join(titles):
            with tempfile.TemporaryDirectory() as folder:
                races[titles] = race(Path(folder))
            print(*titles, {name: side.cell() for name, side in races[titles].items()}, file=sys.stderr)
    print_tables(races)


if __name__ == "__main__":
    main()
