"""Programs in Lua and Python. Each script says what it does."""

from pathlib import Path

from ...stage import Scenario, Stage
from ...truth import GLIBC, Cause, Truth
from .. import pace
from ..scripts import run_script

_SCRIPTS = Path(__file__).resolve().parent / "scripts"
_SECONDS: pace.Seconds = (8, 12)
_ALLOCATOR = Truth(Cause("allocator"))


def _replayed_ledger(stage: Stage) -> None:
    entries = stage.random.randint(150_000, 240_000)
    run_script(stage, _SCRIPTS / "ledger.lua", pace.ticks(stage, _SECONDS), stage.seed, entries)


def _bundle_digests(stage: Stage) -> None:
    progress, threads = pace.ticks(stage, _SECONDS), stage.random.randint(5, 7)
    run_script(stage, _SCRIPTS / "bundle_digests.py", progress, stage.seed, threads)


SCENARIOS = [
    Scenario("c-lua-replayed-ledger", _ALLOCATOR, _replayed_ledger, only_on=GLIBC),
    Scenario("c-python-bundle-digests", _ALLOCATOR, _bundle_digests, only_on=GLIBC),
]
