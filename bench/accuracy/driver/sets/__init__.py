"""The sets of scenarios: the known one, and an unseen one for each folder here.

An unseen set was written without sight of how heapwhy decides, and its causes are model-labelled.
It measures accuracy on new programs only while those who change the verdict stay out of its folder.

To add a set, add a package here with a function `scenarios(programs)`, whose scenarios' names begin
with the package's name and a hyphen, and include its Makefile.am in bench/accuracy/Makefile.am.
"""

import importlib
import pkgutil
from pathlib import Path

from ..java import JAVA_SCENARIOS
from ..node import NODE_SCENARIOS
from ..python import PYTHON_SCENARIOS
from ..real import REAL_SCENARIOS
from ..stage import Scenario
from ..synthetic import synthetic_scenarios

KNOWN = "known"


def set_names() -> list[str]:
    return [KNOWN, *sorted(each.name for each in pkgutil.iter_modules(__path__) if each.ispkg)]


def set_of(scenario: str) -> str:
    prefix = scenario.partition("-")[0]
    return prefix if prefix in set_names() else KNOWN


def scenarios_of(name: str, programs: Path) -> list[Scenario]:
    if name == KNOWN:
        return [*synthetic_scenarios(programs), *REAL_SCENARIOS, *NODE_SCENARIOS,
                *PYTHON_SCENARIOS, *JAVA_SCENARIOS]
    return list(importlib.import_module(f".{name}", __name__).scenarios(programs))
