"""Drives a program that reads its work from standard input, a line at a time."""

import fcntl
import termios
import time
from collections.abc import Iterable, Sequence

from ..processes import Process
from ..stage import Stage


def feed(stage: Stage, command: Sequence[str], setup: Sequence[str], lines: Iterable[str]) -> None:
    """Draws on `lines` only once the program has read the last line of `setup`."""
    with stage.launch(command) as process:
        for line in setup:
            _write_line(process, line)
            while _has_unread_input(process) and process.poll() is None:
                time.sleep(0.005)
        for line in lines:
            _write_line(process, line)


def _write_line(process: Process, line: str) -> None:
    assert process.stdin
    process.stdin.write(f"{line}\n".encode())
    process.stdin.flush()


def _has_unread_input(process: Process) -> bool:
    assert process.stdin
    return any(fcntl.ioctl(process.stdin, termios.FIONREAD, bytes(4)))
