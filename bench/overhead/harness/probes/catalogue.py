"""The probes by name, in the order of the table of targets."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from .. import progress
from ..allocators import EXACT, SAMPLED, Allocator
from ..processes import MeasurementError
from ..targets import GIB, MIB, Row, not_measured
from . import budget, memory, node, python, reader, running, scan, startup, stops

IDLE = "idle"


@dataclass(frozen=True)
class Probe:
    name: str
    # The probe is left out when this is not among the chosen allocators.
    allocator: Allocator
    measure: Callable[[], list[Row]]

    def rows(self) -> list[Row]:
        progress.note(self.name)
        try:
            return self.measure()
        except MeasurementError as error:
            progress.fail(self.name, error)
            return [not_measured(self.name)]


def foreground_probes(runs: int, order: random.Random) -> list[Probe]:
    return [
        Probe("memory_64mib", SAMPLED, partial(memory.sampled, 64 * MIB)),
        Probe("memory_1gib", SAMPLED, partial(memory.sampled, GIB)),
        Probe("memory_10gib", SAMPLED, partial(memory.sampled, 10 * GIB)),
        Probe("memory_exact", EXACT, memory.exact),
        Probe("startup", SAMPLED, partial(startup.start_up, order)),
        Probe("child", SAMPLED, partial(startup.child, order)),
        Probe("stops", SAMPLED, stops.longest_stop),
        Probe("budget_whole", SAMPLED, budget.whole_cost),
        *(Probe(f"budget_{host}", SAMPLED, partial(budget.within_budget, host))
          for host in budget.HOSTS),
        Probe("running", SAMPLED, partial(running.running_cost, runs)),
        Probe("objects", SAMPLED, partial(python.objects_cost, runs)),
        Probe("stalls", SAMPLED, partial(node.longest_stall, runs)),
        Probe("scan", EXACT, scan.scan_cost),
        Probe("verdict", SAMPLED, partial(reader.verdict_cost, runs)),
    ]
