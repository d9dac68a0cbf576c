"""Times one peer on the CPU, on one workload, in a process of its own, and prints the result as JSON.

Each peer gets huge pages and no denormals. With --serve, it times itself again for each line of its input.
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
from runtimes import OPENVINO, RUNTIMES, convert_for_openvino, open_runtime
from torch import Tensor
from torch_steps import ON_CPU, Peer
from turns import serve


def peak_mib() -> float:
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def exported_scoring(given: argparse.Namespace, scorer: Scorer, x: Tensor) -> Callable[[], Any]:
    if not (given.folder / "model.onnx").exists():
        torch.onnx.export(scorer, (x,), given.folder / "model.onnx", verbose=False)
    if given.peer in OPENVINO:
        convert_for_openvino(given.folder, [x.numpy()] if given.peer == "openvino_int8" else None)
    score = open_runtime(given.peer, given.folder, given.threads)
    return lambda: score(x.numpy())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=MODELS)
    parser.add_argument("job", choices=["train", "score"])
    parser.add_argument("peer", choices=[*ON_CPU, *RUNTIMES])
    parser.add_argument("folder", type=Path, help="holds weights.pt and batch.npy")
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--seconds", type=float, required=True)
    parser.add_argument("--serve", action="store_true")
    given = parser.parse_args()

    torch.set_flush_denormal(True)
    torch.set_num_threads(given.threads)
    idle = peak_mib()
    model, weights = MODELS[given.model], torch.load(given.folder / "weights.pt")
    x = torch.from_numpy(np.load(given.folder / "batch.npy"))
    if given.peer in RUNTIMES:
        once = exported_scoring(given, Scorer(model, weights).eval(), x)
    else:
        way, precision = ON_CPU[given.peer]
        peer = Peer(model, way, precision=precision)
        if given.job == "train" and given.serve:
            np.save(given.folder / f"{given.peer}.npy", peer.repeatable_loss(weights, x))
        once = peer.step(given.job, weights, x)
    if given.job == "score":
        np.save(given.folder / f"{given.peer}.npy", once())
    if given.serve:
        serve(lambda: median_seconds(once, given.seconds, least=1))
    else:
        print(json.dumps({"seconds": median_seconds(once, given.seconds), "peak_mib": peak_mib(), "idle_mib": idle}))


if __name__ == "__main__":
    main()
