"""Turns a PyTorch state_dict into safetensors, or back: the direction follows the first file's extension."""

import argparse
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file


def to_safetensors(source: Path, target: Path) -> None:
    state = torch.load(source, "cpu", weights_only=True)
    # DataParallel adds a prefix to each name, and safetensors refuses tensors that share memory.
    save_file({name.removeprefix("module."): value.contiguous().clone() for name, value in state.items()}, target)


def to_pytorch(source: Path, target: Path) -> None:
    torch.save(load_file(source), target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    given = parser.parse_args()
    if given.target.exists():
        parser.error(f"{given.target} exists already")
    (to_pytorch if given.source.suffix.lower() == ".safetensors" else to_safetensors)(given.source, given.target)


if __name__ == "__main__":
    main()
