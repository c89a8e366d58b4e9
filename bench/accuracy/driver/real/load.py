"""Load that is paced by the wall clock, so that a starved run catches up and keeps its shape."""

import math
import time
from collections.abc import Callable, Iterator

from ..stage import Stage

MIB = 2**20
_TICK_SECONDS = 0.02
_MAX_SETUP_SHARE = 0.08

# Maps a run's progress to a share of the full load. Both go from 0 to 1.
Shape = Callable[[float], float]


def ticks(stage: Stage, after_baseline: bool = True) -> Iterator[float]:
    """Yields the progress of a run of 5 to 7 seconds, ending with 1.

    With `after_baseline`, the run is lengthened until all that came before is in its first tenth.
    """
    seconds = stage.random.uniform(5, 7)
    if after_baseline:
        seconds = max(seconds, (time.monotonic() - stage.began_at) / _MAX_SETUP_SHARE)
    start = time.monotonic()
    while (progress := (time.monotonic() - start) / seconds) < 1:
        yield progress
        time.sleep(_TICK_SECONDS)
    yield 1


def batches(stage: Stage, total: int) -> Iterator[range]:
    """Spreads the numbers below `total` evenly over a run. No batch is empty."""
    done = 0
    for progress in ticks(stage):
        due = int(total * progress)
        if due > done:
            yield range(done, due)
        done = due


def draw_bytes(stage: Stage, low_mib: int, high_mib: int) -> int:
    return stage.random.randint(low_mib * MIB, high_mib * MIB)


def draw_overfill(stage: Stage) -> float:
    """How many times its bound to write to a cache, for it to be full at 30 to 55% of the run."""
    return 1 / stage.random.uniform(0.3, 0.55)


def rising(_stage: Stage) -> Shape:
    return lambda progress: progress


def level(_stage: Stage) -> Shape:
    return lambda _progress: 1


def plateau(stage: Stage) -> Shape:
    overfill = draw_overfill(stage)
    return lambda progress: min(1, progress * overfill)


def waves(stage: Stage) -> Shape:
    """Ends on a crest."""
    count = stage.random.randint(2, 4) + 0.5
    return lambda progress: (1 - math.cos(2 * math.pi * count * progress)) / 2
