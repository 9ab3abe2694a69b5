"""Linear coordinates for paired samples: separate SVDs, and canonical correlation analysis."""

import numpy as np

from patchsr.arrays import Array


def principal_axes(centred: Array, dimensions: int) -> tuple[Array, Array]:
    """The leading right singular vectors, as columns, and the mean square along each."""
    centred = centred.astype(np.float64)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    return axes[:, ::-1][:, :dimensions], np.maximum(variances[::-1][:dimensions], 0)


def whitening_axes(centred: Array, dimensions: int, floor: float) -> Array:
    """Principal axes scaled to unit variance, as if each had `floor` of the largest one more."""
    axes, variances = principal_axes(centred, dimensions)
    return axes / np.sqrt(variances + floor * variances[0] + 1e-12)


def canonical_axes(
    first: Array, first_axes: Array, second: Array, second_axes: Array, pairs: int
) -> tuple[Array, Array]:
    """Turn two sets of whitening axes so that their coordinates correlate in pairs."""
    left, _, right = np.linalg.svd((first @ first_axes).T @ (second @ second_axes))
    return first_axes @ left[:, :pairs], second_axes @ right[:pairs].T
