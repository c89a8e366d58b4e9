"""A median with its quartiles."""

import statistics
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, order=True)
class Spread:
    median: float
    low: float
    high: float

    @staticmethod
    def of(values: Iterable[float]) -> "Spread":
        data = list(values)
        if len(data) == 1:
            return Spread(data[0], data[0], data[0])
        low, median, high = statistics.quantiles(data, n=4, method="inclusive")
        return Spread(median, low, high)

    def text(self, decimals: int, unit: str = "") -> str:
        median, low, high = (f"{value:,.{decimals}f}"
                             for value in (self.median, self.low, self.high))
        return median + unit if self.low == self.high else f"{median}{unit} ({low} to {high})"
