"""What a scenario is, and the means it gets to run a program under heapwhy."""

import contextlib
import os
import pwd
import random
import shutil
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .processes import Process, kill_group, process_group
from .truth import GLIBC, JEMALLOC, Truth

# The longest scenarios take three minutes.
TIMEOUT_SECONDS = 300
_EXIT_SKIPPED = 77
# What `heapwhy run --allocator` calls each.
_RUN_ALLOCATORS = {GLIBC: "native", JEMALLOC: "jemalloc"}


class Skipped(Exception):
    """This machine cannot run the scenario."""


class Failed(Exception):
    """The scenario or heapwhy broke, so there is no verdict to score."""


@dataclass(frozen=True)
class Stage:
    heapwhy: str
    allocator: str
    recording: Path
    scratch: Path
    seed: int
    random: random.Random
    began_at: float = field(default_factory=time.monotonic)
    # Added to the program's environment.
    variables: Mapping[str, str] = field(default_factory=dict)
    # Who runs heapwhy and the program, if not the caller.
    user: pwd.struct_passwd | None = None

    @contextlib.contextmanager
    def launch(
        self,
        command: Sequence[str],
        malloc_conf: str = "",
        fatal_signal: signal.Signals | None = None,
    ) -> Iterator[Process]:
        """Records a command. On leaving, closes its input and waits for it to end well."""
        program = shutil.which(command[0]) or shutil.which(command[0], path="/usr/sbin")
        if not program:
            raise Skipped(f"{command[0]} is not installed")
        run = [self.heapwhy, "run", "--quiet", "--allocator", _RUN_ALLOCATORS[self.allocator]]
        run += ["-o", str(self.recording), "--", program, *command[1:]]
        environment = {**_environment(malloc_conf), **self.variables}
        with (
            self._log.open("wb") as log,
            process_group(run, log, self.scratch, environment, self.user) as process,
            _watchdog(process),
        ):
            try:
                yield process
                process.communicate()
            except OSError as error:
                raise Failed(f"{error}{self._last_words()}") from error
        self._check(process.returncode, fatal_signal)

    @property
    def _log(self) -> Path:
        return self.scratch / "output.log"

    def _last_words(self) -> str:
        lines = self._log.read_text(errors="replace").splitlines()
        return f": {lines[-1]}" if lines else ""

    def _check(self, status: int, fatal_signal: signal.Signals | None) -> None:
        if status == _EXIT_SKIPPED:
            raise Skipped("this machine cannot produce its cause")
        if status != 0 and not (fatal_signal and status in (128 + fatal_signal, -fatal_signal)):
            raise Failed(f"run exited with status {status}{self._last_words()}")


@dataclass(frozen=True)
class Scenario:
    name: str
    truth: Truth
    play: Callable[[Stage], None]
    # The one allocator that it applies to, if not both.
    only_on: str | None = None
    # Takes the place of `truth` on glibc.
    glibc_truth: Truth | None = None

    def applies_to(self, allocator: str) -> bool:
        return self.only_on in (None, allocator)

    def truth_on(self, allocator: str) -> Truth:
        return self.glibc_truth if self.glibc_truth and allocator == GLIBC else self.truth


def _environment(malloc_conf: str) -> dict[str, str]:
    """The caller's own allocator settings would change the truth, so they are dropped."""
    dropped = ("MALLOC_", "GLIBC_TUNABLES", "PYTHONMALLOC")
    environment = {key: value for key, value in os.environ.items() if not key.startswith(dropped)}
    if malloc_conf:
        environment["MALLOC_CONF"] = malloc_conf
    return environment


@contextlib.contextmanager
def _watchdog(process: Process) -> Iterator[None]:
    """Kills a hung program, which also frees whoever is blocked on its pipe or socket."""
    expired = threading.Event()

    def expire() -> None:
        expired.set()
        kill_group(process)

    timer = threading.Timer(TIMEOUT_SECONDS, expire)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
    if expired.is_set():
        raise Failed(f"still running after {TIMEOUT_SECONDS} s")
