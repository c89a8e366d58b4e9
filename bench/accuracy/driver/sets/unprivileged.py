"""A stage for programs that refuse to run as root."""

import contextlib
import os
import pwd
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..processes import process_group
from ..stage import TIMEOUT_SECONDS, Failed, Skipped, Stage
from ..truth import recording_files


@contextlib.contextmanager
def unprivileged(stage: Stage) -> Iterator[Stage]:
    """Under root, `nobody` records into the scratch folder, and the files are moved afterwards."""
    if os.geteuid() != 0:
        yield stage
        return
    user = pwd.getpwnam("nobody")
    os.chown(stage.scratch, user.pw_uid, user.pw_gid)
    lowered = replace(stage, user=user, recording=stage.scratch / stage.recording.name)
    try:
        prepare(lowered, ["test", "-x", stage.heapwhy])
    except Failed as error:
        raise Skipped(f"the user {user.pw_name} cannot run {stage.heapwhy}") from error
    try:
        yield lowered
    finally:
        for path in recording_files(lowered.recording):
            shutil.move(path, stage.recording.with_name(path.name))


def prepare(stage: Stage, command: Sequence[str], text: str = "") -> None:
    """Runs a command as the stage's user, unrecorded, with `text` as its input."""
    path = stage.scratch / "prepare.log"
    with (
        path.open("wb") as log,
        process_group(command, log, stage.scratch, user=stage.user) as process,
        contextlib.suppress(subprocess.TimeoutExpired),
    ):
        process.communicate(text.encode(), TIMEOUT_SECONDS)
    if process.returncode != 0:
        raise Failed(f"{command[0]} failed: {path.read_text(errors='replace')[-200:]}")
