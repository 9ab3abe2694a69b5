import numpy as np
import pytest
from helpers import measure, training_images
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage import data

import patchsr
from patchsr.compute.aligned import pad_rows
from patchsr.imaging.augmentation import Augmenter
from patchsr.imaging.patches import PatchGrid, turn
from patchsr.imaging.symmetry import even_or_odd_axes, orientations
from patchsr.learning.anchored import AnchorTree, contrast_thresholds, learn_anchors
from patchsr.methods._stage import Bases, Stage

SMALL = {"branches": [4, 4], "samples": 150_000, "stages": 2}


def turn_back(plane, view):
    return turn(turn(plane, view & 4), view & 3)


def random_bases(grid, planes, symmetric, rng):
    def basis(planes, side, columns):
        if symmetric:
            return even_or_odd_axes(rng.normal(size=(200, planes, side**2)))[..., :columns]
        return rng.normal(size=(planes, side**2, columns)) / side

    hints = basis(planes, grid.size, 5) if planes else np.empty((0, grid.size**2, 0))
    return Bases(basis(1, grid.window, 7), basis(1, grid.size, 6), hints)


@settings(max_examples=30)
@given(st.integers(1, 8), st.integers(0, 3), st.booleans(), st.sampled_from([(4, 2), (7, 3)]))
def test_a_stage_equals_turning_each_patch(views, planes, symmetric, size_and_stride):
    rng, grid = np.random.default_rng(views), PatchGrid(*size_and_stride, 0.5, 2)
    bases = random_bases(grid, planes, symmetric, rng)
    signals = rng.normal(size=(500, 5)).astype(np.float32)
    tree = AnchorTree(contrast_thresholds(signals, 2), learn_anchors(signals, [3, 2], rng))
    stage = Stage(grid, bases, tree, views)
    regressors = rng.normal(size=(12, stage.inputs, stage.outputs))
    estimate, *hints = rng.normal(size=(1 + planes, 6, 12)).astype(np.float32)

    def plain(padded, corners):
        patches = np.zeros((len(corners), grid.size, grid.size))
        for n, view in np.ndindex(len(corners), views):
            top, left = divmod(corners[n], padded.shape[1])
            window, *hinted = (
                turn(plane[top : top + grid.window, left : left + grid.window], view)
                for plane in (padded, *map(grid.pad, hints))
            )
            features = window.ravel() @ bases.features[0]
            hinted = np.reshape([square[2:-2, 2:-2] for square in hinted], bases.hints.shape[:2])
            signal = np.append(features, np.tensordot(hinted, bases.hints))
            outputs = signal @ regressors[tree(pad_rows(features[None]))[0]]
            patches[n] += turn_back((bases.outputs[0] @ outputs).reshape(grid.size, -1), view)
        return patches.reshape(len(corners), -1) / views

    update = stage.update(estimate, hints, pad_rows(regressors))
    np.testing.assert_allclose(update, grid.average(estimate, plain), atol=2e-3)


@pytest.mark.parametrize("side", [4, 7])
def test_the_axes_are_those_of_all_views_and_need_two_orientations(side):
    squares = np.lib.stride_tricks.sliding_window_view(data.camera() / 255, (side, side))[::9, ::9]
    squares = squares.reshape(-1, side, side)
    axes = even_or_odd_axes(squares.reshape(-1, 1, side**2))
    turned = np.array([turn(square, view).ravel() for square in squares for view in range(8)])
    energies = np.linalg.svd(turned, compute_uv=False)
    np.testing.assert_allclose(np.linalg.norm(turned @ axes[0], axis=0), energies, rtol=0.02)
    assert [len(found.signs[0]) for found in orientations([axes], 8)] == [4, 4]


def psnr_on(image, **changes):
    model = patchsr.train("cascade", training_images(), **SMALL | changes)
    return measure(model.restore, model.degradation, [image], 4)[0]


def test_refits_help():
    image = data.camera()[60:300, 150:390]
    assert psnr_on(image, stages=1) > psnr_on(image, stages=1, refits=0) + 0.05


def test_similar_patches_help_where_a_pattern_repeats():
    down, right = np.mgrid[:120, :120]
    stripes = 128 + 100 * np.tanh(4 * np.sin((down + 0.3 * right) / 2))
    assert psnr_on(stripes) > psnr_on(stripes, similar=0) + 0.1


def test_eight_views_commute_with_flips_and_turns():
    model = patchsr.train("cascade", training_images(), **SMALL, similar=0)
    low = data.camera()[100:140, 200:260].astype(np.float32)
    for view in range(8):
        difference = turn_back(model.restore(turn(low, view)), view) - model.restore(low)
        assert np.abs(difference).mean() < 0.01


@pytest.mark.parametrize(("rotated", "synthetic"), [(0, 0), (1, 0), (0, 1)])
def test_copies_are_rotated_or_synthetic_as_asked(rotated, synthetic, rng):
    stripes = np.tile(128 + 100 * np.sin(np.arange(90) / 3), (70, 1))
    augmenter = Augmenter([stripes], 12, 384, 0.5, rotated, synthetic)
    copies = [augmenter.draw(rng) for _ in range(20)]
    upright = [min(np.ptp(copy, axis=0).max(), np.ptp(copy, axis=1).max()) <= 1 for copy in copies]
    assert np.mean(upright) == (not rotated and not synthetic)
    assert any(copy.min() < 15 for copy in copies) == synthetic


def test_more_copies_than_memory_may_hold_are_refused():
    with pytest.raises(patchsr.InputError, match=r"samples=1000000000: .* the limit is 33554432"):
        patchsr.train("cascade", [np.tile(data.camera(), (4, 4))], scale=4, samples=10**9)
