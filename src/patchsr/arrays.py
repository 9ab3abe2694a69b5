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
    return np.require(array, np.float32, ["C", "W", "A", "E"])
