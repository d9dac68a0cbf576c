"""Times whole commands with their default threads and with one, on an idle machine and on a busy one.

The inputs are synthetic and cached. Each time is the median of five runs, and the two counts take turns.
"""

import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from common import Table, figure, options

OUTPUTS = (f"out{number}" for number in itertools.count())


@contextmanager
def busy_processes(count: int) -> Iterator[None]:
    processes = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def seconds(programs: Path, folder: Path, command: str) -> float:
    program, *words = command.replace("<out>", next(OUTPUTS)).split()
    start = time.perf_counter()
    subprocess.run([programs / program, *words], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def prepare(programs: Path, folder: Path) -> Iterator[tuple[str, str]]:
    """Writes the inputs, and gives each row's description and command."""
    for name, count, shape in ("short", 100, (1, 32, 1024)), ("long", 4, (10, 240, 1024)):
        for i in range(count):
            np.save(folder / f"{name}{i}.npy", np.random.default_rng(i).random(shape, np.float32))
        (folder / f"{name}.list").write_text("".join(f"{name}{i}.npy {i % 2}\n" for i in range(count)))
    for model in "rtfm", "urdmu":
        train = f"{model} train --list=short.list --layout=crop,time --recipe=released --segments=32 --batch=8"
        seconds(programs, folder, f"{train} --steps=1 --out={model}")
        score = f"{model} score --weights={model}/model.safetensors --layout=crop,time --out=<out>"
        yield "100 videos of 1 x 32 snippets", f"{score} --list=short.list"
        yield "4 videos of 10 x 240", f"{score} --list=long.list"
        yield "10 steps on 16 bags of 32", f"{train} --steps=10 --out=<out>"
    seconds(programs, folder, "synthesise --out=events.csv --events=20000")
    seconds(programs, folder, train := "tgn train --events=events.csv --epochs=1 --out=tgn")
    yield "20,000 events", "tgn score --events=events.csv --weights=tgn/model.safetensors --out=<out>.npy"
    yield "one epoch on those", train.replace("--out=tgn", "--out=<out>")


def main() -> None:
    given = options(__doc__).parse_args()
    programs = given.bin.resolve()
    columns = (f"{load}: {what}" for load in ("Idle", "Busy") for what in ("one thread", "default", "ratio"))
    table = Table("Command", "Input", *columns, labels=2)
    with tempfile.TemporaryDirectory() as name:
        for about, command in prepare(programs, folder := Path(name)):
            cells = []
            for others in 0, given.threads:
                with busy_processes(others):
                    runs = [
                        [seconds(programs, folder, command + flag) for flag in (" --threads=1", "")] for _ in range(5)
                    ]
                one, default = map(statistics.median, zip(*runs, strict=True))
                cells += [figure(one), figure(default), table.ratio(one / default)]
            table.row(f"`{' '.join(command.split()[:2])}`", about, *cells)
    table.close()


if __name__ == "__main__":
    main()
