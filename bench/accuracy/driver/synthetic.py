"""The scenarios written in C and C++, whose programs list their own truths."""

import csv
import signal
import subprocess
from collections.abc import Container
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
    return [scenario for name in _PROGRAMS for scenario in listed_scenarios(directory / name)]


def listed_scenarios(program: Path, indirect: Container[str] = ()) -> list[Scenario]:
    """The culprits in `indirect` allocate through other code, so any frame of the site will do."""
    listing = subprocess.check_output([program, "--list"], text=True)
    rows = csv.DictReader(listing.splitlines(), delimiter="\t")
    return [_scenario(str(program), row, indirect) for row in rows]


def _scenario(program: str, row: dict[str, str], indirect: Container[str]) -> Scenario:
    name = row["name"]
    fatal_signal = signal.SIGKILL if name.endswith("-killed") else None

    def play(stage: Stage) -> None:
        with stage.launch([program, name, str(stage.seed)], row["malloc_conf"], fatal_signal):
            pass

    def cause(prefix: str) -> Cause:
        culprit = row[f"{prefix}culprit"]
        return Cause(row[f"{prefix}class"], culprit or None, culprit in indirect)

    def truth(prefix: str, lesser: Cause | None = None) -> Truth:
        return Truth(cause(prefix), lesser, row[f"{prefix}tolerated"] or None, _FLOWS.get(name))

    usual = truth("", cause("lesser_") if row["lesser_class"] else None)
    on_glibc = truth("glibc_") if row["glibc_class"] else None
    return Scenario(name, usual, play, row["only_on"] or None, on_glibc)
