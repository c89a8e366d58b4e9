"""Holds what `heapwhy churn` says against a scenario's known flow."""

from pathlib import Path
from typing import Any

from .stage import Failed
from .truth import Flow
from .verdict import ask

PERIOD_TOLERANCE = 0.15
MOST_UNATTRIBUTED = 0.1


def flow_errors(heapwhy: str, recording: Path, flow: Flow) -> list[str]:
    churn = ask([heapwhy, "churn", "--json", "--group", flow.group, str(recording)])
    try:
        shares = {group["name"]: group["share"] for group in churn["groups"]}
        return [*_share_errors(shares, flow), *_sawtooth_errors(churn["sawtooth"], flow)]
    except (KeyError, TypeError) as error:
        raise Failed(f"churn printed bad JSON: {error!r}") from error


def _share_errors(shares: dict[str, float], flow: Flow) -> list[str]:
    found = {name: shares.get(name, 0) for name in flow.shares}
    errors = [
        f"{name} has {found[name]:.1%} of the bytes, not {share:.0%}"
        for name, share in flow.shares.items()
        if abs(found[name] - share) > flow.points / 100
    ]
    if flow.shares and 1 - sum(found.values()) >= MOST_UNATTRIBUTED:
        errors.append(f"{1 - sum(found.values()):.1%} of the bytes are charged elsewhere")
    return errors


def _sawtooth_errors(sawtooth: dict[str, Any] | None, flow: Flow) -> list[str]:
    period = sawtooth["period_seconds"] if sawtooth else None
    if flow.steady and period:
        return [f"a steady heap has a sawtooth of {period} s"]
    if flow.period_seconds and abs((period or 0) / flow.period_seconds - 1) > PERIOD_TOLERANCE:
        return [f"the sawtooth's period is {period} s, not {flow.period_seconds} s"]
    return []
