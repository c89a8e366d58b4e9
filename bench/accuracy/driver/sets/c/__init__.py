"""Unseen set c, for glibc only. The truths of its C and C++ programs are in native/catalogue.c."""

from pathlib import Path

from ...stage import Scenario
from ...synthetic import listed_scenarios
from . import interpreters

_INDIRECT = ("index_title",)


def scenarios(programs: Path) -> list[Scenario]:
    return [*listed_scenarios(programs / "scenarios-c", _INDIRECT), *interpreters.SCENARIOS]
