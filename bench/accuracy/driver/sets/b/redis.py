"""Redis."""

import contextlib
import time

from ...real.server import Client, require, socket_path
from ...stage import Scenario, Stage
from ...truth import Cause, Truth
from .. import pace
from ..resp import Command, call, encode, redis


def _unacknowledged(stage: Stage) -> None:
    """The stream is capped, but its consumer never sends XACK, so the pending list grows."""
    add: Command = ("XADD", "jobs", "MAXLEN", "~", 2000, "*", "k", "v")
    with redis(stage) as client:
        call(client, [("XGROUP", "CREATE", "jobs", "mailers", "$", "MKSTREAM")])
        for numbers in pace.arrivals(stage, stage.random.randint(280_000, 380_000), (14, 19)):
            read = ("XREADGROUP", "GROUP", "mailers", "first", "STREAMS", "jobs", ">")
            call(client, [*[add] * len(numbers), read])


def _replication_backlog(stage: Stage) -> None:
    """A replica has left. The keys stay few, while the backlog kept for it fills to its size."""
    size = stage.random.randint(30, 50) * 2**20
    settings = ("--repl-backlog-size", str(size), "--repl-diskless-sync", "no")
    with redis(stage, *settings) as client:
        with contextlib.closing(Client(socket_path(stage))) as replica:
            replica.send(encode(["PSYNC", "?", -1]))
            time.sleep(0.1)
        reply = call(client, [("INFO", "replication")])
        require(b"repl_backlog_active:1" in reply, reply)
        for numbers in pace.arrivals(stage, int(size / 2000 * stage.random.uniform(2.1, 2.8))):
            call(client, [
                ("SET", number % 200, "v" * stage.random.randint(1000, 3000)) for number in numbers
            ])


def _rate_limiter(stage: Stage) -> None:
    """No key is used twice and none is deleted, but each expires within a second."""
    with redis(stage, "--enable-debug-command", "yes") as client:
        call(client, [("DEBUG", "POPULATE", stage.random.randint(20_000, 40_000), "user", 600)])
        for numbers in pace.arrivals(stage, stage.random.randint(15_000, 30_000)):
            call(client, [
                ("SET", f"hit:{number}", 1, "PX", stage.random.randint(300, 900))
                for number in numbers
            ])


SCENARIOS = [
    Scenario(
        "b-redis-unacknowledged",
        Truth(Cause("leak", "streamReplyWithRange", anywhere_in_stack=True)),
        _unacknowledged,
    ),
    Scenario(
        "b-redis-replication-backlog",
        Truth(Cause("cache", "replicationFeedSlaves", anywhere_in_stack=True)),
        _replication_backlog,
    ),
    Scenario("b-redis-rate-limiter", Truth(Cause("healthy")), _rate_limiter),
]
