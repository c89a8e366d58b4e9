"""Starts gunicorn on a script's `application`, and sends it requests over a unix socket."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..real.server import Client, require, serving, socket_path
from ..stage import Stage

# Every application ends its reply with this.
_REPLY_END = b"</html>"


@contextlib.contextmanager
def gunicorn(stage: Stage, script: Path, *options: str) -> Iterator[None]:
    stage = replace(stage, variables={**stage.variables, "PYTHONDONTWRITEBYTECODE": "1"})
    command = [
        "gunicorn", "--bind", f"unix:{socket_path(stage)}", "--pythonpath", str(script.parent),
        *options, f"{script.stem}:application",
    ]
    with serving(stage, command) as probe:
        # An idle connection would occupy a worker.
        probe.close()
        get(stage, "/0")
        yield


def get(stage: Stage, path: str) -> None:
    with contextlib.closing(Client(socket_path(stage))) as client:
        reply = client.exchange(f"GET {path} HTTP/1.0\r\n\r\n".encode(), _REPLY_END)
        require(reply.startswith(b"HTTP/1.0 200"), reply)
