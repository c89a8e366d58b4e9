"""Redis, which links jemalloc itself and allocates through wrappers of its own."""

from collections.abc import Sequence
from contextlib import AbstractContextManager

from ..stage import Scenario, Stage
from ..truth import Cause, Truth
from . import load
from .server import Client, require, serving, socket_path

_COMMANDS_PER_EXCHANGE = 200
# A value keeps the block that the protocol parser made for it.
_VALUE_SITE = "processMultibulkBuffer"


def _redis(stage: Stage, *settings: str) -> AbstractContextManager[Client]:
    return serving(stage, [
        "redis-server", "--port", "0", "--unixsocket", socket_path(stage), "--save", "", *settings,
    ])


def _command(*words: bytes) -> bytes:
    return b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%b\r\n" % (len(w), w) for w in words)


def _call(client: Client, commands: Sequence[bytes]) -> None:
    """Pipelines in small groups, so that Redis's buffers for this client stay small."""
    for start in range(0, len(commands), _COMMANDS_PER_EXCHANGE):
        request = b"".join(commands[start:start + _COMMANDS_PER_EXCHANGE]) + _command(b"PING")
        reply = client.exchange(request, b"+PONG\r\n")
        require(b"-" not in reply, reply)


def _set(client: Client, keys: Sequence[int], value: bytes, *flags: bytes) -> None:
    _call(client, [_command(b"SET", b"%d" % key, value, *flags) for key in keys])


def _delete(client: Client, keys: Sequence[int]) -> None:
    _call(client, [_command(b"DEL", b"%d" % key) for key in keys])


def _draw_value(stage: Stage) -> bytes:
    return b"v" * stage.random.randint(900, 3000)


def _endless_fill(stage: Stage) -> None:
    value = _draw_value(stage)
    with _redis(stage) as client:
        for keys in load.batches(stage, load.draw_bytes(stage, 40, 100) // len(value)):
            _set(client, keys, value)


def _eviction(stage: Stage) -> None:
    value, bound = _draw_value(stage), load.draw_bytes(stage, 30, 60)
    total = int(bound * load.draw_overfill(stage)) // len(value)
    with _redis(stage, "--maxmemory", str(bound), "--maxmemory-policy", "allkeys-lru") as client:
        for keys in load.batches(stage, total):
            _set(client, keys, value)


def _random_deletion(stage: Stage) -> None:
    value, total = b"v" * stage.random.randint(385, 440), stage.random.randint(90_000, 130_000)
    doomed = stage.random.sample(range(total), int(total * stage.random.uniform(0.85, 0.9)))
    with _redis(stage) as client:
        # The idle spell is a whole run, however long a busy machine takes over the keys.
        _set(client, range(total), value)
        _delete(client, doomed)
        _call(client, [_command(b"MEMORY", b"PURGE")])
        for _ in load.ticks(stage, after_baseline=False):
            _call(client, [_command(b"DBSIZE")])


def _waves(stage: Stage) -> None:
    value, shape = _draw_value(stage), load.waves(stage)
    crest, held = load.draw_bytes(stage, 25, 45) // len(value), 0
    with _redis(stage) as client:
        for progress in load.ticks(stage):
            due = int(crest * shape(progress))
            _set(client, range(held, due), value)
            _delete(client, range(due, held))
            held = due


def _overwrites(stage: Stage) -> None:
    value, keys = _draw_value(stage), range(stage.random.randint(200, 600))
    with _redis(stage) as client:
        _set(client, keys, value)
        for _ in load.ticks(stage):
            _set(client, stage.random.choices(keys, k=stage.random.randint(5, 40)), value)


def _at_values(class_name: str) -> Truth:
    return Truth(Cause(class_name, _VALUE_SITE, anywhere_in_stack=True))


SCENARIOS = [
    Scenario("real-redis-endless-fill", _at_values("leak"), _endless_fill),
    Scenario("real-redis-eviction", _at_values("cache"), _eviction),
    Scenario("real-redis-deletion", _at_values("fragmentation"), _random_deletion),
    Scenario("real-redis-waves", _at_values("workload"), _waves),
    Scenario("real-redis-overwrites", Truth(Cause("healthy")), _overwrites),
]
