"""Compares verdicts with truths. Prints nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from .truth import Case, Cause
from .verdict import Finding, Verdict

CLASS_TARGET_PERCENT = 98
CULPRIT_TARGET_PERCENT = 95
FLOW_TARGET_PERCENT = 95
CONFIDENCES = ("high", "medium", "low")


@dataclass(frozen=True)
class Outcome:
    """A case and its verdict. A case that broke has none, and counts as wrong."""

    case: Case
    verdict: Verdict | None
    error: str = ""
    flow_errors: tuple[str, ...] = ()

    @property
    def findings(self) -> list[Finding]:
        return self.verdict.findings if self.verdict else []

    @property
    def confidence(self) -> str | None:
        return self.verdict.confidence if self.verdict else None

    @property
    def tolerated(self) -> bool:
        return self.verdict is not None and self.verdict.class_name == self.case.truth.tolerated

    @property
    def class_right(self) -> bool:
        """The verdict is right, and a second cause, if there is one, is among the findings."""
        truth = self.case.truth
        if not self.verdict or (truth.lesser and not self._finding_for(truth.lesser)):
            return False
        return self.tolerated or self.verdict.class_name == truth.verdict.class_name

    @property
    def causes_with_culprit(self) -> list[Cause]:
        causes = [] if self.tolerated else self.case.truth.causes
        return [cause for cause in causes if cause.culprit]

    @property
    def missed_culprits(self) -> list[Cause]:
        return [cause for cause in self.causes_with_culprit if not self._names_culprit(cause)]

    @property
    def false_leak(self) -> bool:
        """Any leak finding counts, first or not, since each one trips `--fail-on leak`."""
        leaks = any(cause.class_name == "leak" for cause in self.case.truth.causes)
        return not leaks and any(finding.class_name == "leak" for finding in self.findings)

    @property
    def confident_false_leak(self) -> bool:
        return self.false_leak and self.confidence == "high"

    @property
    def false_healthy(self) -> bool:
        healthy = self.verdict is not None and self.verdict.class_name == "healthy"
        return healthy and self.case.truth.verdict.class_name != "healthy" and not self.tolerated

    @property
    def confident_false_healthy(self) -> bool:
        return self.false_healthy and self.confidence == "high"

    @property
    def missed(self) -> bool:
        wrong_details = bool(self.missed_culprits or self.flow_errors)
        return not self.class_right or wrong_details or self.false_leak

    def _finding_for(self, cause: Cause) -> Finding | None:
        return next((each for each in self.findings if each.class_name == cause.class_name), None)

    def _names_culprit(self, cause: Cause) -> bool:
        finding = self._finding_for(cause)
        if not finding:
            return False
        if cause.anywhere_in_stack:
            return cause.culprit in finding.stack
        return cause.culprit == finding.function


@dataclass(frozen=True)
class Share:
    right: int
    total: int
    target_percent: int

    @property
    def met(self) -> bool:
        return 100 * self.right >= self.target_percent * self.total


@dataclass(frozen=True)
class Calibration:
    """How many of the verdicts of one confidence have the right class."""

    confidence: str
    right: int
    total: int


@dataclass(frozen=True)
class Score:
    classes: Share
    culprits: Share
    flows: Share
    tolerated: int
    false_leaks: int
    confident_false_leaks: int
    false_healthy: int
    confident_false_healthy: int
    calibrations: list[Calibration]

    @property
    def targets_met(self) -> bool:
        shares = (self.classes, self.culprits, self.flows)
        confident_errors = self.confident_false_leaks + self.confident_false_healthy
        return all(share.met for share in shares) and confident_errors == 0


def score(outcomes: Sequence[Outcome]) -> Score:
    right_classes = sum(outcome.class_right for outcome in outcomes)
    culprits = sum(len(outcome.causes_with_culprit) for outcome in outcomes)
    missed_culprits = sum(len(outcome.missed_culprits) for outcome in outcomes)
    flows = [outcome for outcome in outcomes if outcome.case.truth.flow]
    right_flows = sum(not outcome.error and not outcome.flow_errors for outcome in flows)
    return Score(
        classes=Share(right_classes, len(outcomes), CLASS_TARGET_PERCENT),
        culprits=Share(culprits - missed_culprits, culprits, CULPRIT_TARGET_PERCENT),
        flows=Share(right_flows, len(flows), FLOW_TARGET_PERCENT),
        tolerated=sum(outcome.tolerated for outcome in outcomes),
        false_leaks=sum(outcome.false_leak for outcome in outcomes),
        confident_false_leaks=sum(outcome.confident_false_leak for outcome in outcomes),
        false_healthy=sum(outcome.false_healthy for outcome in outcomes),
        confident_false_healthy=sum(outcome.confident_false_healthy for outcome in outcomes),
        calibrations=[_calibration(confidence, outcomes) for confidence in CONFIDENCES],
    )


def _calibration(confidence: str, outcomes: Sequence[Outcome]) -> Calibration:
    rights = [outcome.class_right for outcome in outcomes if outcome.confidence == confidence]
    return Calibration(confidence, sum(rights), len(rights))
