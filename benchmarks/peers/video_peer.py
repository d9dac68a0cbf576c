"""Times one peer on the CPU, on one workload, in a process of its own, and prints the result as JSON.

Each peer gets huge pages and no denormals.
"""

import argparse
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")

import numpy as np
import torch
from common import median_seconds
from models import MODELS, Scorer
from torch import Tensor
from torch_steps import ON_CPU, Peer


def peak_mib() -> float:
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def onnx_scoring(given: argparse.Namespace, scorer: Scorer, x: Tensor) -> Callable[[], Any]:
    import onnxruntime

    exported = given.folder / "model.onnx"
    torch.onnx.export(scorer, (x,), exported, verbose=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = given.threads
    session = onnxruntime.InferenceSession(exported, options)
    return lambda: session.run(None, {"x": x.numpy()})[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=MODELS)
    parser.add_argument("job", choices=["train", "score"])
    parser.add_argument("peer", choices=[*ON_CPU, "onnxruntime"])
    parser.add_argument("folder", type=Path, help="holds weights.pt and batch.npy")
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--seconds", type=float, required=True)
    given = parser.parse_args()

    torch.set_flush_denormal(True)
    torch.set_num_threads(given.threads)
    idle = peak_mib()
    model, weights = MODELS[given.model], torch.load(given.folder / "weights.pt")
    x = torch.from_numpy(np.load(given.folder / "batch.npy"))
    if given.peer == "onnxruntime":
        once = onnx_scoring(given, Scorer(model, weights).eval(), x)
    else:
        once = Peer(model, ON_CPU[given.peer]).step(given.job, weights, x)
    if given.job == "score":
        np.save(given.folder / f"{given.peer}.npy", once())
    seconds = median_seconds(once, given.seconds)
    print(json.dumps({"seconds": seconds, "peak_mib": peak_mib(), "idle_mib": idle}))


if __name__ == "__main__":
    main()
