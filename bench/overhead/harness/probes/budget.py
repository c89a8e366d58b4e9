"""Whether the cost that a recording states stays within `overhead`, on hosts that strain it."""

from ..allocators import heapwhy, record
from ..product import program
from ..targets import GIB, Row, at_most

BUDGETS_PERCENT = (1, 0.2)
HOSTS = {
    "hot": ("a hot allocator", program("mixed_sizes", 150_000_000)),
    "heap": ("a resident heap of 2 GiB", program("hold_blocks", 2 * GIB // 256, 256, 2)),
    "mappings": ("50,000 mappings", program("hold_mappings", 50_000, 4)),
}


def within_budget(host: str) -> list[Row]:
    title, command = HOSTS[host]
    rows = []
    for percent in BUDGETS_PERCENT:
        _, verdict = record(heapwhy("sampled", f"overhead:{percent}"), command)
        rows.append(at_most(f"stated overhead at `overhead:{percent}`, {title}",
                            verdict.overhead_percent, percent, "%"))
    return rows
