"""The scenarios written in C and C++, whose programs list their own truths."""

import csv
import signal
import subprocess
from pathlib import Path

from .stage import Scenario, Stage
from .truth import Cause, Flow, Truth

_PROGRAMS = ("scenarios", "static-binary", "own-allocator")
# See synthetic/churn.c.
_FLOWS = {
    "churn-seventy-thirty": Flow(shares={"parse_header": 0.7, "render_field": 0.3}),
    "sawtooth-slow": Flow(period_seconds=0.9),
    "sawtooth-fast": Flow(period_seconds=0.4),
    "healthy-steady": Flow(steady=True),
    "healthy-turnover": Flow(steady=True),
    "churn-sliding-window": Flow(steady=True),
}


def synthetic_scenarios(directory: Path) -> list[Scenario]:
    scenarios = []
    for name in _PROGRAMS:
        program = str(directory / name)
        listing = subprocess.check_output([program, "--list"], text=True)
        rows = csv.DictReader(listing.splitlines(), delimiter="\t")
        scenarios += [_scenario(program, row) for row in rows]
    return scenarios


def _scenario(program: str, row: dict[str, str]) -> Scenario:
    name = row["name"]
    fatal_signal = signal.SIGKILL if name.endswith("-killed") else None

    def play(stage: Stage) -> None:
        with stage.launch([program, name, str(stage.seed)], row["malloc_conf"], fatal_signal):
            pass

    verdict = Cause(row["class"], row["culprit"] or None)
    lesser = Cause(row["lesser_class"], row["lesser_culprit"] or None)
    tolerated = row["tolerated"] or None
    truth = Truth(verdict, lesser if lesser.class_name else None, tolerated, _FLOWS.get(name))
    return Scenario(name, truth, play)
