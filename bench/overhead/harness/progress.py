"""Progress and failures go to standard error, which keeps standard output fit to paste."""

import sys

failures: list[str] = []


def note(message: str) -> None:
    print(f"bench: {message}", file=sys.stderr, flush=True)


def fail(subject: str, error: Exception) -> None:
    failures.append(subject)
    note(f"FAILED {subject}: {error}")
