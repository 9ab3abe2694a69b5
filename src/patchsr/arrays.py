"""Names for the kinds of array that the package passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float32]
Indices: TypeAlias = NDArray[np.int64]
Plane: TypeAlias = NDArray[np.float32]
"""One channel, of shape (height, width), on the 0-255 scale."""


def as_floats(array: Array) -> Floats:
    """Return `array` in the one form that the kernels are compiled for."""
    return _as(array, np.float32)


def as_indices(array: Array, count: int) -> Indices:
    """Likewise for indices, which must lie from 0 to below `count`."""
    if array.size and not 0 <= array.min() <= array.max() < count:
        raise IndexError(f"indices from {array.min()} to {array.max()}, where there are {count}")
    return _as(array, np.int64)


def _as(array: Array, dtype: type) -> Array:
    # `np.require` alone would do, but takes microseconds, and this is called for every block.
    if type(array) is np.ndarray and array.dtype == dtype and array.flags.carray:
        return array
    return np.require(array, dtype, ["C", "W", "A", "E"])
