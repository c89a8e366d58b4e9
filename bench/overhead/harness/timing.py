"""Runs the benchmarks in rounds of pairs, each round in a new shuffled order."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from . import progress
from .allocators import FORWARD, HEAPTRACK, PLAIN, SAMPLED, Allocator
from .benchmarks import SINGLE_THREADED, Benchmark, Sample, Small
from .processes import MeasurementError
from .spread import Spread

Figure = Callable[[Sample], float]


def cpu_seconds(sample: Sample) -> float:
    return sample.outcome.cpu_seconds


@dataclass(frozen=True)
class Comparison:
    allocator: Allocator
    baseline: Allocator
    size: int


@dataclass
class Timings:
    """One benchmark's pairs of samples, one for each round."""

    benchmark: Benchmark
    pairs: dict[Comparison, list[tuple[Sample, Sample]]] = field(default_factory=dict)
    failed: set[Allocator] = field(default_factory=set)

    def baseline_for(self, allocator: Allocator) -> Allocator:
        """A program that does little but allocate is held to the cost of any wrapper."""
        is_small = isinstance(self.benchmark, Small) and self.benchmark is not SINGLE_THREADED
        return FORWARD if allocator is SAMPLED and is_small else PLAIN

    def pairs_of(self, allocator: Allocator, idle: bool = False) -> list[tuple[Sample, Sample]]:
        return next((pairs for each, pairs in self.pairs.items()
                     if each.allocator is allocator and (each.size == 0) == idle), [])

    def has(self, allocator: Allocator) -> bool:
        return bool(self.pairs_of(allocator)) and allocator not in self.failed

    def ratios(self, allocator: Allocator, figure: Figure = cpu_seconds) -> list[float]:
        return [figure(own) / figure(base) for own, base in self.pairs_of(allocator)]

    def ratio(self, allocator: Allocator, figure: Figure = cpu_seconds) -> Spread | None:
        return Spread.of(self.ratios(allocator, figure)) if self.has(allocator) else None

    def tracing_seconds(self, tracer: Allocator) -> list[float]:
        """Leaves out heaptrack's start-up, which would flatter exact mode."""
        def added(idle: bool) -> list[float]:
            return [cpu_seconds(own) - cpu_seconds(base)
                    for own, base in self.pairs_of(tracer, idle)]

        start_up = Spread.of(added(True)).median if tracer is HEAPTRACK else 0
        return [seconds - start_up for seconds in added(False)]

    def fail(self, allocator: Allocator, error: MeasurementError) -> None:
        self.failed.add(allocator)
        progress.fail(f"{self.benchmark.name} under {allocator.title}", error)


def plan(benchmark: Benchmark, allocators: Sequence[Allocator], seconds: float) -> Timings:
    timings = Timings(benchmark)
    size = 0
    for allocator in allocators:
        try:
            if allocator is PLAIN or not benchmark.applies(allocator):
                continue
            if not allocator.traces:
                size = size or benchmark.size_for(seconds)
        except MeasurementError as error:
            timings.fail(allocator, error)
            continue
        for each in [benchmark.traced_size if allocator.traces else size] \
                + [0] * (allocator is HEAPTRACK):
            timings.pairs[Comparison(allocator, timings.baseline_for(allocator), each)] = []
    return timings


def run_round(timings: Timings, order: random.Random) -> None:
    for comparison in order.sample(list(timings.pairs), len(timings.pairs)):
        if comparison.allocator in timings.failed:
            continue
        step = order.choice((1, -1))
        try:
            first, second = (comparison.allocator, comparison.baseline)[::step]
            own, base = timings.benchmark.run_pair(first, second, comparison.size)[::step]
            timings.pairs[comparison].append((own, base))
        except MeasurementError as error:
            timings.fail(comparison.allocator, error)


def time_benchmarks(benchmarks: Sequence[Benchmark], allocators: Sequence[Allocator], runs: int,
                    seconds: float, order: random.Random) -> list[Timings]:
    results = [plan(benchmark, allocators, seconds) for benchmark in benchmarks]
    for number in range(1, runs + 1):
        for timings in order.sample(results, len(results)):
            progress.note(f"round {number} of {runs}: {timings.benchmark.name}")
            run_round(timings, order)
    return results
