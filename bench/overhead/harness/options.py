"""The command line."""

import argparse
import random
import re
from dataclasses import dataclass

from .allocators import ALLOCATORS, PLAIN, SAMPLED, USUAL_ALLOCATORS, Allocator
from .benchmarks import BENCHMARKS, Benchmark, Small
from .probes.catalogue import IDLE, Probe, foreground_probes


@dataclass(frozen=True)
class Options:
    runs: int
    seconds: int
    seed: int
    order: random.Random
    allocators: list[Allocator]
    benchmarks: list[Benchmark]
    probes: list[Probe]
    idle: bool
    instructions: bool


def regex(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def allocator_list(text: str) -> list[Allocator]:
    names = {PLAIN.name, *text.split(",")}
    if unknown := names - {allocator.name for allocator in ALLOCATORS}:
        raise argparse.ArgumentTypeError(f"unknown: {', '.join(sorted(unknown))}")
    return [allocator for allocator in ALLOCATORS if allocator.name in names]


def group_of(benchmark: Benchmark) -> str:
    return "small" if isinstance(benchmark, Small) else "apps"


def make_parser() -> argparse.ArgumentParser:
    benchmarks = ", ".join(benchmark.name for benchmark in BENCHMARKS)
    probes = ", ".join(probe.name for probe in foreground_probes(1, random.Random()))
    allocators = ",".join(allocator.name for allocator in ALLOCATORS)
    usual = ",".join(allocator.name for allocator in USUAL_ALLOCATORS)
    parser = argparse.ArgumentParser(
        prog="bench", description="Measures what heapwhy costs beside its peers. Exits 1 when a "
        "measurement fails; a missed target shows only in the table.",
        epilog=f"Benchmarks: {benchmarks}. Rows: {probes}, {IDLE}.")
    parser.add_argument("--runs", type=positive, default=5, metavar="N", help="rounds (default 5)")
    parser.add_argument("--seconds", type=positive, default=10, metavar="N",
                        help="of CPU time in each timed run (default 10)")
    parser.add_argument("--only", type=regex, default="", metavar="REGEX",
                        help="the benchmarks and rows whose name matches; `small` stands for "
                        "the small programs, and `apps` for the real ones")
    parser.add_argument("--allocators", type=allocator_list, default=usual, metavar="LIST",
                        help=f"some of {allocators}; by default {usual}")
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="of the running order")
    parser.add_argument("--instructions", action="store_true",
                        help="count instructions with callgrind instead")
    return parser


def parse_options() -> Options:
    parser = make_parser()
    arguments = parser.parse_args()
    only, allocators, order = arguments.only, arguments.allocators, random.Random(arguments.seed)
    options = Options(
        runs=arguments.runs, seconds=arguments.seconds, seed=arguments.seed, order=order,
        allocators=allocators,
        benchmarks=[benchmark for benchmark in BENCHMARKS
                    if only.search(benchmark.name) or only.fullmatch(group_of(benchmark))],
        probes=[probe for probe in foreground_probes(arguments.runs, order)
                if only.search(probe.name) and probe.allocator in allocators],
        idle=bool(only.search(IDLE)) and SAMPLED in allocators,
        instructions=arguments.instructions)
    if not (options.benchmarks or options.probes or options.idle):
        parser.error("--only and --allocators leave nothing to run")
    return options
