"""What `heapwhy verdict` costs on a recording of the default `max_size`, and how that scales."""

from dataclasses import replace
from pathlib import Path

from ..processes import Outcome, run, scratch_directory
from ..product import GENERATE, verdict_command
from ..spread import Spread
from ..targets import MIB, Row, at_most

FILE_BYTES = 64 * MIB
SITES = 10_000
ROUGH_SNAPSHOT_BYTES = 600
# Ten times the input should cost about ten times as much. This leaves room for n log n.
SCALING_LIMIT = 13


def generate(recording: Path, sites: int, snapshots: int) -> Path:
    run([str(GENERATE), str(recording), str(sites), str(snapshots)])
    return recording


def time_verdict(recording: Path) -> Outcome:
    # Through GNU time, because the harness's own RSS would hide that of the smaller runs.
    outcome = run(["time", "--format=%M", *verdict_command(recording)])
    return replace(outcome, peak_rss_bytes=int(outcome.stderr.split()[-1]) * 1024)


def scaling(subject: str, whole: list[Outcome], tenth: list[Outcome]) -> list[Row]:
    pairs = list(zip(whole, tenth))
    cpu = Spread.of(large.cpu_seconds / small.cpu_seconds for large, small in pairs)
    rss = Spread.of(large.peak_rss_bytes / small.peak_rss_bytes for large, small in pairs)
    measure = f"`verdict`, ten times the {subject}"
    return [at_most(f"{measure}: CPU time", cpu, SCALING_LIMIT, "×", 1),
            at_most(f"{measure}: peak RSS", rss, SCALING_LIMIT, "×", 1)]


def verdict_cost(runs: int) -> list[Row]:
    with scratch_directory() as directory:
        large = directory / "large.hw"
        snapshots = FILE_BYTES // ROUGH_SNAPSHOT_BYTES
        snapshots = snapshots * FILE_BYTES // generate(large, SITES, snapshots).stat().st_size
        large.unlink()
        recordings = (generate(large, SITES, snapshots),
                      generate(directory / "fewer_sites.hw", SITES // 10, snapshots),
                      generate(directory / "fewer_snapshots.hw", SITES, snapshots // 10))
        file_bytes = large.stat().st_size
        rounds = [[time_verdict(each) for each in recordings] for _ in range(runs)]
    whole, fewer_sites, fewer_snapshots = (list(outcomes) for outcomes in zip(*rounds))
    measure = f"`verdict` on {file_bytes / MIB:.0f} MiB"
    return [
        at_most(f"{measure}: CPU time", Spread.of(each.cpu_seconds for each in whole), 1, " s"),
        at_most(f"{measure}: peak RSS against the file's size",
                Spread.of(each.peak_rss_bytes / file_bytes for each in whole), 4, "×"),
        *scaling("sites", whole, fewer_sites),
        *scaling("snapshots", whole, fewer_snapshots),
    ]
