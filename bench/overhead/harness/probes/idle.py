"""What a sleeping host costs after its first minute."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..allocators import RECORDING, SAMPLED
from ..processes import MeasurementError, scratch_directory
from ..product import program
from ..targets import Row, at_most

SETTLE_SECONDS = 60
LEAST_WINDOW_SECONDS = 30
# The host is killed when the benchmark ends. This only bounds it should the harness be killed.
HOST_SECONDS = 6 * 3600


def threads_cpu_seconds(pid: int) -> float:
    """schedstat counts nanoseconds. The clock ticks in stat are too coarse for 0.1% of a core."""
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


@contextmanager
def idle_host() -> Iterator[Callable[[], list[Row]]]:
    """Keeps the host asleep in the background, and yields the call that takes the reading."""
    command = program("hold_blocks", 500_000, 128, HOST_SECONDS)
    with scratch_directory() as directory, SAMPLED.start(command, directory) as host:
        host.ends_within(0.5)
        processes = {host.pid, *host.own_recorders()}
        readings: list[tuple[float, float]] = []

        def take_reading() -> None:
            with suppress(OSError):
                readings.append((time.monotonic(), sum(map(threads_cpu_seconds, processes))))

        def measure() -> list[Row]:
            if host.ends_within(max(0, earliest_end - time.monotonic())):
                raise MeasurementError("the idle host ended early")
            if not (directory / RECORDING).exists():
                raise MeasurementError("no recording")
            take_reading()
            if len(readings) != 2 or not readings[0][1]:
                raise MeasurementError("no CPU time in /proc/PID/task/*/schedstat")
            (start, cpu_start), (end, cpu_end) = readings
            percent = 100 * (cpu_end - cpu_start) / (end - start)
            return [at_most(f"idle host, the {end - start:.0f} s after its first minute",
                            percent, 0.1, "% of a core", 3)]

        earliest_end = time.monotonic() + SETTLE_SECONDS + LEAST_WINDOW_SECONDS
        first_reading = threading.Timer(SETTLE_SECONDS, take_reading)
        first_reading.start()
        try:
            yield measure
        finally:
            first_reading.cancel()
