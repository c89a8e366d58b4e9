"""Starts PostgreSQL on a new cluster, and speaks its protocol over a unix socket."""

import contextlib
import struct
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..processes import Process
from ..real.server import Client, require
from ..stage import Skipped, Stage
from .unprivileged import prepare, unprivileged

_PORT = 5432
_READY = b"Z\0\0\0\5I"
_READY_IN_TRANSACTION = b"Z\0\0\0\5T"
_SETTINGS = ("listen_addresses=", f"port={_PORT}", "fsync=off", "jit=off", "max_connections=10")


@contextlib.contextmanager
def postgres(
    stage: Stage, settings: Sequence[str], schema: Sequence[str]
) -> Iterator[tuple[Stage, Client]]:
    """Yields a connection, and a stage whose clock began after the cluster was made."""
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/postgres"))
    if not installed:
        raise Skipped("PostgreSQL is not installed")
    server = installed[-1]
    with unprivileged(stage) as stage:
        initdb = str(server.with_name("initdb"))
        prepare(stage, [initdb, "--no-sync", "--no-locale", "-A", "trust", "-U", "bench", "data"])
        single = [str(server), "--single", "-F", "-D", "data", "-c", "exit_on_error=on", "postgres"]
        prepare(stage, single, "".join(f"{statement}\n" for statement in schema))

        stage = replace(stage, began_at=time.monotonic())
        options = [f"--{setting}" for setting in (*_SETTINGS, *settings)]
        command = [str(server), "-D", "data", "-k", str(stage.scratch), *options]
        with stage.launch(command) as process:
            with contextlib.closing(_connect(stage, process)) as client:
                yield stage, client
            process.terminate()


def query(client: Client, statements: str, in_transaction: bool = False) -> None:
    """`in_transaction` says whether one is open afterwards, which changes how the reply ends."""
    text = statements.encode() + b"\0"
    ready = _READY_IN_TRANSACTION if in_transaction else _READY
    reply = client.exchange(b"Q" + struct.pack("!I", 4 + len(text)) + text, ready)
    require(b"SERROR\0" not in reply, reply)


def _connect(stage: Stage, process: Process) -> Client:
    greeting = struct.pack("!HH", 3, 0) + b"user\0bench\0database\0postgres\0\0"
    while process.poll() is None:
        # Until it is ready, the server has no socket or hangs up.
        with (
            contextlib.suppress(FileNotFoundError, ConnectionError),
            contextlib.ExitStack() as undo,
        ):
            client = Client(str(stage.scratch / f".s.PGSQL.{_PORT}"))
            undo.callback(client.close)
            client.exchange(struct.pack("!I", 4 + len(greeting)) + greeting, _READY)
            undo.pop_all()
            return client
        time.sleep(0.05)
    raise ConnectionRefusedError("the server ended before it listened")
