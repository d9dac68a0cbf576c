"""Sets live scoring beside ONNX Runtime rescoring each camera's last 32 snippets, in one run, and prints a table.

The peer has the published network and ours its look-ahead form, so their scores differ; the tests hold ours to its own
whole-video scores.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import video_models
from compare_video import run, save_weights
from models import MODELS

WINDOW = 32
SNIPPETS = [("rtfm", 1, 2048), ("rtfm", 10, 2048), ("rtfm", 1, 1024), ("urdmu", 1, 1024), ("urdmu", 10, 1024)]


def rescoring_ms(given: argparse.Namespace, model: str, shape: tuple[int, ...]) -> float:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        save_weights(video_models.random_weights(MODELS[model].shapes(shape[-1]), 0), folder)
        np.save(folder / "batch.npy", np.random.default_rng(0).random(shape, np.float32))
        script = Path(__file__).with_name("video_peer.py")
        output = run(
            sys.executable, script, model, "score", "onnxruntime", folder, f"--threads={given.threads}", "--seconds=1"
        )
        return 1000 * json.loads(output.splitlines()[-1])["seconds"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    given = parser.parse_args()
    print(f"{given.threads} threads. Times in ms, for a snippet from every camera.\n")
    print("| Model | Crops, width | Cameras | Median | 99th percentile | ONNX Runtime | Ratio |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for model, crops, width in SNIPPETS:
        alone = rescoring_ms(given, model, (1, crops, WINDOW, width))
        for cameras in (1, 16):
            # The peer may batch its cameras or take them in turn, whichever is faster.
            peer = (
                alone
                if cameras == 1
                else min(cameras * alone, rescoring_ms(given, model, (cameras, crops, WINDOW, width)))
            )
            flags = [
                "--benchmark_filter=/cpu/",
                "--benchmark_format=json",
                "--benchmark_min_time=2",
                f"--threads={given.threads}",
            ]
            ours = json.loads(run(given.bin / f"bench_{model}", *flags, "live", cameras, crops, WINDOW, width))[
                "benchmarks"
            ][0]
            times = " | ".join(f"{value:.3g}" for value in (ours["median_ms"], ours["p99_ms"], peer))
            print(f"| {model} | {crops}, {width} | {cameras} | {times} | {peer / ours['median_ms']:.1f} |", flush=True)


if __name__ == "__main__":
    main()
