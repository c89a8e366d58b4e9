"""Builds an export, frees all of it, and blocks. Nothing then prompts jemalloc to purge."""

import sys
import zlib


def export(count: int) -> int:
    rows = [b"%8d," % number * (100 + number % 200) for number in range(count)]
    return sum(zlib.adler32(row) for row in rows)


for line in sys.stdin:
    export(int(line))
