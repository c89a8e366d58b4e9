"""Runs a command, accounts for all of its processes, and leaves none behind."""

import ctypes
import os
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

TIMEOUT_SECONDS = 300
PR_SET_CHILD_SUBREAPER = 36
# Anything else, such as MALLOC_CONF or LD_PRELOAD, could change what a column measures.
INHERITED_VARIABLES = ("PATH", "LD_LIBRARY_PATH")
RECORDER = "heapwhy-record"
_running: list[int] = []


class MeasurementError(Exception):
    """A figure could not be taken, or would not have been what its label says."""


@dataclass(frozen=True)
class Outcome:
    cpu_seconds: float  # with the recorder's
    wall_seconds: float
    # Of the largest process. Linux carries this over exec, so it is never below the harness's own.
    peak_rss_bytes: int
    stdout: str
    stderr: str


def adopt_orphans() -> None:
    """Lets us count the CPU time of processes that their parent did not wait for."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def running_processes() -> list[int]:
    """The latest two, in the order in which they began."""
    return _running[-2:]


def recorders() -> set[int]:
    """Each is an orphan, and so our child."""
    found = set()
    for children in Path("/proc/self/task").glob("*/children"):
        with suppress(OSError):
            for pid in children.read_text().split():
                with suppress(OSError):
                    if Path(f"/proc/{pid}/comm").read_text().strip() == RECORDER:
                        found.add(int(pid))
    return found


@contextmanager
def scratch_directory() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="heapwhy-bench-") as directory:
        yield Path(directory)


class Process:
    """A command in a process group of its own, which ends with the `with` block."""

    def __init__(self, command: Sequence[str], environment: Mapping[str, str], directory: Path):
        inherited = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ}
        self._name = Path(command[0]).name
        self._stdout = tempfile.TemporaryFile("w+", errors="replace")
        self._stderr = tempfile.TemporaryFile("w+", errors="replace")
        self._records = "HEAPWHY_CONF" in environment
        self._other_recorders = recorders()
        self._started = time.perf_counter()
        try:
            self._leader = subprocess.Popen(
                command, env={**inherited, **environment}, cwd=directory, start_new_session=True,
                stdin=subprocess.DEVNULL, stdout=self._stdout, stderr=self._stderr)
        except OSError as error:
            raise MeasurementError(f"{command[0]}: {error.strerror}") from error
        self.pid = self._leader.pid
        _running.append(self.pid)
        self._pidfd = os.pidfd_open(self.pid)

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        if self._leader.returncode is None:
            self._reap_group()
        os.close(self._pidfd)
        self._stdout.close()
        self._stderr.close()

    def own_recorders(self) -> set[int]:
        """Only one process that records may be started at a time."""
        return recorders() - self._other_recorders if self._records else set()

    def ends_within(self, seconds: float) -> bool:
        return bool(select.select([self._pidfd], [], [], seconds)[0])

    def finish(self) -> Outcome:
        """Waits for the command, which must succeed."""
        if not self.ends_within(TIMEOUT_SECONDS):
            raise MeasurementError(f"{self._name} did not end within {TIMEOUT_SECONDS} s")
        wall_seconds = time.perf_counter() - self._started
        cpu_seconds, peak_rss_bytes = self._reap_group()
        self._stdout.seek(0)
        self._stderr.seek(0)
        stdout, stderr = self._stdout.read(), self._stderr.read()
        if status := self._leader.returncode:
            raise MeasurementError(f"{self._name} ended with status {status}: {stderr[-300:]!r}")
        return Outcome(cpu_seconds, wall_seconds, peak_rss_bytes, stdout, stderr)

    def _reap_group(self) -> tuple[float, int]:
        # The leader has not been reaped, so the group's id cannot have passed to a stranger.
        _running.remove(self.pid)
        os.killpg(self.pid, signal.SIGKILL)
        cpu_seconds, peak_rss_bytes = 0.0, 0
        with suppress(ChildProcessError):
            while True:
                pid, status, usage = os.wait4(-self.pid, 0)
                cpu_seconds += usage.ru_utime + usage.ru_stime
                peak_rss_bytes = max(peak_rss_bytes, usage.ru_maxrss * 1024)
                if pid == self.pid:
                    self._leader.returncode = os.waitstatus_to_exitcode(status)
        for pid in self.own_recorders():
            usage = os.wait4(pid, 0)[2]
            cpu_seconds += usage.ru_utime + usage.ru_stime
        return cpu_seconds, peak_rss_bytes


def run(command: Sequence[str], environment: Mapping[str, str] | None = None) -> Outcome:
    with scratch_directory() as directory, Process(command, environment or {}, directory) as child:
        return child.finish()
