"""The features of Zeyde et al.: four high-pass filters, then PCA, folded into one matrix."""

import numpy as np

from patchsr.arrays import Array, Floats, as_floats

FILTER_HALO = 2
"""The usual distance between taps, which is also how far a window reaches past its patch."""


def filter_matrix(patch_size: int, spacing: int = FILTER_HALO) -> Array:
    """The matrix from a window to the four filtered patches inside it.

    The taps are (1, -1) and (1, -2, 1) / 2, `spacing` pixels apart. The order is first horizontal,
    first vertical, second horizontal, second vertical.
    """
    side, (first, second) = patch_size + 2 * spacing, np.zeros((2, 2 * spacing + 1))
    first[[spacing // 2, spacing // 2 + spacing]] = 1, -1
    second[::spacing] = 0.5, -1, 0.5

    def convolution(taps: Array) -> Array:
        return np.sum([tap * np.eye(side, patch_size, -k) for k, tap in enumerate(taps[::-1])], 0)

    crop = np.eye(side, patch_size, -spacing)
    blocks = []
    for along in map(convolution, (first, second)):
        blocks += [np.kron(crop, along), np.kron(along, crop)]
    return np.hstack(blocks)


def fewest_filters(patch_size: int, spacing: int = FILTER_HALO) -> tuple[Array, Array]:
    """The filters have far more outputs than rank. These fewer keep all inner products.

    Returns them as the columns of a matrix, and the same columns at unit length.
    """
    filters = filter_matrix(patch_size, spacing)
    gains, directions = np.linalg.eigh(filters @ filters.T)
    units = directions[:, gains > 1e-9] * filters.any(axis=1, keepdims=True)
    return units * np.sqrt(gains[gains > 1e-9]), units


def principal_features(windows: Floats, spacing: int = FILTER_HALO) -> tuple[Floats, Array]:
    """Uncentred PCA of the filtered windows.

    Returns
    -------
    matrix : (window pixels, components)
        From a window to its features, strongest first.
    energy : (components,)
        The share of the energy that the components hold, cumulated.
    """
    basis, _ = fewest_filters(round(windows.shape[1] ** 0.5) - 2 * spacing, spacing)
    varying = windows - windows[:, :1]
    energies, axes = np.linalg.eigh(basis.T @ (varying.T @ varying) @ basis)
    cumulated = np.cumsum(np.maximum(energies[::-1], 1e-12))
    return as_floats(basis @ axes[:, ::-1]), cumulated / cumulated[-1]
