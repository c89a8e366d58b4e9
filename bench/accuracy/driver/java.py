"""Scenarios on a JVM. Their program is in bench/accuracy/java."""

import shutil
import subprocess
from pathlib import Path

from .stage import Scenario, Skipped, Stage
from .truth import Cause, Truth

_PROGRAM = Path(__file__).resolve().parent.parent / "java" / "Service.java"


def _scenario(name: str, cause: Cause, mode: str, *options: str) -> Scenario:
    def play(stage: Stage) -> None:
        if not shutil.which("javac"):
            raise Skipped("javac is not installed")
        subprocess.run(["javac", "-d", str(stage.scratch), str(_PROGRAM)], check=True)
        seconds = f"{stage.random.uniform(10, 14):.2f}"
        with stage.launch(["java", *options, "-cp", str(stage.scratch), "Service", mode, seconds]):
            pass

    return Scenario(f"java-{name}", Truth(cause), play)


JAVA_SCENARIOS = [
    _scenario("growing-map", Cause("leak"), "leak", "-XX:+UseG1GC", "-Xmx256m"),
    _scenario("growing-map-serial", Cause("leak"), "leak", "-XX:+UseSerialGC", "-Xmx256m"),
    _scenario("steady", Cause("healthy"), "steady"),
    _scenario("steady-pre-touched", Cause("healthy"), "steady", "-Xms512m", "-Xmx512m",
              "-XX:+AlwaysPreTouch"),
    _scenario("unended-deflaters", Cause("leak", "deflateInit2_", anywhere_in_stack=True),
              "unended", "-Xms256m", "-Xmx256m"),
]
