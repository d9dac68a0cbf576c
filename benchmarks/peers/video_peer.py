"""Times one peer on one workload in a process of its own, and prints the result as JSON.

Each peer gets what makes it fastest: fused Adam, frozen weights when compiled, huge pages and no denormals.
"""

import argparse
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
os.environ.setdefault("TORCHINDUCTOR_FREEZING", "1")

import numpy as np
import torch
from common import median_seconds
from models import MODELS, Model, Scorer, optimiser_for
from torch import Tensor
from video_models import Weights


def peak_mib() -> float:
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def scoring(given: argparse.Namespace, model: Model, weights: Weights, x: Tensor) -> Callable[[], Any]:
    """Features and scores are on the host for every peer, as they are for us."""
    scorer = Scorer(model, weights).eval()
    if given.peer == "onnxruntime":
        import onnxruntime

        exported = given.folder / "model.onnx"
        torch.onnx.export(scorer, (x,), exported, verbose=False)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = given.threads
        session = onnxruntime.InferenceSession(exported, options)
        return lambda: session.run(None, {"x": x.numpy()})[0]

    forward = torch.compile(scorer, mode=compile_mode(given)) if given.peer == "compiled" else scorer

    def score() -> Any:
        with torch.no_grad(), autocast(given):
            return forward(x.to(given.device)).float().cpu().numpy()

    return score


def training(given: argparse.Namespace, model: Model, weights: Weights, x: Tensor) -> Callable[[], Any]:
    optimiser = optimiser_for(model, weights)
    batch = x.to(given.device)

    def total() -> Tensor:
        with autocast(given):
            return torch.stack(list(model.loss(weights, batch).values())).sum()

    forward = torch.compile(total, mode=compile_mode(given)) if given.peer == "compiled" else total

    def step() -> float:
        optimiser.zero_grad()
        loss = forward()
        loss.backward()
        optimiser.step()
        return loss.item()

    return step


def compile_mode(given: argparse.Namespace) -> str:
    return "reduce-overhead" if given.device == "cuda" else "default"  # that is, with CUDA graphs


def autocast(given: argparse.Namespace) -> torch.autocast:
    return torch.autocast(given.device, torch.bfloat16, enabled=given.precision == "bfloat16")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=MODELS)
    parser.add_argument("job", choices=["train", "score"])
    parser.add_argument("peer", choices=["eager", "compiled", "onnxruntime"])
    parser.add_argument("folder", type=Path, help="holds weights.pt and batch.npy")
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--seconds", type=float, required=True)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--precision", default="float32")
    given = parser.parse_args()

    torch.set_flush_denormal(True)
    torch.set_num_threads(given.threads)
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = given.precision != "float32"
    idle = peak_mib()
    weights = torch.load(given.folder / "weights.pt", given.device)
    x = torch.from_numpy(np.load(given.folder / "batch.npy"))
    once = (training if given.job == "train" else scoring)(given, MODELS[given.model], weights, x)
    for _ in range(1 if given.device == "cpu" else 5):
        result = once()
    seconds = median_seconds(once, given.seconds)
    if given.job == "score":
        np.save(given.folder / f"{given.peer}.npy", result)
    print(json.dumps({"seconds": seconds, "peak_mib": peak_mib(), "idle_mib": idle}))


if __name__ == "__main__":
    main()
