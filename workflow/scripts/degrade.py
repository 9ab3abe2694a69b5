"""Make the low-resolution test images."""

from collections.abc import Iterator

import numpy as np

from patchsr.arrays import Plane
from patchsr.errors import InputError
from patchsr.imaging.degradation import Degradation
from patchsr.store.files import read_notes, read_planes, write_stack
from patchsr.store.running import job

settings, images = snakemake.params.settings, snakemake.input.images
degradation = Degradation(**settings["degradation"])
# Training draws from the plain seed, so its noise is never the test images' noise.
rng = np.random.default_rng([settings["seed"], 1])


def observations() -> Iterator[tuple[dict[str, Plane], str]]:
    for high, name in zip(read_planes(images), read_notes(images), strict=True):
        if min(high.shape) < degradation.scale:
            raise InputError(f"{name}: too small to reduce {degradation.scale} times")
        yield {"plane": degradation.apply(high, rng)}, name


with job(snakemake):
    write_stack(snakemake.output[0], observations())
