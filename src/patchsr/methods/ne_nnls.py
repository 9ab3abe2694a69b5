"""The non-negative neighbour embedding of Bevilacqua et al. (BMVC 2012),
as Timofte et al. (ICCV 2013) run it on Zeyde's dictionaries."""

import numpy as np

from patchsr.arrays import Array, Floats
from patchsr.compute.aligned import pad_rows
from patchsr.learning.lasso import non_negative
from patchsr.learning.neighbours import Neighbours
from patchsr.methods._base import Arrays
from patchsr.methods._on_zeyde import RIDGE, Count, Detail, OnZeyde
from patchsr.parameters import parameters


@parameters
class NonNegativeEmbedding(OnZeyde):
    """Least squares over the neighbours, with no weight below 0."""

    neighbours: Count = 24
    """The most correlated atoms that are used."""

    title = "NE+NNLS"
    inference_only = ("cover_borders", "neighbours")

    def detail(self, low_atoms: Array, high_atoms: Array, arrays: Arrays) -> Detail:
        neighbours, high_atoms = Neighbours(low_atoms, self.neighbours), pad_rows(high_atoms)
        gram = pad_rows(low_atoms @ low_atoms.T + RIDGE * np.eye(len(low_atoms)))

        def embed(features: Floats) -> Floats:
            atoms, correlations = neighbours(features)
            return non_negative(gram, atoms, correlations).combine(high_atoms)

        return embed
