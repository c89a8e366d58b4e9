"""Prints Markdown tables that also line up in a terminal."""

from collections.abc import Sequence


def print_table(heading: str, caption: str, columns: Sequence[str],
                rows: Sequence[Sequence[str]]) -> None:
    if not rows:
        return
    widths = [max(3, *map(len, column)) for column in zip(columns, *rows, strict=True)]
    print(f"\n### {heading}\n\n{caption}\n")
    for row in (columns, ["-" * width for width in widths], *rows):
        cells = (cell.ljust(width) for cell, width in zip(row, widths))
        print("|", " | ".join(cells), "|", flush=True)
