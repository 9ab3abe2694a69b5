"""Sorting samples by a small integer label in linear time, and working group by group."""

import numpy as np

from patchsr.arrays import Floats, Indices, as_floats, as_indices
from patchsr.compute.aligned import LINE, aligned_empty, padded_width, require_padded, scratch
from patchsr.compute.compiling import inlined, kernel
from patchsr.compute.products import multiply_chosen_into, multiply_into
from patchsr.compute.simd import LANES, at, load, load_first, prefetch, store

_GATHERED, _AHEAD = 48, 16
_WORTH_GATHERING = 8
"""From this many rows for each matrix on, it pays to copy them together first."""


def group(labels: Indices, count: int) -> tuple[Indices, Indices]:
    """Return `members, bounds`: label k is at `members[bounds[k] : bounds[k + 1]]`."""
    return _group(as_indices(labels, count), count)


@kernel
def _group(labels: Indices, count: int) -> tuple[Indices, Indices]:
    bounds = np.zeros(count + 2, np.int64)
    for label in labels:
        bounds[label + 2] += 1
    for label in range(count):
        bounds[label + 2] += bounds[label + 1]
    members = np.empty(len(labels), np.int64)
    for position, label in enumerate(labels):
        members[bounds[label + 1]] = position
        bounds[label + 1] += 1
    return members, bounds[:-1]


@inlined
def read_ahead(rows: Floats, members: Indices, place: int) -> None:
    """Ask for a row that comes soon after `place`. A group's rows lie all over the memory."""
    start = at(members, min(place + _AHEAD, len(members) - 1)) * rows.shape[1]
    for k in range(start, start + rows.shape[1], LINE):
        prefetch(rows, k)


def multiply_chosen(rows: Floats, choices: Indices, matrices: Floats) -> Floats:
    """Return `rows[i] @ matrices[choices[i]]` for every i, reading each matrix only once."""
    if len(choices) != len(rows) or rows.shape[1] < matrices.shape[1]:
        raise ValueError(f"rows of shape {rows.shape} do not fit the choices and matrices")
    out = aligned_empty((len(rows), matrices.shape[2]))
    rows, matrices = as_floats(rows), require_padded(matrices)
    choices = as_indices(choices, len(matrices))
    members, bounds = _group(choices, len(matrices))
    if len(rows) < _WORTH_GATHERING * len(matrices):
        multiply_chosen_into(rows, choices, matrices, out, members)
    else:
        block = aligned_empty((_GATHERED, padded_width(rows.shape[1])))
        _multiply_groups(rows, members, bounds, matrices, block, out)
    return out


@kernel
def _multiply_groups(
    rows: Floats, members: Indices, bounds: Indices, matrices: Floats, block: Floats, out: Floats
) -> None:
    depth, stride, width = rows.shape[1], block.shape[1], out.shape[1]
    products = scratch(_GATHERED, width)
    starts, offsets = np.arange(0, block.size, stride), np.arange(matrices.shape[1])
    for label in range(len(matrices)):
        for first in range(bounds[label], bounds[label + 1], _GATHERED):
            count = min(_GATHERED, bounds[label + 1] - first)
            for row in range(count):
                read_ahead(rows, members, first + row)
                read_ahead(out, members, first + row)
                for k in range(0, depth, LANES):
                    values = load_first(rows, at(members, first + row) * depth + k, depth - k)
                    store(block, row * stride + k, values)
            multiply_into(block, starts[:count], offsets, matrices[label], products)
            for row in range(count):
                for k in range(0, width, LANES):
                    product = load(products, row * width + k)
                    store(out, at(members, first + row) * width + k, product)
