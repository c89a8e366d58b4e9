"""Keeps each exception for a report that is never made. Its traceback pins the request's data."""

import json
import random
import sys

failures: list[Exception] = []


def validate(order: dict[str, list[str]]) -> None:
    if len(order["items"]) % 4 == 0:
        raise ValueError("an item is out of stock")


def handle(body: str) -> str:
    order = json.loads(body)
    validate(order)
    return f"{len(order['items'])} items"


def main() -> None:
    random.seed(sys.argv[1])
    items = [[f"article {n} " * 8 for n in range(count)] for count in range(10, 70)]
    bodies = [json.dumps({"items": each}) for each in items]
    for line in sys.stdin:
        for _ in range(int(line)):
            try:
                handle(random.choice(bodies) + "\n")
            except ValueError as error:
                failures.append(error)


main()
