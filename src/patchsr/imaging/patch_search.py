"""The nearest patches to every patch of an image, within a radius and in linear time."""

from typing import Any

import numpy as np

from patchsr.arrays import Array, Floats, Indices, Plane, as_floats
from patchsr.compute.aligned import aligned_empty
from patchsr.compute.compiling import inlined, kernel
from patchsr.compute.simd import (
    LANES,
    add,
    at,
    fma,
    load,
    maximum,
    minus,
    splat,
    splat_int,
    store,
    tagged,
    times,
    where_greater,
)
from patchsr.compute.threads import parallel_map, spans
from patchsr.imaging.patches import PatchGrid
from patchsr.imaging.resampling import AxisMap, resample

CELLS = 3
"""The side of a patch in cells. A cell is the square of one low-resolution pixel."""
_TILE_ROWS, _TILE_CELLS = 8, 2 * LANES
_TILE_COLUMNS = _TILE_CELLS - (CELLS - 1)
_FARTHEST = 2**31 - 1


class PatchSearch:
    """Finds each patch's `count` nearest, means removed, within `radius` pixels of it."""

    def __init__(self, scale: int, radius: int, count: int) -> None:
        self.grid = PatchGrid(CELLS * scale, scale, (scale - 1) / 2, radius)
        steps = np.mgrid[-radius : radius + 1, -radius : radius + 1].reshape(2, -1).T
        # A step by whole cells meets the same phase, and so the same errors.
        steps = steps[(steps % scale).any(axis=1)]
        self.steps = steps[np.argsort((steps**2).sum(axis=1), kind="stable")]
        """The (down, right) steps that are tried, shortest first, which also settles ties."""
        self._count = min(count, len(steps))
        self._step_mask = 2 ** len(steps).bit_length() - 1

    def __call__(self, padded: Plane, sums: Plane) -> tuple[Array, Floats]:
        """The matches' numbers in `steps` and their squared distances, as (rows, columns, count).

        `sums` are the plane's `patch_sums`. A match is kept as the bits of its float32 distance,
        the lowest replaced by its number.
        """
        scale, radius = self.grid.stride, self.grid.halo
        rows, columns = ((length - self.grid.window) // scale + 1 for length in padded.shape)
        # With each phase of the grid as a plane of its own, a register holds adjacent patches.
        height, width = (-(-length // scale) + _TILE_CELLS for length in padded.shape)
        pixels = _phases(padded, scale, height, width)
        sums = _phases(sums, scale, height, width)
        cell = np.mgrid[:scale, :scale].reshape(2, -1).T
        down, right = (np.vstack([(0, 0), self.steps])[:, None] + cell + radius).transpose(2, 0, 1)
        places = np.ravel_multi_index(
            (down % scale, right % scale, down // scale, right // scale), pixels.shape
        ).copy()
        matches = np.empty((rows, columns, self._count), np.int32)

        def search_band(band: slice) -> None:
            distances = aligned_empty((_TILE_ROWS, len(self.steps), _TILE_CELLS))
            own = aligned_empty((_TILE_ROWS + CELLS, scale**2, _TILE_CELLS))
            scratch = own, aligned_empty((_TILE_ROWS + CELLS, _TILE_CELLS)), distances
            first, bits = band.start * width, distances.view(np.int32)
            _search_band(
                pixels, sums, places, first, *scratch, bits, self._step_mask, matches[band]
            )

        parallel_map(search_band, spans(rows, _TILE_ROWS))
        return matches & self._step_mask, matches.view(np.float32)


def patch_sums(padded: Plane, side: int) -> Plane:
    """The sum of the patch that starts at each pixel, or of the last one that fits."""
    down, across = (
        AxisMap(np.minimum(np.arange(length), length - side), np.ones((length, side), np.float32))
        for length in padded.shape
    )
    return resample(padded, down, across)


def _phases(plane: Plane, scale: int, height: int, width: int) -> Floats:
    """Return `phases[i, j] = plane[i::scale, j::scale]`, filled up with zeros."""
    filled = np.pad(plane, [(0, height * scale - len(plane)), (0, width * scale - plane.shape[1])])
    return as_floats(filled.reshape(height, scale, width, scale).transpose(1, 3, 0, 2))


@inlined
def _three(cells: Floats, first: int) -> Any:
    return add(add(load(cells, first), load(cells, first + 1)), load(cells, first + 2))


@inlined
def _sorted(a: Any, b: Any) -> Any:
    return where_greater(a, b, b, a), maximum(a, b)


@kernel
def _search_band(
    pixels: Floats,
    sums: Floats,
    places: Indices,
    first: int,
    own: Floats,
    cells: Floats,
    distances: Floats,
    bits: Array,
    step_mask: int,
    matches: Array,
) -> None:
    rows, columns, _ = matches.shape
    for left in range(0, columns, _TILE_COLUMNS):
        _measure_tile(pixels, sums, places, first + left, rows, own, cells, distances)
        for row in range(rows):
            _keep_nearest(bits[row], step_mask, matches[row, left : left + _TILE_COLUMNS])


@kernel
def _measure_tile(
    pixels: Floats,
    sums: Floats,
    places: Indices,
    first: int,
    rows: int,
    own: Floats,
    cells: Floats,
    distances: Floats,
) -> None:
    """Set `distances[row, step, column]`. Each cell's squares serve the nine patches over it."""
    width, (steps, area) = pixels.shape[3], (len(places) - 1, places.shape[1])
    per_pixel = splat(-1 / (CELLS**2 * area))
    for row in range(rows + 2):  # This copy is aligned, and loads twice as fast.
        for pixel in range(area):
            for k in range(0, _TILE_CELLS, LANES):
                values = load(pixels, first + row * width + at(places, pixel) + k)
                store(own, (row * area + pixel) * _TILE_CELLS + k, values)
    for step in range(steps):
        moved = (step + 1) * area
        for row in range(rows + 2):
            left = right = splat(0)
            for pixel in range(area):
                here = (row * area + pixel) * _TILE_CELLS
                there = first + row * width + at(places, moved + pixel)
                difference = minus(load(pixels, there), load(own, here))
                left = fma(difference, difference, left)
                difference = minus(load(pixels, there + LANES), load(own, here + LANES))
                right = fma(difference, difference, right)
            store(cells, row * _TILE_CELLS, left)
            store(cells, row * _TILE_CELLS + LANES, right)
        for k in range(0, _TILE_CELLS, LANES):
            above, middle = _three(cells, k), _three(cells, _TILE_CELLS + k)
            for row in range(rows):
                below, start = _three(cells, (row + 2) * _TILE_CELLS + k), first + row * width + k
                squares, above, middle = add(add(above, middle), below), middle, below
                own_sum = load(sums, start + at(places, 0))
                difference = minus(load(sums, start + at(places, moved)), own_sum)
                distance = fma(times(difference, difference), per_pixel, squares)
                store(distances, (row * steps + step) * _TILE_CELLS + k, distance)


@kernel
def _keep_nearest(bits: Array, step_mask: int, matches: Array) -> None:
    """Positive floats sort as their bits do. Each pass takes out the four smallest that remain."""
    (columns, count), keep = matches.shape, splat_int(~step_mask)
    smallest = np.empty((4, _TILE_CELLS), np.int32)
    for step in range(len(bits)):
        for k in range(step * _TILE_CELLS, (step + 1) * _TILE_CELLS, LANES):
            distance = maximum(load(bits, k), splat_int(0))  # Rounding can make it negative.
            store(bits, k, tagged(distance, keep, splat_int(step)))
    for rank in range(0, count, 4):
        for k in range(0, _TILE_CELLS, LANES):
            a = b = c = d = splat_int(_FARTHEST)
            for place in range(k, bits.size, _TILE_CELLS):
                a, rest = _sorted(a, load(bits, place))
                b, rest = _sorted(b, rest)
                c, rest = _sorted(c, rest)
                d, rest = _sorted(d, rest)
                store(bits, place, rest)
            for n, register in enumerate((a, b, c, d)):
                store(smallest, n * _TILE_CELLS + k, register)
        for column in range(columns):
            for n in range(min(4, count - rank)):
                matches[column, rank + n] = smallest[n, column]
