"""The command line."""

import argparse
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from .sets import KNOWN, set_names
from .truth import GLIBC, JEMALLOC

# Most scenarios sleep between ticks, so several share a core. The cap bounds their memory.
_JOBS_PER_CORE = 3
_MAX_DEFAULT_JOBS = 12
_ALL = "all"


@dataclass(frozen=True)
class Options:
    heapwhy: str
    programs: Path
    sets: list[str]
    allocator: str | None
    seeds: list[int] | None
    only: re.Pattern[str]
    jobs: int
    busy: bool
    keep: Path | None
    rescore: Path | None


def parse_options() -> Options:
    jobs = min(_JOBS_PER_CORE * len(os.sched_getaffinity(0)), _MAX_DEFAULT_JOBS)
    parser = argparse.ArgumentParser(
        prog="bench-accuracy",
        description="Scores the verdicts of $HEAPWHY on scenarios of known cause.",
        epilog="Exits 0 when the targets are met, 1 when they are missed, and 2 on bad usage.",
    )
    parser.add_argument("--programs", type=_absolute, default="bench/accuracy", metavar="DIR",
                        help="where the scenario programs were built (default: %(default)s)")
    parser.add_argument("--set", choices=[*set_names(), _ALL], default=KNOWN, dest="sets",
                        help="the scenarios to run or rescore (default: %(default)s)")
    parser.add_argument("--allocator", choices=[GLIBC, JEMALLOC],
                        help="what the programs run on (default: glibc, or all that were kept)")
    parser.add_argument("--seeds", type=_seeds, metavar="LIST",
                        help="such as 3, 1-5 or 1,4-6 (default: 1, or all that were kept)")
    parser.add_argument("--only", type=_pattern, default="", metavar="REGEX",
                        help="only scenarios whose name matches")
    parser.add_argument("--jobs", type=_jobs, default=jobs, metavar="N",
                        help="scenarios at a time (default: %(default)s)")
    parser.add_argument("--busy", action="store_true", help="keep every core busy meanwhile")
    storage = parser.add_mutually_exclusive_group()
    storage.add_argument("--keep", type=_absolute, metavar="DIR",
                         help="keep each recording there, with its truth")
    storage.add_argument("--rescore", type=_absolute, metavar="DIR",
                         help="run nothing, and score the recordings kept there")
    arguments = parser.parse_args()
    arguments.sets = set_names() if arguments.sets == _ALL else [arguments.sets]

    wanted = os.environ.get("HEAPWHY", "heapwhy")
    heapwhy = shutil.which(wanted)
    if not heapwhy:
        parser.error(f"cannot run {wanted}: set HEAPWHY to the heapwhy command")
    return Options(heapwhy=os.path.abspath(heapwhy), **vars(arguments))


def _absolute(text: str) -> Path:
    return Path(text).absolute()


def _seeds(text: str) -> list[int]:
    seeds: set[int] = set()
    for part in text.split(","):
        match = re.fullmatch(r"(\d+)(?:-(\d+))?", part.strip())
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else None
        if not span:
            raise argparse.ArgumentTypeError(f"{part!r} is not a seed or a rising range")
        seeds.update(span)
    return sorted(seeds)


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def _jobs(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number")
    return int(text)
