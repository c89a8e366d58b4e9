"""Renders pages through functools.lru_cache. Some are popular, and the rest have no end."""

import functools
import random
import sys


@functools.lru_cache(maxsize=int(sys.argv[2]))
def render(page: int) -> str:
    return f"<li>entry {page:12}</li>" * (100 + page % 500)


def main() -> None:
    random.seed(sys.argv[1])
    for line in sys.stdin:
        for _ in range(int(line)):
            page = random.randrange(200 if random.random() < 0.3 else 10**9)
            render(page).encode()


main()
