"""Make the low-resolution test images."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from patchsr.arrays import Plane
from patchsr.errors import InputError
from patchsr.experiment.stack import read_notes, read_planes, write_stack
from patchsr.experiment.store import Job
from patchsr.imaging.degradation import Degradation


def run(job: Job) -> None:
    """Write the observations with their names."""
    degradation, images = Degradation(**job.settings["degradation"]), job.input("images")
    # Training draws from the plain seed, so its noise is never the test images' noise.
    rng = np.random.default_rng([job.settings["seed"], 1])

    def observations() -> Iterator[tuple[Plane, str]]:
        for high, name in zip(read_planes(images), read_notes(images), strict=True):
            if min(high.shape) < degradation.scale:
                raise InputError(f"{name}: too small to reduce {degradation.scale} times")
            yield degradation.apply(high, rng), name

    write_stack(Path(job.output), observations())
