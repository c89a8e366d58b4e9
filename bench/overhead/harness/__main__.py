"""Runs the chosen benchmarks and probes, and prints their tables."""

import os
import platform
import re
import signal
import sys
from contextlib import ExitStack
from pathlib import Path

from . import progress
from .allocators import SAMPLED
from .instructions import print_instructions
from .options import Options, parse_options
from .probes.catalogue import IDLE, Probe
from .probes.idle import idle_host
from .processes import MeasurementError, adopt_orphans
from .targets import print_targets
from .timing import time_benchmarks
from .timing_tables import print_timings
from .timing_targets import timing_targets


def describe_machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return (f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
            f"Linux {platform.release()}, {os.confstr('CS_GNU_LIBC_VERSION')}.")


def measure(options: Options) -> None:
    print(f"Rounds: {options.runs}, shuffled with seed {options.seed}. Figures are medians, with "
          "their quartiles in brackets.\nA ratio pairs two runs of the same round.", flush=True)
    with ExitStack() as background:
        probes = list(options.probes)
        if options.idle:
            probes.append(Probe(IDLE, SAMPLED, background.enter_context(idle_host())))
        results = time_benchmarks(options.benchmarks, options.allocators, options.runs,
                                  options.seconds, options.order)
        print_timings(results, options.allocators)
        print_targets(timing_targets(results, options.allocators)
                      + [row for probe in probes for row in probe.rows()])


def main() -> int:
    options = parse_options()
    adopt_orphans()
    # Leaving by an exception ends the children and removes their files.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    print(describe_machine())
    try:
        if options.instructions:
            print_instructions(options.benchmarks, options.allocators)
        else:
            measure(options)
    except MeasurementError as error:
        progress.fail("the benchmark", error)
    return 1 if progress.failures else 0


if __name__ == "__main__":
    sys.exit(main())
