"""PostgreSQL and SQLite."""

import contextlib
import sqlite3

from ...real.shell import feed
from ...stage import Scenario, Stage
from ...truth import Cause, Truth
from .. import pace
from ..postgres import postgres, query


def _tenant_tables(stage: Stage) -> None:
    """A backend caches the description of each table that it meets, until it has met them all."""
    tenants = stage.random.randint(900, 1200)
    columns = ", ".join(f"c{number} int" for number in range(40))
    schema = [f"CREATE TABLE t{tenant} ({columns})" for tenant in range(tenants)]
    with postgres(stage, ["shared_buffers=1MB", "autovacuum=off"], schema) as (stage, client):
        for numbers in pace.arrivals(stage, int(tenants * stage.random.uniform(2.2, 3)), (12, 18)):
            for number in numbers:
                query(client, f"SELECT * FROM t{number % tenants} ORDER BY c1")


def _sorted_cursors(stage: Stage) -> None:
    """Each export sorts in memory, and holds the result while a client pages through it."""
    with postgres(stage, ["shared_buffers=2MB", "work_mem=256MB"], []) as (stage, client):
        pages_left = 0
        query(client, "BEGIN", in_transaction=True)
        for is_due in pace.rounds(stage, stage.random.randint(4, 5), (15, 19)):
            if is_due:
                pages_left = stage.random.randint(45, 65)
                query(client, f"""
                    CLOSE ALL; DECLARE export CURSOR FOR SELECT repeat('x', 900) || n
                    FROM generate_series(1, {stage.random.randint(35_000, 55_000)}) n
                    ORDER BY right(repeat('x', 900) || n, 3), 1""", in_transaction=True)
            statement = "FETCH 20 FROM export" if pages_left > 0 else "CLOSE ALL"
            query(client, statement, in_transaction=True)
            pages_left -= 1


def _shared_buffers(stage: Stage) -> None:
    """Lookups bring ever more of a table into shared memory, which counts in the backend's RSS."""
    rows = stage.random.randint(70_000, 100_000)
    schema = [
        "CREATE TABLE articles (id int PRIMARY KEY, body text)",
        f"INSERT INTO articles SELECT n, repeat('a', 950) FROM generate_series(1, {rows}) n",
        "VACUUM FREEZE ANALYZE articles",
    ]
    with postgres(stage, ["shared_buffers=128MB", "autovacuum=off"], schema) as (stage, client):
        for numbers in pace.arrivals(stage, rows // 7):
            wanted = ", ".join(str(stage.random.randint(1, rows)) for _ in numbers)
            query(client, f"SELECT sum(length(body)) FROM articles WHERE id IN ({wanted})")


def _mapped_database(stage: Stage) -> None:
    """SQLite reads through mmap, so a slow export makes the file resident, and not its cache."""
    rows = stage.random.randint(18_000, 28_000)
    with contextlib.closing(sqlite3.connect(stage.scratch / "tiles.db")) as database, database:
        database.execute("PRAGMA synchronous = OFF")
        database.execute("CREATE TABLE tiles (image)")
        database.executemany("INSERT INTO tiles VALUES (zeroblob(3000))", [()] * rows)
    lines = (
        f"SELECT sum(length(image)) FROM tiles WHERE rowid BETWEEN {batch[0]} AND {batch[-1]};"
        for batch in pace.arrivals(stage, int(rows * 0.85))
    )
    command = ["sqlite3", "-batch", "-bail", "-init", "/dev/null", "tiles.db"]
    feed(stage, command, ["PRAGMA mmap_size = 268435456;"], lines)


SCENARIOS = [
    Scenario("b-postgres-tenant-tables", Truth(Cause("cache")), _tenant_tables),
    Scenario("b-postgres-sorted-cursors", Truth(Cause("workload")), _sorted_cursors),
    Scenario("b-postgres-shared-buffers", Truth(Cause("non-heap")), _shared_buffers),
    Scenario("b-sqlite-mapped-database", Truth(Cause("non-heap")), _mapped_database),
]
