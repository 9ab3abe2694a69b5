"""What the methods of Timofte, De Smet and Van Gool share: Zeyde's features and dictionaries."""

import abc
from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field

from patchsr.arrays import Array, Floats, Indices, Plane, as_floats
from patchsr.compute.aligned import pad_rows
from patchsr.errors import InputError
from patchsr.imaging.degradation import Degradation
from patchsr.imaging.patches import PatchGrid, Predict, WindowFeatures
from patchsr.learning.grouping import multiply_chosen
from patchsr.learning.strongest_atom import StrongestAtom
from patchsr.methods._base import Arrays, Method, Restore, Shapes
from patchsr.methods._sampling import count_patches
from patchsr.methods.zeyde import Zeyde
from patchsr.parameters import Flag, Real, Whole, parameters

Detail = Callable[[Floats], Floats]
"""From the features of patches to the detail that their bicubic image lacks."""
Penalty = Annotated[Real, Field(ge=1e-6, le=1e6)]
Gain = Annotated[Real, Field(gt=0, le=2)]
Count = Annotated[Whole, Field(ge=1, le=64)]

RIDGE = 3e-6
"""Just above the rounding of float32, so that atoms which depend on each other have a solution."""


@parameters
class OnZeyde(Method):
    """Replaces Zeyde's sparse coding by something faster, on the same dictionaries."""

    atoms: Annotated[Whole, Field(ge=3, le=8192)] = 1024
    """The size of the dictionary that `zeyde` trains for it."""
    span: Annotated[Whole, Field(ge=1, le=8)] = 3
    """The side of a patch, in low-resolution pixels."""
    cover_borders: Flag = True
    """Let patches reach past the image. The authors leave its outer input pixels without detail."""

    def base(self, degradation: Degradation) -> Zeyde:
        scale = degradation.scale
        return Zeyde(atoms=(self.atoms,), patch_size=self.span * scale, filter_spacing=scale)

    def grid(self, degradation: Degradation) -> PatchGrid:
        """Patches at a step of one low-resolution pixel."""
        return self.base(degradation).grid(degradation)

    def check(self, degradation: Degradation) -> None:
        if getattr(self, "neighbours", 1) > self.atoms:
            raise InputError(f"neighbours: more than the {self.atoms} atoms")

    def fit_on(
        self,
        base: Arrays,
        images: Sequence[Array],
        degradation: Degradation,
        rng: np.random.Generator,
    ) -> Arrays:
        # With hardly more patches than atoms, mixing many atoms ends below interpolation.
        count_patches(self.grid(degradation), images, 3 * self.atoms)
        return base

    def shapes(self, degradation: Degradation) -> Shapes:
        return self.base(degradation).shapes(degradation)

    @abc.abstractmethod
    def detail(self, low_atoms: Array, high_atoms: Array, arrays: Arrays) -> Detail:
        """The method itself. Atoms are rows, and the low ones have unit length."""

    def restorer(self, arrays: Arrays, degradation: Degradation) -> Restore:
        grid, features = self.grid(degradation), WindowFeatures(arrays["features0"])
        low_atoms, high_atoms = (
            arrays[f"{part}_dictionary0"].astype(float) for part in ("low", "high")
        )
        detail = self.detail(low_atoms, high_atoms, arrays)

        def predict(padded: Plane, corners: Indices) -> Floats:
            return detail(features(padded, corners))

        add_detail = grid.add_average if self.cover_borders else partial(_add_inside, grid)
        return lambda low: add_detail(degradation.bicubic(low), predict)


def _add_inside(grid: PatchGrid, plane: Plane, predict: Predict) -> Plane:
    """As `add_average`, with only the patches that keep one step away from every border."""

    def inside(padded: Plane, corners: Indices) -> Floats:
        starts = np.array(np.divmod(corners, padded.shape[1])).T - grid.lead
        fits = (starts >= grid.stride) & (starts + grid.size + grid.stride <= plane.shape)
        return as_floats(np.repeat(fits.all(axis=1)[:, None], grid.size**2, axis=1))

    total = grid.average(plane, lambda *at: inside(*at) * predict(*at)[:, : grid.size**2])
    return (plane + total / np.maximum(grid.average(plane, inside), 1e-6)).clip(0, 255)


def ridge_regression(low: Array, high: Array, penalty: float) -> Array:
    """The map from features to detail that ridge regression on some rows gives, for stacks too.

    The papers write it as `high' (low low' + penalty I)^-1 low`, which is the same matrix.
    """
    turned = low.swapaxes(-1, -2)
    return np.linalg.solve(turned @ low + penalty * np.eye(low.shape[-1]), turned @ high)


def anchored(low_atoms: Array, regressors: Array) -> Detail:
    """Each patch takes the regressor of the atom that correlates most with it."""
    anchor, padded = StrongestAtom(low_atoms), pad_rows(regressors)
    return lambda features: multiply_chosen(features, anchor(features), padded)
