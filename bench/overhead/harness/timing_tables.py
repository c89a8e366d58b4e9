"""The benchmarks' figures in full."""

from collections.abc import Sequence

from .allocators import EXACT, HEAPTRACK, PLAIN, SAMPLED, Allocator
from .benchmarks import REDIS, Sample, Small
from .markdown import print_table
from .product import Verdict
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


def verdicts(timings: Timings) -> list[Verdict]:
    return [own.verdict for own, _ in timings.pairs_of(SAMPLED) if own.verdict]


def sampling_interval_kib(timings: Timings) -> Spread | None:
    if not timings.has(SAMPLED) or not all(verdict.samples for verdict in verdicts(timings)):
        return None
    return Spread.of(verdict.mean_interval_bytes / KIB for verdict in verdicts(timings))


def cell(value: Spread | None, decimals: int, unit: str = "") -> str:
    return value.text(decimals, unit) if value else "failed"


def ratio_cell(timings: Timings, allocator: Allocator) -> str:
    if not timings.has(allocator):
        return "failed" if allocator in timings.failed else "n/a"
    is_over_floor = timings.baseline_for(allocator) is not PLAIN
    return cell(timings.ratio(allocator), 3, "×") + " of the wrapper's" * is_over_floor


def tracing_cell(timings: Timings, tracer: Allocator) -> str:
    if not timings.has(tracer):
        return "failed"
    benchmark = timings.benchmark
    scale, unit = (1e9 / benchmark.traced_size, " ns") if isinstance(benchmark, Small) \
        else (1e3, " ms")
    return Spread.of(seconds * scale for seconds in timings.tracing_seconds(tracer)).text(0, unit)


def print_cpu_time(results: Sequence[Timings], allocators: Sequence[Allocator]) -> None:
    columns = [each for each in allocators if not each.traces and each is not PLAIN]
    print_table(
        f"CPU time against plain {PLAIN.title}",
        "User and system time, with the recorder's. n/a: the program links jemalloc itself.",
        ["benchmark", *(allocator.title for allocator in columns)],
        [[timings.benchmark.name, *(ratio_cell(timings, allocator) for allocator in columns)]
         for timings in results if columns])


def print_tracers(results: Sequence[Timings], tracers: Sequence[Allocator]) -> None:
    compared = EXACT in tracers and HEAPTRACK in tracers
    print_table(
        "CPU time added by tracing every block",
        "Over the plain allocator on the same, smaller amount of work: per operation for small\n"
        "programs, and per run for the real ones. All of heaptrack's processes count, less what\n"
        "they cost on a run that does no work. Exact mode's start-up is not taken off.",
        ["benchmark", *(tracer.title for tracer in tracers)] + ["exact / heaptrack"] * compared,
        [[timings.benchmark.name, *(tracing_cell(timings, tracer) for tracer in tracers)]
         + [cell(exact_share_of_heaptrack(timings), 2, "×")] * compared for timings in results
         if any(timings.has(tracer) or tracer in timings.failed for tracer in tracers)])


def print_sampling(results: Sequence[Timings]) -> None:
    print_table(
        "Sampling", "As the recordings state it. jemalloc's profiler takes a sample per 512 KiB.",
        ["benchmark", "samples", "mean interval", "overhead"],
        [[timings.benchmark.name,
          Spread.of(verdict.samples for verdict in verdicts(timings)).text(0),
          interval.text(0, " KiB") if (interval := sampling_interval_kib(timings)) else "n/a",
          Spread.of(verdict.overhead_percent for verdict in verdicts(timings)).text(2, "%")]
         for timings in results if timings.has(SAMPLED)])


def print_redis(timings: Timings, allocators: Sequence[Allocator]) -> None:
    print_table(
        "Redis", "SET of 100 bytes over 100,000 keys, from 50 clients that pipeline 16 requests.",
        ["allocator", "requests per second, against the plain one", "p99 latency, likewise"],
        [[allocator.title, cell(timings.ratio(allocator, throughput), 3, "×"),
          cell(timings.ratio(allocator, p99_ms), 3, "×")]
         for allocator in allocators if timings.has(allocator)])


def print_timings(results: Sequence[Timings], allocators: Sequence[Allocator]) -> None:
    print_cpu_time(results, allocators)
    if tracers := [allocator for allocator in allocators if allocator.traces]:
        print_tracers(results, tracers)
    print_sampling(results)
    for timings in results:
        if timings.benchmark is REDIS:
            print_redis(timings, allocators)
