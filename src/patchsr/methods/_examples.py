"""What the AdaBoost paper's method shares with its controls.

| Paper | Here |
|---|---|
| The patches X_i, with their parts Xl and Xh | `Examples` |
| Section 2.3, the normalisation | `ExampleMethod.normalise` |
| Eq. 7 | `ExampleMethod.restorer` |
"""

import abc
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from patchsr.arrays import Array, Floats, Indices, Plane, as_floats
from patchsr.compute.threads import parallel_map, parallel_starmap
from patchsr.errors import InputError
from patchsr.imaging.degradation import Degradation
from patchsr.imaging.patches import PatchGrid
from patchsr.methods._base import Arrays, Method, Restore, Shapes
from patchsr.methods._sampling import count_patches, locate, training_pairs
from patchsr.parameters import Flag, Real, Whole, parameters

Detail = Callable[[Plane], Plane]
"""From the spline image to the estimate of what it lacks."""
SampleCount = Annotated[Whole, Field(ge=2, le=100_000)]
Offset = Annotated[Real, Field(ge=0, le=1e6)]
Blend = Annotated[Real, Field(ge=0, le=100)] | None

_BLEND_IMAGES, _BLEND_SIDE = 32, 256


class Examples(NamedTuple):
    """Patches at the same places, both divided by the low patch's norm."""

    low: Floats
    """Of shape (count, pixels)."""
    high: Floats
    """Of shape (bands, count, pixels)."""


class Normalised(NamedTuple):
    """Low patches, what each was divided by, and what its detail is to be multiplied by."""

    patches: Floats
    divisors: Floats
    gains: Floats


@parameters
class ExampleMethod(Method):
    """Adds to the spline image the detail that example patches predict."""

    patch_size: Annotated[Whole, Field(ge=2, le=33)] = 15
    """The side of a patch, in high-resolution pixels."""
    stride: Annotated[Whole, Field(ge=1)] = 2
    """The step between patches, in high-resolution pixels."""
    samples: SampleCount = 5000
    """The training positions, which are also the dictionary."""
    remove_mean: Flag = True
    """Take the mean out of each low patch and each pasted high patch."""
    norm_offset: Offset = 100.0
    """Patches are divided by their norm plus this."""
    flat_guard: Offset = 10.0
    """Patches with a norm well under this get no detail."""
    beta: Blend = None
    """The blending factor of eq. 7; null is fitted on the training images."""

    inference_only: ClassVar[tuple[str, ...]] = ("beta",)

    def __post_init__(self) -> None:
        if self.stride > self.patch_size:
            raise InputError(f"stride={self.stride}: more than the patch size, so leaves gaps")

    @abc.abstractmethod
    def learn(self, examples: Examples, held_out: Examples, rng: np.random.Generator) -> Arrays:
        """Learn a model's arrays from the examples."""

    @abc.abstractmethod
    def detail(self, arrays: Arrays, grid: PatchGrid) -> Detail:
        """Return the function that estimates the missing detail."""

    def split(self, original: Plane, spline: Plane) -> tuple[Plane, Floats]:
        """A training image's low part, and the bands of detail that are learnt separately."""
        return spline, (original - spline)[None]

    def held_out_count(self) -> int:
        """How many further examples `learn` gets, to measure its error on."""
        return 0

    def grid(self, degradation: Degradation) -> PatchGrid:
        """Patches centred on the low-resolution samples."""
        return PatchGrid(self.patch_size, self.stride, degradation.offset)

    def normalise(self, low: Floats) -> Normalised:
        """Section 2.3, for the low part."""
        if self.remove_mean:
            low = low - low.mean(axis=1, keepdims=True)
        norms = np.sqrt(np.einsum("ij,ij->i", low, low)) + np.float32(1e-6)
        divisors = norms + np.float32(self.norm_offset)
        gains = divisors * norms / (norms + np.float32(self.flat_guard))
        return Normalised(low / divisors[:, None], divisors, gains)

    def as_dictionary(self, high: Floats) -> Floats:
        """High parts as they are pasted: without a mean, they cannot change the brightness."""
        return high - high.mean(axis=-1, keepdims=True) if self.remove_mean else high

    def fit(
        self, images: Sequence[Array], degradation: Degradation, rng: np.random.Generator
    ) -> Arrays:
        grid = self.grid(degradation)
        originals, splines = training_pairs(images, degradation, degradation.spline, rng)

        needed = self.samples + self.held_out_count()
        shuffled = rng.permutation(count_patches(grid, splines, needed))
        training = locate(grid, splines, shuffled[: self.samples])
        held_out = locate(grid, splines, shuffled[self.samples : needed])

        # Splitting an image is the slow step, so both sets are cut in one pass.
        corners = map(np.concatenate, zip(training, held_out, strict=True))
        by_image = parallel_starmap(partial(self._cut, grid), originals, splines, corners)
        counts = [len(some) for some in training]
        arrays = self.learn(
            self._examples([cut[:, :count] for cut, count in zip(by_image, counts, strict=True)]),
            self._examples([cut[:, count:] for cut, count in zip(by_image, counts, strict=True)]),
            rng,
        )
        return arrays | {"fitted_beta": self._fit_beta(arrays, degradation, originals, splines)}

    def _cut(self, grid: PatchGrid, original: Plane, spline: Plane, corners: Indices) -> Floats:
        """The patches of one image's low part, and then those of each band."""
        low, bands = self.split(original, spline)
        return np.stack([grid.patches(grid.pad(plane), corners) for plane in (low, *bands)])

    def _examples(self, by_image: list[Floats]) -> Examples:
        low, *bands = np.concatenate(by_image, axis=1)
        normalised = self.normalise(low)
        return Examples(normalised.patches, np.stack(bands) / normalised.divisors[:, None])

    def _fit_beta(
        self, arrays: Arrays, degradation: Degradation, originals: list[Plane], splines: list[Plane]
    ) -> Floats:
        """The least-squares blending factor on training images, with overlaps simply averaged."""
        step, period = math.ceil(len(originals) / _BLEND_IMAGES), self.stride * degradation.scale
        originals = [_middle(plane, period) for plane in originals[::step]]
        splines = [_middle(plane, period) for plane in splines[::step]]
        details = parallel_map(self.averaging().detail(arrays, self.grid(degradation)), splines)
        agreement = sum(map(np.vdot, details, map(np.subtract, originals, splines)))
        energy = sum(np.vdot(detail, detail) for detail in details)
        return as_floats(np.array([agreement / (energy + 1e-3)]))

    def averaging(self) -> "ExampleMethod":
        """This method with overlapping patches fused by their mean."""
        return self

    def shapes(self, degradation: Degradation) -> Shapes:
        return {"fitted_beta": (1,)}

    def restorer(self, arrays: Arrays, degradation: Degradation) -> Restore:
        detail = self.detail(arrays, self.grid(degradation))
        beta = np.float32(arrays["fitted_beta"][0] if self.beta is None else self.beta)

        def restore(low: Plane) -> Plane:
            spline = degradation.spline(low)
            return (spline + beta * detail(spline)).clip(0, 255)  # eq. 7

        return restore

    def reach(self, degradation: Degradation) -> int:
        return 16 + self.patch_size // degradation.scale


def _middle(plane: Plane, period: int) -> Plane:
    """The central square of a large plane, starting on a multiple of `period`."""
    top, left = (max(0, side - _BLEND_SIDE) // (2 * period) * period for side in plane.shape)
    return plane[top : top + _BLEND_SIDE, left : left + _BLEND_SIDE]
