"""Where the build's files are, and what the heapwhy command says about a recording."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from .processes import MeasurementError, run

BUILD = Path(os.environ.get("BUILD", ".")).resolve()
HEAPWHY = Path(os.environ.get("HEAPWHY", BUILD / "heapwhy")).resolve()
# With ALLOCATOR=glibc, every program stays on its own allocator, and is compared with that.
ON_GLIBC = os.environ.get("ALLOCATOR") == "glibc"
LIBHEAPWHY = (BUILD / ".libs" / f"libheapwhy{'-native' if ON_GLIBC else ''}.so").resolve()
LIBFORWARD = BUILD / "bench/overhead/.libs/libforward.so"
GENERATE = BUILD / "bench/overhead/generate"


@dataclass(frozen=True)
class Verdict:
    rss_bytes: int
    profiler_bytes: int
    recorder_bytes: int
    overhead_percent: float
    samples: int
    mean_interval_bytes: float


def program(name: str, *counts: int) -> list[str]:
    return [str(BUILD / "bench/overhead/programs" / name), *map(str, counts)]


def verdict_command(recording: Path) -> list[str]:
    return [str(HEAPWHY), "verdict", "--json", str(recording)]


def read_verdict(recording: Path) -> Verdict:
    output = run(verdict_command(recording)).stdout
    try:
        verdict = json.loads(output)
        return Verdict(
            rss_bytes=int(verdict["rss_bytes"]),
            profiler_bytes=int(verdict["ledger"]["profiler"]),
            recorder_bytes=int(verdict["recorder_bytes"]),
            overhead_percent=float(verdict["overhead_percent"]),
            samples=int(verdict["sampling"]["samples"]),
            mean_interval_bytes=float(verdict["sampling"]["mean_interval_bytes"]))
    except (KeyError, TypeError, ValueError) as error:
        raise MeasurementError(f"unexpected JSON from heapwhy verdict: {error!r}") from error
