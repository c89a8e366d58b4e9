"""nginx as a single process, whose memory lives in pools that end with their connections."""

from contextlib import AbstractContextManager

from ..stage import Scenario, Stage
from ..truth import Cause, Truth
from . import load
from .server import Client, require, serving, socket_path

_CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {{ worker_connections 1000; }}
http {{
    access_log off;
    client_body_temp_path temp;
    fastcgi_temp_path temp;
    proxy_temp_path temp;
    scgi_temp_path temp;
    uwsgi_temp_path temp;
    keepalive_requests 1000000;
    client_header_buffer_size {header_kib}k;
    server {{
        listen unix:{socket};
        return 200 "served";
    }}
}}
"""
_REQUEST_START = b"GET / HTTP/1.1\r\nHost: bench\r\n"


def _nginx(stage: Stage, header_kib: int) -> AbstractContextManager[Client]:
    path = stage.scratch / "nginx.conf"
    path.write_text(_CONFIGURATION.format(header_kib=header_kib, socket=socket_path(stage)))
    return serving(stage, ["nginx", "-e", "stderr", "-p", str(stage.scratch), "-c", str(path)])


def _get(client: Client) -> None:
    reply = client.exchange(_REQUEST_START + b"\r\n", b"served")
    require(reply.startswith(b"HTTP/1.1 200"), reply)


def _steady_requests(stage: Stage) -> None:
    with _nginx(stage, header_kib=1) as client:
        for _ in load.ticks(stage):
            for _ in range(stage.random.randint(2, 20)):
                _get(client)


def _upload_waves(stage: Stage) -> None:
    """Clients that are part-way through a long header each hold a buffer, until they leave."""
    header_kib, crest = stage.random.choice([128, 160, 192]), stage.random.randint(180, 260)
    unfinished = _REQUEST_START + b"Cookie: " + b"c" * (header_kib - 2) * 1024
    shape = load.waves(stage)
    senders: list[Client] = []
    try:
        with _nginx(stage, header_kib) as client:
            for progress in load.ticks(stage):
                due = int(crest * shape(progress))
                while len(senders) > due:
                    senders.pop().close()
                while len(senders) < due:
                    senders.append(Client(socket_path(stage)))
                    senders[-1].send(unfinished)
                _get(client)
    finally:
        for sender in senders:
            sender.close()


SCENARIOS = [
    Scenario("real-nginx-steady", Truth(Cause("healthy")), _steady_requests),
    Scenario(
        "real-nginx-waves",
        Truth(Cause("workload", "ngx_create_temp_buf", anywhere_in_stack=True)),
        _upload_waves,
    ),
]
