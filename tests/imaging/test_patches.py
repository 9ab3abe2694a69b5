import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from patchsr.imaging.bands import pyramid_bands, pyramid_low_pass, residual_bands
from patchsr.imaging.features import filter_matrix, principal_features
from patchsr.imaging.fusion import fuse
from patchsr.imaging.patches import PatchGrid, WindowFeatures


@st.composite
def grids(draw, halo=2):
    size = draw(st.integers(1, 20))
    return PatchGrid(
        size, draw(st.integers(1, size)), draw(st.sampled_from([0, 0.5, 1, 1.5])), halo
    )


shapes = st.tuples(st.integers(1, 30), st.integers(1, 30))


@given(grids(), shapes | st.just((150, 300)))
def test_averaging_an_images_own_patches_gives_it_back(grid, shape):
    plane = np.random.default_rng(0).random(shape, np.float32)
    np.testing.assert_allclose(grid.average(plane, grid.patches), plane, atol=2**-11)


@given(grids(), shapes)
def test_inner_patches_are_those_that_touch_no_padding(grid, shape):
    plane = np.ones(shape, np.float32)
    marked = np.zeros_like(grid.pad(plane))
    marked[grid.lead + 2 :, grid.lead + 2 :][: shape[0], : shape[1]] = 1
    corners = grid.corners(marked)
    np.testing.assert_array_equal(
        grid.inner_corners(plane), corners[grid.patches(marked, corners).all(axis=1)]
    )


def test_folded_features_equal_filtering_then_cutting(rng):
    plane, grid = rng.random((30, 30), np.float32), PatchGrid(9, 2, 0, 2)
    padded, corners = grid.pad(plane), grid.inner_corners(plane)
    filtered = [
        ndimage.convolve1d(padded, taps, axis)
        for taps in ([1, 0, -1], [0.5, 0, -1, 0, 0.5])
        for axis in (1, 0)
    ]
    expected = np.hstack([grid.patches(image, corners) for image in filtered])
    np.testing.assert_allclose(
        WindowFeatures(filter_matrix(9))(padded, corners)[:, :324], expected, atol=1e-5
    )
    matrix, energy = principal_features(grid.windows(padded, corners))
    singular = np.linalg.svd(expected, compute_uv=False)
    np.testing.assert_allclose(
        np.linalg.norm(grid.windows(padded, corners) @ matrix[:, :50], axis=0), singular[:50], 1e-3
    )
    assert energy[9] == pytest.approx(np.sum(singular[:10] ** 2) / np.sum(singular**2), 1e-3)


@given(shapes, st.integers(1, 12))
def test_residual_bands_sum_to_the_residual(shape, orientations):
    detail = np.random.default_rng(1).normal(3, 10, shape).astype(np.float32)
    np.testing.assert_allclose(residual_bands(detail, orientations).sum(axis=0), detail, atol=1e-3)


def test_the_low_pass_and_the_bands_with_their_high_pass_are_the_image(rng):
    plane = 255 * rng.random((40, 52), np.float32)
    parts = pyramid_low_pass(plane) + pyramid_bands(plane, 8, high_pass=True).sum(axis=0)
    np.testing.assert_allclose(parts, plane, atol=1e-3)


def test_pyramid_bands_equal_those_of_pyrtools(rng):
    pyramids = pytest.importorskip("pyrtools.pyramids")
    plane = 255 * rng.random((40, 52), np.float32)
    pyramid = pyramids.SteerablePyramidFreq(np.pad(plane, 16, "symmetric"), 1, 7)
    theirs = [pyramid.recon_pyr([0], [band])[16:-16, 16:-16] for band in range(8)]
    np.testing.assert_allclose(pyramid_bands(plane, 8), theirs, atol=0.01)


@pytest.mark.parametrize("split", [residual_bands, pyramid_bands])
def test_stripes_fall_in_the_band_of_their_direction(split):
    stripes = np.tile(np.cos(1.5 * np.arange(63, dtype=np.float32)), (61, 1))
    assert [np.square(split(s, 8)).sum(axis=(1, 2)).argmax() for s in (stripes, stripes.T)] == [
        0,
        4,
    ]


@pytest.mark.parametrize(
    ("estimates", "b", "fused"),
    [
        ([0, 0, 0, 4], 0, 1),
        ([0, 0, 0, 4], 2, 1 + 3**0.5),  # mean 1, sigma sqrt(12) / 4: the maximum is beyond b sigma
        ([0, 4, 4, 4], 2, 3 - 3**0.5),  # only the minimum is
        ([0, 0, 4, 4], 3, 2),  # sigma 1: neither is
        ([0, 0, 4, 4], 1.5, 3.5),  # both are, and the first branch wins
    ],
)
def test_equation_8_on_worked_cases(estimates, b, fused):
    dictionary = np.repeat(np.array(estimates)[:, None], 4, axis=1)
    pixel = fuse(PatchGrid(2, 1, 0), (1, 1), dictionary, np.arange(4), np.ones(4), b)
    assert pixel.item() == pytest.approx(fused)


@given(grids(halo=0), shapes, st.sampled_from([0, 1.1, 4]))
def test_fusion_equals_collecting_each_pixels_estimates(grid, shape, b):
    rng, counts = np.random.default_rng(2), grid.counts(shape)
    dictionary = rng.normal(size=(7, grid.size**2))
    entries, gains = rng.integers(7, size=counts), rng.random(counts)
    fused = fuse(grid, shape, dictionary, entries.ravel(), gains.ravel(), b)
    for y, x in rng.integers(shape, size=(5, 2)):
        inside = [
            (i, j, y + grid.lead - i * grid.stride, x + grid.lead - j * grid.stride)
            for i, j in np.ndindex(counts)
        ]
        values = np.array(
            [
                gains[i, j] * dictionary[entries[i, j], v * grid.size + u]
                for i, j, v, u in inside
                if min(u, v) >= 0 and max(u, v) < grid.size
            ]
        )
        mean, step = values.mean(), b * values.std() / len(values) ** 0.5
        expected = (
            mean + step
            if values.max() >= mean + step
            else mean - step
            if values.min() <= mean - step
            else mean
        )
        assert fused[y, x] == pytest.approx(expected, abs=2e-3)
