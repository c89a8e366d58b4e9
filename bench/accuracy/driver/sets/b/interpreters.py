"""Programs in Python, JavaScript, Perl, Lua, awk and bash. Each script says what it does."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...real.shell import feed
from ...stage import Scenario, Stage
from ...truth import Cause, Truth
from .. import pace
from ..scripts import request_counts, run_script, with_python_on_malloc
from ..wsgi import get, gunicorn

_SCRIPTS = Path(__file__).resolve().parent / "scripts"


def _once(stage: Stage, amount: int) -> Iterator[int]:
    """Asks for `amount` early in the run, and for nothing at every other tick."""
    due_at = stage.random.uniform(0.15, 0.25)
    for progress in pace.ticks(stage, (12, 18)):
        yield amount if progress > due_at else 0
        if progress > due_at:
            amount = 0


def _heartbeats(stage: Stage) -> None:
    counts = request_counts(stage, stage.random.randint(14_000, 20_000), (12, 18))
    run_script(stage, _SCRIPTS / "heartbeats.js", counts, stage.random.randint(900, 1300))


def _weak_metadata(stage: Stage) -> None:
    counts = request_counts(stage, stage.random.randint(6000, 10_000))
    run_script(stage, _SCRIPTS / "weak-metadata.js", counts)


def _named_loggers(stage: Stage) -> None:
    with gunicorn(with_python_on_malloc(stage), _SCRIPTS / "named_loggers.py", "--workers", "2"):
        for numbers in pace.arrivals(stage, stage.random.randint(2500, 3500), (13, 19)):
            for number in numbers:
                get(stage, f"/{number}?{'q' * stage.random.randint(800, 1600)}")


def _first_sightings(stage: Stage) -> None:
    command = ["gawk", "-v", f"seed={stage.seed}", "-f", str(_SCRIPTS / "first-sightings.awk")]
    counts = request_counts(stage, stage.random.randint(60_000, 100_000))
    feed(stage, command, ["0"], map(str, counts))


def _latest_readings(stage: Stage) -> None:
    lines = _once(stage, stage.random.randint(130_000, 190_000))
    run_script(with_python_on_malloc(stage), _SCRIPTS / "latest_readings.py", lines)


def _lazily_freed(stage: Stage) -> None:
    """jemalloc gives pages back with MADV_FREE, so they stay in RSS until memory is short.

    glibc ignores the setting, but keeps the same pages, below blocks that Perl still holds.
    """
    lazy = replace(stage, variables={"MALLOC_CONF": "dirty_decay_ms:500,muzzy_decay_ms:-1"})
    lines = _once(stage, stage.random.randint(20_000, 30_000))
    run_script(lazy, _SCRIPTS / "nightly-index.pl", lines)


def _particles(stage: Stage) -> None:
    run_script(stage, _SCRIPTS / "particles.lua", [stage.random.randint(7, 9)])


def _archiver(stage: Stage) -> None:
    counts = request_counts(stage, stage.random.randint(40, 70))
    run_script(stage, _SCRIPTS / "archiver.bash", counts)


SCENARIOS = [
    Scenario("b-node-heartbeats", Truth(Cause("leak", "loadProfile", True)), _heartbeats),
    Scenario("b-node-weak-metadata", Truth(Cause("healthy")), _weak_metadata),
    Scenario("b-gunicorn-named-loggers", Truth(Cause("leak")), _named_loggers),
    Scenario("b-gawk-first-sightings", Truth(Cause("leak")), _first_sightings),
    Scenario("b-python-latest-readings", Truth(Cause("fragmentation")), _latest_readings),
    Scenario("b-perl-lazily-freed", Truth(Cause("allocator")), _lazily_freed),
    Scenario("b-lua-particles", Truth(Cause("churn")), _particles),
    Scenario("b-bash-archiver", Truth(Cause("healthy")), _archiver),
]
