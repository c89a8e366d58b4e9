"""What sampling Python's objects costs, beside tracemalloc."""

from dataclasses import dataclass
from pathlib import Path

from ..allocators import PLAIN, SAMPLED
from ..benchmarks import INPUTS, Python
from ..spread import Spread
from ..targets import Row, at_most, shown

SECONDS = 10
TRACED_DIVISOR = 20


@dataclass(frozen=True)
class Script(Python):
    options: tuple[str, ...] = ()

    def command(self, size: int, directory: Path) -> list[str]:
        return [self.EXECUTABLE, "-B", *self.options, str(INPUTS / self.name), str(size)]

    def environment(self) -> dict[str, str]:
        return {"PYTHONHASHSEED": "0"}


def rows_of(script: Script, title: str, limit: float, runs: int) -> list[Row]:
    size = script.size_for(SECONDS)
    pairs = [script.run_pair(PLAIN, SAMPLED, size) for _ in range(runs)]
    traced = Script(script.name, 0, 0, options=("-X", "tracemalloc=8"))
    alone, under = (one.run(PLAIN, size // TRACED_DIVISOR).outcome.cpu_seconds
                    - one.run(PLAIN, 0).outcome.cpu_seconds for one in (script, traced))
    ratios = (sampled.outcome.cpu_seconds / plain.outcome.cpu_seconds for plain, sampled in pairs)
    return [at_most(f"Python, {title}: CPU time", Spread.of(ratios), limit, "×", 3),
            shown("the same under tracemalloc, with 8 frames", Spread.of([under / alone]), "×")]


def objects_cost(runs: int) -> list[Row]:
    job, service = Script("documents.py", 40_000, 0), Script("service.py", 2_000, 0)
    return [*rows_of(job, "a job that only makes objects", 1.08, runs),
            *rows_of(service, "a Flask service", 1.02, runs)]
