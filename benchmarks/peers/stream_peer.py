"""Times PyG's TGN, or the brute-force utility oracle, in a process of its own, and prints its rate as JSON.

PyG's model is that of its own TGN example at width 172, given our task: one logit an event, with no negative samples.
"""

import argparse
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")

import numpy as np
import stream_model
import torch
from torch import Tensor
from turns import serve

# PyG 2.8 still calls this as it is imported, on classes that TGN does not use.
torch.jit.script = getattr(torch.jit, "script", lambda target: target)

from torch_geometric.nn import TGNMemory, TransformerConv
from torch_geometric.nn.models.tgn import IdentityMessage, LastAggregator, LastNeighborLoader

WIDTH = 172


class Scorer(torch.nn.Module):
    def __init__(self, clock: torch.nn.Module, features: int) -> None:
        super().__init__()
        self.clock = clock
        self.attend = TransformerConv(WIDTH, WIDTH // 2, heads=2, dropout=0.1, edge_dim=features + WIDTH)
        self.head = torch.nn.Sequential(torch.nn.Linear(2 * WIDTH, WIDTH), torch.nn.ReLU(), torch.nn.Linear(WIDTH, 1))

    def forward(self, memory: Tensor, edges: Tensor, ages: Tensor, features: Tensor, ends: Tensor) -> Tensor:
        embedded = self.attend(memory, edges, torch.cat((self.clock(ages), features), 1))
        return self.head(embedded[ends].flatten(1)).flatten()


def pyg_pass(given: argparse.Namespace, table: Any, features: Tensor) -> Callable[[], int]:
    ends, times = torch.from_numpy(table[:, :2]).long(), torch.from_numpy(table[:, 2]).long()
    labels, nodes = torch.from_numpy(table[:, 3]).float(), int(ends.max()) + 1
    memory = TGNMemory(
        nodes, given.features, WIDTH, WIDTH, IdentityMessage(given.features, WIDTH, WIDTH), LastAggregator()
    )
    scorer, recent = Scorer(memory.time_enc, given.features), LastNeighborLoader(nodes, 10)
    learning = given.job == "train"
    model = torch.nn.ModuleList([memory, scorer]).train(learning)
    optimiser = torch.optim.Adam(model.parameters(), 1e-4, fused=True)
    forward = torch.compile(scorer, dynamic=True) if given.peer == "compiled" else scorer
    place, size = torch.empty(nodes, dtype=torch.long), 1 if given.job == "live" else 200
    count = min(len(table), 2000) if given.job == "live" else len(table)

    def once() -> int:
        memory.reset_state()
        recent.reset_state()
        for first in range(0, count, size):
            rows = slice(first, first + size)
            with torch.set_grad_enabled(learning):
                read, edges, seen = recent(ends[rows].flatten().unique())
                place[read] = torch.arange(len(read))
                states, clocks = memory(read)
                logits = forward(
                    states, edges, (clocks[edges[0]] - times[seen]).float(), features[seen], place[ends[rows]]
                )
                memory.update_state(ends[rows, 0], ends[rows, 1], times[rows], features[rows])
                recent.insert(ends[rows, 0], ends[rows, 1])
            if learning:
                optimiser.zero_grad()
                torch.nn.functional.binary_cross_entropy_with_logits(logits, labels[rows]).backward()
                optimiser.step()
                memory.detach()
        return count

    return once


def oracle_pass(given: argparse.Namespace, table: Any, features: Tensor) -> Callable[[], int]:
    w = {
        name: torch.randn(shape) / shape[-1] ** 0.5
        for name, shape in stream_model.tgn_shapes(WIDTH, given.features).items()
    }
    events = [
        stream_model.Event(i, int(s), int(t), at, int(y), features[i])
        for i, (s, t, at, y) in enumerate(table[:1200].tolist())
    ]
    groups, start = list(stream_model.time_groups(events)), stream_model.State()
    for group in groups[:-110]:
        stream_model.step(w, start, group)

    def once() -> int:
        state, labelled = start.copy(), 0
        for i in range(len(groups) - 110, len(groups) - 10):
            found = [stream_model.write_utility(w, state, groups[i], e, groups[i + 1 : i + 11], 1.0) for e in groups[i]]
            labelled += sum(utility is not None for utility in found)
            stream_model.step(w, state, groups[i])
        return labelled

    return once


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["score", "live", "train", "label"])
    parser.add_argument("peer", choices=["eager", "compiled"])
    parser.add_argument("events", type=Path, help="a csv file of source,target,time,label")
    parser.add_argument("--features", type=int, required=True)
    parser.add_argument("--threads", type=int, required=True)
    given = parser.parse_args()
    torch.set_flush_denormal(True)
    torch.set_num_threads(given.threads)
    table = np.loadtxt(given.events, delimiter=",", skiprows=1, max_rows=20000)
    once = (oracle_pass if given.job == "label" else pyg_pass)(given, table, torch.rand(len(table), given.features))

    def rate() -> float:
        start = time.perf_counter()
        return once() / (time.perf_counter() - start)

    once()
    serve(rate)


if __name__ == "__main__":
    main()
