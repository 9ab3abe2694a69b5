"""Copy finished files to where they are committed: the reference results or the shipped models."""

import shutil
from pathlib import Path

from patchsr.experiment.folders import refilling
from patchsr.experiment.store import Job


def run(job: Job) -> None:
    """Fill the folder with `files`, which maps each new name to its source."""
    with refilling(Path(job.output)) as folder:
        for name, source in job.settings["files"].items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / name)
