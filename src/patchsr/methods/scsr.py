"""Yang, Wright, Huang and Ma, "Image Super-Resolution via Sparse Representation", IEEE TIP 2010."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from patchsr.arrays import Array, Floats, Indices, Plane, as_floats
from patchsr.compute.aligned import pad_rows
from patchsr.errors import InputError
from patchsr.imaging.degradation import Degradation
from patchsr.imaging.features import filter_matrix
from patchsr.imaging.patches import PatchGrid, WindowFeatures
from patchsr.imaging.resampling import gaussian_blur
from patchsr.learning.lasso import Lasso, learn_dictionary
from patchsr.methods._base import Arrays, Method, Restore, Shapes
from patchsr.methods._sampling import count_patches, gather, locate
from patchsr.parameters import Real, Whole, parameters

Sparsity = Annotated[Real, Field(ge=0.01, le=0.9)]

_LEAST_VARIANCE = 10
_CONTRAST = 1.2
"""How much more contrast a patch is given than it has in the bicubic image."""


@parameters
class SparseCoding(Method):
    """One sparse code explains a patch's features, and gives its high-resolution version."""

    atoms: Annotated[Whole, Field(ge=1, le=8192)] = 1024
    """The size of the joint dictionary."""
    patch_size: Annotated[Whole, Field(ge=2, le=11)] = 5
    """The side of a patch, in high-resolution pixels."""
    samples: Annotated[Whole, Field(ge=100, le=2_000_000)] = 100_000
    """The patches that are drawn for training, of which the flat ones are dropped."""
    iterations: Annotated[Whole, Field(ge=1, le=1000)] = 40
    """The rounds of coding and updating the dictionary."""
    training_penalty: Sparsity = 0.15
    """The weight of the L1 norm in training."""
    penalty: Sparsity = 0.2
    """Its weight in restoring."""
    back_projections: Annotated[Whole, Field(ge=0, le=100)] = 20
    """The steps toward an image that explains the observation."""

    title = "ScSR"
    inference_only = ("penalty", "back_projections")
    when_noisy = (("back_projections", 0),)  # They would put the noise back.

    @property
    def heavy(self) -> bool:
        return self.atoms * self.samples > 10**7

    def grid(self) -> PatchGrid:
        """A patch at every pixel."""
        return PatchGrid(self.patch_size, 1, 0, 2)

    def features(self) -> WindowFeatures:
        """The filters (-1, 0, 1) and (1, 0, -2, 0, 1), in both directions."""
        weights = np.repeat([-1, -1, 2, 2], self.patch_size**2)
        return WindowFeatures(filter_matrix(self.patch_size) * weights)

    def fit(
        self, images: Sequence[Array], degradation: Degradation, rng: np.random.Generator
    ) -> Arrays:
        grid, pixels = self.grid(), self.patch_size**2
        originals = [degradation.crop(image) for image in images]
        count = count_patches(grid, originals, self.atoms)
        corners = locate(
            grid, originals, rng.choice(count, min(count, self.samples), replace=False)
        )
        bicubics = (degradation.bicubic(degradation.apply(high, rng)) for high in originals)
        low = gather(self.features(), map(grid.pad, bicubics), corners)[:, : 4 * pixels]
        high = gather(grid.patches, map(grid.pad, originals), corners)
        high -= high.mean(axis=1, keepdims=True)
        textured = (high.var(axis=1, ddof=1) > _LEAST_VARIANCE) & low.any(axis=1)
        if textured.sum() < self.atoms:
            raise InputError(
                f"too few training patches: {textured.sum()} with any detail for {self.atoms} atoms"
            )

        # Both parts have unit length, and are then weighted by the root of their dimension.
        joint = np.hstack([_unit(high[textured]), 2 * _unit(low[textured])]) / np.sqrt(5)
        dictionary = learn_dictionary(
            as_floats(joint), self.atoms, self.training_penalty, self.iterations, rng
        )
        return {
            "high_dictionary": dictionary[:, :pixels].copy(),
            "low_dictionary": dictionary[:, pixels:].copy(),
        }

    def shapes(self, degradation: Degradation) -> Shapes:
        pixels = self.patch_size**2
        return {"high_dictionary": (self.atoms, pixels), "low_dictionary": (self.atoms, 4 * pixels)}

    def restorer(self, arrays: Arrays, degradation: Degradation) -> Restore:
        grid, features = self.grid(), self.features()
        lasso = Lasso(_unit(arrays["low_dictionary"]), self.penalty)
        high_dictionary = pad_rows(arrays["high_dictionary"])

        def predict(padded: Plane, corners: Indices) -> Floats:
            bicubic = grid.patches(padded, corners)
            centred = bicubic - bicubic.mean(axis=1, keepdims=True)
            shape = lasso(_unit(features(padded, corners), least=1)).combine(high_dictionary)
            contrast = _CONTRAST * np.linalg.norm(centred, axis=1, keepdims=True)
            return contrast * _unit(shape[:, : grid.size**2]) - centred

        def restore(low: Plane) -> Plane:
            high = grid.add_average(degradation.bicubic(low), predict)
            for _ in range(self.back_projections):
                high += gaussian_blur(
                    degradation.bicubic(low - degradation.reduce(high)), 0.5**0.5, 2
                )
            return high.clip(0, 255)

        return restore

    def reach(self, degradation: Degradation) -> int:
        return 24 + self.patch_size + degradation.size


def _unit(rows: Array, least: float = 1e-12) -> Floats:
    """Divide each row by its length, or by `least` if that is more."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return as_floats(rows / np.maximum(lengths, least)[:, None])
