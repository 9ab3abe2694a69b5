"""The locally linear embedding of Chang, Yeung and Xiong (CVPR 2004),
as Timofte et al. (ICCV 2013) run it on Zeyde's dictionaries."""

import numpy as np

from patchsr.arrays import Array, Floats
from patchsr.compute.aligned import pad_rows
from patchsr.learning.embedding import solve_among
from patchsr.learning.neighbours import Neighbours
from patchsr.learning.omp import Codes
from patchsr.methods._base import Arrays
from patchsr.methods._on_zeyde import Count, Detail, OnZeyde
from patchsr.parameters import parameters

_WHITE = 255
"""Weights that sum to 1 tie the features to the atoms' unit length, so pixels run from 0 to 1."""
_REGULARISER = 1e-4


@parameters
class LocallyLinearEmbedding(OnZeyde):
    """Least squares over the neighbours, with weights that sum to 1."""

    neighbours: Count = 24
    """The most correlated atoms that are used."""

    title = "NE+LLE"
    inference_only = ("cover_borders", "neighbours")

    def detail(self, low_atoms: Array, high_atoms: Array, arrays: Arrays) -> Detail:
        neighbours, high_atoms = Neighbours(low_atoms, self.neighbours), pad_rows(high_atoms)
        gram = pad_rows(low_atoms @ low_atoms.T)

        def embed(features: Floats) -> Floats:
            atoms, correlations = neighbours(features)
            # The covariance (x - a_i)'(x - a_j) is a_i'a_j + shift_i + shift_j.
            energies = np.einsum("ij,ij->i", features, features)[:, None] / _WHITE**2
            shifts = energies / 2 - correlations / _WHITE
            traces = self.neighbours + 2 * shifts.sum(axis=1)
            weights = solve_among(gram, atoms, shifts, _REGULARISER * traces, 1)
            # A flat patch has no neighbours, and gets no detail.
            weights *= (energies > 1e-8) * _WHITE / weights.sum(axis=1, keepdims=True)
            return Codes(atoms, weights).combine(high_atoms)

        return embed
