"""How long the collections that heapwhy asks for hold up the event loop of a large heap."""

from ..allocators import PLAIN, SAMPLED, Allocator, run_once
from ..benchmarks import INPUTS
from ..spread import Spread
from ..targets import Row, at_most

SECONDS = 20


def longest_stall_ms(allocator: Allocator, runs: int) -> Spread:
    command = ["node", str(INPUTS / "stalls.js"), str(SECONDS)]
    return Spread.of([float(run_once(allocator, command).stdout) for _ in range(runs)])


def longest_stall(runs: int) -> list[Row]:
    plain = longest_stall_ms(PLAIN, runs)
    return [at_most(f"the event loop's longest stall in {SECONDS} s, with a heap of 300 MiB, "
                    f"where {PLAIN.title}'s is {plain.text(1, ' ms')}",
                    longest_stall_ms(SAMPLED, runs), 20, " ms", 1)]
