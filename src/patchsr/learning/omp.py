"""Batch orthogonal matching pursuit (Rubinstein, Zibulevsky and Elad, 2008)."""

from typing import Any, NamedTuple

import numpy as np

from patchsr.arrays import Array, Floats, Indices, as_floats, as_indices
from patchsr.compute.aligned import LINE, aligned_empty, pad_rows, require_padded
from patchsr.compute.compiling import inlined, kernel
from patchsr.compute.products import ROWS, multiply_into, multiply_rows, strongest
from patchsr.compute.simd import at, fma, load_line, splat_line, store, times
from patchsr.compute.threads import parallel_map, spans

_BLOCK = 2 * ROWS
"""Signals whose correlations are computed together, and stay in the first-level cache."""
_SIGNALS_PER_TASK = 2048
_DEPENDENT = 1e-5
"""An atom with less squared norm than this outside the chosen ones adds only rounding error."""


class Codes(NamedTuple):
    """Sparse codes, both of shape (signals, sparsity). Unused places have weight zero."""

    atoms: Indices
    weights: Floats

    def matrix(self, atoms: int) -> Any:
        """The codes as the rows of a sparse matrix."""
        from scipy import sparse  # Only training pays for this import.

        starts = np.arange(0, self.atoms.size + 1, self.atoms.shape[1])
        entries = self.weights.ravel().astype(np.float64), self.atoms.flatten(), starts
        codes = sparse.csr_array(entries, (len(self.atoms), atoms))
        codes.eliminate_zeros()
        return codes

    def combine(self, dictionary: Floats) -> Floats:
        """Return each signal's weighted sum of rows of `dictionary`, which is from `pad_rows`."""
        out = aligned_empty((len(self.atoms), dictionary.shape[1]))
        atoms, weights = as_indices(self.atoms, len(dictionary)), as_floats(self.weights)
        _combine(atoms, weights, require_padded(dictionary), out)
        return out


class SparseCoder:
    """Codes signals with at most `sparsity` rows of a dictionary whose rows have unit norm.

    Examples
    --------
    >>> SparseCoder(np.eye(3), sparsity=2)(np.array([[1.0, 0.0, -5.0]]))
    Codes(atoms=array([[2, 0]]), weights=array([[-5.,  1.]], dtype=float32))
    """

    def __init__(self, dictionary: Array, sparsity: int) -> None:
        self._sparsity = sparsity
        self._columns = pad_rows(dictionary.T)
        self._offsets = np.arange(dictionary.shape[1])
        self._gram = multiply_rows(as_floats(dictionary), self._columns)

    def __call__(self, signals: Array) -> Codes:
        """Code the rows of `signals`; columns past the dictionary's are padding."""
        signals = as_floats(signals)
        if signals.shape[1] < len(self._offsets):
            raise ValueError("the signals are shorter than the atoms")
        shape = len(signals), self._sparsity
        codes = Codes(np.zeros(shape, np.int64), np.zeros(shape, np.float32))

        def code(rows: slice) -> None:
            scratch = aligned_empty((_BLOCK + self._sparsity, self._gram.shape[1]))
            model = self._offsets, self._columns, self._gram
            _pursue(signals[rows], *model, scratch, codes.atoms[rows], codes.weights[rows])

        parallel_map(code, spans(len(signals), _SIGNALS_PER_TASK))
        return codes


@inlined
def _add_row(rows: Floats, target: int, factor: float, source: int) -> None:
    for k in range(0, rows.shape[1], LINE):
        store(
            rows,
            target + k,
            fma(splat_line(factor), load_line(rows, source + k), load_line(rows, target + k)),
        )


@inlined
def _deflate(
    scratch: Floats, gram: Floats, residual: int, chosen: int, atom: int, inverse: Any, gain: Any
) -> None:
    """Orthogonalise `atom` against the chosen ones, and take its part out of the residual."""
    width = gram.shape[1]
    own = (_BLOCK + chosen) * width
    for column in range(0, width, LINE):
        store(
            scratch,
            own + column,
            times(splat_line(inverse), load_line(gram, atom * width + column)),
        )
    for earlier in range(_BLOCK * width, own, width):
        _add_row(scratch, own, -inverse * at(scratch, earlier + atom), earlier)
    _add_row(scratch, residual, -gain, own)


@kernel
def _pursue(
    signals: Floats,
    offsets: Indices,
    columns: Floats,
    gram: Floats,
    scratch: Floats,
    atoms: Indices,
    weights: Floats,
) -> None:
    # The first rows of `scratch` hold each residual's correlations with all atoms. The others
    # hold those of the chosen atoms after Gram-Schmidt, which include the Cholesky factor.
    sparsity, width = atoms.shape[1], gram.shape[1]
    basis = _BLOCK * width
    starts = np.empty(_BLOCK, np.int64)
    inverse_norms = np.empty(sparsity, np.float32)
    for first in range(0, len(signals), _BLOCK):
        count = min(_BLOCK, len(signals) - first)
        for row in range(count):
            starts[row] = (first + row) * signals.shape[1]
        multiply_into(signals, starts[:count], offsets, columns, scratch)
        for signal in range(first, first + count):
            residual, chosen = (signal - first) * width, 0
            while chosen < sparsity:
                atom = min(strongest(scratch, residual, width), len(gram) - 1)
                novelty = at(gram, atom * width + atom)
                for j in range(chosen):
                    novelty -= at(scratch, basis + j * width + atom) ** 2
                if not novelty > _DEPENDENT:
                    break
                inverse = np.float32(1) / np.sqrt(novelty)
                gain = at(scratch, residual + atom) * inverse
                atoms[signal, chosen], weights[signal, chosen] = atom, gain
                inverse_norms[chosen] = inverse
                if chosen + 1 < sparsity:
                    _deflate(scratch, gram, residual, chosen, atom, inverse, gain)
                chosen += 1
            for j in range(chosen - 1, -1, -1):
                weight = weights[signal, j]
                for later in range(j + 1, chosen):
                    overlap_ = at(scratch, basis + j * width + atoms[signal, later])
                    weight -= overlap_ * weights[signal, later]
                weights[signal, j] = weight * inverse_norms[j]


@kernel
def _combine(atoms: Indices, weights: Floats, dictionary: Floats, out: Floats) -> None:
    sparsity, width = atoms.shape[1], dictionary.shape[1]
    for signal in range(len(atoms)):
        for column in range(0, width, LINE):
            total = splat_line(0)
            for j in range(signal * sparsity, (signal + 1) * sparsity):
                atom = load_line(dictionary, at(atoms, j) * width + column)
                total = fma(splat_line(at(weights, j)), atom, total)
            store(out, signal * width + column, total)
