"""The cascade's training crops, and the bases that a stage learns from them."""

from typing import NamedTuple

import numpy as np

from patchsr.arrays import Array, Floats, Plane
from patchsr.compute.threads import parallel_map
from patchsr.imaging.features import fewest_filters
from patchsr.imaging.patches import PatchGrid
from patchsr.imaging.symmetry import even_or_odd_axes

_USUAL_ERROR, _LEAST_ERROR = 25, 5
"""Mean squared errors: one that has a weight near 1, and one that even a flat crop counts with."""


class Copy(NamedTuple):
    """A training crop, with what the stages so far have made of its observation."""

    high: Array
    low: Plane
    estimate: Plane
    hints: list[Array]
    weight: float
    """The factor on its errors, before they are squared."""


def relative_weight(high: Plane, estimate: Plane) -> float:
    """A mean of PSNR counts each image's squared error relative to its own, as this weight does."""
    return float(np.sqrt(_USUAL_ERROR / (np.mean((high - estimate) ** 2) + _LEAST_ERROR)))


def sample_patches(copies: list[Copy], grid: PatchGrid, count: int) -> list[Floats]:
    """About `count` windows of the estimates, with the patches of their errors and hints."""
    every = max(7, sum(copy.low.size for copy in copies) // count)

    def sample(copy: Copy) -> tuple[Floats, Floats, Floats]:
        corners = grid.inner_corners(copy.estimate)[::every].copy()
        windows = grid.windows(grid.pad(copy.estimate), corners)
        planes = [copy.high - copy.estimate, *copy.hints]
        patches = np.stack([grid.patches(grid.pad(plane), corners) for plane in planes], axis=1)
        return windows - windows[:, :1], patches[:, :1], patches[:, 1:]

    return [np.concatenate(part) for part in zip(*parallel_map(sample, copies), strict=True)]


def feature_basis(windows: Floats, grid: PatchGrid) -> Array:
    """The features of `dual`: four high-pass filters, then PCA."""
    filters, units = fewest_filters(grid.size)
    filtering = filters @ units.T  # This still maps windows to windows, which can be flipped.
    axes = even_or_odd_axes((windows @ filtering)[:, None])[..., : filters.shape[1]]
    return np.asarray(filtering @ axes)


def hint_basis(hints: Floats) -> Array:
    """PCA of (count, planes, pixels) hints, in which every plane has the same say."""
    if not hints.size:
        return np.empty((0, hints.shape[2], 0))
    strengths = np.sqrt(np.mean(hints**2, axis=(0, 2), dtype=np.float64))[:, None] + 1e-3
    gains = strengths.max() / strengths
    return np.asarray(gains[..., None] * even_or_odd_axes(hints * gains))
