"""Score the estimates of one dataset."""

import json
from pathlib import Path

from patchsr.errors import InputError
from patchsr.experiment.stack import read_notes, read_planes
from patchsr.experiment.store import Job
from patchsr.imaging.metrics import score
from patchsr.storage import write_text


def run(job: Job) -> None:
    """Write one record per image."""
    images, estimates = job.input("images"), job.input("estimates")
    columns = read_notes(images), read_planes(images), read_planes(estimates), read_notes(estimates)
    records = []
    for name, truth, estimate, seconds in zip(*columns, strict=True):
        try:
            scores = score(
                truth[: len(estimate), : estimate.shape[1]], estimate, job.settings["border"]
            )
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        records.append({"image": name, **scores, "seconds": seconds, "pixels": estimate.size})
    write_text(Path(job.output), json.dumps(records))
