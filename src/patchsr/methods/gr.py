"""Global regression. Timofte, De Smet and Van Gool, "Anchored Neighborhood Regression for Fast
Example-Based Super-Resolution", ICCV 2013.
"""

from patchsr.arrays import Array
from patchsr.compute.aligned import pad_rows
from patchsr.compute.products import multiply_rows
from patchsr.methods._base import Arrays
from patchsr.methods._on_zeyde import Detail, Gain, OnZeyde, Penalty, ridge_regression
from patchsr.parameters import parameters


@parameters
class GlobalRegression(OnZeyde):
    """One ridge regression over all atoms, so one matrix for every patch."""

    penalty: Penalty = 0.1
    """The weight of the ridge."""
    gain: Gain = 1.1
    """The detail is multiplied by this, to make up for the ridge."""

    title = "GR"
    inference_only = ("cover_borders", "penalty", "gain")

    def detail(self, low_atoms: Array, high_atoms: Array, arrays: Arrays) -> Detail:
        regressor = pad_rows(self.gain * ridge_regression(low_atoms, high_atoms, self.penalty))
        return lambda features: multiply_rows(features, regressor)
