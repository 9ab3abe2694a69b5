"""K-SVD (Aharon, Elad and Bruckstein, 2006), with one power iteration per atom."""

import numpy as np

from patchsr.arrays import Array, Floats, Indices
from patchsr.compute.aligned import pad_rows
from patchsr.compute.compiling import kernel
from patchsr.compute.simd import LANES, fma, lane_sum, load, splat, store
from patchsr.errors import InputError
from patchsr.learning.grouping import group
from patchsr.learning.omp import Codes, SparseCoder
from patchsr.progress import track

_RARE_USES = 3
_TWIN_CORRELATION = 0.99
SILENT = 1e-2
"""A signal with a smaller norm is rounding error and cannot start an atom."""


def ksvd(
    signals: Array, atoms: int, sparsity: int, iterations: int, rng: np.random.Generator
) -> Floats:
    """Learn a dictionary that codes `signals` sparsely (eq. 2 of the dual-dictionary paper).

    Parameters
    ----------
    signals : (count, dimensions)

    Returns
    -------
    dictionary : (atoms, dimensions), with rows of unit norm
    """
    dimensions = signals.shape[1]
    signals = pad_rows(signals)
    norms = np.linalg.norm(signals, axis=1)
    usable = np.flatnonzero(norms > SILENT)
    if len(usable) < atoms:
        raise InputError(
            f"too few training patches: {len(usable)} with any detail for {atoms} atoms; "
            "use more or larger images, or fewer atoms"
        )
    seeds = rng.choice(usable, atoms, replace=False)
    dictionary = pad_rows(signals[seeds] / norms[seeds, None])
    for _ in track(range(iterations), "K-SVD"):
        codes = SparseCoder(dictionary[:, :dimensions], sparsity)(signals)
        residuals = codes.combine(dictionary)
        np.subtract(signals, residuals, out=residuals)
        _update_atoms(dictionary, codes.weights, residuals, *group(codes.atoms.ravel(), atoms))
        poor = _poor_atoms(dictionary, codes)
        if len(poor):
            errors = np.einsum("ij,ij->i", residuals, residuals)[usable]
            worst = usable[np.argpartition(-errors, len(poor) - 1)[: len(poor)]]
            dictionary[poor] = signals[worst] / norms[worst, None]
    return dictionary[:, :dimensions].copy()


def _poor_atoms(dictionary: Floats, codes: Codes) -> Indices:
    uses = np.bincount(codes.atoms[codes.weights != 0], minlength=len(dictionary))
    first_twin = np.argmax(np.abs(dictionary @ dictionary.T) > _TWIN_CORRELATION, axis=1)
    return np.flatnonzero((uses <= _RARE_USES) | (first_twin < np.arange(len(dictionary))))


@kernel
def _update_atoms(
    dictionary: Floats, weights: Floats, residuals: Floats, members: Indices, bounds: Indices
) -> None:
    sparsity, width = weights.shape[1], dictionary.shape[1]
    flat_weights = weights.reshape(-1)
    new = np.empty(width, np.float32)
    for atom in range(len(dictionary)):
        old, uses = dictionary[atom], members[bounds[atom] : bounds[atom + 1]]
        # Without this atom a user's error is residual + weight * old; fit rank one to those.
        new[:] = 0
        energy = 0.0
        for use in uses:
            row, weight = use // sparsity * width, flat_weights[use]
            energy += weight * weight
            for k in range(0, width, LANES):
                store(new, k, fma(splat(weight), load(residuals, row + k), load(new, k)))
        norm = overlap = 0.0
        for k in range(width):
            new[k] += energy * old[k]
            norm += np.float64(new[k]) ** 2
        if norm < 1e-30:
            continue
        for k in range(width):
            new[k] /= np.sqrt(norm)
            overlap += new[k] * old[k]
        for use in uses:
            row, weight = use // sparsity * width, flat_weights[use]
            if weight == 0:
                continue
            products = splat(0)
            for k in range(0, width, LANES):
                products = fma(load(residuals, row + k), load(new, k), products)
            refitted = weight * overlap + lane_sum(products)
            flat_weights[use] = refitted
            for k in range(0, width, LANES):
                error = fma(splat(weight), load(old, k), load(residuals, row + k))
                store(residuals, row + k, fma(splat(-refitted), load(new, k), error))
        for k in range(width):
            old[k] = new[k]
