"""Wherever a method's own array meets a kernel, its layout and type must not matter."""

import numpy as np
import pytest
from numba.core.errors import TypingError

from patchsr.compute.aligned import pad_rows
from patchsr.compute.products import multiply_into, multiply_rows
from patchsr.imaging.patches import PatchGrid, WindowFeatures
from patchsr.learning.grouping import multiply_chosen
from patchsr.learning.omp import Codes

GRID = PatchGrid(5, 2, 0, 1)
PLANE = np.random.default_rng(0).integers(256, size=(20, 31)).astype(np.float32)
FORMS = {
    "sliced": lambda a: np.hstack([a, a])[:, : a.shape[1]],
    "fortran": np.asfortranarray,
    "reversed": lambda a: a[::-1].copy()[::-1],
    "float64": lambda a: a.astype(np.float64),
    "integer": lambda a: a.astype(np.int32),
}
forms = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)


@forms
def test_averaging_a_planes_own_patches_gives_the_plane(form):
    average = GRID.average(form(PLANE), lambda padded, at: form(GRID.patches(form(padded), at)))
    np.testing.assert_allclose(average, PLANE, atol=1e-3)


@forms
def test_products_equal_numpys(form):
    matrix, padded = PLANE.T[:, :16] % 7, GRID.pad(PLANE)
    np.testing.assert_allclose(multiply_rows(form(PLANE), form(matrix)), PLANE @ matrix)
    chosen = multiply_chosen(form(PLANE), np.zeros(40, np.int8)[::2], matrix[None])
    np.testing.assert_allclose(chosen, PLANE @ matrix)
    corners = GRID.corners(padded)[::3]
    features = WindowFeatures(np.eye(49))(form(padded), corners)
    np.testing.assert_array_equal(features[:, :49], GRID.windows(padded, corners))
    codes = Codes(np.asfortranarray([[0, 1], [2, 3]]), form(np.array([[1.0, 2], [3, 4]])))
    np.testing.assert_allclose(codes.combine(form(matrix))[1], 3 * matrix[2] + 4 * matrix[3])


@pytest.mark.parametrize(
    "call",
    [
        lambda: GRID.average(PLANE, lambda padded, at: np.zeros((len(at), 24))),
        lambda: GRID.average(PLANE, lambda padded, at: np.zeros((len(at) - 1, 25))),
        lambda: GRID.windows(PLANE, np.array([PLANE.size - 5])),
        lambda: GRID.windows(PLANE, np.array([-1])),
        lambda: multiply_rows(PLANE, PLANE.T[:, :5]),
        lambda: multiply_rows(PLANE[:, :9], pad_rows(PLANE.T)),
        lambda: multiply_chosen(PLANE, np.ones(20, int), pad_rows(PLANE.T)[None]),
    ],
)
def test_what_would_be_read_out_of_bounds_is_refused(call):
    with pytest.raises((ValueError, IndexError)):
        call()


def test_a_bare_kernel_refuses_another_layout():
    indices, out = np.arange(4), np.empty((4, 16), np.float32)
    with pytest.raises(TypingError, match="C-contiguous"):
        multiply_into(PLANE[:, ::2], indices, indices, pad_rows(np.eye(4)), out)
