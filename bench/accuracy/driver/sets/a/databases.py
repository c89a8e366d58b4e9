"""PostgreSQL and SQLite."""

from collections.abc import Iterator

from ...real.shell import feed
from ...stage import Scenario, Stage
from ...truth import Cause, Truth
from .. import pace
from ..postgres import postgres, query


def _prepared_statements(stage: Stage) -> None:
    """A client names every statement anew and never deallocates one."""
    schema = [
        "CREATE TABLE orders (id int PRIMARY KEY, customer int, total numeric, note text)",
        "INSERT INTO orders SELECT n, n % 50, n, 'paid' FROM generate_series(1, 500) n",
    ]
    with postgres(stage, ["shared_buffers=8MB"], schema) as (stage, client):
        for numbers in pace.arrivals(stage, stage.random.randint(1500, 2500)):
            for number in numbers:
                query(client, f"""
                    PREPARE s{number} AS SELECT customer, sum(total), max(note) FROM orders
                    WHERE id BETWEEN {number % 480} AND {number % 480 + 20} GROUP BY 1 ORDER BY 2;
                    EXECUTE s{number}""")


def _report_sorts(stage: Stage) -> None:
    """Between lookups, each report builds a temporary table in memory, reads it and drops it."""
    def statements() -> list[str]:
        rows = stage.random.randint(25_000, 45_000)
        return [
            "CREATE TEMP TABLE report AS SELECT value, zeroblob(900) "
            f"FROM generate_series(1, {rows});",
            *["SELECT count(*) FROM report WHERE rowid < 100;"] * stage.random.randint(35, 50),
            # A change of store drops every temporary table.
            "PRAGMA temp_store = FILE; PRAGMA temp_store = MEMORY;",
        ]

    def lines() -> Iterator[str]:
        pending: list[str] = []
        for is_due in pace.rounds(stage, stage.random.randint(5, 6), (15, 19)):
            pending += statements() if is_due else []
            yield pending.pop(0) if pending else "SELECT count(*) FROM sales WHERE value > 900;"

    setup = [
        "PRAGMA temp_store = MEMORY;",
        "CREATE TABLE sales AS SELECT value FROM generate_series(1, 1000);",
    ]
    feed(stage, ["sqlite3", "-batch", "-bail", "-init", "/dev/null", "sales.db"], setup, lines())


SCENARIOS = [
    Scenario("a-postgres-prepared-statements", Truth(Cause("leak")), _prepared_statements),
    Scenario(
        "a-sqlite-temporary-reports",
        # The run may end between reports, with their pages not yet purged.
        Truth(Cause("workload", "sqlite3BtreeInsert", True), tolerated="allocator"),
        _report_sorts,
    ),
]
