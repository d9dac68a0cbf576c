"""Times the sides of a comparison in turn, so that a machine whose speed drifts treats them alike."""

import json
import statistics
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack

from common import HERE

Timer = Callable[[], float]


def take_turns(timers: dict[str, Timer], rounds: int) -> dict[str, float]:
    """Each side's median."""
    figures = [{name: timer() for name, timer in timers.items()} for _ in range(rounds)]
    return {name: statistics.median(each[name] for each in figures) for name in timers}


def serve(timer: Timer) -> None:
    """In a peer's process, once it is warm: gives a figure for each line of the input."""
    print(json.dumps({}), flush=True)
    for _ in sys.stdin:
        print(json.dumps({"figure": timer()}), flush=True)


def start_peer(running: ExitStack, script: str, *arguments: object) -> Timer:
    """Starts a script that calls `serve`, and waits until it is warm."""
    command = [sys.executable, str(HERE / script), *map(str, arguments)]
    peer = running.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))

    def answer() -> dict[str, float]:
        for line in peer.stdout or []:
            if line.startswith("{"):
                return json.loads(line)
        raise RuntimeError(f"{' '.join(command)} failed")

    def timer() -> float:
        print(file=peer.stdin, flush=True)
        return answer()["figure"]

    answer()
    return timer
