"""A degradation's linear maps, each as a plain matrix for one axis of `n` low-resolution samples.

`axis` cuts such a matrix to its band and stretches it to any length.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from patchsr.arrays import Array
from patchsr.imaging import resampling
from patchsr.imaging.resampling import SHORT_AXIS, AxisMap, sampling_matrix

if TYPE_CHECKING:
    from patchsr.imaging.degradation import Degradation

REDUCTIONS: dict[str, Callable[[Array], Array]] = {
    "bicubic": resampling.keys_cubic,
    "area": lambda distance: 1.0 * ((distance > -0.5) & (distance <= 0.5)),
    "lanczos": resampling.lanczos,
}


def reduction(d: Degradation, n: int) -> Array:
    positions = np.arange(n) * d.scale + d.offset
    if d.kernel != "gaussian":
        shape = REDUCTIONS.get(d.kernel, resampling.keys_cubic)
        width = d.scale if d.antialias else 1
        return sampling_matrix(
            n * d.scale, positions, lambda x: shape(x / width), 3 * width, "symmetric"
        )

    gaussian = resampling.gaussian(d.sigma, d.size // 2)
    if d.order == "blur-first":
        return sampling_matrix(n * d.scale, positions, gaussian, d.size // 2, "symmetric")
    blur = sampling_matrix(n, np.arange(n), gaussian, d.size // 2, "edge")
    return blur @ np.eye(n * d.scale)[:: d.scale]


def _positions(d: Degradation, n: int) -> Array:
    return (np.arange(n * d.scale) - d.offset) / d.scale


def bicubic(d: Degradation, n: int) -> Array:
    return sampling_matrix(n, _positions(d, n), resampling.keys_cubic, 2, "symmetric")


def bilinear(d: Degradation, n: int) -> Array:
    return sampling_matrix(n, _positions(d, n), resampling.triangle, 1, "symmetric")


def lanczos(d: Degradation, n: int) -> Array:
    return sampling_matrix(n, _positions(d, n), resampling.lanczos, 3, "symmetric")


def spline(d: Degradation, n: int) -> Array:
    def b_spline(distance: Array) -> Array:
        x = np.abs(distance)
        return np.maximum(2 - x, 0) ** 3 - 4 * np.maximum(1 - x, 0) ** 3

    at_samples = sampling_matrix(n, np.arange(n), b_spline, 2, "symmetric")
    at_pixels = sampling_matrix(n, _positions(d, n), b_spline, 2, "symmetric")
    return at_pixels @ np.linalg.inv(at_samples)


def pseudo_inverse(d: Degradation, n: int) -> Array:
    matrix = reduction(d, n)
    return np.linalg.solve(matrix @ matrix.T + d.regulariser * np.eye(n), matrix).T


def solve_columns(d: Degradation, mismatch: Array) -> Array:
    """Return `pseudo_inverse @ mismatch` by a banded solve, for blurs whose inverse rings on."""
    from scipy import linalg, sparse  # Common blurs do not pay for this import.

    n, band = len(mismatch), axis(d, reduction, len(mismatch))
    taps = band.weights.shape[1]
    columns = (band.starts[:, None] + np.arange(taps)).ravel()
    entries = band.weights.ravel().astype(np.float64), columns, taps * np.arange(n + 1)
    matrix = sparse.csr_array(entries, (n, n * d.scale))
    gram = matrix @ matrix.T + d.regulariser * sparse.eye_array(n)
    diagonals = [np.pad(gram.diagonal(k), (0, k)) for k in range(min(n, taps // d.scale + 2))]
    factor = linalg.cholesky_banded(np.array(diagonals), lower=True)
    return matrix.T @ linalg.cho_solve_banded((factor, True), mismatch)


@functools.lru_cache(maxsize=4096)
def axis(d: Degradation, matrix: Callable[[Degradation, int], Array], n: int) -> AxisMap:
    if n <= SHORT_AXIS:
        return AxisMap.from_matrix(matrix(d, n))
    period = (d.scale, 1) if matrix is reduction else (1, d.scale)
    return axis(d, matrix, SHORT_AXIS).stretched(n - SHORT_AXIS, *period)
