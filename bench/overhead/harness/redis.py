"""Runs a private Redis on a unix socket, under redis-benchmark.

The load comes in bursts, which gives heapwhy more time to spend than an always busy server would.
"""

import csv
import math
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from .allocators import Allocator
from .processes import MeasurementError, Outcome, Process, run, scratch_directory

START_SECONDS = 30
SOCKET = "redis.sock"
BURST_REQUESTS = 100_000


@dataclass(frozen=True)
class Load:
    requests_per_second: float
    p99_ms: float


def server_command(directory: Path) -> list[str]:
    return ["redis-server", "--port", "0", "--unixsocket", str(directory / SOCKET), "--save", ""]


def serve_load(allocators: Sequence[Allocator],
               requests: int) -> Iterator[tuple[Allocator, Path, Outcome, Load | None]]:
    """
    The servers take the load in turns, a burst at a time, and so meet the same machine.
    An outcome is a server's alone: the client always runs on its own allocator.
    """
    with ExitStack() as stack:
        servers = []
        for allocator in allocators:
            directory = stack.enter_context(scratch_directory())
            server = stack.enter_context(allocator.start(server_command(directory), directory))
            control = stack.enter_context(connect(server, str(directory / SOCKET)))
            servers.append((allocator, directory, server, control))
        bursts = [[send_load(str(directory / SOCKET), BURST_REQUESTS)
                   for _, directory, _, _ in servers]
                  for _ in range(math.ceil(requests / BURST_REQUESTS))]
        for index, (allocator, directory, server, control) in enumerate(servers):
            try:
                control.sendall(b"SHUTDOWN NOSAVE\r\n")
            except OSError as error:
                raise MeasurementError(f"redis-server went away: {error.strerror}") from error
            outcome = server.finish()
            allocator.check_run(outcome, directory)
            loads = [burst[index] for burst in bursts]
            yield allocator, directory, outcome, Load(
                median(load.requests_per_second for load in loads),
                median(load.p99_ms for load in loads)) if loads else None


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
