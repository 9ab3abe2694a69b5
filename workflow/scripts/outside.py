"""Take one dataset's estimates from a folder, a network or a saved model."""

import math
import time
from collections.abc import Iterator

from patchsr.arrays import Plane
from patchsr.imaging.degradation import Degradation, round_to_8_bits
from patchsr.outside.alignment import Alignment
from patchsr.outside.rows import Outside, Sample
from patchsr.store.files import read_notes, read_planes, write_stack
from patchsr.store.running import job

settings, images = snakemake.params.settings, snakemake.input.images
row, degradation = Outside(**settings["row"]), Degradation(**settings["degradation"])


def estimates() -> Iterator[tuple[dict[str, Plane], float]]:
    estimator = row.estimator(degradation, settings["colour"], settings["outputs"])
    alignment = Alignment()
    planes = map(degradation.crop, read_planes(images)), read_planes(snakemake.input.low)
    samples = map(Sample, read_notes(images), *planes, read_planes(images, kind="colour"))
    for number, sample in enumerate(samples):
        if number == 0:
            estimator(sample)  # Loading the kernels is not part of the time.
        start = time.process_time()
        estimate = estimator(sample)
        seconds = math.nan if row.name == "folder" else time.process_time() - start
        alignment.add(sample.high, estimate)
        yield {"plane": round_to_8_bits(estimate) if settings["round"] else estimate}, seconds
    alignment.check(row.title)


with job(snakemake):
    write_stack(snakemake.output[0], estimates())
