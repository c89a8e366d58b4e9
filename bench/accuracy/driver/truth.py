"""What a scenario is known to do, and how that is stored beside its recording."""

import glob
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

CLASSES = (
    "leak", "cache", "workload", "fragmentation", "allocator", "non-heap", "churn", "healthy",
    "inconclusive",
)
TRUTH_SUFFIX = ".truth.json"
GLIBC = "glibc"
JEMALLOC = "jemalloc"


@dataclass(frozen=True)
class Cause:
    class_name: str
    culprit: str | None = None
    # A stripped program names only the functions it exports, so any frame of the site will do.
    anywhere_in_stack: bool = False


@dataclass(frozen=True)
class Flow:
    """What `heapwhy churn --group GROUP` must say."""

    group: str = "function"
    # By name, each to within so many percentage points.
    shares: dict[str, float] = field(default_factory=dict)
    points: int = 3
    period_seconds: float | None = None
    # It has no sawtooth.
    steady: bool = False


@dataclass(frozen=True)
class Truth:
    verdict: Cause
    lesser: Cause | None = None
    # Another verdict that the definitions of the classes allow.
    tolerated: str | None = None
    flow: Flow | None = None

    @property
    def causes(self) -> list[Cause]:
        return [self.verdict, self.lesser] if self.lesser else [self.verdict]


@dataclass(frozen=True)
class Case:
    """One run of a scenario, with its files in `directory`."""

    scenario: str
    seed: int
    allocator: str
    truth: Truth
    directory: Path

    @property
    def name(self) -> str:
        return f"{self.scenario}-{self.seed}"

    @property
    def recording(self) -> Path:
        return self.directory / f"{self.name}.hw"

    @property
    def truth_file(self) -> Path:
        return self.directory / f"{self.name}{TRUTH_SUFFIX}"

    def save(self) -> None:
        run = {"scenario": self.scenario, "seed": self.seed, "allocator": self.allocator}
        self.truth_file.write_text(json.dumps({**run, **asdict(self.truth)}, indent=2) + "\n")


def recording_files(recording: Path) -> list[Path]:
    """Those that exist of a recording, FILE, and of its child processes' recordings, FILE.PID."""
    name = glob.escape(recording.name)
    return [*recording.parent.glob(name), *recording.parent.glob(f"{name}.*")]


def load_cases(directory: Path) -> list[Case]:
    return [_load_case(path) for path in sorted(directory.glob(f"*{TRUTH_SUFFIX}"))]


def _load_case(path: Path) -> Case:
    fields = json.loads(path.read_text())
    lesser = Cause(**fields["lesser"]) if fields["lesser"] else None
    flow = Flow(**fields["flow"]) if fields.get("flow") else None
    truth = Truth(Cause(**fields["verdict"]), lesser, fields["tolerated"], flow)
    # A truth that names no allocator was kept when every run was on jemalloc.
    allocator = fields.get("allocator", JEMALLOC)
    return Case(fields["scenario"], fields["seed"], allocator, truth, path.parent)
