"""nginx with a master and workers, which compress a page for short connections."""

import contextlib
import grp
import os
import pwd

from ...real.server import Client, require, serving, socket_path
from ...stage import Scenario, Stage
from ...truth import Cause, Truth
from .. import pace

_CONFIGURATION = """
daemon off;
user {user} {group};
worker_processes {workers};
pid nginx.pid;
events {{}}
http {{
    access_log access.log;
    client_body_temp_path temp;
    fastcgi_temp_path temp;
    proxy_temp_path temp;
    scgi_temp_path temp;
    uwsgi_temp_path temp;
    gzip on;
    server {{
        listen unix:{socket};
        root .;
    }}
}}
"""
_REQUEST = b"GET /page.html HTTP/1.1\r\nHost: bench\r\nAccept-Encoding: gzip\r\n\r\n"


def _compressing_workers(stage: Stage) -> None:
    rows = (f"<p>{stage.random.random()}</p>\n" for _ in range(stage.random.randint(200, 500)))
    (stage.scratch / "page.html").write_text("".join(rows))
    path = stage.scratch / "nginx.conf"
    path.write_text(_CONFIGURATION.format(
        user=pwd.getpwuid(os.getuid()).pw_name, group=grp.getgrgid(os.getgid()).gr_name,
        workers=stage.random.randint(2, 4), socket=socket_path(stage),
    ))
    with serving(stage, ["nginx", "-e", "stderr", "-p", str(stage.scratch), "-c", str(path)]):
        for numbers in pace.arrivals(stage, stage.random.randint(800, 1600)):
            for _ in numbers:
                with contextlib.closing(Client(socket_path(stage))) as client:
                    reply = client.exchange(_REQUEST, b"\r\n0\r\n\r\n")
                    require(b"Content-Encoding: gzip" in reply, reply)


SCENARIOS = [
    Scenario("a-nginx-compressing-workers", Truth(Cause("healthy")), _compressing_workers),
]
