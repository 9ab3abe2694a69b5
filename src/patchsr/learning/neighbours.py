"""The atoms that correlate most with a signal."""

from typing import Any

import numpy as np

from patchsr.arrays import Array, Floats, Indices, as_floats
from patchsr.compute.aligned import aligned_empty, pad_rows
from patchsr.compute.compiling import inlined, kernel
from patchsr.compute.products import ROWS, multiply_into, strongest
from patchsr.compute.simd import (
    LANES,
    add_pair_products,
    at,
    fma,
    lane_sum,
    load,
    load_first,
    maximum,
    splat,
    splat_int,
    store,
    tagged_magnitude,
)

_BLOCK = ROWS
"""Signals whose correlations are computed together, and stay in the first-level cache."""
_ATOMS_AT_ONCE = 4
_UNIT, _MOST_ATOMS = 32000, 2**13
"""Correlations then fill 30 bits, of which the last 13 give way to the atom's number."""


class Neighbours:
    """Finds the `count` rows of a dictionary with the largest absolute correlation."""

    def __init__(self, dictionary: Array, count: int) -> None:
        self._columns, self._atoms, self._count = pad_rows(dictionary.T), len(dictionary), count

    def __call__(self, signals: Array) -> tuple[Indices, Floats]:
        """The atoms, strongest first, and their correlations; both of shape (signals, count)."""
        signals, shape = as_floats(signals), (len(signals), self._count)
        if signals.shape[1] < len(self._columns):
            raise ValueError("the signals are shorter than the atoms")
        atoms, correlations = np.empty(shape, np.int64), np.empty(shape, np.float32)
        scratch = aligned_empty((_BLOCK, self._columns.shape[1]))
        _most_correlated(signals, self._columns, self._atoms, scratch, atoms, correlations)
        return atoms, correlations


@kernel
def _most_correlated(
    signals: Floats, columns: Floats, count: int, scratch: Floats, atoms: Indices, out: Floats
) -> None:
    offsets, starts, width = np.arange(len(columns)), np.empty(_BLOCK, np.int64), columns.shape[1]
    for first in range(0, len(signals), _BLOCK):
        rows = min(_BLOCK, len(signals) - first)
        for row in range(rows):
            starts[row] = (first + row) * signals.shape[1]
        multiply_into(signals, starts[:rows], offsets, columns, scratch)
        for rank in range(atoms.shape[1]):
            for row in range(rows):
                atom = min(strongest(scratch, row * width, width), count - 1)
                atoms[first + row, rank], out[first + row, rank] = atom, scratch[row, atom]
                scratch[row, atom] = 0


class Anchors:
    """Finds the one most correlated row of a dictionary with unit rows, at twice the speed.

    It works on 16-bit copies, so it may take either of two atoms within 1e-3 of each other.
    """

    def __init__(self, dictionary: Array) -> None:
        self._dimensions, self._atoms = dictionary.shape[1], len(dictionary)
        rows = -(-self._atoms // _ATOMS_AT_ONCE) * _ATOMS_AT_ONCE
        whole = np.zeros((rows, self._dimensions + self._dimensions % 2), np.int16)
        whole[: self._atoms, : self._dimensions] = np.rint(dictionary.clip(-1, 1) * _UNIT)
        self._pairs = whole.view(np.int32)

    def __call__(self, signals: Array) -> Indices:
        """The atom of each row; columns past the dictionary's are padding."""
        if signals.shape[1] < self._dimensions:
            raise ValueError("the signals are shorter than the atoms")
        atoms = np.empty(len(signals), np.int64)
        turned = aligned_empty((self._pairs.shape[1] + 1, 2 * LANES), np.int32)
        _anchor(as_floats(signals), self._dimensions, self._pairs, turned, atoms)
        return atoms.clip(0, self._atoms - 1, out=atoms)


@kernel
def _anchor(signals: Floats, dimensions: int, pairs: Array, turned: Array, atoms: Indices) -> None:
    # Each lane holds another signal, so that the best atom so far never leaves its register.
    depth, width, mask = pairs.shape[1], 2 * LANES, splat_int(-_MOST_ATOMS)
    shorts = turned.view(np.int16)
    shorts[:] = 0
    for first in range(0, len(signals), width):
        count = min(width, len(signals) - first)
        for lane in range(count):
            start, squares = (first + lane) * signals.shape[1], splat(0)
            for k in range(0, dimensions, LANES):
                values = load_first(signals, start + k, dimensions - k)
                squares = fma(values, values, squares)
            factor = np.float32(_UNIT) / np.sqrt(lane_sum(squares) + np.float32(1e-30))
            for k in range(dimensions):
                shorts[k >> 1, np.uint64(2 * lane + (k & 1))] = np.int32(
                    at(signals, start + k) * factor
                )
        best_left = best_right = splat_int(0)
        for atom in range(0, len(pairs), _ATOMS_AT_ONCE):
            l0 = l1 = l2 = l3 = r0 = r1 = r2 = r3 = splat_int(0)
            for k in range(depth):
                left, right = load(turned, k * width), load(turned, k * width + LANES)
                weights = splat_int(at(pairs, atom * depth + k))
                l0, r0 = add_pair_products(left, weights, l0), add_pair_products(right, weights, r0)
                weights = splat_int(at(pairs, (atom + 1) * depth + k))
                l1, r1 = add_pair_products(left, weights, l1), add_pair_products(right, weights, r1)
                weights = splat_int(at(pairs, (atom + 2) * depth + k))
                l2, r2 = add_pair_products(left, weights, l2), add_pair_products(right, weights, r2)
                weights = splat_int(at(pairs, (atom + 3) * depth + k))
                l3, r3 = add_pair_products(left, weights, l3), add_pair_products(right, weights, r3)
            best_left = _best_of(best_left, l0, l1, l2, l3, mask, atom)
            best_right = _best_of(best_right, r0, r1, r2, r3, mask, atom)
        store(turned, depth * width, best_left)
        store(turned, depth * width + LANES, best_right)
        for lane in range(count):
            atoms[first + lane] = turned[depth, lane] % _MOST_ATOMS


@inlined
def _best_of(best: Any, c0: Any, c1: Any, c2: Any, c3: Any, mask: Any, atom: int) -> Any:
    best = maximum(best, tagged_magnitude(c0, mask, splat_int(atom)))
    best = maximum(best, tagged_magnitude(c1, mask, splat_int(atom + 1)))
    best = maximum(best, tagged_magnitude(c2, mask, splat_int(atom + 2)))
    return maximum(best, tagged_magnitude(c3, mask, splat_int(atom + 3)))
