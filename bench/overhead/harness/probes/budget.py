"""Whether the cost that a recording states stays within `overhead`, and is the whole cost."""

from ..allocators import PLAIN, SAMPLED, heapwhy, record, run_once
from ..product import program
from ..spread import Spread
from ..targets import GIB, Row, at_most

BUDGETS_PERCENT = (1, 0.2)
SECONDS = 10
HOSTS = {
    "hot": ("a hot allocator", program("hold_mappings", 0, SECONDS, 0)),
    "heap": ("a resident heap of 2 GiB", program("hold_blocks", 2 * GIB // 256, 256, SECONDS)),
    "mappings": ("50,000 mappings", program("hold_mappings", 50_000, SECONDS, 10_000)),
}


def within_budget(host: str) -> list[Row]:
    title, command = HOSTS[host]
    rows = []
    for percent in BUDGETS_PERCENT:
        _, verdict = record(heapwhy("sampled", f"overhead:{percent}"), command)
        rows.append(at_most(f"stated overhead at `overhead:{percent}`, {title}",
                            verdict.overhead_percent, percent, "%"))
    return rows


def whole_cost() -> list[Row]:
    """On a host that sleeps, so that its own time does not drown the difference."""
    command = program("hold_blocks", 1000, 128, SECONDS)
    ratios = []
    for _ in range(3):
        outcome, verdict = record(SAMPLED, command)
        added_seconds = outcome.cpu_seconds - run_once(PLAIN, program("hot_pair", 1)).cpu_seconds
        ratios.append(added_seconds / (verdict.overhead_percent / 100 * outcome.wall_seconds))
    return [at_most("CPU time that the kernel counted, against the stated overhead",
                    Spread.of(ratios), 1.05, "×")]
