"""The benchmark's output, as text."""

from collections import Counter
from collections.abc import Sequence

from .score import Outcome, Score, Share
from .truth import CLASSES, Cause
from .verdict import Finding

_ERROR = "error"
_COLUMN_WIDTH = 8


def describe_miss(outcome: Outcome) -> str:
    expected = " + ".join(_describe_cause(cause) for cause in outcome.case.truth.causes)
    if outcome.verdict:
        got = f"{outcome.verdict.class_name} ({outcome.verdict.confidence} confidence)"
    else:
        got = f"{_ERROR}: {outcome.error}"
    label = "FALSE LEAK" if outcome.false_leak else "MISS"
    lines = [f"{label} {outcome.case.name}: expected {expected}; got {got}"]
    lines += [f"    {_describe_finding(finding)}" for finding in outcome.findings]
    lines += [f"    {error}" for error in outcome.flow_errors]
    return "\n".join(lines)


def confusion_matrix(outcomes: Sequence[Outcome]) -> str:
    counts = Counter(
        (each.case.truth.verdict.class_name, each.verdict.class_name if each.verdict else _ERROR)
        for each in outcomes
    )
    columns = (*CLASSES, _ERROR)
    lines = [_row("truth \\ verdict", [name[:_COLUMN_WIDTH] for name in columns])]
    for truth in CLASSES:
        lines.append(_row(truth, [str(counts[truth, verdict] or ".") for verdict in columns]))
    return "\n".join(lines)


def confidence_table(score: Score) -> str:
    lines = [_row("confidence", ["right", "total", "share"])]
    for each in score.calibrations:
        share = f"{each.right / each.total:.1%}" if each.total else "."
        lines.append(_row(each.confidence, [str(each.right), str(each.total), share]))
    return "\n".join(lines)


def summary(score: Score, skipped: int) -> str:
    return "\n".join([
        f"right class    {_describe_share(score.classes)}",
        f"right culprit  {_describe_share(score.culprits)}",
        f"right flow     {_describe_share(score.flows)}",
        f"false leaks    {score.false_leaks}, "
        f"{score.confident_false_leaks} of high confidence (target 0)",
        f"false healthy  {score.false_healthy}, "
        f"{score.confident_false_healthy} of high confidence (target 0)",
        f"tolerated      {score.tolerated} counted right with the second of two allowed classes",
        f"skipped        {skipped}",
        "targets met" if score.targets_met else "targets MISSED",
    ])


def _row(label: str, cells: Sequence[str]) -> str:
    return f"{label:<15}" + "".join(f" {cell:>{_COLUMN_WIDTH}}" for cell in cells)


def _describe_cause(cause: Cause) -> str:
    if not cause.culprit:
        return cause.class_name
    return f"{cause.class_name} {'under' if cause.anywhere_in_stack else 'at'} {cause.culprit}"


def _describe_finding(finding: Finding) -> str:
    site = f" at {finding.function}" if finding.function else ""
    stack = f" [{' < '.join(finding.stack[:6])}]" if finding.stack else ""
    return f"{finding.class_name} {finding.size_bytes / 2**20:.1f} MiB{site}{stack}"


def _describe_share(share: Share) -> str:
    percent = f"{100 * share.right / share.total:.1f}%, " if share.total else ""
    return f"{percent}{share.right} of {share.total} (target {share.target_percent}%)"
