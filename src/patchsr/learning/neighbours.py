"""The atoms that correlate most with a signal."""

import numpy as np

from patchsr.arrays import Array, Floats, Indices, as_floats
from patchsr.compute.aligned import aligned_empty, pad_rows
from patchsr.compute.compiling import kernel
from patchsr.compute.products import ROWS, multiply_into, strongest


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
        scratch = aligned_empty((ROWS, self._columns.shape[1]))
        _most_correlated(signals, self._columns, self._atoms, scratch, atoms, correlations)
        return atoms, correlations


@kernel
def _most_correlated(
    signals: Floats, columns: Floats, count: int, scratch: Floats, atoms: Indices, out: Floats
) -> None:
    offsets, starts, width = np.arange(len(columns)), np.empty(ROWS, np.int64), columns.shape[1]
    for first in range(0, len(signals), ROWS):
        rows = min(ROWS, len(signals) - first)
        for row in range(rows):
            starts[row] = (first + row) * signals.shape[1]
        multiply_into(signals, starts[:rows], offsets, columns, scratch)
        for rank in range(atoms.shape[1]):
            for row in range(rows):
                atom = min(strongest(scratch, row * width, width), count - 1)
                atoms[first + row, rank], out[first + row, rank] = atom, scratch[row, atom]
                scratch[row, atom] = 0
