"""Matrix products that read their rows in place, so that no patch is ever copied out.

BLAS needs its operands gathered first, which costs as much as these thin products do. Matrices
come from `pad_rows`, and results have the same padded width.
"""

from typing import Any

import numpy as np

from patchsr.arrays import Floats, Indices, as_floats, as_indices
from patchsr.compute.aligned import LINE, aligned_empty, require_padded
from patchsr.compute.compiling import inlined, kernel
from patchsr.compute.simd import (
    LANES,
    at,
    fma,
    lane_sum,
    largest,
    load,
    load_first,
    load_line,
    maximum,
    splat,
    splat_line,
    store,
    times,
    where_greater,
)

_LANE_NUMBERS = np.arange(LINE, dtype=np.float32)
ROWS = 8 if LANES == LINE else 6
"""The most rows whose sums fit in the registers. The compiler drops the unused others."""


@inlined
def _eight(values: Indices, first: int, step: int) -> Any:
    """Eight successive values times `step`; past the end, the last one repeats."""
    last = len(values) - 1
    return (
        at(values, first) * step,
        at(values, min(first + 1, last)) * step,
        at(values, min(first + 2, last)) * step,
        at(values, min(first + 3, last)) * step,
        at(values, min(first + 4, last)) * step,
        at(values, min(first + 5, last)) * step,
        at(values, min(first + 6, last)) * step,
        at(values, min(first + 7, last)) * step,
    )


@kernel
def multiply_into(
    source: Floats, starts: Indices, offsets: Indices, matrix: Floats, out: Floats
) -> None:
    """Set `out[i] = source.flat[starts[i] + offsets] @ matrix`, `ROWS` rows at a time."""
    width, out_width = matrix.shape[1], out.shape[1]
    for first in range(0, len(starts), ROWS):
        s0, s1, s2, s3, s4, s5, s6, s7 = _eight(starts, first, 1)
        for column in range(0, width, LINE):
            a0 = a1 = a2 = a3 = a4 = a5 = a6 = a7 = splat_line(0)
            for k in range(len(offsets)):
                weights, offset = load_line(matrix, k * width + column), at(offsets, k)
                a0 = fma(splat_line(at(source, s0 + offset)), weights, a0)
                a1 = fma(splat_line(at(source, s1 + offset)), weights, a1)
                a2 = fma(splat_line(at(source, s2 + offset)), weights, a2)
                a3 = fma(splat_line(at(source, s3 + offset)), weights, a3)
                a4 = fma(splat_line(at(source, s4 + offset)), weights, a4)
                a5 = fma(splat_line(at(source, s5 + offset)), weights, a5)
                a6 = fma(splat_line(at(source, s6 + offset)), weights, a6)
                a7 = fma(splat_line(at(source, s7 + offset)), weights, a7)
            sums = a0, a1, a2, a3, a4, a5, a6, a7
            for row in range(ROWS):
                if first + row < len(starts):
                    store(out, (first + row) * out_width + column, sums[row])


def multiply(source: Floats, starts: Indices, offsets: Indices, matrix: Floats) -> Floats:
    """Return `source.flat[starts[:, None] + offsets] @ matrix`."""
    offsets = as_indices(offsets, source.size)
    starts = as_indices(starts, source.size - offsets.max(initial=0))
    if len(offsets) != len(matrix):
        raise ValueError(f"{len(offsets)} values cannot multiply {len(matrix)} rows")
    out = aligned_empty((len(starts), matrix.shape[1]))
    multiply_into(as_floats(source), starts, offsets, require_padded(matrix), out)
    return out


def multiply_rows(rows: Floats, matrix: Floats) -> Floats:
    """Return `rows @ matrix`, ignoring the padding of `rows`."""
    return multiply(rows, np.arange(len(rows)) * rows.shape[1], np.arange(len(matrix)), matrix)


@kernel
def multiply_chosen_into(
    rows: Floats, choices: Indices, matrices: Floats, out: Floats, order: Indices
) -> None:
    """Set `out[i] = rows[i] @ matrices[choices[i]]`, four rows at a time, for i in `order`."""
    _, depth, width = matrices.shape
    size = depth * width
    for first in range(0, len(order), 4):
        i0, i1, i2, i3 = _eight(order, first, 1)[:4]
        m0, m1 = at(choices, i0) * size, at(choices, i1) * size
        m2, m3 = at(choices, i2) * size, at(choices, i3) * size
        r0 = i0 * rows.shape[1]
        r1 = i1 * rows.shape[1]
        r2 = i2 * rows.shape[1]
        r3 = i3 * rows.shape[1]
        for column in range(0, width, LINE):
            a0 = a1 = a2 = a3 = splat_line(0)
            for k in range(depth):
                offset = k * width + column
                a0 = fma(splat_line(at(rows, r0 + k)), load_line(matrices, m0 + offset), a0)
                a1 = fma(splat_line(at(rows, r1 + k)), load_line(matrices, m1 + offset), a1)
                a2 = fma(splat_line(at(rows, r2 + k)), load_line(matrices, m2 + offset), a2)
                a3 = fma(splat_line(at(rows, r3 + k)), load_line(matrices, m3 + offset), a3)
            store(out, i0 * width + column, a0)
            store(out, i1 * width + column, a1)
            store(out, i2 * width + column, a2)
            store(out, i3 * width + column, a3)


@kernel
def _filter_chosen(padded: Floats, choices: Indices, filters: Floats, out: Floats) -> None:
    side, width = filters.shape[1], filters.shape[2]
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            total, weights = splat(0), choices[y, x] * side * width
            for row in range(side):
                for k in range(0, side, LANES):
                    pixels = load_first(padded, (y + row) * padded.shape[1] + x + k, side - k)
                    total = fma(pixels, load(filters, weights + row * width + k), total)
            out[y, x] = lane_sum(total)


def filter_chosen(padded: Floats, choices: Indices, filters: Floats) -> Floats:
    """Correlate each square window of a plane with `filters[choices[y, x]]`, from `pad_rows`."""
    side, out = filters.shape[1], np.empty(choices.shape, np.float32)
    if padded.shape != tuple(n + side - 1 for n in choices.shape) or filters.shape[2] < side:
        raise ValueError(f"a plane of shape {padded.shape} has no window for each choice")
    arrays = as_floats(padded), as_indices(choices, len(filters)), require_padded(filters)
    _filter_chosen(*arrays, out)
    return out


@inlined
def strongest(values: Floats, start: int, count: int) -> int:
    """Return `np.argmax(values.flat[start : start + count] ** 2)`, without a branch."""
    best = columns = splat_line(0)
    for column in range(0, count, LINE):
        value = load_line(values, start + column)
        energy = times(value, value)
        columns = where_greater(energy, best, splat_line(column), columns)
        best = maximum(energy, best)
    negated = fma(splat_line(-1), columns, times(splat_line(-1), load_line(_LANE_NUMBERS, 0)))
    return int(
        -largest(where_greater(splat_line(largest(best)), best, splat_line(-count), negated))
    )
