"""Asks heapwhy for a verdict, and keeps the parts that are scored."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .stage import TIMEOUT_SECONDS, Failed


@dataclass(frozen=True)
class Finding:
    class_name: str
    size_bytes: int
    # Both describe the finding's first site.
    function: str | None
    stack: list[str]


@dataclass(frozen=True)
class Verdict:
    class_name: str
    confidence: str
    findings: list[Finding]


def ask(command: list[str]) -> Any:
    """Runs one of heapwhy's commands for its JSON."""
    try:
        reply = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise Failed(f"no {command[1]} after {TIMEOUT_SECONDS} s") from error
    if reply.returncode != 0:
        raise Failed(f"{command[1]} exited with status {reply.returncode}: {reply.stderr.strip()}")
    try:
        return json.loads(reply.stdout)
    except ValueError as error:
        raise Failed(f"{command[1]} printed bad JSON: {error!r}") from error


def ask_verdict(heapwhy: str, recording: Path) -> Verdict:
    fields = ask([heapwhy, "verdict", "--json", str(recording)])
    try:
        findings = [_finding(finding) for finding in fields["findings"]]
        return Verdict(fields["verdict"], fields["confidence"], findings)
    except (KeyError, TypeError) as error:
        raise Failed(f"verdict printed bad JSON: {error!r}") from error


def _finding(fields: dict[str, Any]) -> Finding:
    if not fields.get("sites"):
        return Finding(fields["class"], fields["bytes"], None, [])
    site = fields["sites"][0]
    function = _bare_name(site["function"]) if site["function"] else None
    stack = [_bare_name(frame["function"]) for frame in site["stack"] if frame["function"]]
    return Finding(fields["class"], fields["bytes"], function, stack)


def _bare_name(function: str) -> str:
    """Drops what demangling adds to the name in the source."""
    return re.sub(r"\(.*", "", function.replace("(anonymous namespace)::", ""))
