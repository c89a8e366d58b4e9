"""SQLite's shell, whose memory is its page cache."""

from collections.abc import Iterator

from ..stage import Scenario, Stage
from ..truth import Cause, Truth
from . import load
from .shell import feed

_SETUP = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; CREATE TABLE events (body);"
_ROW_BYTES = 1000


def _sqlite(database: str) -> list[str]:
    return ["sqlite3", "-batch", "-bail", "-init", "/dev/null", database]


def _insert(rows: int) -> str:
    return f"INSERT INTO events SELECT zeroblob({_ROW_BYTES}) FROM generate_series(1, {rows});"


def _inserts(stage: Stage, total_bytes: int) -> Iterator[str]:
    return (_insert(len(rows)) for rows in load.batches(stage, total_bytes // _ROW_BYTES))


def _growing_table(stage: Stage) -> None:
    inserts = _inserts(stage, load.draw_bytes(stage, 40, 100))
    feed(stage, _sqlite(":memory:"), [_SETUP], inserts)


def _page_cache(stage: Stage) -> None:
    bound_bytes = load.draw_bytes(stage, 25, 45)
    inserts = _inserts(stage, int(bound_bytes * load.draw_overfill(stage)))
    setup = [_SETUP, f"PRAGMA cache_size = -{bound_bytes // 1024};"]
    feed(stage, _sqlite("events.db"), setup, inserts)


def _queries(stage: Stage) -> None:
    rows = stage.random.randint(500, 2000)
    query = "SELECT sum(length(body)) FROM events WHERE rowid > {};"
    queries = (query.format(stage.random.randrange(rows)) for _ in load.ticks(stage))
    feed(stage, _sqlite(":memory:"), [_SETUP, _insert(rows), query.format(0)], queries)


def _at_inserts(class_name: str) -> Truth:
    return Truth(Cause(class_name, "sqlite3BtreeInsert", anywhere_in_stack=True))


SCENARIOS = [
    Scenario("real-sqlite-growing-table", _at_inserts("leak"), _growing_table),
    Scenario("real-sqlite-page-cache", _at_inserts("cache"), _page_cache),
    Scenario("real-sqlite-queries", Truth(Cause("healthy")), _queries),
]
