"""Scenarios on Debian's Python. Their programs are in bench/accuracy/python."""

import subprocess
import time
from pathlib import Path

from .stage import Scenario, Skipped, Stage
from .truth import Cause, Truth

_PYTHON = "/usr/bin/python3"
_PROGRAMS = Path(__file__).resolve().parent.parent / "python"


def _require(module: str) -> None:
    if subprocess.run([_PYTHON, "-c", f"import {module}"], capture_output=True).returncode:
        raise Skipped(f"python3-{module} is not installed")


def _scenario(name: str, cause: Cause, module: str = "sys") -> Scenario:
    def play(stage: Stage) -> None:
        _require(module)
        seconds, scale = stage.random.uniform(5, 8), stage.random.uniform(0.7, 1.4)
        command = [_PYTHON, "-B", str(_PROGRAMS / "run.py"), name, f"{seconds:.2f}", f"{scale:.2f}"]
        with stage.launch(command):
            pass

    return Scenario(f"python-{name}", Truth(cause), play)


def _flask(name: str, cause: Cause, route: str) -> Scenario:
    def play(stage: Stage) -> None:
        # The sets import this module.
        from .sets.wsgi import get, gunicorn

        _require("flask")
        with gunicorn(stage, _PROGRAMS / "shop.py", "--workers", "2"):
            end = time.monotonic() + stage.random.uniform(7, 10)
            while time.monotonic() < end:
                get(stage, f"{route}/{stage.random.randint(100, 200)}")
                time.sleep(0.004)

    # Counting references makes each worker copy a few MiB of its master's pages.
    tolerated = "non-heap" if cause == _HEALTHY else None
    return Scenario(f"python-flask-{name}", Truth(cause, tolerated=tolerated), play)


_SESSIONS = Cause("leak", "remember_session")
_HEALTHY = Cause("healthy")

PYTHON_SCENARIOS = [
    _scenario("growing-dict", _SESSIONS),
    _scenario("unbounded-cache", Cause("leak", "render_page")),
    _scenario("bounded-cache", Cause("cache", "render_page")),
    _scenario("steady", _HEALTHY),
    _scenario("cycles", _HEALTHY),
    _scenario("pinned-arenas", Cause("fragmentation", "summarise")),
    _scenario("batches", Cause("workload", "load_batch")),
    _scenario("threads", _SESSIONS),
    _scenario("processes", _SESSIONS),
    _scenario("asyncio-lost-tasks", Cause("leak", "await_reply")),
    _scenario("asyncio-steady", _HEALTHY),
    _scenario("greenlets", _SESSIONS, "gevent"),
    _scenario("numpy-kept-arrays", Cause("leak", "embed"), "numpy"),
    _scenario("numpy-steady", _HEALTHY, "numpy"),
    _flask("audit-log", Cause("leak", "audit"), "/audited"),
    _flask("steady", _HEALTHY, ""),
]
