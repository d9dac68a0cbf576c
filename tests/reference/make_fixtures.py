"""Writes what PyTorch computes in float64 on synthetic inputs, for the parity tests.

With no options it remakes the small files in tests/fixtures. `./dev parity` uses it at the papers' widths.
"""

import argparse
import functools
from collections.abc import Callable
from pathlib import Path

import bn_wvad
import paper_recipes
import stream_fixtures
import torch
import video_models
from safetensors.torch import save_file
from torch import Tensor
from video_models import Weights

ADAM_STEPS = 5


def narrowed(shapes: dict[str, tuple[int, ...]], sizes: dict[int, int]) -> dict[str, tuple[int, ...]]:
    return {name: tuple(sizes.get(extent, extent) for extent in shape) for name, shape in shapes.items()}


def gradients(loss: Callable[[Weights, Tensor], dict[str, Tensor]], start: Weights, batch: Tensor) -> Weights:
    w = {name: value.to(batch.dtype).clone().requires_grad_("running" not in name) for name, value in start.items()}
    torch.stack(list(loss(w, batch).values())).sum().backward()
    return {name: value.grad for name, value in w.items() if value.grad is not None}


def descend(loss: Callable[[Weights, Tensor], dict[str, Tensor]], w: Weights, batch: Tensor) -> dict[str, Tensor]:
    """Trains `w` in place, and returns each term at each step."""
    learned = [value.requires_grad_() for name, value in w.items() if "running" not in name]
    optimiser = torch.optim.Adam(learned, 1e-4, weight_decay=5e-3)
    steps = []
    for _ in range(ADAM_STEPS):
        optimiser.zero_grad()
        steps.append(loss(w, batch))
        torch.stack(list(steps[-1].values())).sum().backward()
        optimiser.step()
    return {name: torch.stack([terms[name] for terms in steps]) for name in steps[0]}


def fixture(
    shapes: dict[str, tuple[int, ...]],
    score: Callable[[Weights, Tensor], Tensor],
    loss: Callable[[Weights, Tensor], dict[str, Tensor]],
    batch_shape: list[int],
    video_shapes: list[list[int]],
    spread: float = 1,
) -> Weights:
    torch.manual_seed(0)
    start = video_models.random_weights(shapes, 0)
    batch = (spread * torch.rand(batch_shape)).half()
    out = {f"weights/{name}": value for name, value in start.items()} | {"batch": batch}
    w = {name: value.double() for name, value in start.items()}
    for i, shape in enumerate(video_shapes):
        out[f"video/{i}"] = (spread * torch.rand(shape)).half()
        out[f"scores/{i}"] = score(w, out[f"video/{i}"].double())

    exact = gradients(loss, start, batch.double())
    out |= {f"gradients/{name}": value for name, value in exact.items()}
    # How far PyTorch's own float32 is from that: rounding flips a few ReLUs once there are millions of them.
    single = gradients(loss, start, batch.float())
    largest = max(value.norm() for value in exact.values())
    errors = [(single[name] - g).norm() / g.norm() for name, g in exact.items() if g.norm() >= 1e-10 * largest]
    out["float32_gradient_error"] = torch.stack(errors).max()

    curve = descend(loss, w, batch.double())
    out |= {f"terms/{name}": values for name, values in curve.items()}
    # Adam's first steps follow each gradient's sign, so among millions of weights float32 soon drifts.
    drifted = descend(loss, {name: value.clone() for name, value in start.items()}, batch.float())
    out["float32_curve_error"] = torch.stack([(drifted[name] / curve[name] - 1).abs().max() for name in curve]).max()
    out["scores_after"] = score(w, out["video/0"].double())
    return {name: value.detach().contiguous() for name, value in out.items()}


def rtfm_fixtures(full_size: bool) -> dict[str, Weights]:
    width = 2048 if full_size else 16
    hidden = {} if full_size else {512: 12, 128: 6}
    videos = [[1, 10, 45, width], [2, 1, 1, width], [1, 2, 3, width]] + ([[1, 2, 300, width]] if full_size else [])
    made = {
        "rtfm-released": fixture(
            narrowed(video_models.rtfm_shapes(width), hidden),
            lambda w, x: video_models.rtfm_forward(w, x)[0],
            functools.partial(video_models.rtfm_loss, dropout=0.0),
            [4, 10, 32, width],
            videos,
        )
    }
    for recipe in paper_recipes.RTFM_RECIPES:
        made[f"rtfm-{recipe}"] = fixture(
            narrowed(paper_recipes.rtfm_paper_shapes(recipe, width), hidden),
            lambda w, x, recipe=recipe: paper_recipes.rtfm_paper_forward(recipe, w, x, False)[0],
            functools.partial(paper_recipes.rtfm_paper_loss, recipe),
            [6, 2, 9, width],
            [[1, 2, 11, width], [1, 1, 1, width]],
            spread=0.2,  # the paper's attention is cubic in its input, and would saturate the scores
        )
    return made


def urdmu_fixtures(full_size: bool) -> dict[str, Weights]:
    features, width = (1024, 512) if full_size else (6, 16)
    lengths = [1, 2, 17, 70] + ([333] if full_size else [])
    return {
        "urdmu-released": fixture(
            narrowed(
                video_models.urdmu_shapes(features, width, 60 if full_size else 18), {} if full_size else {128: 7}
            ),
            video_models.urdmu_scores,
            functools.partial(video_models.urdmu_loss, dropout=0.0, noise=0.0),
            [4, 1, 200, features] if full_size else [4, 2, 35, features],
            [[1, 2, length, features] for length in lengths],
        ),
        "bn_wvad-released": fixture(
            bn_wvad.shapes(features, width if full_size else 8),
            bn_wvad.scores,
            bn_wvad.loss,
            [4, 2, 23, features],
            [[1, 2, 17, features]],
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "fixtures")
    parser.add_argument("--full-size", action="store_true")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    makers = (rtfm_fixtures, urdmu_fixtures, stream_fixtures.tgn_fixtures)
    for name, tensors in (item for make in makers for item in make(arguments.full_size).items()):
        save_file(tensors, arguments.out / f"{name}.safetensors")


if __name__ == "__main__":
    main()
