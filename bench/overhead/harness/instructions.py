"""Counts instructions per operation with callgrind, which leaves a preloaded malloc in place."""

import re
from collections.abc import Sequence
from pathlib import Path

from . import progress
from .allocators import HEAPTRACK, PLAIN, Allocator
from .benchmarks import SMALL, Benchmark
from .markdown import print_table
from .processes import MeasurementError, Process, scratch_directory

# Valgrind runs one thread at a time and has no cache misses, which are all that the first three are
# about. The others' work is in the kernel, in a client's hands, or in generated code.
UNCOUNTABLE = ("random_frees", "remote_frees", "many_threads", "map_loop", "redis", "node")


def count_instructions(benchmark: Benchmark, allocator: Allocator, size: int,
                       directory: Path) -> int:
    # Setting the variables through env keeps the allocator out of valgrind's own launcher.
    settings = [f"{name}={value}"
                for name, value in {**allocator.environment(), **benchmark.environment()}.items()]
    # The recorder, which the loader runs, is left out: its work follows the clock.
    valgrind = ["valgrind", "--quiet", "--tool=callgrind", "--trace-children=yes", "--vgdb=no",
                "--trace-children-skip=*/ld-linux*", "--callgrind-out-file=counts.%p",
                "--log-file=log.%p", "env", *settings, *benchmark.command(size, directory)]
    with Process(valgrind, {}, directory) as process:
        allocator.check_run(process.finish(), directory)
        counts = (directory / f"counts.{process.pid}").read_text()
    totals = re.search(r"^totals: (\d+)", counts, re.MULTILINE)
    if not totals:
        raise MeasurementError("callgrind wrote no total")
    return int(totals[1])


def per_operation(benchmark: Benchmark, allocator: Allocator) -> float:
    size = benchmark.size // (100 if benchmark in SMALL else 10) or 1
    counts = []
    for operations in (size, 2 * size):
        with scratch_directory() as directory:
            counts.append(count_instructions(benchmark, allocator, operations, directory))
    return (counts[1] - counts[0]) / size


def row_of(benchmark: Benchmark, columns: Sequence[Allocator]) -> list[str]:
    progress.note(f"callgrind: {benchmark.name}")
    try:
        plain = per_operation(benchmark, PLAIN)
        return [f"{plain:,.0f}", *(f"{per_operation(benchmark, allocator) / plain:.3f}×"
                                   if benchmark.applies(allocator) else "n/a"
                                   for allocator in columns)]
    except MeasurementError as error:
        progress.fail(benchmark.name, error)
        return ["failed"] * (1 + len(columns))


def print_instructions(benchmarks: Sequence[Benchmark], allocators: Sequence[Allocator]) -> None:
    # Most of heaptrack's work is in other processes.
    columns = [allocator for allocator in allocators if allocator not in (PLAIN, HEAPTRACK)]
    print_table(
        "Instructions per operation",
        "The host's, as the difference between a run and one twice as long, so start-up cancels.",
        ["benchmark", PLAIN.title, *(allocator.title for allocator in columns)],
        [[benchmark.name, *row_of(benchmark, columns)]
         for benchmark in benchmarks if benchmark.name not in UNCOUNTABLE])
