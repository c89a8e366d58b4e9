"""The targets that the benchmarks' timings settle."""

from collections.abc import Callable, Sequence
from statistics import geometric_mean

from .allocators import EXACT, HEAPTRACK, PROFILER_INTERVAL_BYTES, SAMPLED, Allocator
from .benchmarks import MAPPER, NODE, REAL, REDIS, SINGLE_THREADED, SMALL, Benchmark
from .spread import Spread
from .targets import KIB, Row, at_most, each_at_most
from .timing import Timings
from .timing_tables import exact_share_of_heaptrack, p99_ms, sampling_interval_kib


def real_programs_together(results: Sequence[Timings]) -> list[Row]:
    ratios = [timings.ratios(SAMPLED) for timings in results
              if timings.benchmark in REAL and timings.has(SAMPLED)]
    if len(ratios) < len(REAL):
        return []
    means = Spread.of(geometric_mean(one_round) for one_round in zip(*ratios))
    return [at_most("sampled, real programs: CPU time, geometric mean", means, 1.01, "×", 3)]


def timing_targets(results: Sequence[Timings], allocators: Sequence[Allocator]) -> list[Row]:
    def each(benchmarks: Sequence[Benchmark], needs: set[Allocator],
             figure: Callable[[Timings], Spread | None]) -> dict[str, Spread | None]:
        return {timings.benchmark.name: figure(timings) for timings in results
                if timings.benchmark in benchmarks and needs <= set(allocators)}

    return [
        *real_programs_together(results),
        *each_at_most("sampled, real programs: CPU time",
                      each(REAL, {SAMPLED}, lambda t: t.ratio(SAMPLED)), 1.02, "×", 3),
        *each_at_most("sampled, with the agent in Node.js: CPU time",
                      each([NODE], {SAMPLED}, lambda t: t.ratio(SAMPLED)), 1.02, "×", 3),
        *each_at_most("sampled, a single-threaded program: CPU time",
                      each([SINGLE_THREADED], {SAMPLED}, lambda t: t.ratio(SAMPLED)), 1.05, "×", 3),
        # A thousand samples a second already cost 1.05×, probably in mispredicted branches; but a
        # fast path with no branch costs 1.3×.
        *each_at_most("sampled, other small programs: against a forwarding wrapper",
                      each([other for other in (*SMALL, MAPPER) if other is not SINGLE_THREADED],
                           {SAMPLED}, lambda t: t.ratio(SAMPLED)), 1.05, "×", 3),
        *each_at_most("sampled, small programs: bytes between samples",
                      each(SMALL, {SAMPLED}, sampling_interval_kib),
                      PROFILER_INTERVAL_BYTES / KIB, " KiB", 0),
        *each_at_most("sampled: p99 latency",
                      each([REDIS], {SAMPLED}, lambda t: t.ratio(SAMPLED, figure=p99_ms)),
                      1.05, "×"),
        *each_at_most("exact: added time against heaptrack's",
                      each([*SMALL, *REAL], {EXACT, HEAPTRACK}, exact_share_of_heaptrack),
                      0.25, "×"),
    ]
