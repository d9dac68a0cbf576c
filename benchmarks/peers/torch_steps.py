"""A video model's training, scoring and live steps in PyTorch, each in the ways that PyTorch can run it.

Each gets what makes it fastest: fused Adam, frozen weights when compiled, and weights that stay at one address. As on
our side, a step ends with its result on the host, and features to score start there.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from unittest import mock

import torch
from models import Model, Scorer, optimiser_for
from torch import Tensor
from video_models import Weights

Work = Callable[[], Tensor]


@dataclass(frozen=True)
class Way:
    compile_mode: str | None = None  # torch.compile's; "reduce-overhead" makes CUDA graphs of what it compiles
    one_graph: bool = False  # whether the whole step, with the optimiser's, is one torch.cuda.CUDAGraph
    onednn: bool = False  # whether linear layers go to oneDNN, and not to MKL, which is slow on AMD's processors


# Each with its precision.
ON_CPU = {
    "eager": (Way(), "float32"),
    "compiled": (Way("default"), "float32"),
    "onednn": (Way(onednn=True), "float32"),
    "onednn_compiled": (Way("default", onednn=True), "float32"),
    "autocast": (Way(), "bfloat16"),
    "autocast_compiled": (Way("default"), "bfloat16"),
}
ON_GPU = {
    "eager": Way(),
    "compiled, with graphs": Way("reduce-overhead"),
    "eager, as one graph": Way(one_graph=True),
    "compiled, as one graph": Way("default", one_graph=True),
}


@dataclass(frozen=True)
class Peer:
    model: Model
    way: Way
    device: str = "cpu"
    precision: str = "float32"

    def step(self, job: str, weights: Weights, x: Tensor) -> Callable[[], Any]:
        """Makes a step that is warm and ready to be timed. Training changes `weights`, which are on the device."""
        torch.backends.cudnn.benchmark = True
        torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = self.precision != "float32"
        if self.way.onednn:
            mock.patch("torch.nn.functional.linear", linear_as_convolution).start()
        arriving = x[:, :, -1:].contiguous() if job == "live" else x
        given = arriving.to(self.device)
        if job == "train":
            work = self.training(weights, given)
        elif job == "score":
            work = self.scoring(weights, given)
        else:
            work = self.sliding_window(weights, x.to(self.device, copy=True), given)
        if self.way.one_graph:
            work = as_one_graph(work)

        def once() -> Any:
            if job != "train" and given is not arriving:
                given.copy_(arriving)
            return work().cpu().numpy()

        for _ in range(1 if self.device == "cpu" else 5):
            once()
        if self.way.compile_mode == "reduce-overhead":
            require_graphs(once, 2 if job == "train" else 1)
        return once

    def training(self, weights: Weights, batch: Tensor) -> Work:
        optimiser = optimiser_for(self.model, weights, capturable=self.way.one_graph)

        def total() -> Tensor:
            with self.autocast():
                return torch.stack(list(self.model.loss(weights, batch).values())).sum()

        if self.way.compile_mode:
            # Else a graph copies its inputs at every step, and one that changes running statistics is not made at all.
            for each in batch, *weights.values():
                torch._dynamo.mark_static_address(each)
        forward = self.compiled(total, frozen=False)

        def work() -> Tensor:
            optimiser.zero_grad()
            loss = forward()
            loss.backward()
            optimiser.step()
            return loss.detach()

        return work

    def repeatable_loss(self, weights: Weights, batch: Tensor) -> float:
        with torch.no_grad(), self.autocast():
            copies = {name: value.clone() for name, value in weights.items()}
            return float(sum(self.model.loss(copies, batch, **self.model.without_chance).values()))

    def scoring(self, weights: Weights, x: Tensor) -> Work:
        scorer = Scorer(self.model, with_bfloat16_layers(weights) if self.precision == "bfloat16" else weights).eval()
        forward = self.compiled(scorer, frozen=True)  # a static `x` would be frozen too, and folded away

        def work() -> Tensor:
            with torch.no_grad(), self.autocast():
                return forward(x).float()

        return work

    def sliding_window(self, weights: Weights, window: Tensor, newest: Tensor) -> Work:
        """Rescores each camera's latest snippets, which stay on the device."""
        score = self.scoring(weights, window)

        def work() -> Tensor:
            window.copy_(torch.cat((window[:, :, 1:], newest), 2))
            return score()[:, -1].contiguous()

        return work

    def compiled(self, function: Any, frozen: bool) -> Any:
        if self.way.compile_mode is None:
            return function
        from torch._inductor import config  # it takes memory, which the eager peer should not be charged for

        config.freezing = frozen
        return torch.compile(function, mode=self.way.compile_mode, fullgraph=self.device == "cuda")

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device, torch.bfloat16, enabled=self.precision == "bfloat16")


def linear_as_convolution(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """PyTorch gives oneDNN its float32 convolutions. With the channels last, nothing is copied."""
    image = x.reshape(1, -1, 1, x.shape[-1]).permute(0, 3, 1, 2)
    return torch.conv2d(image, weight[:, :, None, None], bias).permute(0, 2, 3, 1).reshape(*x.shape[:-1], -1)


def with_bfloat16_layers(weights: Weights) -> Weights:
    """Rounds, once, the matrices and their biases, which autocast would round at every call."""
    return {
        name: value.bfloat16() if weights[name.replace(".bias", ".weight")].ndim > 1 else value
        for name, value in weights.items()
    }


def as_one_graph(work: Work) -> Work:
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):  # compiling, tuning and making the optimiser's state cannot be captured
            work()
    with torch.cuda.graph(graph, stream=stream):
        result = work()

    def replay(keep_alive: Work = work) -> Tensor:  # the graph has only the addresses of the tensors that `work` owns
        graph.replay()
        return result

    return replay


def require_graphs(once: Callable[[], Any], least: int) -> None:
    """torch.compile falls back to plain launches with only a warning, which would flatter us."""
    replay = torch.cuda.CUDAGraph.replay
    with mock.patch.object(torch.cuda.CUDAGraph, "replay", autospec=True, side_effect=replay) as replays:
        once()
    skips = torch._dynamo.utils.counters["inductor"]["cudagraph_skips"]
    if skips or replays.call_count < least:
        raise RuntimeError(f"torch.compile skipped {skips} CUDA graphs, and replayed {replays.call_count} of {least}")
