"""Runs two commands side by side, so that both meet the machine in the same state."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from .processes import running_processes

Result = TypeVar("Result")
TURN_SECONDS = 0.05


def trade_processors(done: threading.Event) -> None:
    """One processor of a virtual machine can be slower than the other for seconds on end."""
    processors = sorted(os.sched_getaffinity(0))[:2]
    while not done.wait(TURN_SECONDS):
        processors.reverse()
        for pid, processor in zip(running_processes(), processors):
            with suppress(OSError):
                os.sched_setaffinity(pid, {processor})


def side_by_side(one: Callable[[], Result], other: Callable[[], Result]) -> tuple[Result, Result]:
    """Each starts one process at a time, with one busy thread."""
    done = threading.Event()
    with ThreadPoolExecutor(3) as pool:
        pool.submit(trade_processors, done)
        try:
            first, second = pool.submit(one), pool.submit(other)
            return first.result(), second.result()
        finally:
            done.set()
