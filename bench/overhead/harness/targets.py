"""The table of targets: what was measured, what is promised, and whether that holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .markdown import print_table
from .spread import Spread

KIB = 1 << 10
MIB = 1 << 20
GIB = 1 << 30


@dataclass(frozen=True)
class Row:
    measure: str
    measured: str
    target: str
    result: str


def at_most(measure: str, value: Spread | float, limit: float, unit: str, decimals: int = 2) -> Row:
    spread = value if isinstance(value, Spread) else Spread.of([value])
    result = "met" if spread.median <= limit else "missed"
    if spread.low <= limit < spread.high:
        result += ", within noise"
    return Row(measure, spread.text(decimals, unit), f"{round(limit, decimals):g}{unit}", result)


def each_at_most(measure: str, values: Mapping[str, Spread | None], limit: float, unit: str,
                 decimals: int = 2) -> list[Row]:
    """Shows the worst benchmark and names all that miss. None stands for a failed measurement."""
    measured = {name: value for name, value in values.items() if value}
    if not measured:
        return [not_measured(measure)] if values else []
    worst = max(measured, key=measured.__getitem__)
    row = at_most(measure, measured[worst], limit, unit, decimals)
    missed = [name for name, value in measured.items() if value.median > limit]
    failed = [name for name in values if name not in measured]
    result = f"missed: {', '.join(missed)}" if len(missed) > 1 else row.result
    if failed:
        result = (f"{result}; " if missed else "") + f"not measured: {', '.join(failed)}"
    return [Row(measure, f"{row.measured}, {worst}", row.target, result)]


def shown(measure: str, value: Spread, unit: str) -> Row:
    return Row(measure, value.text(2, unit), "", "")


def not_measured(measure: str) -> Row:
    return Row(measure, "", "", "not measured")


def print_targets(rows: Sequence[Row]) -> None:
    print_table("Targets", "A row that covers several benchmarks shows the worst of them.",
                ["measure", "measured", "target, at most", "result"],
                [[row.measure, row.measured, row.target, row.result] for row in rows])
