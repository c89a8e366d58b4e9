"""Redis."""

import contextlib

from ...real.server import Client, require, socket_path
from ...stage import Scenario, Stage
from ...truth import Cause, Truth
from .. import pace
from ..resp import call, encode, redis


def _stuck_subscriber(stage: Stage) -> None:
    """One subscriber stops reading, and nothing limits its output buffer."""
    limit = ("--client-output-buffer-limit", "pubsub 0 0 0")
    with contextlib.ExitStack() as after_server, redis(stage, *limit) as client:
        subscriber = after_server.enter_context(contextlib.closing(Client(socket_path(stage))))
        subscriber.exchange(encode(["SUBSCRIBE", "prices"]), b":1\r\n")
        for numbers in pace.arrivals(stage, stage.random.randint(25_000, 50_000)):
            quotes = ["q" * stage.random.randint(200, 1800) for _ in numbers]
            call(client, [("PUBLISH", "prices", quote) for quote in quotes])
            call(client, [("SET", f"last:{numbers[0] % 300}", quotes[-1])])


def _capped_streams(stage: Stage) -> None:
    """Streams of unequal traffic reach their MAXLEN one after another, all by half-way."""
    length, shares = stage.random.randint(9000, 14_000), [3, 4, 5, 7]
    with redis(stage) as client:
        for numbers in pace.arrivals(stage, int(length * 2.2 * sum(shares) / 3), pace.LONG):
            streams = stage.random.choices(range(len(shares)), shares, k=len(numbers))
            call(client, [
                ("XADD", stream, "MAXLEN", "~", length, "*", "body",
                 "e" * stage.random.randint(300, 1200))
                for stream in streams
            ])


def _slow_snapshot(stage: Stage) -> None:
    """While a child saves to a slow disk, the parent changes values in place, and pages split."""
    keys = stage.random.randint(25_000, 35_000)
    settings = ("--enable-debug-command", "yes", "--rdb-key-save-delay", "10000")
    with redis(stage, *settings) as client:
        call(client, [("DEBUG", "POPULATE", keys, "key", 2000), ("BGSAVE",)])
        for numbers in pace.arrivals(stage, keys // 2, (12, 18)):
            changed = [stage.random.randrange(keys) for _ in numbers]
            call(client, [("SETRANGE", f"key:{key}", 1000, "seen") for key in changed])
        reply = call(client, [("INFO", "persistence")])
        require(b"rdb_bgsave_in_progress:1" in reply, reply)


def _under(class_name: str, function: str) -> Truth:
    return Truth(Cause(class_name, function, anywhere_in_stack=True))


SCENARIOS = [
    Scenario("a-redis-stuck-subscriber", _under("leak", "publishCommand"), _stuck_subscriber),
    Scenario("a-redis-capped-streams", _under("cache", "streamAppendItem"), _capped_streams),
    Scenario("a-redis-slow-snapshot", Truth(Cause("non-heap")), _slow_snapshot),
]
