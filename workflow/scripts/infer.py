"""Apply one model to one dataset, and note the processor seconds that each image takes."""

import time

import numpy as np

from patchsr.arrays import Plane
from patchsr.imaging.degradation import Degradation, round_to_8_bits
from patchsr.methods import method_class
from patchsr.methods._model import Model
from patchsr.store.files import read_planes, write_stack
from patchsr.store.running import job


def timed(low: Plane) -> tuple[dict[str, Plane], float]:
    start = time.process_time()
    high, seconds = restore(low), time.process_time() - start
    return {"plane": round_to_8_bits(high) if settings["round"] else high}, seconds


with job(snakemake):
    settings = snakemake.params.settings
    method = method_class(settings["method"])(**settings["parameters"])
    arrays = Model.load(snakemake.input.model).arrays if method.learns else {}
    restore = Model(method, Degradation(**settings["degradation"]), arrays).restore
    restore(np.zeros((8, 8), np.float32))  # Loading the kernels is not part of the time.
    write_stack(snakemake.output[0], map(timed, read_planes(snakemake.input.low)))
