"""What starting and ending a process costs over the plain allocator."""

import random

from ..allocators import PLAIN, SAMPLED, run_once
from ..product import program
from ..spread import Spread
from ..targets import Row, at_most, shown

CHILDREN = 200


def added_ms(command: list[str], pairs: int, each: int,
             order: random.Random) -> tuple[Spread, Spread]:
    """Wall time, and CPU time with the recorder's."""
    wall_ms, cpu_ms = [], []
    for _ in range(pairs):
        outcomes = {allocator: run_once(allocator, command)
                    for allocator in order.sample([PLAIN, SAMPLED], 2)}
        own, plain = outcomes[SAMPLED], outcomes[PLAIN]
        wall_ms.append(1e3 * (own.wall_seconds - plain.wall_seconds) / each)
        cpu_ms.append(1e3 * (own.cpu_seconds - plain.cpu_seconds) / each)
    return Spread.of(wall_ms), Spread.of(cpu_ms)


def start_up(order: random.Random) -> list[Row]:
    wall, cpu = added_ms(program("hot_pair", 1), 200, 1, order)
    measure = "a family's first process, which starts the recorder: added"
    return [shown(f"{measure} wall time", wall, " ms"), shown(f"{measure} CPU time", cpu, " ms")]


def child(order: random.Random) -> list[Row]:
    wall, cpu = added_ms(program("spawn_loop", CHILDREN), 20, CHILDREN, order)
    measure = "a child that only execs and exits: added"
    return [at_most(f"{measure} wall time", wall, 0.5, " ms"),
            at_most(f"{measure} CPU time", cpu, 0.5, " ms")]
