"""The dual-dictionary idea carried further: many stages, each learning what the last one missed.

| Step | Where |
|---|---|
| Draw fresh copies of the training images, and run the stages so far | `_draw_copies` |
| Learn the stage's bases and its tree of anchors | `_fit_routing` |
| Fit a regressor for each leaf, and refit them on the averaged image | `_refitting.py` |
| Predict every patch in every view, and average | `_stage.py` |
| Project onto the observation, and leave hints for the next stage | `_step` |
"""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from patchsr.arrays import Array, Floats, Plane, as_floats
from patchsr.compute.aligned import pad_rows
from patchsr.compute.threads import parallel_map
from patchsr.errors import InputError
from patchsr.imaging.augmentation import Augmenter
from patchsr.imaging.degradation import Degradation
from patchsr.imaging.features import FILTER_HALO
from patchsr.imaging.patch_search import CELLS, PatchSearch
from patchsr.imaging.patches import PatchGrid
from patchsr.imaging.similarity import WIDTHS, similar_minus_own
from patchsr.imaging.symmetry import even_or_odd_axes
from patchsr.learning.anchored import AnchorTree, contrast_thresholds, learn_anchors
from patchsr.methods._base import Arrays, Method, Restore, Shapes
from patchsr.methods._copies import Copy, feature_basis, hint_basis, relative_weight, sample_patches
from patchsr.methods._refitting import StageFit
from patchsr.methods._sampling import count_patches
from patchsr.methods._stage import Bases, Stage
from patchsr.parameters import Flag, Real, Share, Whole, parameters
from patchsr.progress import track

Stages = Annotated[Whole, Field(ge=1, le=32)]
Branches = Annotated[
    tuple[Annotated[Whole, Field(ge=1, le=256)], ...], Field(min_length=1, max_length=4)
]
Contrasts = Annotated[Whole, Field(ge=1, le=16)]
Dimensions = Annotated[Whole, Field(ge=1, le=128)]
Samples = Annotated[Whole, Field(ge=1000, le=10**9)]
Views = Annotated[Whole, Field(ge=1, le=8)]
Refits = Annotated[Whole, Field(ge=0, le=16)]
Matches = Annotated[Whole, Field(ge=0, le=64)]
Side = Annotated[Whole, Field(ge=64, le=2048)]
Zoom = Annotated[Real, Field(ge=0.1, le=1)]
Shrinkage = Annotated[Real, Field(gt=0, le=1e9)]
Damping = Annotated[Real, Field(gt=0, le=1)]
Step = Callable[[Plane, Sequence[Plane], Plane], tuple[Plane, list[Plane]]]
"""From an estimate, its hints and the observation, to the next estimate and its hints."""
Observe = Callable[[Plane, np.random.Generator], tuple[Plane, Plane]]
"""From a crop to the target of training and its observation."""

_MOST_SUMS = 2**28
_MOST_PIXELS = 2**29
_MOST_REPEATS = 256
"""More copies of one patch than this teach nothing new."""
_CLUSTERED_PER_ANCHOR = 150
_COPIES_PER_DRAW = 32


@parameters
class Cascade(Method):
    """The preset `best`."""

    stages: Stages = 5
    """How many stages follow one another."""
    branches: Branches = (32, 32)
    """The branches of the tree of anchors, at each level."""
    contrasts: Contrasts = 3
    """The classes of patch contrast, each with regressors of its own."""
    dimensions: Dimensions = 32
    """The principal components of the features that are kept."""
    routed: Dimensions = 16
    """How many of those, at most, the tree looks at."""
    outputs: Dimensions | None = 32
    """The most principal components of a patch that are predicted; `null` predicts its pixels."""
    span: Annotated[Whole, Field(ge=1, le=6)] = 2
    """The side of a patch, in low-resolution pixels."""
    views: Views = 8
    """The flips and turns that each stage averages over."""
    projection: Flag = True
    """Project the estimate onto the observation after each stage."""
    similar: Matches = 12
    """How many similar patches give hints to the next stage."""
    search_radius: Annotated[Whole, Field(ge=1, le=32)] = 15
    """How far away they are sought, in high-resolution pixels."""
    last_update: Flag = True
    """Give what a stage changed to the next as a hint."""
    hints: Dimensions = 32
    """The most principal components of all hints that are kept."""
    samples: Samples = 10_000_000
    """The patches in the fresh copies of the images that each stage trains on."""
    copy_side: Side = 384
    """The longest side of a copy. Each draws its own degradation."""
    smallest_zoom: Zoom = 0.5
    """How far the copies are reduced at most."""
    rotated: Share = 0.6
    """The share of copies that are turned by any angle and slightly stretched."""
    synthetic: Share = 0.1
    """The share of copies that are overlapping shapes instead."""
    strokes: Share = 0.0
    """The share that are small strokes on a plain ground, as in a drawing or in print."""
    weighting: Flag = True
    """Count each copy's error relative to its own, as a mean of PSNR does."""
    shrinkage: Shrinkage = 500.0
    """How many samples the parent's regressor counts for."""
    isotropy: Annotated[Real, Field(ge=0, le=100)] = 0.03
    """The share of the features' mean power that this ridge has in every direction."""
    noise_floor: Annotated[Real, Field(ge=0, le=100)] = 0.05
    """The grey levels of noise that the regressors expect in every feature."""
    refits: Refits = 3
    """How often the regressors are fitted again to what the averaged image still lacks."""
    refit_shrinkage: Shrinkage = 2000.0
    """`shrinkage`, in those refits."""
    damping: Damping = 0.75
    """The share of its update that each stage after the first applies."""

    when_absent = (
        ("noise_floor", 0.0),
        ("routed", 128),
        ("outputs", None),
        ("similar", 0),
        ("last_update", False),
        ("rotated", 0.0),
        ("synthetic", 0.0),
        ("weighting", False),
        ("isotropy", 0.0),
        ("refits", 0),
        ("damping", 1.0),
    )

    @property
    def heavy(self) -> bool:
        return self.stages * self.samples > 10**7

    @property
    def idle(self) -> tuple[str, ...]:
        is_used = {
            "refit_shrinkage": self.refits,
            "search_radius": self.similar and self.stages > 1,
            "hints": self._planes(self.stages - 1),
        } | dict.fromkeys(["similar", "last_update", "damping"], self.stages > 1)
        return tuple(name for name in is_used if not is_used[name])

    def check(self, degradation: Degradation) -> None:
        if self.synthetic + self.strokes > 1:
            raise InputError(
                f"strokes={self.strokes}: with synthetic, that is more than all copies"
            )
        leaves = math.prod(self.branches) * self.contrasts
        inputs = max(16, self.dimensions + self._hints(self.stages - 1, degradation))
        if leaves * inputs * (inputs + self._outputs(degradation)) > _MOST_SUMS:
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
        def observe(high: Plane, own_rng: np.random.Generator) -> tuple[Plane, Plane]:
            return high, degradation.apply(high, own_rng)

        arrays: Arrays = {}
        for number in track(range(self.stages), "stages"):
            # Copies must be fresh: on their own, earlier stages look better than they are.
            steps = self._steps(arrays, number, degradation)
            copies = self._draw_copies(images, steps, degradation, observe, rng)
            arrays |= self._fit_routing(number, copies, degradation, rng)
            arrays |= self._fit_regressors(number, copies, arrays, degradation)
            del copies
        return arrays

    def _draw_copies(
        self,
        images: Sequence[Array],
        steps: Sequence[Step],
        degradation: Degradation,
        observe: Observe,
        rng: np.random.Generator,
        share: float = 1,
    ) -> list[Copy]:
        grid = self.grid(degradation)
        patches = count_patches(grid, images, math.prod(self.branches))
        samples = min(self.samples, _MOST_REPEATS * patches)
        if samples * degradation.scale**2 > _MOST_PIXELS:
            raise InputError(
                f"samples={self.samples}: the copies are kept in memory, so at this scale the "
                f"limit is {_MOST_PIXELS // degradation.scale**2}"
            )
        augmenter = self._augmenter(images, grid.size + 2 * degradation.scale, self.copy_side)

        def draw(own_rng: np.random.Generator) -> Copy:
            high, low = observe(degradation.crop(augmenter.draw(own_rng)), own_rng)
            estimate, hints = self._run(steps, low, degradation)
            small_hints = [plane.astype(np.float16) for plane in hints]  # Copies fill the memory.
            weight = relative_weight(high, estimate) if self.weighting else 1.0
            return Copy(high.astype(np.uint8), low, estimate, small_hints, weight)

        copies: list[Copy] = []
        lacking = share * samples
        while lacking > 0:
            drawn = parallel_map(draw, rng.spawn(math.ceil(share * _COPIES_PER_DRAW)))
            lacking -= sum(copy.low.size for copy in drawn)
            copies += drawn
        return copies

    def _augmenter(self, images: Sequence[Array], least_side: int, largest_side: int) -> Augmenter:
        variety = self.smallest_zoom, self.rotated, self.synthetic, self.strokes
        return Augmenter(images, least_side, largest_side, *variety)

    def _sample(self, copies: list[Copy], degradation: Degradation) -> list[Floats]:
        clustered = _CLUSTERED_PER_ANCHOR * max(256, math.prod(self.branches))
        return sample_patches(copies, self.grid(degradation), clustered)

    def _fit_routing(
        self, number: int, copies: list[Copy], degradation: Degradation, rng: np.random.Generator
    ) -> Arrays:
        """A stage's bases and anchors."""
        windows, errors, hints = self._sample(copies, degradation)
        features = feature_basis(windows, self.grid(degradation))
        arrays = {"features": as_floats(features[0, :, : self.dimensions])}
        if self.outputs:
            arrays["outputs"] = as_floats(even_or_odd_axes(errors)[0, :, : self.outputs])
        if self._planes(number):
            arrays["hints"] = as_floats(hint_basis(hints)[..., : self.hints])
        levels = learn_anchors(windows @ arrays["features"][:, : self.routed], self.branches, rng)
        arrays |= {f"anchors{depth}_": level for depth, level in enumerate(levels)}
        return {f"{name}{number}": array for name, array in arrays.items()}

    def _fit_regressors(
        self, number: int, copies: list[Copy], routing: Arrays, degradation: Degradation
    ) -> Arrays:
        """A stage's classes of contrast, and the regressor of each leaf."""
        windows, features = self._sample(copies, degradation)[0], routing[f"features{number}"]
        thresholds = contrast_thresholds(windows @ features[:, : self.routed], self.contrasts)
        arrays: Arrays = {f"thresholds{number}": thresholds}

        stage = self._stage(routing | arrays, number, degradation)
        project = functools.partial(self._project, degradation=degradation)
        fit = StageFit(stage, [*self.branches, self.contrasts], copies, project)
        shrinkages = [self.shrinkage, *[self.refit_shrinkage] * self.refits]
        regressors = fit.refitted(shrinkages, self.noise_floor**2, self.isotropy)
        regressors *= self.damping if number else 1

        stored = regressors.clip(-6e4, 6e4).astype(np.float16)
        arrays[f"regressors{number}"] = stored[:, : features.shape[1]].copy()
        if self._planes(number):
            arrays[f"hint_regressors{number}"] = stored[:, features.shape[1] :].copy()
        return arrays

    def shapes(self, degradation: Degradation) -> Shapes:
        grid, leaves = self.grid(degradation), math.prod(self.branches) * self.contrasts
        pixels, outputs = grid.size**2, self._outputs(degradation)
        shapes: Shapes = {}
        for stage in range(self.stages):
            shapes[f"features{stage}"] = grid.window**2, "dimensions"
            shapes[f"thresholds{stage}"] = (self.contrasts - 1,)
            shapes[f"regressors{stage}"] = leaves, "dimensions", outputs
            for depth, count in enumerate(self.branches):
                nodes = math.prod(self.branches[:depth])
                shapes[f"anchors{depth}_{stage}"] = nodes, "routed", count
            if self.outputs:
                shapes[f"outputs{stage}"] = pixels, outputs
            if hints := self._hints(stage, degradation):
                shapes[f"hints{stage}"] = self._planes(stage), pixels, hints
                shapes[f"hint_regressors{stage}"] = leaves, hints, outputs
        return shapes

    def check_arrays(self, arrays: Arrays) -> None:
        if arrays["anchors0_0"].shape[1] > arrays["features0"].shape[1]:
            raise InputError("the anchors have more dimensions than the features")

    def restorer(self, arrays: Arrays, degradation: Degradation) -> Restore:
        steps = self._steps(arrays, self.stages, degradation)
        return functools.partial(self._restore, steps, degradation)

    def reach(self, degradation: Degradation) -> int:
        # Each stage's own margin is generous, and covers part of the projection's.
        beyond = max(8, degradation.projection_reach - 7) if self.projection else 0
        searched = self.search_radius // degradation.scale + CELLS if self.similar else 0
        return beyond + (self.stages + 1) * (self.span + 2) + searched * (self.stages > 1)

    def _restore(self, steps: Sequence[Step], degradation: Degradation, low: Plane) -> Plane:
        estimate, _ = self._run(steps, low, degradation)
        return estimate.clip(0, 255, out=estimate)

    def _run(
        self, steps: Sequence[Step], low: Plane, degradation: Degradation
    ) -> tuple[Plane, list[Plane]]:
        estimate, hints = self._project(degradation.bicubic(low), low, degradation), list[Plane]()
        for step in steps:
            estimate, hints = step(estimate, hints, low)
        return estimate, hints

    def _project(self, estimate: Plane, low: Plane, degradation: Degradation) -> Plane:
        return degradation.project(estimate, low) if self.projection else estimate

    def _stage(self, arrays: Arrays, number: int, degradation: Degradation) -> Stage:
        grid = self.grid(degradation)
        bases = Bases(
            arrays[f"features{number}"][None],
            arrays.get(f"outputs{number}", np.eye(grid.size**2))[None],
            arrays.get(f"hints{number}", np.empty((0, grid.size**2, 0))),
        )
        levels = [arrays[f"anchors{depth}_{number}"] for depth in range(len(self.branches))]
        return Stage(grid, bases, AnchorTree(arrays[f"thresholds{number}"], levels), self.views)

    def _steps(self, arrays: Arrays, count: int, degradation: Degradation) -> list[Step]:
        return [self._step(arrays, number, degradation) for number in range(count)]

    def _step(self, arrays: Arrays, number: int, degradation: Degradation) -> Step:
        stage = self._stage(arrays, number, degradation)
        names = [f"regressors{number}", f"hint_regressors{number}"]
        regressors = pad_rows(np.hstack([arrays[name] for name in names if name in arrays]))
        search = self.similar and PatchSearch(degradation.scale, self.search_radius, self.similar)

        def step(estimate: Plane, hints: Sequence[Plane], low: Plane) -> tuple[Plane, list[Plane]]:
            better = stage.update(estimate, hints, regressors)
            better += estimate
            better = self._project(better.clip(0, 255, out=better), low, degradation)
            next_hints = []
            if number + 1 < self.stages:
                next_hints += similar_minus_own(better, search) if search else []
                next_hints += [better - estimate] if self.last_update else []
            return better, next_hints

        return step

    def _planes(self, stage: int) -> int:
        """How many planes of hints a stage gets."""
        return len(WIDTHS) * bool(self.similar) + self.last_update if stage else 0

    def _hints(self, stage: int, degradation: Degradation) -> int:
        return min(self.hints, self._planes(stage) * self.grid(degradation).size ** 2)

    def _outputs(self, degradation: Degradation) -> int:
        pixels = self.grid(degradation).size ** 2
        return min(self.outputs or pixels, pixels)
