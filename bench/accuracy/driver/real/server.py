"""Starts a server under heapwhy, and talks to it over its unix socket."""

import contextlib
import signal
import socket
import time
from collections.abc import Iterator, Sequence

from ..stage import Failed, Stage


class Client:
    def __init__(self, path: str) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        try:
            self._socket.connect(path)
        except OSError:
            self._socket.close()
            raise

    def send(self, request: bytes) -> None:
        self._socket.sendall(request)

    def exchange(self, request: bytes, reply_end: bytes) -> bytes:
        self.send(request)
        reply = bytearray()
        while not reply.endswith(reply_end):
            received = self._socket.recv(65536)
            if not received:
                raise ConnectionResetError("the server closed the connection")
            reply += received
        return bytes(reply)

    def close(self) -> None:
        self._socket.close()


def socket_path(stage: Stage) -> str:
    return str(stage.scratch / "socket")


@contextlib.contextmanager
def serving(stage: Stage, command: Sequence[str]) -> Iterator[Client]:
    """Yields a connection to a server that listens on socket_path(), and then stops the server."""
    with stage.launch(command, fatal_signal=signal.SIGTERM) as process:
        while not (client := _try_connect(stage)):
            if process.poll() is not None:
                raise ConnectionRefusedError("the server ended before it listened")
            time.sleep(0.01)
        with contextlib.closing(client):
            yield client
            process.terminate()
            process.wait()


def require(condition: bool, reply: bytes) -> None:
    """A server that refuses its load would be scored against a truth that never came about."""
    if not condition:
        raise Failed(f"the server replied {reply[:200]!r}")


def _try_connect(stage: Stage) -> Client | None:
    try:
        return Client(socket_path(stage))
    except (FileNotFoundError, ConnectionRefusedError):
        return None
