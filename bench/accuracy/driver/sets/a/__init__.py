"""Unseen set a. The truths of its C and C++ programs are in native/catalogue.c."""

from pathlib import Path

from ...stage import Scenario
from ...synthetic import listed_scenarios
from . import databases, gunicorn, interpreters, nginx, redis

_INDIRECT = ("compress_response", "intern_symbol", "parse_value")


def scenarios(programs: Path) -> list[Scenario]:
    return [
        *listed_scenarios(programs / "scenarios-a", _INDIRECT),
        *databases.SCENARIOS,
        *gunicorn.SCENARIOS,
        *interpreters.SCENARIOS,
        *nginx.SCENARIOS,
        *redis.SCENARIOS,
    ]
