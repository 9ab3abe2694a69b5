"""Score the estimates of one dataset, with one record per image."""

import json
from pathlib import Path

from patchsr.errors import InputError
from patchsr.imaging.metrics import score
from patchsr.storage import write_text
from patchsr.store.files import read_notes, read_planes
from patchsr.store.running import job

with job(snakemake):
    images, estimates = snakemake.input.images, snakemake.input.estimates
    columns = read_notes(images), read_planes(images), read_planes(estimates), read_notes(estimates)
    records = []
    for name, truth, estimate, seconds in zip(*columns, strict=True):
        height, width = estimate.shape
        try:
            scores = score(truth[:height, :width], estimate, **snakemake.params.settings)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        records.append({"image": name, **scores, "seconds": seconds, "pixels": estimate.size})
    write_text(Path(snakemake.output[0]), json.dumps(records))
