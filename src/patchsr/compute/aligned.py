"""Arrays whose rows start on a cache line and fill whole registers, as the kernels need them."""

import math

import numpy as np

from patchsr.arrays import Array, Floats, as_floats
from patchsr.compute.compiling import inlined

LINE = 16
"""How many float32 values a cache line holds. As a vector, it takes one register or several."""


def padded_width(count: int) -> int:
    """Round a row length up to whole registers, the same on every processor."""
    return -(-count // LINE) * LINE


def aligned_empty(shape: tuple[int, ...], dtype: type = np.float32) -> Array:
    """Like `np.empty`, but starting on a cache line, which doubles the rate of vector loads."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(size + 64, np.uint8)
    start = -raw.__array_interface__["data"][0] % 64
    return raw[start : start + size].view(dtype).reshape(shape)


@inlined
def scratch(rows: int, width: int) -> Floats:
    """`aligned_empty` for use inside kernels."""
    raw = np.empty(rows * width + 16, np.float32)
    start = -np.int64(raw.ctypes.data) % 64 // 4
    return raw[start : start + rows * width].reshape(rows, width)


def pad_rows(array: Array) -> Floats:
    """Copy to aligned float32, with zeros that fill the last axis to whole registers."""
    width = array.shape[-1]
    padded = aligned_empty((*array.shape[:-1], padded_width(width)))
    padded[..., :width] = array
    padded[..., width:] = 0
    return padded


def require_padded(array: Array) -> Floats:
    """Refuse an array that is not from `pad_rows`, since a kernel would read past its rows."""
    if array.shape[-1] != padded_width(array.shape[-1]):
        raise ValueError(f"rows of {array.shape[-1]} values do not fill registers; use pad_rows")
    return as_floats(array)
