"""Sets live scoring beside ONNX Runtime rescoring each camera's last 32 snippets, in one run, and prints a table.

The peer has the published network and ours its look-ahead form, so their scores differ; the tests hold ours to its own
whole-video scores.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from common import Table, figure, options, run_benchmarks, run_peer
from models import MODELS, save_weights

WINDOW = 32
SNIPPETS = [("rtfm", 1, 2048), ("rtfm", 10, 2048), ("rtfm", 1, 1024), ("urdmu", 1, 1024), ("urdmu", 10, 1024)]


def rescoring_ms(given: argparse.Namespace, model: str, shape: tuple[int, ...]) -> float:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        save_weights(MODELS[model].weights(shape[-1]), folder)
        np.save(folder / "batch.npy", np.random.default_rng(0).random(shape, np.float32))
        flags = f"--threads={given.threads}", "--seconds=1"
        return 1000 * run_peer("video_peer.py", model, "score", "onnxruntime", folder, *flags)["seconds"]


def main() -> None:
    given = options(__doc__).parse_args()
    table = Table("Model", "Crops, width", "Cameras", "Median", "99th percentile", "ONNX Runtime", "Ratio", labels=2)
    for model, crops, width in SNIPPETS:
        alone = rescoring_ms(given, model, (1, crops, WINDOW, width))
        # The peer may batch its cameras or take them in turn, whichever is faster.
        for cameras, peer in (1, alone), (16, min(16 * alone, rescoring_ms(given, model, (16, crops, WINDOW, width)))):
            words = f"--threads={given.threads}", "live", cameras, crops, WINDOW, width
            ours = run_benchmarks(given.bin / f"bench_{model}", "/cpu/float32/", "--benchmark_min_time=1", *words)[0]
            times = map(figure, (ours["median_ms"], ours["p99_ms"], peer))
            table.row(MODELS[model].title, f"{crops}, {width}", cameras, *times, table.ratio(peer / ours["median_ms"]))
    table.close()


if __name__ == "__main__":
    main()
