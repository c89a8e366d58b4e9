"""Starts Redis, and speaks its protocol."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager

from ..real.server import Client, require, serving, socket_path
from ..stage import Stage

Command = Sequence[str | int]
_PIPELINE = 100


def redis(stage: Stage, *settings: str) -> AbstractContextManager[Client]:
    return serving(stage, [
        "redis-server", "--port", "0", "--unixsocket", socket_path(stage), "--save", "", *settings,
    ])


def encode(command: Command) -> bytes:
    words = [str(word).encode() for word in command]
    return b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%b\r\n" % (len(w), w) for w in words)


def call(client: Client, commands: Iterable[Command]) -> bytes:
    """Returns the replies. It pipelines in small groups, so that Redis's buffers stay small."""
    requests, replies = [encode(command) for command in commands], []
    for start in range(0, len(requests), _PIPELINE):
        request = b"".join(requests[start:start + _PIPELINE]) + encode(["PING"])
        replies.append(client.exchange(request, b"+PONG\r\n"))
        require(b"\n-" not in b"\n" + replies[-1], replies[-1])
    return b"".join(replies)
