"""gunicorn, with a master and workers."""

from pathlib import Path

from ...stage import Scenario, Stage
from ...truth import Cause, Truth
from .. import pace
from ..wsgi import get, gunicorn

_APPLICATION = Path(__file__).resolve().parent / "scripts" / "quotes.py"


def _restarted_workers(stage: Stage) -> None:
    """Workers keep nothing, and are replaced a few times in the run all the same."""
    quota = stage.random.randint(900, 1400)
    options = ("--workers", "3", "--max-requests", str(quota), "--max-requests-jitter", "300")
    with gunicorn(stage, _APPLICATION, *options):
        for numbers in pace.arrivals(stage, quota * 9, pace.LONG):
            for _ in numbers:
                get(stage, f"/{stage.random.randint(5, 300)}")


SCENARIOS = [
    Scenario("a-gunicorn-restarted-workers", Truth(Cause("healthy")), _restarted_workers),
]
