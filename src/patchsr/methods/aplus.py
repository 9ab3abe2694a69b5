"""Timofte, De Smet and Van Gool, "A+: Adjusted Anchored Neighborhood Regression for Fast
Super-Resolution", ACCV 2014.
"""

from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
from PIL import Image
from pydantic import Field

from patchsr.arrays import Array, Floats, Indices, Plane, as_floats
from patchsr.compute.threads import parallel_map
from patchsr.imaging.degradation import Degradation
from patchsr.imaging.patches import WindowFeatures
from patchsr.learning.nearest_samples import nearest_samples
from patchsr.methods._base import Arrays, Shapes
from patchsr.methods._on_zeyde import Detail, OnZeyde, Penalty, anchored, ridge_regression
from patchsr.parameters import Whole, parameters
from patchsr.progress import track

_SIZE_STEP = 0.98
_FAINT = 0.1 * 255
"""Features of a smaller norm are not scaled up to unit length."""


@parameters
class APlus(OnZeyde):
    """As ANR, but each atom's regression is over the training patches around it."""

    samples: Annotated[Whole, Field(ge=1000, le=20_000_000)] = 5_000_000
    """The most training patches."""
    sizes: Annotated[Whole, Field(ge=1, le=50)] = 12
    """The images are used at this many sizes, each 0.98 of the last."""
    nearest: Annotated[Whole, Field(ge=1, le=65536)] = 2048
    """The training patches of each atom's regression."""
    penalty: Penalty = 0.1
    """The weight of the ridge."""

    title = "A+"
    inference_only = ("cover_borders",)

    def fit_on(
        self,
        base: Arrays,
        images: Sequence[Array],
        degradation: Degradation,
        rng: np.random.Generator,
    ) -> Arrays:
        low, high = self._patch_pairs(base["features0"], images, degradation, rng)

        def regress(rows: Indices) -> Array:
            return ridge_regression(low[rows].astype(float), high[rows].astype(float), self.penalty)

        neighbourhoods = nearest_samples(base["low_dictionary0"], low, self.nearest)
        return base | {"regressors": as_floats(np.stack(parallel_map(regress, neighbourhoods)))}

    def _patch_pairs(
        self,
        matrix: Array,
        images: Sequence[Array],
        degradation: Degradation,
        rng: np.random.Generator,
    ) -> tuple[Floats, Array]:
        """Features at unit length, and their detail divided alike, in half precision."""
        grid, features = self.grid(degradation), WindowFeatures(matrix)
        zooms = _SIZE_STEP ** np.arange(self.sizes)
        available = sum(image.size for image in images) * np.sum(zooms**2) / degradation.scale**2
        low = np.empty((self.samples, matrix.shape[1]), np.float32)
        high, count = np.empty((self.samples, grid.size**2), np.float16), 0
        for original in _reduced(images, zooms, grid.size):
            original = degradation.crop(original)
            bicubic = degradation.bicubic(degradation.apply(original, rng))
            corners = grid.inner_corners(bicubic)
            corners = corners[rng.random(len(corners)) < self.samples / available][
                : self.samples - count
            ]
            some = features(grid.pad(bicubic), corners)[:, : matrix.shape[1]]
            norms = np.linalg.norm(some, axis=1, keepdims=True)
            divisors = np.where(norms < _FAINT, np.float32(255), norms)
            low[count : count + len(some)] = some / divisors
            high[count : count + len(some)] = (
                grid.patches(grid.pad(original - bicubic), corners) / divisors
            )
            count += len(some)
        return low[:count], high[:count]

    def shapes(self, degradation: Degradation) -> Shapes:
        pixels = self.grid(degradation).size ** 2
        return super().shapes(degradation) | {"regressors": (self.atoms, "dimensions0", pixels)}

    def detail(self, low_atoms: Array, high_atoms: Array, arrays: Arrays) -> Detail:
        return anchored(low_atoms, arrays["regressors"])


def _reduced(images: Sequence[Array], zooms: Array, least_side: int) -> Iterator[Plane]:
    for zoom in track(zooms, "sizes"):
        for image in images:
            height, width = (round(zoom * side) for side in image.shape)
            if min(height, width) >= least_side:
                picture = Image.fromarray(as_floats(image))
                yield np.asarray(picture.resize((width, height), Image.Resampling.BICUBIC))
