"""The longest that a host's thread is held up, with many arenas."""

from ..allocators import PLAIN, SAMPLED, Allocator, run_once
from ..product import program
from ..spread import Spread
from ..targets import Row, at_most

ARENAS = 64
SECONDS = 20


def longest_of_each_second_ms(allocator: Allocator) -> list[float]:
    outcome = run_once(allocator, program("longest_stop", ARENAS, SECONDS),
                       {"MALLOC_CONF": f"narenas:{ARENAS}", "MALLOC_ARENA_MAX": str(ARENAS)})
    return [int(line) / 1e6 for line in outcome.stdout.split()]


def longest_stop() -> list[Row]:
    plain, sampled = map(longest_of_each_second_ms, (PLAIN, SAMPLED))
    measure = f"a thread's longest stop, with {ARENAS} arenas"
    return [at_most(f"{measure}: in a usual second", Spread.of(sampled), 2, " ms"),
            at_most(f"{measure}: in {SECONDS} s, where {PLAIN.title}'s is {max(plain):.2f} ms",
                    max(sampled), 2, " ms")]
