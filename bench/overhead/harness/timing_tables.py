"""The benchmarks' figures in full."""

from collections.abc import Sequence

from .allocators import EXACT, HEAPTRACK, JEMALLOC, SAMPLED, Allocator
from .benchmarks import REDIS, Sample, Small
from .markdown import print_table
from .spread import Spread
from .targets import KIB
from .timing import Timings


def throughput(sample: Sample) -> float:
    assert sample.load
    return sample.load.requests_per_second


def p99_ms(sample: Sample) -> float:
    assert sample.load
    return sample.load.p99_ms


def exact_share_of_heaptrack(timings: Timings) -> Spread | None:
    if not (timings.has(EXACT) and timings.has(HEAPTRACK)):
        return None
    pairs = list(zip(timings.tracing_seconds(EXACT), timings.tracing_seconds(HEAPTRACK)))
    # Noise can swallow heaptrack's whole cost, and a negative share must not pass for a good one.
    return Spread.of(exact / peer if peer > 0 else 1 for exact, peer in pairs)


def sampling_interval_kib(timings: Timings) -> Spread | None:
    if not timings.has(SAMPLED) or not all(verdict.samples for verdict in timings.verdicts):
        return None
    return Spread.of(verdict.mean_interval_bytes / KIB for verdict in timings.verdicts)


def cell(value: Spread | None, decimals: int, unit: str = "") -> str:
    return value.text(decimals, unit) if value else "failed"


def ratio_cell(timings: Timings, allocator: Allocator) -> str:
    if not timings.has(allocator):
        return "failed" if timings.failed & {allocator, JEMALLOC} else "n/a"
    if allocator is JEMALLOC:
        return Spread.of(timings.series(JEMALLOC)).text(2, " s")
    return cell(timings.ratio(allocator), 3, "×")


def tracing_cell(timings: Timings, tracer: Allocator) -> str:
    if not timings.has(tracer):
        return "failed"
    benchmark = timings.benchmark
    scale, unit = (1e9 / benchmark.traced_size, " ns") if isinstance(benchmark, Small) \
        else (1e3, " ms")
    return Spread.of(seconds * scale for seconds in timings.tracing_seconds(tracer)).text(0, unit)


def print_cpu_time(results: Sequence[Timings], allocators: Sequence[Allocator]) -> None:
    columns = [JEMALLOC, *(each for each in allocators if not each.traces and each is not JEMALLOC)]
    print_table(
        "CPU time against plain jemalloc",
        "User and system time. n/a: the program links jemalloc itself. random_frees never writes\n"
        "to its blocks, so only glibc, with its block headers, takes page faults for them.",
        ["benchmark", *(allocator.title for allocator in columns)],
        [[timings.benchmark.name, *(ratio_cell(timings, allocator) for allocator in columns)]
         for timings in results])


def print_tracers(results: Sequence[Timings], tracers: Sequence[Allocator]) -> None:
    compared = EXACT in tracers and HEAPTRACK in tracers
    print_table(
        "CPU time added by tracing every block",
        "Over plain jemalloc on the same, smaller amount of work: per operation for the small\n"
        "programs, and per run for the real ones. All of heaptrack's processes count, less what\n"
        "they cost on a run that does no work. Exact mode's start-up is not taken off.",
        ["benchmark", *(tracer.title for tracer in tracers)] + ["exact / heaptrack"] * compared,
        [[timings.benchmark.name, *(tracing_cell(timings, tracer) for tracer in tracers)]
         + [cell(exact_share_of_heaptrack(timings), 2, "×")] * compared for timings in results
         if any(timings.has(tracer) or timings.failed & {tracer, JEMALLOC} for tracer in tracers)])


def print_sampling(results: Sequence[Timings]) -> None:
    print_table(
        "Sampling", "As the recordings state it. jemalloc's profiler takes a sample per 512 KiB.",
        ["benchmark", "samples", "mean interval", "overhead"],
        [[timings.benchmark.name,
          Spread.of(verdict.samples for verdict in timings.verdicts).text(0),
          interval.text(0, " KiB") if (interval := sampling_interval_kib(timings)) else "n/a",
          Spread.of(verdict.overhead_percent for verdict in timings.verdicts).text(2, "%")]
         for timings in results if timings.has(SAMPLED)])


def print_redis(timings: Timings, allocators: Sequence[Allocator]) -> None:
    print_table(
        "Redis", "SET of 100 bytes over 100,000 keys, from 50 clients that pipeline 16 requests.",
        ["allocator", "requests per second", "p99 latency"],
        [[allocator.title, Spread.of(timings.series(allocator, throughput)).text(0),
          Spread.of(timings.series(allocator, p99_ms)).text(2, " ms")]
         for allocator in allocators if timings.has(allocator)])


def print_timings(results: Sequence[Timings], allocators: Sequence[Allocator]) -> None:
    print_cpu_time(results, allocators)
    if tracers := [allocator for allocator in allocators if allocator.traces]:
        print_tracers(results, tracers)
    print_sampling(results)
    for timings in results:
        if timings.benchmark is REDIS:
            print_redis(timings, allocators)
