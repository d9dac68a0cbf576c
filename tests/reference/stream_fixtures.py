"""What the TGN oracle gives in float64 on a synthetic stream with ties, self-loops, skips and Unix times."""

import dataclasses
from collections.abc import Callable
from unittest import mock

import stream_model
import torch
from stream_model import Event, State, Weights
from torch import Tensor

POSITIVE_WEIGHT = 6.0
WINDOW = 4
EPOCHS = 4


def synthetic_events(count: int, nodes: int, features: int) -> list[Event]:
    gaps = torch.where(torch.rand(count) < 0.35, 0.0, 10 ** (6 * torch.rand(count, dtype=torch.float64) - 1))
    times = (1.3e9 + gaps.cumsum(0)).tolist()
    ends = (nodes * torch.rand(count, 2) ** 2).long().tolist()
    labels = (torch.rand(count) < 0.2).tolist()
    return [Event(i, *ends[i], times[i], int(labels[i]), torch.randn(features).double()) for i in range(count)]


def logits(w: Weights, events: list[Event], skip: frozenset[int] = frozenset()) -> Tensor:
    state = State()
    return torch.cat([stream_model.step(w, state, group, skip) for group in stream_model.time_groups(events)])


def utilities(w: Weights, events: list[Event]) -> Tensor:
    groups, state, found = list(stream_model.time_groups(events)), State(), []
    for i, group in enumerate(groups[:-WINDOW]):
        for event in group:
            utility = stream_model.write_utility(w, state, group, event, groups[i + 1 :][:WINDOW], POSITIVE_WEIGHT)
            if utility is not None:
                found.append([event.index, utility])
        stream_model.step(w, state, group)
    return torch.tensor(found, dtype=torch.float64)


def risk_with(write: Callable[..., Tensor], w: Weights, events: list[Event], first: int = 0) -> Tensor:
    with mock.patch.object(stream_model, "candidate_memory", write):
        return stream_model.risk(
            logits(w, events)[first:], torch.tensor([e.label for e in events[first:]]), POSITIVE_WEIGHT
        )


def influence(w: Weights, events: list[Event], first: int) -> Tensor:
    gates, plain = torch.ones(len(events), dtype=torch.float64, requires_grad=True), stream_model.candidate_memory

    def relaxed(w: Weights, state: State, event: Event, node: int, partner: int) -> Tensor:
        candidate = plain(w, state, event, node, partner)
        return torch.lerp(state.memory.get(node, torch.zeros_like(candidate)), candidate, gates[event.index])

    return -torch.autograd.grad(risk_with(relaxed, w, events, first), gates)[0][first:]


def loss_curve(start: Weights, events: list[Event]) -> Tensor:
    """The whole stream is one batch, and the gradient goes back through one write."""
    w, plain = {name: value.clone().requires_grad_() for name, value in start.items()}, stream_model.candidate_memory
    optimiser = torch.optim.Adam(w.values(), 1e-4)

    def truncated(w: Weights, state: State, *rest: Event | int) -> Tensor:
        return plain(w, State({node: value.detach() for node, value in state.memory.items()}, state.clock), *rest)

    curve = []
    for _ in range(EPOCHS):
        optimiser.zero_grad()
        curve.append(risk_with(truncated, w, events))
        curve[-1].backward()
        optimiser.step()
    return torch.stack(curve).detach()


def stale_loss(w: Weights, events: list[Event]) -> Tensor:
    """The mean loss of batches of 20 that read memory as of their start. Each node then takes its last message."""
    state, total, batch = State(), torch.zeros((), dtype=torch.float64), []
    for group in stream_model.time_groups(events):
        if len(batch) >= 20:
            ends = [(e, *pair) for e in batch for pair in ((e.source, e.target), (e.target, e.source))]
            state.memory |= {node: stream_model.candidate_memory(w, state, e, node, other) for e, node, other in ends}
            state.clock |= {node: e.time for e, node, _ in ends}
            batch = []
        found = stream_model.step(w, state, group, frozenset(e.index for e in group))
        total += len(group) * stream_model.risk(found, torch.tensor([e.label for e in group]), POSITIVE_WEIGHT, 0)
        batch += group
    return total / len(events)


def tgn_fixtures(full_size: bool) -> dict[str, Weights]:
    made = {}
    for name, features in (("tgn", 172 if full_size else 3), ("tgn-bare", 0)):
        torch.manual_seed(features)
        width = 172 if full_size else 9
        shapes = stream_model.tgn_shapes(width, features)
        start = {name: 1.5 * torch.randn(shape) / shape[-1] ** 0.5 for name, shape in shapes.items()}
        start["time_encoder.w.weight"] = torch.logspace(0, -9, width)[:, None]
        w = {name: value.double() for name, value in start.items()}
        events = synthetic_events(150, 14, features)
        skip = torch.rand(len(events)) < 0.3
        # Learned rates times Unix times would make the loss chaotic, so training gets the stream in megaseconds.
        brief = [dataclasses.replace(e, time=(e.time - 1.3e9) / 1e6) for e in events]
        made[name] = {f"weights/{name}": value for name, value in start.items()} | {
            "events": torch.tensor([[e.source, e.target, e.time, e.label] for e in events], dtype=torch.float64),
            "features": torch.stack([e.features for e in events]).float(),
            "skip": skip.float(),
            "logits": logits(w, events),
            "logits_with_skips": logits(w, events, frozenset(skip.nonzero().flatten().tolist())),
            "utilities": utilities(w, events),
            "influence": influence(w, events, 40),
            "stale_loss": stale_loss(w, events),
            "losses": loss_curve(w, brief),
        }
    return made
