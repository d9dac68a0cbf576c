"""BN-WVAD in PyTorch, written from the method, with the authors' names."""

import torch
from torch import Tensor
from video_models import Weights, _batch_norm, _conv, _temporal_encoder, urdmu_shapes


def shapes(features: int, width: int) -> dict[str, tuple[int, ...]]:
    made = {
        name: shape for name, shape in urdmu_shapes(features, width).items() if name.startswith(("embed", "selfatt"))
    }
    for i, (inputs, outputs) in enumerate(((width, 32), (32, 16), (16, 1)), 1):
        made |= {f"normal_head.conv{i}.weight": (outputs, inputs, 1), f"normal_head.conv{i}.bias": (outputs,)}
        if outputs > 1:
            made |= {
                f"normal_head.bn{i}.{part}": (outputs,) for part in ("weight", "bias", "running_mean", "running_var")
            }
    return made


def forward(w: Weights, batch: Tensor, training: bool) -> tuple[list[Tensor], Tensor]:
    """The two distances and the classifier's output, each [videos * crops, time]."""
    x, distances = _temporal_encoder(w, batch, training, 0.0).flatten(0, 1).transpose(1, 2), []
    for i in (1, 2):
        hidden = _conv(w, f"normal_head.conv{i}", x)
        x = _batch_norm(w, f"normal_head.bn{i}", hidden, training).relu()
        mean, variance = (w[f"normal_head.bn{i}.running_{part}"].clone()[:, None] for part in ("mean", "var"))
        distances.append(((hidden - mean) ** 2 / variance).sum(1).sqrt())
    return distances, _conv(w, "normal_head.conv3", x).sigmoid().squeeze(1)


def scores(w: Weights, batch: Tensor) -> Tensor:
    (first, second), chance = forward(w, batch, False)
    return ((first + second) * chance).unflatten(0, batch.shape[:2]).mean(1)


def margin(distance: Tensor) -> Tensor:
    normal, abnormal = distance.chunk(2)
    bags, length = abnormal.shape
    chosen = torch.zeros_like(abnormal, dtype=torch.bool).scatter(1, abnormal.topk(length // 5).indices, True).flatten()
    chosen[abnormal.flatten().topk(2 * bags * length // 5).indices] = True
    count = int(chosen.sum())
    return (1 + normal.topk(count // bags + 1).values.T.flatten()[:count] - abnormal.flatten()[chosen]).relu().mean()


def loss(w: Weights, batch: Tensor) -> dict[str, Tensor]:
    (first, second), chance = forward(w, batch, True)
    return {
        "first_margin": 5 * margin(first),
        "second_margin": 20 * margin(second),
        "normal": chance.chunk(2)[0].norm(dim=1).mean(),
    }
