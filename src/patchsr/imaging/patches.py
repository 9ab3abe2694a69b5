"""Overlapping patches: where they lie, how they are read, and how they are averaged back."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from patchsr.arrays import Array, Floats, Indices, Plane, as_floats, as_indices
from patchsr.compute.aligned import pad_rows
from patchsr.compute.compiling import kernel
from patchsr.compute.products import multiply
from patchsr.compute.simd import LANES, add, at, load, load_first, round_to, store
from patchsr.compute.threads import parallel_map, spans

Predict = Callable[[Plane, Indices], Floats]
"""From a padded plane and the corners of some windows, to one flattened patch per window."""

_PATCHES_PER_BLOCK = 4096
_PRECISION = 2.0**-11
"""Patches are rounded to this. Sums of such values are exact, so a pixel's result does not depend
on the order of its patches, nor on where a tile begins."""


@dataclass(frozen=True)
class PatchGrid:
    """Every square patch of a regular grid that touches the image.

    One patch is centred on the pixel coordinate `centre`. Each lies in a window that is `halo`
    pixels wider on every side, and a window is known by its corner: a flat index into `pad(plane)`.
    """

    size: int
    stride: int
    centre: float
    halo: int = 0

    @property
    def window(self) -> int:
        """The side of a window."""
        return self.size + 2 * self.halo

    @property
    def lead(self) -> int:
        """How far the first patch starts before the image."""
        start = math.floor(self.centre - (self.size - 1) / 2)
        return self.size - 1 - (start + self.size - 1) % self.stride

    def counts(self, shape: tuple[int, ...]) -> tuple[int, int]:
        """The rows and columns of patches over an image."""
        rows, columns = ((length - 1 + self.lead) // self.stride + 1 for length in shape)
        return rows, columns

    def pad(self, plane: Plane) -> Plane:
        """Mirror the borders outward until every window fits."""
        before = self.lead + self.halo
        after = (np.array(self.counts(plane.shape)) - 1) * self.stride + self.window - plane.shape
        return as_floats(np.pad(plane, [(before, n - before) for n in after], "symmetric"))

    def corners(self, padded: Plane, rows: slice = slice(None)) -> Indices:
        """The corners of the windows in some rows of the grid, in reading order."""
        tops, lefts = (np.arange(0, n - self.window + 1, self.stride) for n in padded.shape)
        return (tops[rows, None] * padded.shape[1] + lefts).ravel()

    def inner_corners(self, plane: Plane) -> Indices:
        """The corners of the windows whose patch lies wholly inside the image."""
        first = -self.lead % self.stride + self.lead
        tops, lefts = (
            np.arange(first, n + self.lead - self.size + 1, self.stride) for n in plane.shape
        )
        width = (self.counts(plane.shape)[1] - 1) * self.stride + self.window
        return (tops[:, None] * width + lefts).ravel()

    def windows(self, padded: Plane, corners: Indices) -> Floats:
        """Copy out windows, flattened row by row."""
        return _cut(padded, corners, self.window)

    def patches(self, padded: Plane, corners: Indices) -> Floats:
        """Copy out the patches in the middle of windows, flattened row by row."""
        return _cut(padded, corners + self.halo * (padded.shape[1] + 1), self.size)

    def strips(self, padded: Plane) -> list[slice]:
        """Runs of grid rows, tall enough that strips two apart share no pixel."""
        rows, columns = ((n - self.window) // self.stride + 1 for n in padded.shape)
        count = 4 * -(-rows * columns // (8 * _PATCHES_PER_BLOCK))
        least = max(-(-self.size // self.stride), _PATCHES_PER_BLOCK // 4 // columns)
        return spans(rows, max(least, -(-rows // count)))

    def average(self, plane: Plane, predict: Predict) -> Plane:
        """Average the overlapping patches predicted from `plane` (eq. 6 of the dual paper)."""
        sums = self._sum_patches(self.pad(plane), predict)
        rows, columns = (
            np.convolve(np.arange(n + self.lead) % self.stride == 0, np.ones(self.size))[
                self.lead : self.lead + n
            ]
            for n in plane.shape
        )
        out = np.empty(plane.shape, np.float32)
        weights = as_floats(1 / rows), as_floats(1 / columns)
        _weigh(sums, self.lead + self.halo, *weights, out)
        return out

    def add_average(self, plane: Plane, predict: Predict) -> Plane:
        """Add `average` to `plane`, and clip to 0-255."""
        total = self.average(plane, predict)
        total += plane
        return total.clip(0, 255, out=total)

    def _sum_patches(self, padded: Plane, predict: Predict) -> Floats:
        sums = np.zeros((padded.shape[0], padded.shape[1] + LANES), np.float32)

        def add_strip(rows: slice) -> None:
            corners = self.corners(padded, rows)
            targets = corners + corners // padded.shape[1] * LANES + self.halo * (sums.shape[1] + 1)
            for block in spans(len(corners), _PATCHES_PER_BLOCK):
                patches, count = as_floats(predict(padded, corners[block])), len(corners[block])
                if patches.ndim != 2 or len(patches) != count or patches.shape[1] < self.size**2:
                    wanted = count, self.size**2
                    raise ValueError(f"predict returned shape {patches.shape}, not {wanted}")
                _add_patches(patches, targets[block], self.size, sums)

        strips = self.strips(padded)
        for alternate in strips[::2], strips[1::2]:
            parallel_map(add_strip, alternate)
        return sums


class WindowFeatures:
    """A linear map of square windows, given as a (window pixels, features) matrix."""

    def __init__(self, matrix: Array) -> None:
        used = np.flatnonzero(matrix.any(axis=1))
        self._rows, self._columns = np.divmod(used, math.isqrt(len(matrix)))
        self.matrix = pad_rows(matrix[used])

    def offsets(self, padded: Plane) -> Indices:
        """Where the pixels for the rows of `matrix` lie, from a window's corner."""
        return self._rows * padded.shape[1] + self._columns

    def __call__(self, padded: Plane, corners: Indices) -> Floats:
        """Return one row of features per corner, padded with zeros to whole registers."""
        return multiply(padded, corners, self.offsets(padded), self.matrix)


def turn(plane: Array, view: int) -> Array:
    """One of the eight flips and turns of a plane; view 0 is the plane itself."""
    flipped = plane[:: -1 if view & 1 else 1, :: -1 if view & 2 else 1]
    return flipped.T if view & 4 else flipped


def _cut(padded: Plane, corners: Indices, side: int) -> Floats:
    last = padded.size - (side - 1) * (padded.shape[1] + 1)
    return _squares(as_floats(padded), as_indices(corners, last), side)


@kernel
def _squares(padded: Plane, corners: Indices, side: int) -> Floats:
    out = np.empty(len(corners) * side * side + LANES, np.float32)
    for square, corner in enumerate(corners):
        for row in range(side):
            for column in range(0, side, LANES):
                pixels = load_first(padded, corner + row * padded.shape[1] + column, side - column)
                store(out, (square * side + row) * side + column, pixels)
    return out[:-LANES].reshape(len(corners), side * side)


@kernel
def _add_patches(patches: Floats, corners: Indices, side: int, sums: Floats) -> None:
    # Neighbours are kept apart in time: a load that straddles a recent store stalls.
    for phase in range(8):
        for patch in range(phase, len(corners), 8):
            for row in range(side):
                source = patch * patches.shape[1] + row * side
                target = at(corners, patch) + row * sums.shape[1]
                for column in range(0, side, LANES):
                    pixels = load_first(patches, source + column, side - column)
                    pixels = round_to(pixels, _PRECISION)
                    store(sums, target + column, add(load(sums, target + column), pixels))


@kernel
def _weigh(sums: Floats, margin: int, rows: Floats, columns: Floats, out: Plane) -> None:
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            out[y, x] = at(sums, (y + margin) * sums.shape[1] + x + margin) * rows[y] * columns[x]
