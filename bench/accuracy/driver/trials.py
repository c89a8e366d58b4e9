"""Turns the options into trials: calls that each produce one outcome."""

import random
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from .flow import flow_errors
from .options import Options
from .score import Outcome
from .sets import scenarios_of, set_of
from .stage import Failed, Scenario, Skipped, Stage
from .truth import GLIBC, Case, load_cases, recording_files
from .verdict import ask_verdict

Trial = Callable[[], Outcome]


def fresh_trials(options: Options, directory: Path) -> list[Trial]:
    allocator = options.allocator or GLIBC
    scenarios = [
        each for name in options.sets for each in scenarios_of(name, options.programs)
        if each.applies_to(allocator)
    ]
    trials: list[Trial] = []
    for seed in options.seeds or [1]:
        chosen = [scenario for scenario in scenarios if options.only.search(scenario.name)]
        # In listed order, the scenarios that are heavy on CPU would all run together.
        random.Random(seed).shuffle(chosen)
        for scenario in chosen:
            case = Case(scenario.name, seed, allocator, scenario.truth_on(allocator), directory)
            trials.append(partial(_record_and_judge, options.heapwhy, scenario, case))
    return trials


def kept_trials(options: Options, directory: Path) -> list[Trial]:
    return [
        partial(_judge, options.heapwhy, case)
        for case in load_cases(directory)
        if set_of(case.scenario) in options.sets and options.only.search(case.scenario)
        if not options.seeds or case.seed in options.seeds
        if options.allocator in (None, case.allocator)
    ]


def _record_and_judge(heapwhy: str, scenario: Scenario, case: Case) -> Outcome:
    # An earlier run's children would be taken for this one's.
    for stale in recording_files(case.recording):
        stale.unlink()
    case.truth_file.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory(prefix="heapwhy-") as scratch:
        draws = random.Random(case.name)
        stage = Stage(heapwhy, case.allocator, case.recording, Path(scratch), case.seed, draws)
        try:
            scenario.play(stage)
        except Skipped as reason:
            raise Skipped(f"{case.name}: {reason}") from reason
        except Failed as error:
            return Outcome(case, None, str(error))
    # Only a scenario that ran to its end has a truth.
    case.save()
    return _judge(heapwhy, case)


def _judge(heapwhy: str, case: Case) -> Outcome:
    try:
        errors = flow_errors(heapwhy, case.recording, case.truth.flow) if case.truth.flow else []
        return Outcome(case, ask_verdict(heapwhy, case.recording), flow_errors=tuple(errors))
    except Failed as error:
        return Outcome(case, None, str(error))
