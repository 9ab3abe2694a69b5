"""Separable linear maps between pixel grids, applied in time linear in the pixels."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from patchsr.arrays import Array, Floats, Indices, Plane, as_floats
from patchsr.compute.aligned import scratch
from patchsr.compute.compiling import kernel
from patchsr.compute.simd import LANES, at, fma, load, load_first, splat, store, store_transposed
from patchsr.compute.threads import parallel_map, spans

SHORT_AXIS = 128
"""Away from the borders every map repeats, so this many low-resolution samples define it."""


def keys_cubic(distance: Array) -> Array:
    """The bicubic kernel of Keys, with a = -0.5."""
    x = np.abs(distance)
    inner, outer = (1.5 * x - 2.5) * x**2 + 1, ((2.5 - 0.5 * x) * x - 4) * x + 2
    return np.where(x <= 1, inner, np.where(x < 2, outer, 0))


def lanczos(distance: Array) -> Array:
    """The three-lobed Lanczos kernel."""
    return np.sinc(distance) * np.sinc(distance / 3) * (np.abs(distance) < 3)


def triangle(distance: Array) -> Array:
    """The bilinear kernel."""
    return np.maximum(1 - np.abs(distance), 0)


def gaussian(sigma: float, radius: int) -> Callable[[Array], Array]:
    """A Gaussian kernel that ends after `radius`."""
    return lambda distance: np.exp(-0.5 * (distance / sigma) ** 2) * (np.abs(distance) <= radius)


def sampling_matrix(
    length: int, positions: Array, shape: Callable[[Array], Array], radius: int, border: str
) -> Array:
    """The matrix that samples a signal at `positions` through the normalised kernel `shape`.

    `border` is the `np.pad` mode that extends the signal.
    """
    taps = np.floor(positions).astype(int)[:, None] + np.arange(-radius, radius + 2)
    weights = shape(taps - positions[:, None])
    margin = radius + 2
    sources = np.pad(np.arange(length), margin, border)[taps + margin]  # type: ignore[call-overload]
    matrix = np.zeros((len(positions), length))
    np.add.at(matrix, (np.arange(len(positions))[:, None], sources), weights)
    return matrix / matrix.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class AxisMap:
    """A banded matrix: output i is `weights[i]` times the inputs from `starts[i]` on."""

    starts: Indices
    weights: Floats

    @classmethod
    def from_matrix(cls, matrix: Array) -> "AxisMap":
        """Keep the band of a dense matrix, down to a millionth of its largest entry."""
        kept = np.abs(matrix) >= 1e-6 * np.abs(matrix).max(axis=1, keepdims=True)
        first, end = kept.argmax(axis=1), matrix.shape[1] - kept[:, ::-1].argmax(axis=1)
        taps = (end - first)[matrix.any(axis=1)].max()
        starts = np.minimum(first, matrix.shape[1] - taps).astype(np.int64)
        weights = np.take_along_axis(matrix, starts[:, None] + np.arange(taps), axis=1)
        return cls(starts, as_floats(weights))

    def stretched(self, repeats: int, inputs: int, outputs: int) -> "AxisMap":
        """Insert `repeats` copies of the middle period, which maps `inputs` to `outputs` pixels."""
        middle = len(self.starts) // 2
        rows = np.arange(len(self.starts) + repeats * outputs)
        periods = np.clip((rows - middle) // outputs, 0, repeats)
        rows -= periods * outputs
        return AxisMap(self.starts[rows] + periods * inputs, self.weights[rows])


@kernel
def _resample_rows(
    plane: Plane,
    row_starts: Indices,
    row_weights: Floats,
    column_starts: Indices,
    column_weights: Floats,
    out: Plane,
) -> None:
    # A band of rows is filtered vertically and turned, so that both passes run on whole registers.
    width, row_taps, column_taps = plane.shape[1], row_weights.shape[1], column_weights.shape[1]
    tile, turned = scratch(LANES, LANES), scratch(width + LANES, LANES)
    tile[:] = 0
    for top in range(0, len(out), LANES):
        rows = min(LANES, len(out) - top)
        for left in range(0, width, LANES):
            for row in range(top, top + rows):
                total, start = splat(0), at(row_starts, row) * width + left
                for tap in range(row_taps):
                    pixels = load_first(plane, start + tap * width, width - left)
                    total = fma(splat(at(row_weights, row * row_taps + tap)), pixels, total)
                store(tile, (row - top) * LANES, total)
            store_transposed(turned, left * LANES, LANES, tile)
        for left in range(0, out.shape[1], LANES):
            columns = min(LANES, out.shape[1] - left)
            for column in range(left, left + columns):
                total, start = splat(0), at(column_starts, column)
                for tap in range(column_taps):
                    weight = splat(at(column_weights, column * column_taps + tap))
                    total = fma(weight, load(turned, (start + tap) * LANES), total)
                store(tile, (column - left) * LANES, total)
            if rows == columns == LANES:
                store_transposed(out, top * out.shape[1] + left, out.shape[1], tile)
                continue
            for row in range(rows):
                for column in range(columns):
                    out[top + row, left + column] = at(tile, column * LANES + row)


def resample(plane: Plane, vertical: AxisMap, horizontal: AxisMap) -> Plane:
    """Return `vertical @ plane @ horizontal.T`."""
    plane = as_floats(plane)
    needed = [axis.starts.max() + axis.weights.shape[1] for axis in (vertical, horizontal)]
    if plane.ndim != 2 or len(plane) < needed[0] or plane.shape[1] < needed[1]:
        raise ValueError(f"a plane of shape {plane.shape} is too small for these maps")
    out = np.empty((len(vertical.starts), len(horizontal.starts)), np.float32)

    def fill(rows: slice) -> None:
        down = vertical.starts[rows], vertical.weights[rows]
        _resample_rows(plane, *down, horizontal.starts, horizontal.weights, out[rows])

    parallel_map(fill, spans(len(out), 16 * max(1, 8192 // out.shape[1])))
    return out


def lanczos_reduction(length: int, start: float, stop: float, count: int) -> AxisMap:
    """From the stretch `start` to `stop` of `length` pixels to `count` pixels, antialiased."""
    step = (stop - start) / count
    centres = start + step * (np.arange(count) + 0.5) - 0.5
    width = max(step, 1)
    taps = min(length, math.ceil(6 * width))
    starts = np.floor(centres - 3 * width + 1).astype(np.int64).clip(0, length - taps)
    weights = lanczos((starts[:, None] + np.arange(taps) - centres[:, None]) / width)
    return AxisMap(starts, as_floats(weights / weights.sum(axis=1, keepdims=True)))


def gaussian_blur(plane: Plane, sigma: float, radius: int) -> Plane:
    """Blur with mirrored borders."""
    return resample(plane, *(_blur(length, sigma, radius) for length in plane.shape))


@functools.lru_cache(maxsize=1024)
def _blur(length: int, sigma: float, radius: int) -> AxisMap:
    if length > SHORT_AXIS:
        return _blur(SHORT_AXIS, sigma, radius).stretched(length - SHORT_AXIS, 1, 1)
    kernel = gaussian(sigma, radius)
    return AxisMap.from_matrix(
        sampling_matrix(length, np.arange(length), kernel, radius, "symmetric")
    )
