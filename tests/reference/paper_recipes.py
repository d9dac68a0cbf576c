"""The `paper` recipe of RTFM and its ablations in PyTorch, written from the equations, as a second opinion."""

import torch
import torch.nn.functional as F
from torch import Tensor
from video_models import Weights, _batch_norm, _conv, _dense, _video_labels, rtfm_shapes

# Whether each recipe has the pyramid, the attention and the magnitude loss.
RTFM_RECIPES = {
    "paper": (True, True, True),
    "baseline": (False, False, False),
    "pyramid": (True, False, False),
    "attention-magnitude": (False, True, True),
}


def rtfm_paper_shapes(recipe: str, features: int) -> dict[str, tuple[int, ...]]:
    pyramid, attention, _ = RTFM_RECIPES[recipe]
    kept = ("fc",) + (("Aggregate.conv_1", "Aggregate.conv_2", "Aggregate.conv_3") if pyramid else ())
    shapes = {name: shape for name, shape in rtfm_shapes(features).items() if name.startswith(kept)}
    quarter = features // 4
    layers = {} if pyramid else {"encode.local": (3 * quarter, features)}
    if attention:
        shapes["Aggregate.conv_4.0.weight"] = (quarter, features, 1)
        layers |= {f"Aggregate.non_local.{name}": (quarter, quarter) for name in ("theta", "phi", "g")}
        layers["encode.global.project"] = (quarter, quarter)
    else:
        layers["encode.global"] = (quarter, features)
    for name, (outputs, inputs) in layers.items():
        shapes |= {f"{name}.weight": (outputs, inputs, 1), f"{name}.bias": (outputs,)}
    return shapes


def rtfm_paper_forward(recipe: str, w: Weights, batch: Tensor, training: bool) -> tuple[Tensor, Tensor]:
    pyramid, attention, _ = RTFM_RECIPES[recipe]
    x = batch.flatten(0, 1).transpose(1, 2)
    if pyramid:
        levels = {f"Aggregate.conv_{i + 1}": 2**i for i in range(3)}
        parts = [_batch_norm(w, f"{n}.2", _conv(w, f"{n}.0", x, d).relu(), training) for n, d in levels.items()]
    else:
        parts = [_conv(w, "encode.local", x).relu()]
    if attention:
        reduced = _conv(w, "Aggregate.conv_4.0", x).relu()
        query, key, value = (_conv(w, f"Aggregate.non_local.{p}", reduced) for p in ("theta", "phi", "g"))
        parts.append(reduced + _conv(w, "encode.global.project", torch.einsum("bct,bcs,bds->bdt", query, key, value)))
    else:
        parts.append(_conv(w, "encode.global", x).relu())
    features = (x + torch.cat(parts, 1)).transpose(1, 2).reshape(batch.shape)
    scores = _dense(w, "fc3", _dense(w, "fc2", _dense(w, "fc1", features).relu()).relu()).sigmoid()
    return scores.squeeze(-1).mean(1), features


def rtfm_paper_loss(recipe: str, w: Weights, batch: Tensor) -> dict[str, Tensor]:
    def hinge(per_video: Tensor, margin: float) -> Tensor:
        normal, abnormal = per_video.chunk(2)
        return (margin - abnormal[:, None] + normal).relu().mean()

    scores, features = rtfm_paper_forward(recipe, w, batch, True)
    if RTFM_RECIPES[recipe][2]:
        top = features.norm(dim=-1).mean(1).topk(3)
        picked = scores.gather(1, top.indices)
        labels = _video_labels(scores)[:, None].expand_as(picked)
        terms = {"classification": F.binary_cross_entropy(picked, labels), "magnitude": hinge(top.values.mean(1), 100)}
    else:
        terms = {"ranking": hinge(scores.amax(1), 1)}
    abnormal = scores.chunk(2)[1]
    return terms | {
        "smoothness": 8e-4 * abnormal.diff().square().sum(1).mean(),
        "sparsity": 8e-3 * abnormal.sum(1).mean(),
    }
