"""The lasso and non-negative least squares, by one active-set method on the Gram matrix.

It is Lawson and Hanson's, which with signs is the feature-sign search of Lee et al. (2007).
"""

import numpy as np

from patchsr.arrays import Array, Floats, Indices, as_floats, as_indices
from patchsr.compute.aligned import aligned_empty, pad_rows
from patchsr.compute.compiling import inlined, kernel
from patchsr.compute.products import multiply_into, multiply_rows, strongest
from patchsr.compute.simd import LANES, at, fma, load, splat, store
from patchsr.compute.threads import parallel_map, spans
from patchsr.learning.omp import Codes

MOST_ATOMS = 64
"""A code stops growing here."""
_BLOCK = 8
_SLACK = 1e-5
"""How far, as a share of the largest correlation, an atom may break the optimum's conditions."""
_DEPENDENT = 1e-7


class Lasso:
    """Minimises `|signal - code @ dictionary|^2 / 2 + penalty * |code|_1` for each signal."""

    def __init__(self, dictionary: Array, penalty: float) -> None:
        self._columns, self._penalty = pad_rows(dictionary.T), float(penalty)
        self._gram = multiply_rows(dictionary, self._columns)

    def __call__(self, signals: Array) -> Codes:
        """Code the rows of `signals`; columns past the dictionary's are padding."""
        signals, shape = as_floats(signals), (len(signals), MOST_ATOMS)
        if signals.shape[1] < len(self._columns):
            raise ValueError("the signals are shorter than the atoms")
        atoms, weights = np.zeros(shape, np.int64), np.zeros(shape, np.float32)

        def code(rows: slice) -> int:
            scratch = aligned_empty((_BLOCK + 1, self._gram.shape[1]))
            model = self._columns, self._gram, self._penalty
            return _lasso(signals[rows], *model, scratch, atoms[rows], weights[rows])

        used = max([1, *parallel_map(code, spans(len(signals), 1024))])
        return Codes(atoms[:, :used].copy(), weights[:, :used].copy())


def non_negative(gram: Floats, atoms: Indices, correlations: Array) -> Codes:
    """Least squares with weights of at least 0, over each row's own candidate `atoms`.

    Where atoms can depend on each other, `gram` needs a small ridge.
    """
    if atoms.shape != correlations.shape:
        raise ValueError("each atom needs one correlation")
    codes = Codes(np.zeros(atoms.shape, np.int64), np.zeros(atoms.shape, np.float32))
    _non_negative(
        as_floats(gram), as_indices(atoms, min(gram.shape)), as_floats(correlations), *codes
    )
    return codes


@kernel
def _settle(gram: Floats, active: Indices, count: int, work: Array) -> int:
    """Move to the optimum over the first `count` active atoms, the last of which is new.

    The first rows of `work` are each atom's weight, sign and target, its correlation less the
    penalty. The others hold the Cholesky factor. An atom whose weight would change its sign is
    dropped on the way. Returns how many are left, or -1 if the new atom adds nothing.
    """
    weights, signs, targets, optimum, factor = work[0], work[1], work[2], work[3], work[4:]
    factored = count - 1
    while True:
        for i in range(factored, count):
            for j in range(i + 1):
                rest = np.float64(at(gram, active[i] * gram.shape[1] + active[j]))
                for k in range(j):
                    rest -= factor[i, k] * factor[j, k]
                if j < i:
                    factor[i, j] = rest * factor[j, j]
                else:  # The diagonal is kept as its inverse.
                    factor[i, i] = 1 / np.sqrt(max(rest, _DEPENDENT))
        for i in range(count):
            rest = targets[i]
            for k in range(i):
                rest -= factor[i, k] * optimum[k]
            optimum[i] = rest * factor[i, i]
        step, leaving = 1.0, -1
        for i in range(count - 1, -1, -1):
            rest = optimum[i]
            for k in range(i + 1, count):
                rest -= factor[k, i] * optimum[k]
            optimum[i] = rest * factor[i, i]
            if optimum[i] * signs[i] < 0 and weights[i] / (weights[i] - optimum[i]) < step:
                step, leaving = weights[i] / (weights[i] - optimum[i]), i
        if leaving == count - 1 and weights[leaving] == 0:
            return -1
        for i in range(count):
            weights[i] += step * (optimum[i] - weights[i])
        if leaving < 0:
            return count
        count, factored = count - 1, leaving
        for i in range(leaving, count):
            active[i], weights[i] = active[i + 1], weights[i + 1]
            signs[i], targets[i] = signs[i + 1], targets[i + 1]


@inlined
def _keep(active: Indices, work: Array, count: int, atoms: Indices, weights: Floats) -> None:
    for i in range(count):
        atoms[i], weights[i] = active[i], work[0, i]


@kernel
def _lasso(
    signals: Floats,
    columns: Floats,
    gram: Floats,
    penalty: float,
    scratch: Floats,
    atoms: Indices,
    weights: Floats,
) -> int:
    # The first rows of `scratch` hold each signal's correlations, and the last its residual's.
    width, residual, most = gram.shape[1], _BLOCK * gram.shape[1], 0
    offsets, starts = np.arange(len(columns)), np.empty(_BLOCK, np.int64)
    active, work = np.empty(MOST_ATOMS, np.int64), np.empty((4 + MOST_ATOMS, MOST_ATOMS))
    for first in range(0, len(signals), _BLOCK):
        rows = min(_BLOCK, len(signals) - first)
        for row in range(rows):
            starts[row] = (first + row) * signals.shape[1]
        multiply_into(signals, starts[:rows], offsets, columns, scratch)
        for row in range(rows):
            own = source = row * width
            count, limit = 0, 0.0
            for _ in range(4 * MOST_ATOMS):
                atom = min(strongest(scratch, source, width), len(gram) - 1)
                pull = at(scratch, source + atom)
                limit = limit or penalty + _SLACK * abs(pull)
                if abs(pull) <= limit or count == MOST_ATOMS:
                    break
                active[count], work[0, count], work[1, count] = atom, 0, np.sign(pull)
                work[2, count] = at(scratch, own + atom) - penalty * np.sign(pull)
                settled = _settle(gram, active, count + 1, work)
                if settled < 0:
                    break
                count, source = settled, residual
                for column in range(0, width, LANES):
                    left = load(scratch, own + column)
                    for i in range(count):
                        products = load(gram, at(active, i) * width + column)
                        left = fma(splat(-at(work, i)), products, left)
                    store(scratch, residual + column, left)
            _keep(active, work, count, atoms[first + row], weights[first + row])
            most = max(most, count)
    return most


@kernel
def _non_negative(
    gram: Floats, candidates: Indices, correlations: Floats, atoms: Indices, weights: Floats
) -> None:
    size = candidates.shape[1]
    active, work = np.empty(size, np.int64), np.empty((4 + size, size))
    for row in range(len(candidates)):
        count, limit = 0, _SLACK * np.abs(correlations[row]).max()
        for _ in range(4 * size):
            best, strongest_pull = -1, limit
            for k in range(size):
                pull = np.float64(correlations[row, k])
                for i in range(count):
                    pull -= work[0, i] * gram[active[i], candidates[row, k]]
                if pull > strongest_pull:
                    best, strongest_pull = k, pull
            if best < 0 or count == size:
                break
            active[count], work[0, count], work[1, count] = candidates[row, best], 0, 1
            work[2, count] = correlations[row, best]
            settled = _settle(gram, active, count + 1, work)
            if settled < 0:
                break
            count = settled
        _keep(active, work, count, atoms[row], weights[row])


def learn_dictionary(
    signals: Floats, atoms: int, penalty: float, iterations: int, rng: np.random.Generator
) -> Floats:
    """Alternate the lasso with least squares for one atom after another, each of norm 1 at most."""
    dictionary = signals[rng.choice(len(signals), atoms, replace=False)].astype(np.float64)
    for _ in range(iterations):
        codes = Lasso(dictionary, penalty)(signals).matrix(atoms)
        gram, cross = (codes.T @ codes).toarray(), codes.T @ signals
        for k in range(atoms):
            if gram[k, k] < 1e-9:  # No signal uses it.
                dictionary[k] = signals[rng.integers(len(signals))]
                continue
            dictionary[k] += (cross[k] - gram[k] @ dictionary) / gram[k, k]
            dictionary[k] /= max(1, np.linalg.norm(dictionary[k]))
    return as_floats(dictionary)
