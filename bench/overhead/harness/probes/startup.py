"""What starting and ending a process costs over plain jemalloc."""

import random

from ..allocators import JEMALLOC, SAMPLED, run_once
from ..product import program
from ..spread import Spread
from ..targets import Row, at_most

PAIRS = 200


def start_up(order: random.Random) -> list[Row]:
    wall_ms, cpu_ms = [], []
    for _ in range(PAIRS):
        outcomes = {allocator: run_once(allocator, program("hot_pair", 1))
                    for allocator in order.sample([JEMALLOC, SAMPLED], 2)}
        wall_ms.append(1e3 * (outcomes[SAMPLED].wall_seconds - outcomes[JEMALLOC].wall_seconds))
        cpu_ms.append(1e3 * (outcomes[SAMPLED].cpu_seconds - outcomes[JEMALLOC].cpu_seconds))
    return [at_most("start-up and exit: added wall time", Spread.of(wall_ms), 2, " ms"),
            at_most("start-up and exit: added CPU time", Spread.of(cpu_ms), 2, " ms")]
