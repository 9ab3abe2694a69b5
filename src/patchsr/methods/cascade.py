"""The dual-dictionary idea carried further: many stages, each learning what the last one missed.

A stage is anchored regression on the features of `dual`. Between stages the estimate is projected
onto the observation, and every stage trains on fresh copies of the images.
"""

import dataclasses
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from patchsr.arrays import Array, Floats, Indices, Plane
from patchsr.compute.products import multiply_chosen
from patchsr.compute.simd import pad_rows
from patchsr.compute.threads import parallel_map
from patchsr.errors import InputError
from patchsr.imaging.augmentation import Augmenter
from patchsr.imaging.degradation import Degradation
from patchsr.imaging.features import FILTER_HALO, principal_features
from patchsr.imaging.patches import PatchGrid, Predict, WindowFeatures
from patchsr.learning.anchored import AnchorTree, NormalEquations
from patchsr.methods._base import Arrays, Method, Restore, Shapes
from patchsr.methods._sampling import count_patches
from patchsr.parameters import Flag, Real, Whole, parameters
from patchsr.progress import track

Stages = Annotated[Whole, Field(ge=1, le=32)]
Branches = Annotated[
    tuple[Annotated[Whole, Field(ge=1, le=256)], ...], Field(min_length=1, max_length=4)
]
Contrasts = Annotated[Whole, Field(ge=1, le=16)]
Samples = Annotated[Whole, Field(ge=1000, le=10**9)]
Views = Annotated[Whole, Field(ge=1, le=8)]
Take = Callable[[Plane, Plane, Indices], tuple[Array, ...]]
"""From a padded estimate, its padded error and patch corners, to arrays with a row per patch."""

_MOST_SUMS = 2**28
_MOST_REPEATS = 256
"""More copies of one patch than this teach nothing new."""
_CLUSTERED_PER_ANCHOR = 150
_CROPS_PER_BATCH = 16


@parameters
class Cascade(Method):
    """The preset `best`."""

    stages: Stages = 8
    """How many stages follow one another."""
    branches: Branches = (32, 32)
    """The branches of the tree of anchors, at each level."""
    contrasts: Contrasts = 3
    """The classes of patch contrast, each with regressors of its own."""
    dimensions: Annotated[Whole, Field(ge=1, le=128)] = 32
    """The principal components of the features that are kept."""
    span: Annotated[Whole, Field(ge=1, le=6)] = 2
    """The side of a patch, in low-resolution pixels."""
    samples: Samples = 12_000_000
    """The fresh patches that each stage trains on."""
    shrinkage: Annotated[Real, Field(gt=0, le=1e9)] = 100.0
    """How many samples the parent's regressor counts for."""
    noise_floor: Annotated[Real, Field(ge=0, le=100)] = 0.05
    """The grey levels of noise that the regressors expect in every feature."""
    smallest_zoom: Annotated[Real, Field(ge=0.1, le=1)] = 0.5
    """How far the copies of the training images are reduced at most."""
    projection: Flag = True
    """Project the estimate onto the observation after each stage."""
    views: Views = 8
    """The flips and turns that each stage averages over."""

    inference_only = ("views",)
    when_absent = (("noise_floor", 0.0),)

    @property
    def heavy(self) -> bool:
        return self.stages * self.samples > 10**7

    def check(self, degradation: Degradation) -> None:
        leaves, dimensions = math.prod(self.branches) * self.contrasts, max(16, self.dimensions)
        if leaves * dimensions * (dimensions + self.grid(degradation).size ** 2) > _MOST_SUMS:
            raise InputError(
                f"branches={list(self.branches)}: with these contrasts, dimensions and span, a "
                "stage's normal equations would pass the limit of 2 GiB"
            )

    def grid(self, degradation: Degradation) -> PatchGrid:
        """Patches `span` input pixels wide, each symmetric about its sample so that it can flip."""
        size = self.span * degradation.scale
        size += round(size - 1 + 2 * degradation.offset) % 2
        return PatchGrid(size, degradation.scale, degradation.offset, FILTER_HALO)

    def fit(
        self, images: Sequence[Array], degradation: Degradation, rng: np.random.Generator
    ) -> Arrays:
        grid = self.grid(degradation)
        patches = count_patches(grid, images, math.prod(self.branches))
        samples = min(self.samples, _MOST_REPEATS * patches)
        augmenter = Augmenter(images, self.smallest_zoom, grid.size + 2 * degradation.scale)
        arrays: Arrays = {}
        for stage in track(range(self.stages), "stages"):
            so_far = dataclasses.replace(self, views=1)._estimator(arrays, degradation, stage)

            def stream(count: int, take: Take, so_far: Restore = so_far) -> Iterator[list[Array]]:
                def copy(own_rng: np.random.Generator) -> tuple[Array, ...]:
                    high = degradation.crop(augmenter.draw(own_rng))
                    estimate = so_far(degradation.apply(high, own_rng))
                    return take(
                        grid.pad(estimate), grid.pad(high - estimate), grid.inner_corners(high)
                    )

                while count > 0:
                    copies = parallel_map(copy, rng.spawn(_CROPS_PER_BATCH))
                    batch = parallel_map(np.concatenate, zip(*copies, strict=True))
                    count -= len(batch[0])
                    yield batch

            learnt = self._fit_stage(stream, samples, grid, rng)
            arrays |= {f"{name}{stage}": array for name, array in learnt.items()}
        return arrays

    def _fit_stage(
        self,
        stream: Callable[[int, Take], Iterator[list[Array]]],
        samples: int,
        grid: PatchGrid,
        rng: np.random.Generator,
    ) -> Arrays:
        def some_windows(estimate: Plane, error: Plane, corners: Indices) -> tuple[Array, ...]:
            return (grid.windows(estimate, corners[::7].copy()),)

        clustered = min(samples // 7, _CLUSTERED_PER_ANCHOR * max(256, math.prod(self.branches)))
        windows = np.concatenate([batch[0] for batch in stream(clustered, some_windows)])
        matrix = principal_features(windows[::3])[0][:, : self.dimensions]
        tree = AnchorTree.learn(
            (windows - windows[:, :1]) @ matrix, self.contrasts, self.branches, rng
        )
        features = WindowFeatures(matrix)

        def examples(estimate: Plane, error: Plane, corners: Indices) -> tuple[Array, ...]:
            signals = features(estimate, corners)
            return signals, grid.patches(error, corners), tree(signals)

        equations = NormalEquations([*self.branches, self.contrasts], matrix.shape[1], grid.size**2)
        for batch in stream(samples, examples):
            equations.add(*batch)
        return {
            "features": matrix.copy(),
            "thresholds": tree.thresholds,
            "regressors": equations.solve(self.shrinkage, self.noise_floor**2)
            .clip(-6e4, 6e4)
            .astype(np.float16),
        } | {f"anchors{depth}_": level for depth, level in enumerate(tree.levels)}

    def shapes(self, degradation: Degradation) -> Shapes:
        grid, leaves = self.grid(degradation), math.prod(self.branches) * self.contrasts
        shapes: Shapes = {}
        for stage in range(self.stages):
            shapes[f"features{stage}"] = grid.window**2, "dimensions"
            shapes[f"thresholds{stage}"] = (self.contrasts - 1,)
            shapes[f"regressors{stage}"] = leaves, "dimensions", grid.size**2
            for depth, count in enumerate(self.branches):
                shapes[f"anchors{depth}_{stage}"] = (
                    math.prod(self.branches[:depth]),
                    "dimensions",
                    count,
                )
        return shapes

    def restorer(self, arrays: Arrays, degradation: Degradation) -> Restore:
        estimate = self._estimator(arrays, degradation, self.stages)

        def restore(low: Plane) -> Plane:
            high = estimate(low)
            return high.clip(0, 255, out=high)

        return restore

    def reach(self, degradation: Degradation) -> int:
        # Each stage's own margin is generous, and covers part of the projection's.
        beyond = max(8, degradation.projection_reach - 7) if self.projection else 0
        return beyond + (self.stages + 1) * (self.span + 2)

    def _estimator(self, arrays: Arrays, degradation: Degradation, stages: int) -> Restore:
        grid = self.grid(degradation)
        predictors = [self._predictor(arrays, stage) for stage in range(stages)]

        def estimate(low: Plane) -> Plane:
            def project(high: Plane) -> Plane:
                return degradation.project(high, low) if self.projection else high

            high = project(degradation.bicubic(low))
            for predict in predictors:
                high = project(grid.add_average(high, predict, self.views))
            return high

        return estimate

    def _predictor(self, arrays: Arrays, stage: int) -> Predict:
        features = WindowFeatures(arrays[f"features{stage}"])
        levels = [arrays[f"anchors{depth}_{stage}"] for depth in range(len(self.branches))]
        tree = AnchorTree(arrays[f"thresholds{stage}"], levels)
        regressors = pad_rows(arrays[f"regressors{stage}"])

        def predict(padded: Plane, corners: Indices) -> Floats:
            signals = features(padded, corners)
            leaves = tree(signals)
            return multiply_chosen(signals, leaves, regressors)

        return predict
