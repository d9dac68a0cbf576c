"""The PyTorch side of each video model."""

from collections.abc import Callable
from dataclasses import dataclass

import video_models
from torch import Tensor
from video_models import Weights


@dataclass(frozen=True)
class Model:
    shapes: Callable[[int], dict[str, tuple[int, ...]]]
    score: Callable[[Weights, Tensor], Tensor]
    loss: Callable[..., dict[str, Tensor]]
    weight_decay: float
    without_chance: dict[str, float]  # the settings that make a step repeatable on both sides


MODELS = {
    "rtfm": Model(
        video_models.rtfm_shapes,
        lambda w, x: video_models.rtfm_forward(w, x)[0],
        video_models.rtfm_loss,
        5e-3,
        {"dropout": 0.0},
    ),
    "urdmu": Model(
        video_models.urdmu_shapes,
        video_models.urdmu_scores,
        video_models.urdmu_loss,
        5e-5,
        {"dropout": 0.0, "noise": 0.0},
    ),
}
