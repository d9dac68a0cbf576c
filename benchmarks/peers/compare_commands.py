"""Sets whole commands beside Python scripts for the same jobs: starting, loading, working and writing.

The files are synthetic and cached. ONNX Runtime's export is not timed. torch.compile sits out, since compiling takes
longer than these jobs do.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import stream_model
import torch
from command_peer import BATCH, SEGMENTS, STEPS
from common import HERE, Table, figure, options, run
from models import MODELS, Scorer, save_weights

LIBRARIES = {
    "onnxruntime": "ONNX Runtime",
    "torch": "PyTorch",
    "pyg": "PyG",
    "sklearn": "scikit-learn",
    "scors": "scors",
}


class Race:
    def __init__(self, given: argparse.Namespace, folder: Path, table: Table) -> None:
        self.given, self.folder, self.table = given, folder, table
        self.runs = 0

    def timed(self, *command: object) -> tuple[float, str]:
        """The better of two runs. <out> stands for a new path."""
        results = []
        for _ in range(2):
            self.runs += 1
            self.out = self.folder / f"out{self.runs}"
            start = time.perf_counter()
            output = run(*(str(word).replace("<out>", str(self.out)) for word in command))
            results.append((time.perf_counter() - start, output))
        return min(results)

    def __call__(self, about: str, peers: list[str], program: str, *words: object) -> tuple[str, str]:
        """Adds a row, and returns what we and the fastest peer printed."""
        script = sys.executable, HERE / "command_peer.py"
        (theirs, answer), job = min(
            (self.timed(*script, job, program, self.folder, self.given.threads), job) for job in peers
        )
        ours, output = self.timed(self.given.bin / program, *words, f"--threads={self.given.threads}")
        name = f"`{program} {words[0]}`" if str(words[0]).isalpha() else f"`{program}`"
        self.table.row(
            name, about, LIBRARIES[job.split("_")[0]], figure(ours), figure(theirs), self.table.ratio(theirs / ours)
        )
        return output, answer


def write_videos(folder: Path, lengths: list[int], width: int) -> None:
    for i, length in enumerate(lengths):
        np.save(folder / f"video{i}.npy", np.random.default_rng(i).random((10, length, width), np.float32))
    (folder / "videos.list").write_text("".join(f"video{i}.npy {2 * i // len(lengths)}\n" for i in range(len(lengths))))


def video_commands(race: Race, model: str, width: int) -> None:
    folder, weights = race.folder, MODELS[model].weights(width)
    save_weights(weights, folder)
    any_length = {"x": {2: torch.export.Dim.DYNAMIC}}
    example = (torch.rand(1, 10, 40, width),)
    torch.onnx.export(
        Scorer(MODELS[model], weights).eval(), example, folder / "model.onnx", dynamic_shapes=any_length, verbose=False
    )
    files = "--list", folder / "videos.list", "--layout=crop,time", "--out=<out>"
    for about, lengths in ("one video of 60 snippets", [60]), ("20 videos of 40 to 420", list(range(40, 421, 20))):
        write_videos(folder, lengths, width)
        race(about, ["onnxruntime", "torch_score"], model, "score", "--weights", folder / "weights.safetensors", *files)
        if not all(
            np.allclose(np.load(file), np.load(folder / "torch" / file.name), atol=1e-4)
            for file in race.out.glob("*.npy")
        ):
            sys.exit(f"{model} score: we and the peer differ")
    recipe = "--recipe=released", f"--steps={STEPS}", f"--segments={SEGMENTS}"
    # UR-DMU's recipe makes a bag of each crop.
    batch = f"--batch={BATCH if model == 'rtfm' else 10 * BATCH}"
    race(
        f"{STEPS} steps on those",
        ["torch_train"],
        model,
        "train",
        "--init",
        folder / "weights.safetensors",
        *files,
        *recipe,
        batch,
    )


def stream_commands(race: Race) -> None:
    shapes = stream_model.tgn_shapes(172, 0)
    save_weights({name: torch.randn(shape) / shape[-1] ** 0.5 for name, shape in shapes.items()}, race.folder)
    events = race.folder / "events.csv"
    for count in 2000, 200_000:
        events.unlink(missing_ok=True)
        run(race.given.bin / "synthesise", "--out", events, f"--events={count}", "--hijacks=0")
        files = "--events", events, "--weights", race.folder / "weights.safetensors", "--out=<out>.npy"
        race(f"{count:,} events", ["pyg_score"], "tgn", "score", *files)


def evaluate_command(race: Race) -> None:
    random = np.random.default_rng(0)
    for kind in "scores", "labels":
        (race.folder / kind).mkdir()
    for video in range(290):
        inside = (np.arange(240) // 40 == video % 6) & (video % 2 == 1)
        np.save(race.folder / f"scores/video{video}.npy", (random.random(240, np.float32) + inside / 3) / 2)
        np.save(race.folder / f"labels/video{video}.npy", inside.repeat(16))
    files = "--scores", race.folder / "scores", "--labels", race.folder / "labels"
    ours, theirs = race(
        "290 videos, 1.1 million frames",
        ["sklearn_evaluate", "scors_evaluate"],
        "evaluate",
        *files,
        "--rounds=0",
        "--json",
    )
    if not np.allclose(
        [json.loads(ours)[key] for key in ("roc_auc", "average_precision")], np.array(theirs.split(), float)
    ):
        sys.exit("evaluate: we and the peer differ")


def main() -> None:
    given = options(__doc__).parse_args()
    table = Table("Command", "Input", "Fastest peer", "anomlet", "Peer", "Ratio", labels=3)
    with tempfile.TemporaryDirectory() as folder:
        race = Race(given, Path(folder), table)
        video_commands(race, "rtfm", 2048)
        video_commands(race, "urdmu", 1024)
        stream_commands(race)
        evaluate_command(race)
    table.close()


if __name__ == "__main__":
    main()
