"""memcached, which takes 1 MiB pages and never frees one. It exports no names to blame."""

import os
import pwd
from collections.abc import Iterable
from contextlib import AbstractContextManager

from ..stage import Scenario, Stage
from ..truth import Cause, Truth
from . import load
from .server import Client, require, serving, socket_path


def _memcached(stage: Stage, bound_bytes: int) -> AbstractContextManager[Client]:
    return serving(stage, [
        "memcached", "-s", socket_path(stage), "-m", str(bound_bytes // load.MIB),
        "-t", str(stage.random.randint(2, 4)), "-u", pwd.getpwuid(os.getuid()).pw_name,
    ])


def _set(client: Client, keys: Iterable[int], value: bytes) -> None:
    sets = (b"set %d 0 0 %d noreply\r\n%b\r\n" % (key, len(value), value) for key in keys)
    reply = client.exchange(b"".join(sets) + b"mn\r\n", b"MN\r\n")
    require(reply == b"MN\r\n", reply)


def _fill(stage: Stage, bound_bytes: int, total_bytes: int) -> None:
    value = b"v" * stage.random.randint(1000, 8000)
    with _memcached(stage, bound_bytes) as client:
        for keys in load.batches(stage, total_bytes // len(value)):
            _set(client, keys, value)


def _reaches_bound(stage: Stage) -> None:
    bound_bytes = load.draw_bytes(stage, 40, 80)
    _fill(stage, bound_bytes, int(bound_bytes * load.draw_overfill(stage)))


def _bound_out_of_sight(stage: Stage) -> None:
    _fill(stage, 4096 * load.MIB, load.draw_bytes(stage, 50, 120))


def _overwrites(stage: Stage) -> None:
    value, keys = b"v" * stage.random.randint(200, 900), range(stage.random.randint(200, 600))
    with _memcached(stage, 64 * load.MIB) as client:
        _set(client, keys, value)
        for _ in load.ticks(stage):
            _set(client, stage.random.choices(keys, k=stage.random.randint(5, 60)), value)


SCENARIOS = [
    Scenario("real-memcached-bounded", Truth(Cause("cache")), _reaches_bound),
    Scenario("real-memcached-unbounded", Truth(Cause("leak")), _bound_out_of_sight),
    Scenario("real-memcached-overwrites", Truth(Cause("healthy")), _overwrites),
]
