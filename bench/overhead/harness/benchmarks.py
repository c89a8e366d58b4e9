"""The timed programs, and how much work each is given."""

import shutil
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from . import bindings, redis
from .allocators import Allocator, run_under
from .processes import MeasurementError, Outcome, run
from .product import program

INPUTS = Path(__file__).resolve().parent.parent / "inputs"


@dataclass(frozen=True)
class Sample:
    outcome: Outcome
    load: redis.Load | None = None


@dataclass(frozen=True)
class Benchmark(ABC):
    name: str
    size: int
    traced_size: int

    @abstractmethod
    def applies(self, allocator: Allocator) -> bool:
        """Whether the program can run on this allocator at all."""

    @abstractmethod
    def run(self, allocator: Allocator, size: int, directory: Path) -> Sample:
        """A size of 0 only starts the program and stops it."""


def find_executable(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise MeasurementError(f"{name} is not installed")


class Small(Benchmark):
    def applies(self, allocator: Allocator) -> bool:
        # The C++ programs need not name malloc, and all small programs are linked alike.
        return bindings.applies(allocator, program("hot_pair")[0], "malloc")

    def run(self, allocator: Allocator, size: int, directory: Path) -> Sample:
        return Sample(run_under(allocator, program(self.name, max(size, 1)), directory))


class Mapper(Small):
    """It calls mmap and not malloc, so a tracer has nothing to see."""

    def applies(self, allocator: Allocator) -> bool:
        return not allocator.traces and super().applies(allocator)


class Redis(Benchmark):
    def applies(self, allocator: Allocator) -> bool:
        # Upstream builds bundle a private jemalloc, and then import no malloc_usable_size.
        return bindings.applies(allocator, find_executable("redis-server"), "malloc_usable_size")

    def run(self, allocator: Allocator, size: int, directory: Path) -> Sample:
        return Sample(*redis.serve_load(allocator, size, directory))


class Sqlite(Benchmark):
    def applies(self, allocator: Allocator) -> bool:
        return bindings.applies(allocator, find_executable("sqlite3"), "malloc")

    def run(self, allocator: Allocator, size: int, directory: Path) -> Sample:
        command = ["sqlite3", "-bail", "-init", "/dev/null", ":memory:",
                   f".parameter set @rows {size}", f".read '{INPUTS / 'orders.sql'}'"]
        return Sample(run_under(allocator, command, directory))


class Python(Benchmark):
    # The python3 on PATH is often a version manager's shell script.
    EXECUTABLE = "/usr/bin/python3"

    def applies(self, allocator: Allocator) -> bool:
        return bindings.applies(allocator, self.EXECUTABLE, "malloc")

    def run(self, allocator: Allocator, size: int, directory: Path) -> Sample:
        command = [self.EXECUTABLE, "-B", "-S", str(INPUTS / "documents.py"), str(size)]
        environment = {"PYTHONMALLOC": "malloc", "PYTHONHASHSEED": "0"}
        return Sample(run_under(allocator, command, directory, environment))


class Node(Benchmark):
    """Its objects are in V8's heap, so what this shows is the cost of the agent."""

    def applies(self, allocator: Allocator) -> bool:
        return (not allocator.traces
                and bindings.applies(allocator, find_executable("node"), "malloc"))

    def run(self, allocator: Allocator, size: int, directory: Path) -> Sample:
        command = ["node", str(INPUTS / "records.js"), str(size)]
        return Sample(run_under(allocator, command, directory))


class Compile(Benchmark):
    """Runs the compiler proper, because heaptrack does not follow g++ into its children."""

    @staticmethod
    def compiler() -> str:
        return run(["g++", "-print-prog-name=cc1plus"]).stdout.strip()

    def applies(self, allocator: Allocator) -> bool:
        return bindings.applies(allocator, self.compiler(), "malloc")

    def run(self, allocator: Allocator, size: int, directory: Path) -> Sample:
        source = directory / "compiled.ii"
        source.write_text(run(["g++", "-E", str(INPUTS / "compiled.cc")]).stdout if size else "")
        command = [self.compiler(), "-quiet", "-fpreprocessed", "-O1", str(source),
                   "-o", str(directory / "compiled.s")]
        return Sample(run_under(allocator, command, directory))


# On plain jemalloc a small program takes about 0.3 s, and a real one about 1 s.
SMALL = (
    Small("hot_pair", 30_000_000, 1_000_000),
    Small("mixed_sizes", 15_000_000, 800_000),
    Small("random_frees", 2_500_000, 1_200_000),
    Small("remote_frees", 3_000_000, 600_000),
    Small("realloc_growth", 3_500_000, 600_000),
    Small("containers", 1_500_000, 250_000),
    Small("deep_stacks", 30_000_000, 500_000),
    Small("many_stacks", 8_000_000, 600_000),
    Small("many_threads", 12_000_000, 600_000),
    Small("single_threaded", 2_000_000, 600_000),
)
REDIS = Redis("redis", 400_000, 80_000)
REAL = (REDIS, Sqlite("sqlite", 150_000, 40_000), Python("python", 40_000, 8_000),
        Compile("compile", 1, 1))
MAPPER = Mapper("map_loop", 40_000, 40_000)
NODE = Node("node", 60_000, 60_000)
BENCHMARKS: tuple[Benchmark, ...] = (*SMALL, MAPPER, *REAL, NODE)
