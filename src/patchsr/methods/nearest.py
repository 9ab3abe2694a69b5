"""A control for `adaboost`: paste the detail of the example whose low patch is nearest."""

import numpy as np

from patchsr.arrays import Floats, Indices, Plane, as_floats
from patchsr.compute.aligned import pad_rows
from patchsr.compute.products import multiply_rows
from patchsr.compute.threads import spans
from patchsr.imaging.degradation import Degradation
from patchsr.imaging.patches import PatchGrid
from patchsr.learning.subspaces import principal_axes
from patchsr.methods._base import Arrays, Shapes
from patchsr.methods._examples import Detail, ExampleMethod, Examples
from patchsr.parameters import parameters


@parameters
class Nearest(ExampleMethod):
    """Euclidean nearest neighbour in the dictionary of `adaboost`."""

    @property
    def heavy(self) -> bool:
        return self.samples > 2000

    def learn(self, examples: Examples, held_out: Examples, rng: np.random.Generator) -> Arrays:
        low, (high,) = examples
        # Interpolated patches span far fewer dimensions than they have pixels.
        axes, energies = principal_axes(low, low.shape[1])
        axes = as_floats(axes[:, : max(1, np.sum(energies > 1e-6 * energies[0]))])
        return {"axes": axes, "keys": low @ axes, "dictionary": self.as_dictionary(high)}

    def shapes(self, degradation: Degradation) -> Shapes:
        return super().shapes(degradation) | {
            "axes": (self.patch_size**2, "rank"),
            "keys": (self.samples, "rank"),
            "dictionary": (self.samples, self.patch_size**2),
        }

    def detail(self, arrays: Arrays, grid: PatchGrid) -> Detail:
        axes = pad_rows(arrays["axes"])
        keys = arrays["keys"]
        dictionary = as_floats(arrays["dictionary"])
        # With a first coordinate of 1 in the query, q.k - |k|^2 / 2 is one product.
        closeness = pad_rows(np.vstack([-0.5 * np.sum(keys**2, axis=1), keys.T]))
        closeness[0, len(keys) :] = -1e30

        def predict(padded: Plane, corners: Indices) -> Floats:
            low, _, gains = self.normalise(grid.patches(padded, corners))
            queries = np.insert(multiply_rows(low, axes), 0, 1, axis=1)
            blocks = (multiply_rows(queries[some], closeness) for some in spans(len(low), 32))
            entries = np.concatenate([block.argmax(axis=1) for block in blocks])
            return dictionary[entries] * gains[:, None]

        return lambda spline: grid.average(spline, predict)
