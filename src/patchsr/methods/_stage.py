"""One stage of the cascade: from the patches of an estimate to what it still lacks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from patchsr.arrays import Array, Floats, Indices, Plane, as_floats, as_indices
from patchsr.compute.aligned import aligned_empty, pad_rows, scratch
from patchsr.compute.compiling import kernel
from patchsr.compute.products import multiply_chosen_into, multiply_into, multiply_rows
from patchsr.compute.simd import LANES, load, store
from patchsr.imaging.patches import PatchGrid, WindowFeatures
from patchsr.imaging.symmetry import Orientation, in_each_view, orientations, sum_of_views
from patchsr.learning.anchored import AnchorTree, PackedTree, route

_ROWS_IN_CACHE = 128
_NO_HINTS = np.empty((0, 0, 0), np.float32)
Projection = tuple[Indices, Floats]
"""The offsets of some pixels from a window's corner, and the matrix that takes them."""
Reading = tuple[Floats, Indices]
"""The signals and leaves of some patches, with a row for each patch and view."""


class Bases(NamedTuple):
    """The coordinates that a stage works in, each as (planes, pixels, columns)."""

    features: Array
    """Of the estimate's window. The tree routes by these."""
    outputs: Array
    """Of the patch that is predicted."""
    hints: Array
    """Of the same patch in the planes that the last stage left. There may be no columns."""


class Stage:
    """Reads patches in every view, and averages what the leaves' regressors make of them."""

    def __init__(self, grid: PatchGrid, bases: Bases, tree: AnchorTree, views: int) -> None:
        self.grid = grid
        self.inputs = bases.features.shape[2] + bases.hints.shape[2]
        self.outputs = bases.outputs.shape[2]
        self.readers = [Reader(grid, turned, tree, views) for turned in orientations(bases, views)]

    def update(self, estimate: Plane, hints: Sequence[Plane], regressors: Floats) -> Plane:
        """The mean of the predicted patches. `regressors` come from `pad_rows`."""
        padded_hints = self.pad(hints)

        def predict(padded: Plane, corners: Indices) -> Floats:
            parts = (
                each.predict(padded, padded_hints, corners, regressors) for each in self.readers
            )
            return sum(parts, next(parts))

        return self.grid.average(estimate, predict)

    def pad(self, hints: Sequence[Plane]) -> Floats:
        """The planes of hints, padded as the estimate is."""
        return np.stack([self.grid.pad(plane) for plane in hints]) if hints else _NO_HINTS


class Reader:
    """The views of one orientation: from pixels to signals, and from outputs back to pixels."""

    def __init__(self, grid: PatchGrid, turned: Orientation, tree: AnchorTree, views: int) -> None:
        bases, signs = Bases(*turned.bases), Bases(*turned.signs)
        self._grid, self._tree = grid, tree
        self._features = WindowFeatures(bases.features[0])
        self._dimensions = bases.features.shape[2]
        self._planes, pixels, hints = bases.hints.shape
        self._hints = pad_rows(bases.hints.reshape(self._planes * pixels, hints))
        self._patch = np.indices((self._planes, grid.size, grid.size)).reshape(3, -1).T
        self._patch[:, 1:] += grid.halo
        self._input_signs = pad_rows(np.hstack([signs.features, signs.hints]))
        self._output_signs = pad_rows(signs.outputs)
        self._to_outputs = pad_rows(bases.outputs[0])
        to_pixels = bases.outputs[0].T / views
        is_identity = np.array_equal(to_pixels, np.eye(pixels))
        self._to_pixels = pad_rows(to_pixels[:0] if is_identity else to_pixels)
        self._regressors = tree.leaves, self._dimensions + hints, self._output_signs.shape[1]

    def read(
        self, padded: Plane, padded_hints: Floats, corners: Indices, views: int | None = None
    ) -> Reading:
        """The signal and the leaf of each window, in all views or the first `views`."""
        source = self._source(padded, padded_hints, corners)
        return _read(*source, self._input_signs[:views], self._tree.packed)

    def to_patches(self, outputs: Floats) -> Floats:
        """These views' share of the mean over all views, from what the regressors put out."""
        if outputs.shape[1] != self._output_signs.shape[1]:
            raise ValueError(f"outputs of shape {outputs.shape} do not fit this stage")
        return _to_patches(as_floats(outputs), self._output_signs, self._to_pixels)

    def predict(
        self, padded: Plane, padded_hints: Floats, corners: Indices, regressors: Floats
    ) -> Floats:
        """`read`, regress and `to_patches` in one, a few patches at a time."""
        out = aligned_empty((len(corners), self._to_pixels.shape[1]))
        reading = *self._source(padded, padded_hints, corners), self._input_signs, self._tree.packed
        _predict(*reading, self._checked(regressors), self._output_signs, self._to_pixels, out)
        return out

    def outputs(self, patches: Floats, views: int | None = None) -> Floats:
        """What each view should put out to give these patches."""
        return in_each_view(multiply_rows(patches, self._to_outputs), self._output_signs[:views])

    def _source(
        self, padded: Plane, padded_hints: Floats, corners: Indices
    ) -> tuple[Plane, Floats, Indices, Projection, Projection, int]:
        if self._planes and padded_hints.shape != (self._planes, *padded.shape):
            raise ValueError(f"hints of shape {padded_hints.shape} do not fit this stage")
        width = padded.shape[1]
        corners = as_indices(corners, padded.size - (self._grid.window - 1) * (width + 1))
        features = self._features.offsets(padded), self._features.matrix
        hints = self._patch @ (padded.size, width, 1), self._hints
        return (
            as_floats(padded),
            as_floats(padded_hints),
            corners,
            features,
            hints,
            self._dimensions,
        )

    def _checked(self, regressors: Floats) -> Floats:
        if regressors.shape != self._regressors:
            raise ValueError(f"regressors have shape {regressors.shape}, not {self._regressors}")
        return as_floats(regressors)


@kernel
def _read(
    padded: Plane,
    padded_hints: Floats,
    corners: Indices,
    features: Projection,
    hints: Projection,
    dimensions: int,
    signs: Floats,
    tree: PackedTree,
) -> Reading:
    signals = scratch(len(corners), signs.shape[1])
    multiply_into(padded, corners, features[0], features[1], signals)
    if hints[1].size:
        hinted = scratch(len(corners), hints[1].shape[1])
        planes = padded_hints.reshape(-1, padded.shape[1])
        multiply_into(planes, corners, hints[0], hints[1], hinted)
        rest = min(signs.shape[1] - dimensions, hinted.shape[1])
        for row in range(len(corners)):
            for k in range(rest):
                signals[row, np.uint64(dimensions + k)] = hinted[row, np.uint64(k)]
            for k in range(dimensions + rest, signs.shape[1]):
                signals[row, k] = 0
    signals = in_each_view(signals, signs)
    return signals, route(signals, tree)


@kernel
def _to_patches(outputs: Floats, signs: Floats, to_pixels: Floats) -> Floats:
    """`to_pixels` is empty where the outputs are pixels already."""
    outputs = sum_of_views(outputs, signs)
    if not len(to_pixels):
        return outputs
    patches = scratch(len(outputs), to_pixels.shape[1])
    starts = np.arange(0, outputs.size, outputs.shape[1])
    multiply_into(outputs, starts, np.arange(len(to_pixels)), to_pixels, patches)
    return patches


@kernel
def _predict(
    padded: Plane,
    padded_hints: Floats,
    corners: Indices,
    features: Projection,
    hints: Projection,
    dimensions: int,
    input_signs: Floats,
    tree: PackedTree,
    regressors: Floats,
    output_signs: Floats,
    to_pixels: Floats,
    out: Floats,
) -> None:
    count = _ROWS_IN_CACHE // len(input_signs)
    for first in range(0, len(corners), count):
        some = corners[first : first + count]
        signals, leaves = _read(
            padded, padded_hints, some, features, hints, dimensions, input_signs, tree
        )
        outputs = scratch(len(signals), regressors.shape[2])
        multiply_chosen_into(signals, leaves, regressors, outputs, np.arange(len(leaves)))
        patches = _to_patches(outputs, output_signs, to_pixels)
        for k in range(0, patches.size, LANES):
            store(out, first * out.shape[1] + k, load(patches, k))
