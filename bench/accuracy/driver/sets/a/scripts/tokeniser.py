"""Splits and folds text for as many seconds as it is told, and keeps none of the pieces."""

import sys
import time

TEXT = " ".join(f"Word{number % 97},Tag{number % 13}" for number in range(300))

for line in sys.stdin:
    deadline = time.monotonic() + float(line)
    while time.monotonic() < deadline:
        len({part for word in TEXT.split() for part in word.lower().split(",")})
