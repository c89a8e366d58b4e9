"""How long a scan of 1 GiB in 10 million blocks takes, for three shapes of heap."""

import json
import time

from ..processes import MeasurementError, run, scratch_directory
from ..product import HEAPWHY, program, verdict_command
from ..targets import GIB, Row, at_most

BLOCKS = 10_000_000
BLOCK_BYTES = GIB // BLOCKS + 1
LIMIT_SECONDS = 10
# Their order is that of linked_blocks's shapes, and each has the fate of its blocks.
SHAPES = {"a table": "reachable", "a shuffled list": "reachable", "lost blocks": "lost"}


def measure(shape: int, name: str) -> list[Row]:
    with scratch_directory() as directory:
        recording = directory / "scan.hw"
        started = time.perf_counter()
        run([str(HEAPWHY), "run", "--quiet", "--scan", "-o", str(recording), "--",
             *program("linked_blocks", BLOCKS, BLOCK_BYTES, shape)])
        run_seconds = time.perf_counter() - started
        verdict = json.loads(run(verdict_command(recording)).stdout)
    scans = verdict["scan"]
    scan = scans and scans["at_exit"]
    if not scan or scan["outcome"] != "complete":
        raise MeasurementError(f"the scan of {name} failed: {scan and scan['problem']}")
    # By chance, a few of the words in the blocks are addresses of others.
    if scan[f"{SHAPES[name]}_blocks"] < 0.999 * BLOCKS:
        raise MeasurementError(f"the scan of {name} did not find its blocks {SHAPES[name]}")
    # The recording's clock leaves out the pauses and the last scan, so the rest is that scan.
    recorded_seconds = verdict["seconds"] + verdict["teardown_seconds"]
    earlier_pause_seconds = scans["total_pause_seconds"] - scan["pause_seconds"]
    subject = f"scan of 1 GiB in 10 million blocks, {name}"
    return [at_most(f"{subject}: pause", scan["pause_seconds"], LIMIT_SECONDS, " s"),
            at_most(f"{subject}: in all, with the process's end",
                    run_seconds - recorded_seconds - earlier_pause_seconds, LIMIT_SECONDS, " s")]


def scan_cost() -> list[Row]:
    return [row for shape, name in enumerate(SHAPES) for row in measure(shape, name)]
