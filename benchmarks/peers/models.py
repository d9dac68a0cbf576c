"""The PyTorch side of each video model."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import bn_wvad
import torch
import video_models
from torch import Tensor
from video_models import Weights


@dataclass(frozen=True)
class Model:
    title: str
    shapes: Callable[[int], dict[str, tuple[int, ...]]]
    score: Callable[[Weights, Tensor], Tensor]
    loss: Callable[..., dict[str, Tensor]]
    weight_decay: float
    without_chance: dict[str, float]  # the settings that make a step repeatable on both sides

    def weights(self, features: int) -> Weights:
        return video_models.random_weights(self.shapes(features), 0)


MODELS = {
    "rtfm": Model(
        "RTFM",
        video_models.rtfm_shapes,
        lambda w, x: video_models.rtfm_forward(w, x)[0],
        video_models.rtfm_loss,
        5e-3,
        {"dropout": 0.0},
    ),
    "urdmu": Model(
        "UR-DMU",
        video_models.urdmu_shapes,
        video_models.urdmu_scores,
        video_models.urdmu_loss,
        5e-5,
        {"dropout": 0.0, "noise": 0.0},
    ),
    "bn_wvad": Model("BN-WVAD", lambda features: bn_wvad.shapes(features, 512), bn_wvad.scores, bn_wvad.loss, 5e-5, {}),
}


class Scorer(torch.nn.Module):
    def __init__(self, model: Model, weights: Weights) -> None:
        super().__init__()
        self.score = model.score
        self.names = list(weights)
        self.values = torch.nn.ParameterList(torch.nn.Parameter(value, False) for value in weights.values())

    def forward(self, x: Tensor) -> Tensor:
        return self.score(dict(zip(self.names, self.values, strict=True)), x)


def optimiser_for(model: Model, weights: Weights, capturable: bool = False) -> torch.optim.Optimizer:
    learned = [value.requires_grad_() for name, value in weights.items() if "running" not in name]
    return torch.optim.Adam(learned, 1e-4, weight_decay=model.weight_decay, fused=True, capturable=capturable)


def save_weights(weights: Weights, folder: Path) -> None:
    """For both sides. A GPU host may have no safetensors package."""
    torch.save(weights, folder / "weights.pt")
    header, end = {}, 0
    for name, value in weights.items():
        header[name] = {"dtype": "F32", "shape": list(value.shape), "data_offsets": [end, end := end + value.nbytes]}
    text = json.dumps(header).encode()
    values = b"".join(value.numpy().tobytes() for value in weights.values())
    (folder / "weights.safetensors").write_bytes(len(text).to_bytes(8, "little") + text + values)
