"""Fusion of overlapping estimates, by eq. 8 of the AdaBoost paper."""

import numpy as np

from patchsr.arrays import Floats, Indices, Plane, as_floats, as_indices
from patchsr.compute.compiling import inlined, kernel
from patchsr.compute.simd import (
    LANES,
    add,
    fma,
    load,
    load_first,
    maximum,
    splat,
    store,
    times,
    where_greater,
)
from patchsr.imaging.patches import PatchGrid

_INSIDE = np.ones(LANES, np.float32)


def fuse(
    grid: PatchGrid,
    shape: tuple[int, ...],
    dictionary: Floats,
    entries: Indices,
    gains: Floats,
    b: float,
) -> Plane:
    """Fuse the patches `gains[i] * dictionary[entries[i]]`, one at each place of `grid`."""
    out = np.empty(shape, np.float32)
    if dictionary.shape[1:] != (grid.size**2,) or gains.shape != entries.shape:
        raise ValueError("each place needs one gain, and one entry of a patch's size")
    entries = as_indices(entries, len(dictionary)).reshape(grid.counts(shape))
    geometry = grid.size, grid.stride, grid.lead
    _fuse(as_floats(dictionary), entries, as_floats(gains), *geometry, float(b), out)
    return out


@inlined
def _equation_8(
    count: float, total: float, squares: float, most: float, least: float, b: float
) -> float:
    mean = total / count
    # As printed, 1/P stands outside the root: this is the error of the mean, not the deviation.
    sigma = np.sqrt(max(squares - total * mean, 0.0)) / count
    if most >= mean + b * sigma:
        return mean + b * sigma
    if least <= mean - b * sigma:
        return mean - b * sigma
    return mean


@kernel
def _fuse(
    dictionary: Floats,
    entries: Indices,
    gains: Floats,
    size: int,
    stride: int,
    lead: int,
    b: float,
    out: Plane,
) -> None:
    columns = entries.shape[1]
    width = columns * stride + size + LANES
    count = np.empty(width, np.float32)
    total = np.empty(width, np.float32)
    squares = np.empty(width, np.float32)
    most, negated_least = np.empty(width, np.float32), np.empty(width, np.float32)
    for y in range(lead, lead + len(out)):
        for x in range(width):
            count[x] = total[x] = squares[x] = 0
            most[x] = negated_least[x] = -np.inf
        for row in range((y - size) // stride + 1, y // stride + 1):
            for phase in range(8):  # Neighbours are kept apart, as in `patches._add_patches`.
                for column in range(phase, columns, 8):
                    gain = splat(gains[row * columns + column])
                    source = (entries[row, column] * size + y - row * stride) * size
                    for k in range(0, size, LANES):
                        x = column * stride + k
                        inside = load_first(_INSIDE, 0, size - k)
                        value = times(gain, load_first(dictionary, source + k, size - k))
                        store(total, x, add(load(total, x), value))
                        store(count, x, add(load(count, x), inside))
                        if b == 0:
                            continue
                        store(squares, x, fma(value, value, load(squares, x)))
                        for extreme, sign in (most, 1), (negated_least, -1):
                            old = load(extreme, x)
                            new = maximum(old, times(splat(sign), value))
                            store(extreme, x, where_greater(inside, splat(0), new, old))
        for x in range(lead, lead + out.shape[1]):
            least = -negated_least[x]
            out[y - lead, x - lead] = _equation_8(count[x], total[x], squares[x], most[x], least, b)
