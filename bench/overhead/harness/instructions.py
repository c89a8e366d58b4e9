"""Counts instructions per operation with callgrind, which leaves a preloaded malloc in place."""

import re
from collections.abc import Sequence

from . import progress
from .allocators import HEAPTRACK, Allocator
from .benchmarks import SMALL, Benchmark
from .markdown import print_table
from .processes import MeasurementError, Process, scratch_directory
from .product import program

OPERATIONS = 300_000
# Valgrind runs one thread at a time and has no cache misses, which are all that these are about.
UNCOUNTABLE = ("random_frees", "remote_frees", "many_threads")


def count_instructions(allocator: Allocator, command: Sequence[str]) -> int:
    # Setting the variables through env keeps the allocator out of valgrind's own launcher.
    settings = [f"{name}={value}" for name, value in allocator.environment().items()]
    valgrind = ["valgrind", "--quiet", "--tool=callgrind", "--trace-children=yes", "--vgdb=no",
                "--callgrind-out-file=counts", "env", *settings, *command]
    with scratch_directory() as directory, Process(valgrind, {}, directory) as process:
        allocator.check_run(process.finish(), directory)
        totals = re.search(r"^totals: (\d+)", (directory / "counts").read_text(), re.MULTILINE)
    if not totals:
        raise MeasurementError("callgrind wrote no total")
    return int(totals[1])


def per_operation(benchmark: Benchmark, allocator: Allocator) -> str:
    progress.note(f"callgrind: {benchmark.name} under {allocator.title}")
    try:
        if not benchmark.applies(allocator):
            return "n/a"
        short, long = (count_instructions(allocator, program(benchmark.name, operations))
                       for operations in (OPERATIONS, 2 * OPERATIONS))
    except MeasurementError as error:
        progress.fail(f"{benchmark.name} under {allocator.title}", error)
        return "failed"
    return f"{(long - short) / OPERATIONS:,.1f}"


def print_instructions(benchmarks: Sequence[Benchmark], allocators: Sequence[Allocator]) -> None:
    # Most of heaptrack's work is in other processes.
    columns = [allocator for allocator in allocators if allocator is not HEAPTRACK]
    print_table(
        "Instructions per operation",
        "The difference between a run and one twice as long, so start-up cancels. Sampling and\n"
        "snapshots follow the clock, which valgrind distorts: for heapwhy sampled, read the count\n"
        "as that of the fast path.",
        ["benchmark", *(allocator.title for allocator in columns)],
        [[benchmark.name, *(per_operation(benchmark, allocator) for allocator in columns)]
         for benchmark in benchmarks if benchmark in SMALL and benchmark.name not in UNCOUNTABLE])
