"""The timed programs, and how much work each is given."""

import shutil
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from . import bindings, redis
from .allocators import PLAIN, RECORDING, SAMPLED, Allocator, run_under
from .pairs import side_by_side
from .processes import MeasurementError, Outcome, run, scratch_directory
from .product import ON_GLIBC, Verdict, program, read_verdict

INPUTS = Path(__file__).resolve().parent.parent / "inputs"


@dataclass(frozen=True)
class Sample:
    outcome: Outcome
    load: redis.Load | None = None
    verdict: Verdict | None = None


@dataclass(frozen=True)
class Benchmark(ABC):
    name: str
    size: int  # for a trial, from which a run of any length is scaled
    traced_size: int
    has_one_thread: bool = True

    @abstractmethod
    def applies(self, allocator: Allocator) -> bool:
        """Whether the program can run on this allocator at all."""

    @abstractmethod
    def command(self, size: int, directory: Path) -> list[str]:
        """A size of 0 only starts the program and stops it."""

    def environment(self) -> dict[str, str]:
        return {}

    def run(self, allocator: Allocator, size: int) -> Sample:
        with scratch_directory() as directory:
            outcome = run_under(allocator, self.command(size, directory), directory,
                                self.environment())
            return Sample(outcome, verdict=verdict_in(directory, allocator))

    def run_pair(self, one: Allocator, other: Allocator, size: int) -> tuple[Sample, ...]:
        if self.has_one_thread and not (one.traces or other.traces):
            return side_by_side(partial(self.run, one, size), partial(self.run, other, size))
        return self.run(one, size), self.run(other, size)

    def size_for(self, seconds: float) -> int:
        """A second trial, since the first is much of it start-up."""
        size = self.size
        for goal_seconds in (min(seconds, 2), 1.05 * seconds):
            size = round(size * goal_seconds / self.run(PLAIN, size).outcome.cpu_seconds) + 1
        return size


def verdict_in(directory: Path, allocator: Allocator) -> Verdict | None:
    return read_verdict(directory / RECORDING) if allocator is SAMPLED else None


def find_executable(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise MeasurementError(f"{name} is not installed")


class Small(Benchmark):
    def applies(self, allocator: Allocator) -> bool:
        # The C++ programs need not name malloc, and all small programs are linked alike.
        return bindings.applies(allocator, program("hot_pair")[0], "malloc")

    def command(self, size: int, directory: Path) -> list[str]:
        return program(self.name, max(size, 1))


class Mapper(Small):
    """It calls mmap and not malloc, so a tracer has nothing to see."""

    def applies(self, allocator: Allocator) -> bool:
        return not allocator.traces and super().applies(allocator)


class Redis(Benchmark):
    def applies(self, allocator: Allocator) -> bool:
        # Upstream builds bundle a private jemalloc, and then import no malloc_usable_size.
        return ON_GLIBC or bindings.applies(allocator, find_executable("redis-server"),
                                            "malloc_usable_size")

    def command(self, size: int, directory: Path) -> list[str]:
        return redis.server_command(directory)

    def run(self, allocator: Allocator, size: int) -> Sample:
        return self.in_turns([allocator], size)[0]

    def run_pair(self, one: Allocator, other: Allocator, size: int) -> tuple[Sample, ...]:
        return self.in_turns([one, other], size)

    @staticmethod
    def in_turns(allocators: list[Allocator], size: int) -> tuple[Sample, ...]:
        return tuple(Sample(outcome, load, verdict_in(directory, allocator))
                     for allocator, directory, outcome, load in redis.serve_load(allocators, size))


class Sqlite(Benchmark):
    def applies(self, allocator: Allocator) -> bool:
        return bindings.applies(allocator, find_executable("sqlite3"), "malloc")

    def command(self, size: int, directory: Path) -> list[str]:
        return ["sqlite3", "-bail", "-init", "/dev/null", ":memory:",
                f".parameter set @rows {size}", f".read '{INPUTS / 'orders.sql'}'"]


class Python(Benchmark):
    # The python3 on PATH is often a version manager's shell script.
    EXECUTABLE = "/usr/bin/python3"

    def applies(self, allocator: Allocator) -> bool:
        return bindings.applies(allocator, self.EXECUTABLE, "malloc")

    def command(self, size: int, directory: Path) -> list[str]:
        return [self.EXECUTABLE, "-B", "-S", str(INPUTS / "documents.py"), str(size)]

    def environment(self) -> dict[str, str]:
        return {"PYTHONMALLOC": "malloc", "PYTHONHASHSEED": "0"}


class Node(Benchmark):
    """Its objects are in V8's heap, so what this shows is the cost of the agent."""

    def applies(self, allocator: Allocator) -> bool:
        return (not allocator.traces
                and bindings.applies(allocator, find_executable("node"), "malloc"))

    def command(self, size: int, directory: Path) -> list[str]:
        return ["node", str(INPUTS / "records.js"), str(size)]


@cache
def preprocessed() -> str:
    return run(["g++", "-E", str(INPUTS / "compiled.cc")]).stdout


class Compile(Benchmark):
    """Runs the compiler proper, because heaptrack does not follow g++ into its children."""

    @staticmethod
    def compiler() -> str:
        return run(["g++", "-print-prog-name=cc1plus"]).stdout.strip()

    def applies(self, allocator: Allocator) -> bool:
        return bindings.applies(allocator, self.compiler(), "malloc")

    def command(self, size: int, directory: Path) -> list[str]:
        source = directory / "compiled.ii"
        text = preprocessed() + "".join(f"template struct words<{number}>;\n"
                                        for number in range(size))
        source.write_text(text if size else "")
        return [self.compiler(), "-quiet", "-fpreprocessed", "-O1", str(source),
                "-o", str(directory / "compiled.s")]


SINGLE_THREADED = Small("single_threaded", 2_000_000, 2_000_000)
SMALL = (
    Small("hot_pair", 30_000_000, 3_000_000),
    Small("mixed_sizes", 15_000_000, 3_000_000),
    Small("random_frees", 2_500_000, 3_000_000),
    Small("remote_frees", 3_000_000, 2_000_000, has_one_thread=False),
    Small("realloc_growth", 3_500_000, 2_000_000),
    Small("containers", 1_500_000, 800_000),
    Small("deep_stacks", 30_000_000, 1_500_000),
    Small("many_stacks", 8_000_000, 2_000_000),
    Small("many_threads", 12_000_000, 2_000_000, has_one_thread=False),
    SINGLE_THREADED,
)
REDIS = Redis("redis", 400_000, 400_000)
REAL = (REDIS, Sqlite("sqlite", 150_000, 200_000), Python("python", 40_000, 24_000),
        Compile("compile", 2, 6))
MAPPER = Mapper("map_loop", 40_000, 40_000)
NODE = Node("node", 6_000, 6_000, has_one_thread=False)
BENCHMARKS: tuple[Benchmark, ...] = (*SMALL, MAPPER, *REAL, NODE)
