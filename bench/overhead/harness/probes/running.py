"""What `watch` and `attach` cost a process on glibc that was started without heapwhy."""

import json
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from ..pairs import side_by_side
from ..processes import MeasurementError, Process, run, scratch_directory
from ..product import HEAPWHY, program, verdict_command
from ..spread import Spread
from ..targets import GIB, Row, at_most, shown

BLOCKS = 10_000_000
SECONDS = 10
# Its first and its last, which are all that a watch of a second has time for.
WALKS = 2


def heapwhy(arguments: Sequence[str], pid: int, directory: Path) -> list[str]:
    return [str(HEAPWHY), *arguments, "-q", "-o", str(directory / "app.hw"), str(pid)]


def whole_walk_seconds() -> float:
    command = program("hold_blocks", BLOCKS, GIB // BLOCKS - 8, 60)
    with scratch_directory() as directory, Process(command, {}, directory) as host:
        while "nanosleep" not in Path(f"/proc/{host.pid}/wchan").read_text():
            time.sleep(0.1)
        outcome = run(heapwhy(["watch", "--duration", "1s", "--conf", "overhead:20"], host.pid,
                              directory))
        verdict = json.loads(run(verdict_command(directory / "app.hw")).stdout)
    if verdict["sampling"]["walked_share"] < 0.99:
        raise MeasurementError("the walk did not read the whole heap")
    return outcome.cpu_seconds / WALKS


def wall_seconds_under(arguments: Sequence[str], command: Sequence[str]) -> float:
    with scratch_directory() as directory, Process(command, {}, directory) as host:
        with subprocess.Popen(heapwhy(arguments, host.pid, directory)) as tool:
            seconds = host.finish().wall_seconds
        if tool.returncode:
            raise MeasurementError(f"heapwhy {arguments[0]} ended with {tool.returncode}")
        return seconds


def slowdown(arguments: Sequence[str], name: str, runs: int) -> Spread:
    trial = 4_000_000
    command = program(name, int(trial * SECONDS / run(program(name, trial)).cpu_seconds))
    pairs = [side_by_side(lambda: wall_seconds_under(arguments, command),
                          lambda: run(command).wall_seconds) for _ in range(runs)]
    return Spread.of(under / alone for under, alone in pairs)


def running_cost(runs: int) -> list[Row]:
    return [
        at_most("`watch`, a whole walk of 1 GiB in 10 million blocks: its own CPU time",
                Spread.of(whole_walk_seconds() for _ in range(runs)), 2, " s"),
        at_most("`watch`, random_frees on glibc: wall time",
                slowdown(["watch", "--duration", "1h"], "random_frees", runs), 1.02, "×", 3),
        shown("`attach`, mixed_sizes on glibc: wall time",
              slowdown(["attach"], "mixed_sizes", runs), "×"),
        at_most("after an `attach` of 100 ms, mixed_sizes on glibc: wall time",
                slowdown(["attach", "--duration", "100ms"], "mixed_sizes", runs), 1.02, "×", 3),
    ]
