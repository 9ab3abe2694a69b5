"""Apply one model to one dataset."""

import dataclasses
import time
from pathlib import Path

import numpy as np

from patchsr.arrays import Plane
from patchsr.experiment.stack import read_planes, write_stack
from patchsr.experiment.store import Job
from patchsr.methods._model import Model


def run(job: Job) -> None:
    """Write the estimates, each with the processor seconds that it took on all threads."""
    model = Model.load(job.input("model"))
    method = dataclasses.replace(model.method, **job.settings["parameters"])
    restore = method.restorer(model.arrays, model.degradation)
    restore(np.zeros((8, 8), np.float32))  # Loading the kernels is not part of the time.

    def timed(low: Plane) -> tuple[Plane, float]:
        start = time.process_time()
        return restore(low), time.process_time() - start

    write_stack(Path(job.output), map(timed, read_planes(job.input("low"))))
