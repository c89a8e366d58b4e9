"""Child processes that never outlive the benchmark."""

import contextlib
import os
import pwd
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO

Process = subprocess.Popen[bytes]

# It watches its parent, and so ends even if the benchmark is killed outright.
_SPINNER = "import os, sys\nparent = int(sys.argv[1])\nwhile os.getppid() == parent: pass"

_lock = threading.Lock()
_running: set[Process] = set()
_stopping = threading.Event()


@contextlib.contextmanager
def process_group(
    command: Sequence[str],
    output: IO[bytes] | None = None,
    directory: Path | None = None,
    environment: Mapping[str, str] | None = None,
    user: pwd.struct_passwd | None = None,
) -> Iterator[Process]:
    """Starts a command in a group of its own, and kills what is left of the group on leaving."""
    with _lock:
        if _stopping.is_set():
            raise InterruptedError("the benchmark is stopping")
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=output, stderr=output, cwd=directory,
            env=environment, start_new_session=True, user=user.pw_uid if user else None,
            group=user.pw_gid if user else None, extra_groups=[] if user else None,
        )
        _running.add(process)
    try:
        yield process
    finally:
        with _lock:
            _running.remove(process)
            kill_group(process)
        with contextlib.suppress(BrokenPipeError):
            if process.stdin:
                process.stdin.close()
        process.wait()


def kill_group(process: Process) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


def stop_all() -> None:
    """Kills every group that was started here, and refuses to start more."""
    with _lock:
        _stopping.set()
        for process in _running:
            kill_group(process)


@contextlib.contextmanager
def busy_cores() -> Iterator[None]:
    with contextlib.ExitStack() as spinners:
        for core in os.sched_getaffinity(0):
            command = [sys.executable, "-c", _SPINNER, str(os.getpid())]
            os.sched_setaffinity(spinners.enter_context(process_group(command)).pid, {core})
        yield
