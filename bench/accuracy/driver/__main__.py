"""Runs the trials side by side, and reports on them."""

import contextlib
import signal
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from . import processes, report
from .options import Options, parse_options
from .score import Outcome, score
from .stage import Skipped
from .trials import Trial, fresh_trials, kept_trials


def run_trials(trials: Sequence[Trial], jobs: int) -> list[Outcome]:
    outcomes = []
    executor = ThreadPoolExecutor(jobs)
    try:
        for future in as_completed([executor.submit(trial) for trial in trials]):
            try:
                outcome = future.result()
            except Skipped as reason:
                print(f"SKIP {reason}", flush=True)
                continue
            outcomes.append(outcome)
            if outcome.missed:
                print(report.describe_miss(outcome), flush=True)
    finally:
        processes.stop_all()
        executor.shutdown(cancel_futures=True)
    return outcomes


def benchmark(options: Options) -> int:
    with contextlib.ExitStack() as cleanup:
        if options.rescore:
            trials = kept_trials(options, options.rescore)
        else:
            directory = options.keep or Path(
                cleanup.enter_context(tempfile.TemporaryDirectory(prefix="heapwhy-"))
            )
            directory.mkdir(parents=True, exist_ok=True)
            trials = fresh_trials(options, directory)
        if options.busy:
            cleanup.enter_context(processes.busy_cores())
        print(f"{len(trials)} runs, {options.jobs} at a time", flush=True)
        outcomes = run_trials(trials, options.jobs)

    if not outcomes:
        print("bench-accuracy: nothing to score", file=sys.stderr)
        return 2
    result = score(outcomes)
    print(f"\n{report.confusion_matrix(outcomes)}\n")
    print(f"{report.confidence_table(result)}\n")
    print(report.summary(result, skipped=len(trials) - len(outcomes)))
    return 0 if result.targets_met else 1


def main() -> int:
    # Leaving by an exception runs the clean-up that a signal's default action would skip.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _frame: sys.exit(128 + received))
    try:
        return benchmark(parse_options())
    except OSError as error:
        print(f"bench-accuracy: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
