"""Neighbour embedding by least squares,
as Timofte et al. (ICCV 2013) run it on Zeyde's dictionaries."""

from patchsr.arrays import Array, Floats
from patchsr.compute.aligned import pad_rows
from patchsr.learning.embedding import solve_among
from patchsr.learning.neighbours import Neighbours
from patchsr.learning.omp import Codes
from patchsr.methods._base import Arrays
from patchsr.methods._on_zeyde import RIDGE, Count, Detail, OnZeyde
from patchsr.parameters import parameters


@parameters
class LeastSquaresEmbedding(OnZeyde):
    """The detail mixes the neighbours' as the features mix theirs."""

    neighbours: Count = 12
    """The most correlated atoms that are used."""

    title = "NE+LS"
    inference_only = ("cover_borders", "neighbours")

    def detail(self, low_atoms: Array, high_atoms: Array, arrays: Arrays) -> Detail:
        neighbours, high_atoms = Neighbours(low_atoms, self.neighbours), pad_rows(high_atoms)
        gram = pad_rows(low_atoms @ low_atoms.T)

        def embed(features: Floats) -> Floats:
            atoms, correlations = neighbours(features)
            weights = solve_among(gram, atoms, 0, RIDGE, correlations)
            return Codes(atoms, weights).combine(high_atoms)

        return embed
