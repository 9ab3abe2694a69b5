"""What the AdaBoost paper's method shares with its controls: examples, normalisation and eq. 7."""

import abc
from collections.abc import Callable, Sequence
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from patchsr.arrays import Array, Floats, Indices, Plane, as_floats
from patchsr.compute.threads import parallel_map
from patchsr.errors import InputError
from patchsr.imaging.degradation import Degradation
from patchsr.imaging.patches import PatchGrid
from patchsr.methods._base import Arrays, Method, Restore, Shapes
from patchsr.methods._sampling import count_patches, locate
from patchsr.parameters import Flag, Real, Whole, parameters

Detail = Callable[[Plane], Plane]
"""From the spline image to the estimate of what it lacks."""
Examples = tuple[Floats, Floats]
"""Normalised low patches (count, pixels) and their high parts (bands, count, pixels)."""
SampleCount = Annotated[Whole, Field(ge=2, le=100_000)]
Offset = Annotated[Real, Field(ge=0, le=1e6)]
Blend = Annotated[Real, Field(ge=0, le=100)] | None

_BLEND_IMAGES, _BLEND_SIDE = 32, 256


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

    def split(self, high: Plane, spline: Plane) -> Floats:
        """The bands of detail that are learnt separately."""
        return (high - spline)[None]

    def held_out_count(self) -> int:
        """How many further examples `learn` gets, to measure its error on."""
        return 0

    def grid(self, degradation: Degradation) -> PatchGrid:
        """Patches centred on the low-resolution samples."""
        return PatchGrid(self.patch_size, self.stride, degradation.offset)

    def normalise(self, low: Floats) -> tuple[Floats, Floats, Floats]:
        """Section 2.3: the normalised patches, their divisors, and the gains that undo those."""
        if self.remove_mean:
            low = low - low.mean(axis=1, keepdims=True)
        norms = np.sqrt(np.einsum("ij,ij->i", low, low)) + np.float32(1e-6)
        divisors = norms + np.float32(self.norm_offset)
        return (
            low / divisors[:, None],
            divisors,
            divisors * norms / (norms + np.float32(self.flat_guard)),
        )

    def as_dictionary(self, high: Floats) -> Floats:
        """High parts as they are pasted: without a mean, they cannot change the brightness."""
        return high - high.mean(axis=-1, keepdims=True) if self.remove_mean else high

    def fit(
        self, images: Sequence[Array], degradation: Degradation, rng: np.random.Generator
    ) -> Arrays:
        grid = self.grid(degradation)
        originals = [degradation.crop(image) for image in images]
        splines = [degradation.spline(degradation.apply(high, rng)) for high in originals]
        needed = self.samples + self.held_out_count()
        shuffled = rng.permutation(count_patches(grid, splines, needed))
        numbers = shuffled[: self.samples], shuffled[self.samples : needed]
        corners = zip(*(locate(grid, splines, part) for part in numbers), strict=True)

        def cut(task: tuple[Plane, Plane, tuple[Indices, ...]]) -> list[Floats]:
            high, spline, parts = task
            planes = [grid.pad(plane) for plane in (spline, *self.split(high, spline))]
            return [np.stack([grid.patches(plane, at) for plane in planes]) for at in parts]

        examples = []
        for part in zip(
            *parallel_map(cut, zip(originals, splines, corners, strict=True)), strict=True
        ):
            patches = np.concatenate(part, axis=1)
            low, divisors, _ = self.normalise(patches[0])
            examples.append((low, patches[1:] / divisors[:, None]))
        arrays = self.learn(examples[0], examples[1], rng)
        return arrays | {"fitted_beta": self._fit_beta(arrays, degradation, originals, splines)}

    def _fit_beta(
        self, arrays: Arrays, degradation: Degradation, originals: list[Plane], splines: list[Plane]
    ) -> Floats:
        """The least-squares blending factor on training images, with overlaps simply averaged."""
        grid, period = self.grid(degradation), self.stride * degradation.scale

        def middle(plane: Plane) -> Plane:
            top, left = (max(0, n - _BLEND_SIDE) // (2 * period) * period for n in plane.shape)
            return plane[top : top + _BLEND_SIDE, left : left + _BLEND_SIDE]

        step = -(-len(originals) // _BLEND_IMAGES)
        originals, splines = (
            [middle(p) for p in planes[::step]] for planes in (originals, splines)
        )
        details = parallel_map(self.averaging().detail(arrays, grid), splines)
        triples = zip(details, originals, splines, strict=True)
        agreement = sum(np.vdot(detail, high - spline) for detail, high, spline in triples)
        return as_floats(np.array([agreement / (sum(np.vdot(d, d) for d in details) + 1e-3)]))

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
