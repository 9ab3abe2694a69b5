"""The one atom that correlates most with a signal: screened in bytes, and confirmed in float32."""

import math
from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from patchsr.arrays import Array, Floats, Indices, as_floats
from patchsr.compute.aligned import aligned_empty, pad_rows, scratch
from patchsr.compute.compiling import inlined, kernel
from patchsr.compute.simd import (
    LANES,
    add,
    add_byte_products,
    at,
    fma,
    lane_sum,
    lanes_above,
    largest,
    load,
    load_first,
    load_two,
    magnitude,
    maximum,
    minus,
    round_to,
    splat,
    splat_two,
    store,
    times,
)

_TILE, _SIGNALS = 4 * LANES, 4
"""Atoms and signals that are scored together. A tile's scores fill two registers of int16."""
_BATCH = 16 * _SIGNALS
"""Signals that go through each step together, so that the processor can overlap their work."""
_ATOM_LENGTH, _OFFSET, _LARGEST_VALUE = 127, 128, 64
"""An atom's bytes are unsigned, and so offset. Two products with a signal's still fit in int16."""
_TWICE = 0x10001
"""Puts 16 bits into both halves of an int32, for `splat_two`."""


class StrongestAtom:
    """Finds the row of a dictionary, of at most unit length, with the largest absolute correlation.

    Only the few atoms that rounding could have kept from first place are scored in float32.
    """

    def __init__(self, dictionary: Array) -> None:
        self._count, self._dimensions = dictionary.shape
        atoms = np.pad(dictionary, [(0, -self._count % _TILE), (0, self._dimensions % 2)])
        self._atoms = pad_rows(atoms)
        scaled = _ATOM_LENGTH * atoms.clip(-1, 1)
        self._error = float(np.linalg.norm(scaled - np.rint(scaled), axis=1).max())
        pairs = (np.rint(scaled) + _OFFSET).astype(np.uint8, order="C").view(np.int16)
        self._tiles = aligned_empty((len(atoms) // _TILE, pairs.shape[1], _TILE), np.int16)
        self._tiles[:] = pairs.reshape(len(self._tiles), _TILE, -1).swapaxes(1, 2)

    def __call__(self, signals: Array) -> Indices:
        """The atom of each row; columns past the dictionary's are padding."""
        if signals.shape[1] < self._dimensions:
            raise ValueError("the signals are shorter than the atoms")
        records = np.zeros(len(signals), np.int64)
        scores = aligned_empty((_SIGNALS, len(self._atoms)), np.int16)
        dictionary = self._dimensions, self._atoms, self._tiles, self._error
        _search(as_floats(signals), *dictionary, scores, records)
        return np.minimum(records & 0xFFFFFFFF, self._count - 1)


@kernel
def _search(
    signals: Floats,
    dimensions: int,
    atoms: Floats,
    tiles: Array,
    atom_error: float,
    scores: Array,
    records: Indices,
) -> None:
    width = atoms.shape[1]
    batch, rounded = scratch(_BATCH, width), scratch(_BATCH, width)
    pairs, offsets = np.zeros(_BATCH * width // 2, np.int32), np.zeros(_BATCH, np.int32)
    margins, hopeful = np.zeros(_BATCH, np.int64), np.empty((_BATCH * len(tiles), 3), np.int64)
    for first in range(0, len(signals), _BATCH):
        count = min(_BATCH, len(signals) - first)
        for row in range(count):
            start = (first + row) * signals.shape[1]
            for k in range(0, width, LANES):
                store(batch, row * width + k, load_first(signals, start + k, dimensions - k))
            margins[row], total = _round(batch, row, dimensions, atom_error, rounded)
            offsets[row] = (-_OFFSET * total & 0xFFFF) * _TWICE
        for k in range(count * width // 2):
            low, high = np.int32(at(rounded, 2 * k)), np.int32(at(rounded, 2 * k + 1))
            pairs[k] = (low & 0xFF | (high & 0xFF) << 8) * _TWICE
        listed = 0
        for some in range(0, count, _SIGNALS):
            for k, peak in enumerate(_score(tiles, pairs, offsets, some, scores)):
                row = some + k
                if row < count and margins[row]:  # For a signal of zeros, any atom will do.
                    enough = max(peak - margins[row], 0)
                    listed = _list_hopeful(scores, row, enough, hopeful, listed)
        _confirm(batch, atoms, hopeful[:listed], records[first:])


@inlined
def _round(
    signals: Floats, row: int, dimensions: int, atom_error: float, out: Floats
) -> tuple[int, int]:
    """Scale a signal to bytes. Return how far two scores may be off together, and the sum."""
    start, end = row * signals.shape[1], (row + 1) * signals.shape[1]
    squares = peaks = errors = total = splat(0)
    for k in range(start, end, LANES):
        values = load(signals, k)
        squares, peaks = fma(values, values, squares), maximum(peaks, times(values, values))
    norm, peak = math.sqrt(lane_sum(squares)), math.sqrt(largest(peaks))
    longest_atom = _ATOM_LENGTH + atom_error
    longest_signal = 32767 / longest_atom - math.sqrt(dimensions)  # Scores must fit in int16.
    factor = min(_LARGEST_VALUE / peak, longest_signal / norm) if peak > 0 else 0.0
    for k in range(start, end, LANES):
        scaled = times(load(signals, k), splat(factor))
        whole = round_to(scaled, 1.0)
        store(out, k, whole)
        error = minus(scaled, whole)
        errors, total = fma(error, error, errors), add(total, whole)
    # By the Cauchy-Schwarz inequality.
    bound = math.sqrt(lane_sum(errors)) * longest_atom + factor * norm * atom_error
    return int(2 * bound) + 1 if factor else 0, int(lane_sum(total))


@inlined
def _score(tiles: Array, pairs: Array, offsets: Array, first: int, scores: Array) -> Any:
    """Fill in the rough absolute correlations of four signals, and return the largest of each."""
    depth, stride = tiles.shape[1], len(pairs) // _BATCH
    p0 = p1 = p2 = p3 = splat_two(0)
    for tile in range(len(tiles)):
        s0, s1 = splat_two(at(offsets, first)), splat_two(at(offsets, first + 1))
        s2, s3 = splat_two(at(offsets, first + 2)), splat_two(at(offsets, first + 3))
        for k in range(depth):
            atoms, place = load_two(tiles, (tile * depth + k) * _TILE), first * stride + k
            s0 = add_byte_products(atoms, splat_two(at(pairs, place)), s0)
            s1 = add_byte_products(atoms, splat_two(at(pairs, place + stride)), s1)
            s2 = add_byte_products(atoms, splat_two(at(pairs, place + 2 * stride)), s2)
            s3 = add_byte_products(atoms, splat_two(at(pairs, place + 3 * stride)), s3)
        s0, s1, s2, s3 = magnitude(s0), magnitude(s1), magnitude(s2), magnitude(s3)
        p0, p1, p2, p3 = maximum(p0, s0), maximum(p1, s1), maximum(p2, s2), maximum(p3, s3)
        for row, some in enumerate((s0, s1, s2, s3)):
            store(scores, row * scores.shape[1] + tile * _TILE, some)
    return largest(p0), largest(p1), largest(p2), largest(p3)


@inlined
def _list_hopeful(scores: Array, row: int, enough: int, hopeful: Indices, listed: int) -> int:
    """Append the row, the first atom and a mask of atoms for each tile that scores `enough`."""
    atoms = scores.shape[1]
    for first in range(0, atoms, _TILE):
        mask = lanes_above(load_two(scores, row % _SIGNALS * atoms + first), enough - 1)
        place = np.uint64(listed)
        hopeful[place, 0], hopeful[place, 1], hopeful[place, 2] = row, first, mask
        listed += mask != 0  # A branch here, or in `_confirm`, could not be predicted.
    return listed


@inlined
def _confirm(signals: Floats, atoms: Floats, hopeful: Indices, records: Indices) -> None:
    """A record has the bits of the best absolute correlation above the number of its atom."""
    width, place = atoms.shape[1], np.uint64(0)
    while place < np.uint64(len(hopeful)):
        row, first, mask = hopeful[place, 0], hopeful[place, 1], hopeful[place, 2]
        atom, others = first + trailing_zeros(mask), mask & (mask - 1)
        hopeful[place, 2] = others
        place += np.uint64(others == 0)
        products = splat(0)
        for k in range(0, width, LANES):
            products = fma(load(signals, row * width + k), load(atoms, atom * width + k), products)
        bits = np.int64(np.float32(abs(lane_sum(products))).view(np.int32))
        records[np.uint64(row)] = max(at(records, row), bits << 32 | atom)
