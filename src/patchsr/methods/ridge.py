"""A control for `adaboost`: one linear map from a low patch to its detail."""

from typing import Annotated

import numpy as np
from pydantic import Field

from patchsr.arrays import Floats, Indices, Plane, as_floats
from patchsr.compute.aligned import pad_rows
from patchsr.compute.products import multiply_rows
from patchsr.imaging.degradation import Degradation
from patchsr.imaging.patches import PatchGrid
from patchsr.methods._base import Arrays, Shapes
from patchsr.methods._examples import Detail, ExampleMethod, Examples
from patchsr.parameters import Real, parameters


@parameters
class Ridge(ExampleMethod):
    """Ridge regression on the examples of `adaboost`."""

    penalty: Annotated[Real, Field(ge=1e-9, le=1e9)] = 0.01
    """The weight of the regressor's squared norm."""

    def learn(self, examples: Examples, held_out: Examples, rng: np.random.Generator) -> Arrays:
        low, high = examples.low.astype(np.float64), self.as_dictionary(examples.high[0])
        gram = low.T @ low + self.penalty * np.eye(low.shape[1])
        return {"regressor": as_floats(np.linalg.solve(gram, low.T @ high))}

    def shapes(self, degradation: Degradation) -> Shapes:
        return super().shapes(degradation) | {"regressor": (self.patch_size**2,) * 2}

    def detail(self, arrays: Arrays, grid: PatchGrid) -> Detail:
        regressor = pad_rows(arrays["regressor"])

        def predict(padded: Plane, corners: Indices) -> Floats:
            low, _, gains = self.normalise(grid.patches(padded, corners))
            return multiply_rows(low, regressor) * gains[:, None]

        return lambda spline: grid.average(spline, predict)
