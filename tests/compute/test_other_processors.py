"""The kernels as they are compiled for narrower registers and without masked loads."""

import os
import subprocess
import sys

SCRIPT = """
import numpy as np
from patchsr.compute.products import ROWS, filter_chosen, multiply_rows
from patchsr.compute.aligned import pad_rows
from patchsr.compute.simd import LANES
from patchsr.imaging.resampling import gaussian_blur
from patchsr.learning.strongest_atom import StrongestAtom
from scipy.ndimage import gaussian_filter

assert (LANES, ROWS) == (8, 6)
rng = np.random.default_rng(0)
for count in range(1, 20):
    rows, matrix = rng.random((count, 7), np.float32), rng.random((7, 2 * count))
    ours = multiply_rows(rows, pad_rows(matrix))
    np.testing.assert_allclose(ours[:, : 2 * count], rows @ matrix, 1e-5)

    # Past the plane lies NaN, which must not be taken in.
    plane = np.full(count * count + 16, np.nan, np.float32)[: count * count].reshape(count, count)
    plane[:], filters = rng.random(plane.shape), rng.random((1, count, count))
    ours = filter_chosen(plane, np.zeros((1, 1), int), pad_rows(filters))
    np.testing.assert_allclose(ours, np.sum(plane * filters), 1e-5)
    blurred = gaussian_filter(plane, 1.0, radius=2)
    np.testing.assert_allclose(gaussian_blur(plane, 1.0, 2), blurred, 1e-5)

atoms, signals = rng.normal(size=(100, 27)), rng.normal(size=(200, 27))
atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
np.testing.assert_array_equal(StrongestAtom(atoms)(signals), abs(signals @ atoms.T).argmax(axis=1))
"""


def test_kernels_equal_their_oracles_on_a_generic_processor():
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    subprocess.run([sys.executable, "-c", SCRIPT], env=os.environ | generic, check=True)
