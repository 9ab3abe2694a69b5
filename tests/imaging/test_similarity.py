import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from skimage import data

from patchsr.imaging import patch_search
from patchsr.imaging.patch_search import PatchSearch, patch_sums
from patchsr.imaging.similarity import ENERGY_FLOOR, WIDTHS, similar_minus_own


def candidates(search, plane):
    """Every patch and its candidates, means removed, as (rows, columns, [steps,] side, side)."""
    grid, radius = search.grid, search.grid.halo
    squares = sliding_window_view(grid.pad(plane).astype(float), (grid.size, grid.size))
    squares = squares - squares.mean(axis=(2, 3), keepdims=True)
    tops, lefts = (radius + grid.stride * np.arange(n) for n in grid.counts(plane.shape))
    others = [squares[np.ix_(tops + down, lefts + right)] for down, right in search.steps]
    return squares[np.ix_(tops, lefts)], np.stack(others, axis=2)


@settings(max_examples=25)
@given(
    st.integers(2, 4), st.integers(1, 5), st.integers(1, 13), st.integers(1, 12), st.integers(1, 35)
)
def test_matches_and_hints_equal_a_plain_search(scale, radius, count, rows, columns):
    plane = data.brick()[: scale * rows, : scale * columns].astype(np.float32)
    search = PatchSearch(scale, radius, count)
    own, others = candidates(search, plane)
    distances = ((others - own[:, :, None]) ** 2).sum(axis=(3, 4))
    chosen, reported = searched(search, plane)
    found = np.take_along_axis(distances, chosen, axis=2)
    np.testing.assert_allclose(found, np.sort(distances)[..., :count], rtol=1e-3, atol=0.1)
    np.testing.assert_allclose(reported, found, rtol=1e-3, atol=0.1)
    assert (np.diff(np.sort(chosen)) > 0).all()

    matches = np.take_along_axis(others, chosen[..., None, None], axis=2)
    energy = (own**2 + ENERGY_FLOOR).sum(axis=(2, 3))[..., None]
    for width, hint in zip(WIDTHS, similar_minus_own(plane, search), strict=True):
        weights = np.exp(-found / (width * energy))[..., None, None]
        changes = (weights * (matches - own[:, :, None])).sum(axis=2) / (1 + weights.sum(axis=2))
        total = np.zeros(np.add(plane.shape, 4 * scale))
        for row, column in np.ndindex(changes.shape[:2]):
            total[scale * row :, scale * column :][: 3 * scale, : 3 * scale] += changes[row, column]
        inside = slice(2 * scale, -2 * scale)
        np.testing.assert_allclose(hint, total[inside, inside] / 9, atol=0.01)


@pytest.mark.parametrize("scale", [2, 3, 4])
def test_every_step_is_tried_but_those_of_whole_cells(scale):
    steps = set(map(tuple, PatchSearch(scale, 5, 4).steps))
    square = [(down, right) for down in range(-5, 6) for right in range(-5, 6)]
    assert steps == {(down, right) for down, right in square if down % scale or right % scale}


def test_a_repeating_pattern_repairs_a_blemish():
    pattern = np.tile(np.random.default_rng(0).uniform(0, 255, (5, 5)), (12, 12))
    blemished = pattern.astype(np.float32)
    blemished[30, 30] += 20
    for hint in similar_minus_own(blemished, PatchSearch(2, 12, 12)):
        assert abs(blemished + hint - pattern)[20:40, 20:40].max() < 4


def test_the_work_grows_linearly_with_the_pixels(monkeypatch):
    def compared(side):
        counts = []

        def count(pixels, sums, places, *others):
            counts.append(len(places) * others[-1][..., 0].size)

        monkeypatch.setattr(patch_search, "_search_band", count)
        search = PatchSearch(2, 12, 12)
        searched(search, np.zeros((side, side), np.float32))
        return sum(counts)

    assert compared(800) / compared(200) == pytest.approx(16, rel=0.05)


def searched(search, plane):
    padded = search.grid.pad(plane)
    return search(padded, patch_sums(padded, search.grid.size))
