"""Timofte, De Smet and Van Gool, "Anchored Neighborhood Regression for Fast Example-Based
Super-Resolution", ICCV 2013.
"""

from patchsr.arrays import Array
from patchsr.learning.neighbours import Neighbours
from patchsr.methods._base import Arrays
from patchsr.methods._on_zeyde import (
    Count,
    Detail,
    Gain,
    OnZeyde,
    Penalty,
    anchored,
    ridge_regression,
)
from patchsr.parameters import parameters


@parameters
class AnchoredRegression(OnZeyde):
    """Each atom anchors a ridge regression over the atoms around it."""

    neighbours: Count = 40
    """The most correlated atoms that are used."""
    penalty: Penalty = 0.01
    """The weight of the ridge."""
    gain: Gain = 1.01
    """The detail is multiplied by this, to make up for the ridge."""

    title = "ANR"
    inference_only = ("cover_borders", "neighbours", "penalty", "gain")

    def detail(self, low_atoms: Array, high_atoms: Array, arrays: Arrays) -> Detail:
        around, _ = Neighbours(low_atoms, self.neighbours)(low_atoms)
        regressors = ridge_regression(low_atoms[around], high_atoms[around], self.penalty)
        return anchored(low_atoms, self.gain * regressors)
