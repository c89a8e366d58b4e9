"""The columns: how to start a program under each, and what a sound run of it looks like."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .processes import MeasurementError, Outcome, Process, scratch_directory
from .product import LIBFORWARD, LIBHEAPWHY, ON_GLIBC, Verdict, read_verdict

LIBJEMALLOC = "libjemalloc.so.2"
RECORDING = "recording.hw"


@dataclass(frozen=True)
class Allocator:
    name: str
    title: str
    # The file name of the library that must serve the program's malloc.
    library: str
    preload: str = ""
    malloc_conf: str = ""
    heapwhy_conf: str = ""
    # Tracers see every block, and are given less work.
    traces: bool = False

    def environment(self) -> dict[str, str]:
        variables = {
            "LD_PRELOAD": self.preload,
            "MALLOC_CONF": self.malloc_conf,
            "HEAPWHY_CONF": self.heapwhy_conf and f"output:{RECORDING},{self.heapwhy_conf}",
        }
        return {name: value for name, value in variables.items() if value}

    @property
    def records(self) -> bool:
        return self.heapwhy_conf not in ("", "mode:off")

    @contextmanager
    def start(self, command: Sequence[str], directory: Path,
              environment: Mapping[str, str] | None = None) -> Iterator[Process]:
        with Process(command, {**self.environment(), **(environment or {})}, directory) as host:
            yield host

    def check_run(self, outcome: Outcome, directory: Path) -> None:
        # The loader, jemalloc and heapwhy all complain of a bad setting and then carry on.
        if outcome.stderr:
            raise MeasurementError(f"unexpected output: {outcome.stderr[:300]!r}")
        if (directory / RECORDING).exists() != self.records:
            raise MeasurementError("no recording" if self.records else "an unexpected recording")


class Heaptrack(Allocator):
    @contextmanager
    def start(self, command: Sequence[str], directory: Path,
              environment: Mapping[str, str] | None = None) -> Iterator[Process]:
        traced = ["heaptrack", "--output", "trace", *command]
        with super().start(traced, directory, environment) as host:
            try:
                yield host
            finally:
                # The heaptrack script cannot remove its pipe when it is killed.
                Path(f"/tmp/heaptrack_fifo{host.pid}").unlink(missing_ok=True)

    def check_run(self, outcome: Outcome, directory: Path) -> None:
        if not heaptrack_allocations(outcome):
            raise MeasurementError(f"heaptrack saw no allocation: {outcome.stderr[:300]!r}")


def heaptrack_allocations(outcome: Outcome) -> int:
    match = re.search(r"^\s*allocations:\s*(\d+)", outcome.stderr, re.MULTILINE)
    return int(match[1]) if match else 0


def heapwhy(mode: str, more_conf: str = "") -> Allocator:
    return Allocator(mode, f"heapwhy {mode}", LIBHEAPWHY.name, str(LIBHEAPWHY),
                     heapwhy_conf=f"mode:{mode}{more_conf and ','}{more_conf}",
                     traces=mode == "exact")


GLIBC = Allocator("glibc", "glibc", "libc.so.6")
JEMALLOC = Allocator("jemalloc", "jemalloc", LIBJEMALLOC, LIBJEMALLOC)
PLAIN = GLIBC if ON_GLIBC else JEMALLOC
FORWARD = Allocator("forward", "a forwarding wrapper", LIBFORWARD.name,
                    f"{LIBFORWARD} {PLAIN.preload}")
# A jemalloc that was built without the profiler complains of this setting, which fails the run.
PROFILER = Allocator("prof", "jemalloc's profiler", LIBJEMALLOC, LIBJEMALLOC,
                     malloc_conf="prof:true,lg_prof_sample:19")
PROFILER_INTERVAL_BYTES = 1 << 19
# heaptrack runs over the same allocator as exact mode. libstdc++ goes first
# because jemalloc's operator new does not call malloc, and heaptrack would miss it.
HEAPTRACK = Heaptrack("heaptrack", "heaptrack", PLAIN.library,
                      PLAIN.preload and f"libstdc++.so.6 {PLAIN.preload}", traces=True)
OFF = heapwhy("off")
SAMPLED = heapwhy("sampled")
EXACT = heapwhy("exact")

ALLOCATORS = (GLIBC, JEMALLOC, FORWARD, PROFILER, HEAPTRACK, OFF, SAMPLED, EXACT)
USUAL_ALLOCATORS = (PLAIN, FORWARD, HEAPTRACK, SAMPLED, EXACT)


def run_under(allocator: Allocator, command: Sequence[str], directory: Path,
              environment: Mapping[str, str] | None = None) -> Outcome:
    with allocator.start(command, directory, environment) as host:
        outcome = host.finish()
    allocator.check_run(outcome, directory)
    return outcome


def run_once(allocator: Allocator, command: Sequence[str],
             environment: Mapping[str, str] | None = None) -> Outcome:
    with scratch_directory() as directory:
        return run_under(allocator, command, directory, environment)


def record(allocator: Allocator, command: Sequence[str]) -> tuple[Outcome, Verdict]:
    with scratch_directory() as directory:
        return run_under(allocator, command, directory), read_verdict(directory / RECORDING)
