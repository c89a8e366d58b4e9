"""Programs in Python, JavaScript, Perl and Lua. Each script says what it does."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from ...stage import Scenario, Stage
from ...truth import Cause, Truth
from .. import pace
from ..scripts import request_counts, run_script, with_python_on_malloc

_SCRIPTS = Path(__file__).resolve().parent / "scripts"
_WINDOWS = Cause("workload", "Perl_sv_grow", anywhere_in_stack=True)


def _kept_exceptions(stage: Stage) -> None:
    counts = request_counts(stage, stage.random.randint(8000, 14_000))
    run_script(with_python_on_malloc(stage), _SCRIPTS / "kept_exceptions.py", counts, stage.seed)


def _memoised_pages(stage: Stage) -> None:
    bound = stage.random.randint(3000, 5000)
    counts = request_counts(stage, bound * stage.random.randint(4, 5))
    run_script(stage, _SCRIPTS / "memoised_pages.py", counts, stage.seed, bound)


def _idle_after_export(stage: Stage) -> None:
    rows, start = stage.random.randint(25_000, 40_000), stage.random.uniform(0.2, 0.35)

    def lines() -> Iterator[int]:
        ticks = pace.ticks(stage)
        yield from (0 for _ in itertools.takewhile(lambda progress: progress < start, ticks))
        yield rows
        for _ in ticks:
            pass

    run_script(with_python_on_malloc(stage), _SCRIPTS / "export.py", lines())


def _tokenising(stage: Stage) -> None:
    seconds = stage.random.uniform(6, 9)
    run_script(with_python_on_malloc(stage), _SCRIPTS / "tokeniser.py", [seconds])


def _promise_race(stage: Stage) -> None:
    counts = request_counts(stage, stage.random.randint(9000, 15_000))
    run_script(stage, _SCRIPTS / "promise-race.js", counts, stage.random.randint(400, 700))


def _log_windows(stage: Stage) -> None:
    window = stage.random.randint(14_000, 20_000)
    counts = request_counts(stage, int(window * stage.random.uniform(4.3, 5.8)), (12, 18))
    run_script(stage, _SCRIPTS / "log-windows.pl", counts, stage.seed, window)


def _thinned_world(stage: Stage) -> None:
    entities = stage.random.randint(120_000, 170_000)
    run_script(stage, _SCRIPTS / "world.lua", pace.ticks(stage), stage.seed, entities)


SCENARIOS = [
    Scenario("a-python-kept-exceptions", Truth(Cause("leak")), _kept_exceptions),
    Scenario("a-python-memoised-pages", Truth(Cause("cache")), _memoised_pages),
    Scenario("a-python-idle-after-export", Truth(Cause("allocator")), _idle_after_export),
    Scenario("a-python-tokenising", Truth(Cause("churn")), _tokenising),
    Scenario("a-node-promise-race", Truth(Cause("leak", "readRows", True)), _promise_race),
    Scenario(
        "a-perl-log-windows", Truth(_WINDOWS), _log_windows,
        # The run may end early in a window, with the last one's pages still resident.
        glibc_truth=Truth(_WINDOWS, tolerated="allocator"),
    ),
    Scenario("a-lua-thinned-world", Truth(Cause("fragmentation")), _thinned_world),
]
