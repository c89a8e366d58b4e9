"""Loads a day's readings, keeps each sensor's last one, and then answers lookups."""

import random
import sys


def load(count: int) -> dict[int, str]:
    sensors = count // 14
    # Sensors report in runs, so the last readings lie all through the day.
    readings = [(n * sensors // count, f"{n:<390}") for n in range(count)]
    return dict(readings)


def main() -> None:
    latest = {0: ""}
    for line in sys.stdin:
        if int(line):
            latest = load(int(line))
        for _ in range(30):
            latest[random.randrange(len(latest))].split()


main()
