"""heapwhy's own memory, with the recorder's: as stated, and as the peak RSS that it adds."""

from pathlib import Path

from ..allocators import EXACT, PLAIN, SAMPLED, Allocator, record, run_once
from ..processes import MeasurementError
from ..product import program
from ..targets import GIB, MIB, Row, at_most

BLOCK_BYTES = 128
HOLD_SECONDS = 1
# A table that doubles is at its emptiest just after it grows, so the counts span one doubling.
EXACT_BLOCK_COUNTS = (1_100_000, 1_450_000, 1_900_000)


def own_bytes(allocator: Allocator, blocks: int) -> tuple[int, int, int]:
    """Returns the ledger's figure, the added peak RSS, and the peak RSS without heapwhy."""
    command = program("hold_blocks", blocks, BLOCK_BYTES, HOLD_SECONDS)
    plain_bytes = run_once(PLAIN, command).peak_rss_bytes
    outcome, verdict = record(allocator, command)
    return (verdict.profiler_bytes + verdict.recorder_bytes,
            outcome.peak_rss_bytes + verdict.recorder_bytes - plain_bytes, plain_bytes)


def available_bytes() -> int:
    fields = Path("/proc/meminfo").read_text().split()
    return int(fields[fields.index("MemAvailable:") + 1]) * 1024


def sampled(heap_bytes: int) -> list[Row]:
    if available_bytes() < 1.2 * heap_bytes:
        raise MeasurementError("too little memory is available")
    ledger_bytes, added_bytes, rss_bytes = own_bytes(SAMPLED, heap_bytes // BLOCK_BYTES)
    heap = f"{heap_bytes // GIB} GiB" if heap_bytes >= GIB else f"{heap_bytes // MIB} MiB"
    measure = f"own memory, sampled, {heap} of small blocks"
    limit_mib = 0.01 * rss_bytes / MIB + 4
    return [at_most(f"{measure}: stated", ledger_bytes / MIB, limit_mib, " MiB", 1),
            at_most(f"{measure}: peak RSS", added_bytes / MIB, limit_mib, " MiB", 1)]


def exact() -> list[Row]:
    trials = {blocks: own_bytes(EXACT, blocks) for blocks in EXACT_BLOCK_COUNTS}
    ledger = max(ledger_bytes / blocks for blocks, (ledger_bytes, _, _) in trials.items())
    added = max(added_bytes / blocks for blocks, (_, added_bytes, _) in trials.items())
    return [at_most("own memory, exact, per live block: stated", ledger, 32, " bytes", 1),
            at_most("own memory, exact, per live block: peak RSS", added, 32, " bytes", 1)]
