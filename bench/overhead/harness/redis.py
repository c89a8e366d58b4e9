"""Runs a private Redis on a unix socket, under redis-benchmark."""

import csv
import socket
import time
from dataclasses import dataclass
from pathlib import Path

from .allocators import Allocator
from .processes import MeasurementError, Outcome, Process, run

START_SECONDS = 30


@dataclass(frozen=True)
class Load:
    requests_per_second: float
    p99_ms: float


def serve_load(allocator: Allocator, requests: int, directory: Path) -> tuple[Outcome, Load | None]:
    """The outcome is the server's alone: the client always runs on its own allocator."""
    address = str(directory / "redis.sock")
    command = ["redis-server", "--port", "0", "--unixsocket", address, "--save", ""]
    with allocator.start(command, directory) as server, connect(server, address) as control:
        load = send_load(address, requests) if requests else None
        try:
            control.sendall(b"SHUTDOWN NOSAVE\r\n")
        except OSError as error:
            raise MeasurementError(f"redis-server went away: {error.strerror}") from error
        outcome = server.finish()
    allocator.check_run(outcome, directory)
    return outcome, load


def connect(server: Process, address: str) -> socket.socket:
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        if server.ends_within(0.01):
            server.finish()  # Reports its status and its last words.
            break
        connection = socket.socket(socket.AF_UNIX)
        if connection.connect_ex(address) == 0:
            return connection
        connection.close()
    raise MeasurementError("redis-server did not open its socket")


def send_load(address: str, requests: int) -> Load:
    # Without pipelining, system calls would hide the allocator.
    report = run(["redis-benchmark", "-s", address, "-n", str(requests), "-t", "set", "-d", "100",
                  "-r", "100000", "-c", "50", "-P", "16", "--csv"]).stdout
    for row in csv.DictReader(report.splitlines()):
        if "p99_latency_ms" in row:
            return Load(float(row["rps"]), float(row["p99_latency_ms"]))
    raise MeasurementError(f"no latency in redis-benchmark's output: {report[:300]!r}")
