"""Runs the benchmarks in rounds, each round in a new shuffled order."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from . import progress
from .allocators import HEAPTRACK, JEMALLOC, RECORDING, SAMPLED, Allocator
from .benchmarks import Benchmark, Sample
from .processes import MeasurementError, scratch_directory
from .product import Verdict, read_verdict
from .spread import Spread

Figure = Callable[[Sample], float]


def cpu_seconds(sample: Sample) -> float:
    return sample.outcome.cpu_seconds


@dataclass
class Timings:
    """One benchmark's samples by allocator and size. Those of one round share an index."""

    benchmark: Benchmark
    samples: dict[tuple[Allocator, int], list[Sample]] = field(default_factory=dict)
    verdicts: list[Verdict] = field(default_factory=list)
    failed: set[Allocator] = field(default_factory=set)

    def size_for(self, allocator: Allocator) -> int:
        return self.benchmark.traced_size if allocator.traces else self.benchmark.size

    def has(self, allocator: Allocator) -> bool:
        present = (allocator, self.size_for(allocator)) in self.samples
        return present and not self.failed & {allocator, JEMALLOC}

    def series(self, allocator: Allocator, figure: Figure = cpu_seconds,
               size: int | None = None) -> list[float]:
        samples = self.samples[allocator, self.size_for(allocator) if size is None else size]
        return [figure(sample) for sample in samples]

    def ratios(self, allocator: Allocator, baseline: Allocator = JEMALLOC,
               figure: Figure = cpu_seconds) -> list[float]:
        baselines = self.series(baseline, figure, self.size_for(allocator))
        return [own / base for own, base in zip(self.series(allocator, figure), baselines)]

    def ratio(self, allocator: Allocator, baseline: Allocator = JEMALLOC,
              figure: Figure = cpu_seconds) -> Spread | None:
        if not (self.has(allocator) and self.has(baseline)):
            return None
        return Spread.of(self.ratios(allocator, baseline, figure))

    def added_seconds(self, tracer: Allocator, size: int | None = None) -> list[float]:
        size = self.benchmark.traced_size if size is None else size
        pairs = zip(self.series(tracer, size=size), self.series(JEMALLOC, size=size))
        return [traced - plain for traced, plain in pairs]

    def tracing_seconds(self, tracer: Allocator) -> list[float]:
        """Leaves out heaptrack's start-up, which would flatter exact mode in so short a run."""
        start_up = Spread.of(self.added_seconds(tracer, 0)).median if tracer is HEAPTRACK else 0
        return [added - start_up for added in self.added_seconds(tracer)]

    def fail(self, allocator: Allocator, error: MeasurementError) -> None:
        self.failed.add(allocator)
        progress.fail(f"{self.benchmark.name} under {allocator.title}", error)


def plan(benchmark: Benchmark, allocators: Sequence[Allocator]) -> Timings:
    timings = Timings(benchmark)
    for allocator in allocators:
        try:
            if not benchmark.applies(allocator):
                continue
        except MeasurementError as error:
            timings.fail(allocator, error)
            continue
        for size in [timings.size_for(allocator)] + ([0] if allocator is HEAPTRACK else []):
            timings.samples[allocator, size] = []
            timings.samples[JEMALLOC, size] = []
    return timings


def run_round(timings: Timings, order: random.Random) -> None:
    for allocator, size in order.sample(list(timings.samples), len(timings.samples)):
        if timings.failed & {allocator, JEMALLOC}:
            continue
        try:
            with scratch_directory() as directory:
                sample = timings.benchmark.run(allocator, size, directory)
                if allocator is SAMPLED:
                    timings.verdicts.append(read_verdict(directory / RECORDING))
            timings.samples[allocator, size].append(sample)
        except MeasurementError as error:
            timings.fail(allocator, error)


def time_benchmarks(benchmarks: Sequence[Benchmark], allocators: Sequence[Allocator], runs: int,
                    order: random.Random) -> list[Timings]:
    results = [plan(benchmark, allocators) for benchmark in benchmarks]
    for number in range(1, runs + 1):
        # A benchmark's runs stay together, so that a pair sees the machine in the same state.
        for timings in order.sample(results, len(results)):
            progress.note(f"round {number} of {runs}: {timings.benchmark.name}")
            run_round(timings, order)
    return results
