"""Irregular load that follows the wall clock, so that a starved run keeps its shape."""

import time
from collections.abc import Iterator

from ..stage import Stage

Seconds = tuple[float, float]

SHORT: Seconds = (8, 16)
LONG: Seconds = (125, 170)
_MAX_SETUP_SHARE = 0.08


def ticks(stage: Stage, seconds: Seconds = SHORT) -> Iterator[float]:
    """Yields progress, up to 1. The run is lengthened to keep set-up in its first tenth."""
    start = time.monotonic()
    length = max(stage.random.uniform(*seconds), (start - stage.began_at) / _MAX_SETUP_SHARE)
    while (progress := (time.monotonic() - start) / length) < 1:
        yield progress
        time.sleep(stage.random.uniform(0.01, 0.05))
    yield 1


def arrivals(stage: Stage, total: int, seconds: Seconds = SHORT) -> Iterator[range]:
    """Yields the numbers of about `total` requests in batches, with lulls and rushes."""
    before = owed = mood = 0.0
    for progress in ticks(stage, seconds):
        mood = max(-1, min(1, 0.85 * mood + stage.random.uniform(-0.35, 0.35)))
        done = int(owed)
        owed += (progress - before) * total * (1 + mood)
        before = progress
        if int(owed) > done:
            yield range(done, int(owed))


def rounds(stage: Stage, count: int, seconds: Seconds = SHORT) -> Iterator[bool]:
    """Yields at every tick whether one of `count` unevenly spaced jobs is due."""
    due = [(number + stage.random.uniform(0.3, 0.7)) / count for number in range(count)]
    for progress in ticks(stage, seconds):
        is_due = bool(due) and due[0] <= progress
        if is_due:
            due.pop(0)
        yield is_due
