"""Runs interpreters on scripts that take their load from standard input, a line at a time."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ..real.shell import feed
from ..stage import Stage
from . import pace

_INTERPRETERS = {
    ".bash": ["bash"],
    ".js": ["node"],
    ".lua": ["lua5.4"],
    ".pl": ["perl"],
    ".py": ["/usr/bin/python3", "-B", "-s"],
}


def with_python_on_malloc(stage: Stage) -> Stage:
    return replace(stage, variables={"PYTHONMALLOC": "malloc"})


def run_script(stage: Stage, script: Path, lines: Iterable[object], *arguments: object) -> None:
    """Sends "0" first, which asks for nothing, and draws on `lines` once that has been read."""
    command = [*_INTERPRETERS[script.suffix], str(script), *map(str, arguments)]
    feed(stage, command, ["0"], map(str, lines))


def request_counts(stage: Stage, total: int, seconds: pace.Seconds = pace.SHORT) -> Iterable[int]:
    return map(len, pace.arrivals(stage, total, seconds))
