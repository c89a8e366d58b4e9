"""Unseen set b. The truths of its C and C++ programs are in native/catalogue.c."""

from pathlib import Path

from ...stage import Scenario
from ...synthetic import listed_scenarios
from . import databases, interpreters, redis

_INDIRECT = ("apply_filter", "edit_path", "score_candidate")


def scenarios(programs: Path) -> list[Scenario]:
    return [
        *listed_scenarios(programs / "scenarios-b", _INDIRECT),
        *databases.SCENARIOS,
        *interpreters.SCENARIOS,
        *redis.SCENARIOS,
    ]
