"""Scenarios on Node.js. Their programs are in bench/accuracy/node."""

import signal
from dataclasses import replace
from pathlib import Path

from .stage import Scenario, Stage
from .truth import Cause, Flow, Truth

_PROGRAM = Path(__file__).resolve().parent.parent / "node" / "run.js"
_SHARES = {"parser.js": 0.7, "renderer.js": 0.3}


def _scenario(
    name: str, truth: Truth, fatal_signal: signal.Signals | None = None, stretch: float = 1
) -> Scenario:
    def play(stage: Stage) -> None:
        seconds, scale = stretch * stage.random.uniform(5, 8), stage.random.uniform(0.7, 1.4)
        command = ["node", str(_PROGRAM), name, f"{seconds:.2f}", f"{scale:.2f}"]
        with stage.launch(command, fatal_signal=fatal_signal):
            pass

    return Scenario(f"node-{name}", truth, play)


_MAP_LEAK = Truth(Cause("leak", "rememberSession"))
_BUFFER_LEAK = Truth(Cause("leak", "keepUpload"))
_CHURN = Truth(Cause("churn", "processData"))
_TWO_MODULES = Truth(Cause("churn", "parseRequest"), flow=Flow("module", _SHARES, points=7))
# These shares are inferred from the few samples before the inlining.
_INLINED = Truth(Cause("churn", "parseRequest"), flow=Flow("module", _SHARES, points=15))
_HEALTHY = Truth(Cause("healthy"))

NODE_SCENARIOS = [
    _scenario("growing-map", _MAP_LEAK),
    _scenario("growing-map-in-a-busy-server", _MAP_LEAK),
    _scenario("slowly-growing-map-in-a-busy-server", _MAP_LEAK),
    _scenario("growing-map-without-yielding", _MAP_LEAK),
    _scenario("growing-map-in-a-worker", _MAP_LEAK, signal.SIGKILL),
    # All that it allocates is the table, too seldom for an inlined function to be told.
    _scenario("growing-map-of-numbers", Truth(Cause("leak"))),
    _scenario("kept-buffers", _BUFFER_LEAK),
    _scenario("kept-buffers-among-others", _BUFFER_LEAK),
    _scenario("kept-small-buffers", _BUFFER_LEAK),
    _scenario("kept-small-buffers-among-others", _BUFFER_LEAK),
    _scenario("kept-objects-beside-small-buffers", Truth(Cause("leak", "rememberReply"))),
    _scenario("ignored-backpressure", Truth(Cause("leak", "encodeBatch")), stretch=3),
    _scenario("rising-load", Truth(Cause("workload", "awaitUpstream")), stretch=3),
    _scenario("rising-load-of-buffers", Truth(Cause("workload", "awaitDisk")), stretch=3),
    _scenario("backlog-under-a-rising-load", Truth(Cause("leak", "queueJob")), stretch=3),
    _scenario("bounded-map", Truth(Cause("cache", "rememberSession"))),
    _scenario("old-garbage", _HEALTHY),
    # glibc keeps the pages that a collection frees, until later buffers take them.
    replace(
        _scenario("passing-buffers", _HEALTHY),
        glibc_truth=Truth(Cause("healthy"), tolerated="allocator"),
    ),
    _scenario("many-passing-buffers", Truth(Cause("healthy"), tolerated="churn")),
    _scenario("idle-server", Truth(Cause("healthy"), flow=Flow(steady=True))),
    _scenario("light-server", _HEALTHY),
    _scenario("hot-loop", _CHURN),
    _scenario("hot-loop-of-large-batches", _CHURN),
    _scenario("hot-loop-that-yields", _CHURN),
    _scenario("two-modules", _TWO_MODULES),
    _scenario("two-inlined-modules", _INLINED),
    _scenario("large-heap-growing-map", Truth(Cause("leak", "rememberOrder")), stretch=5),
    _scenario("large-heap-slowly-growing-map", Truth(Cause("leak", "rememberOrder")), stretch=5),
    _scenario("large-heap-added-listeners", Truth(Cause("leak", "watchConfig")), stretch=5),
    _scenario(
        "slow-load-then-added-listeners",
        Truth(Cause("leak", "watchConfig"), lesser=Cause("cache", "loadCatalogue")),
        stretch=5,
    ),
    _scenario("slow-load-then-rest", Truth(Cause("cache", "loadCatalogue")), stretch=3),
    _scenario("map-that-grows-large", Truth(Cause("leak", "rememberOrder")), stretch=4),
    _scenario("large-heap-old-garbage", _HEALTHY, stretch=5),
    _scenario("large-heap-at-rest", _HEALTHY, stretch=4),
]
