"""The paper "Resolution Enhancement by AdaBoost", with the smallest change that makes it work.

For each orientation a boosted classifier judges whether a low patch and a high patch belong
together, and each patch of the input takes the dictionary entry that is judged most probable.

| Paper | Here |
|---|---|
| Xl, and Xh at each orientation (section 2.1) | `AdaBoost.split` |
| The SVD of either part | `Subspace` |
| Eq. 1, the samples Y and their labels c | `AdaBoost.labelled` |
| F, the sum of weak learners (section 2.2) | `boost` and `Stumps` |
| Eq. 2, with eq. 6 | `AdaBoost.search` |
| Eq. 7, and the normalisation | `ExampleMethod` |
| Eq. 8 | `fuse` |
"""

import dataclasses
import operator
from functools import partial
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from patchsr.arrays import Array, Floats, Indices, Plane, as_floats
from patchsr.compute.aligned import pad_rows
from patchsr.compute.products import multiply_rows
from patchsr.compute.threads import parallel_map, parallel_starmap, spans
from patchsr.errors import InputError
from patchsr.imaging.bands import pyramid_bands, pyramid_low_pass, residual_bands
from patchsr.imaging.degradation import Degradation
from patchsr.imaging.fusion import fuse
from patchsr.imaging.patches import PatchGrid
from patchsr.learning.boosting import Stumps, boost
from patchsr.learning.pair_search import PairSearch
from patchsr.learning.scaled_search import ScaledSearch
from patchsr.learning.subspaces import canonical_axes, whitening_axes
from patchsr.methods._base import Arrays, Shapes
from patchsr.methods._examples import Detail, ExampleMethod, Examples, SampleCount
from patchsr.parameters import Flag, Real, Whole, parameters

Bands = Literal["residual", "pyramid"]
LowPart = Literal["spline", "pyramid"]
Norm = Literal["low", "joint"]
Coordinates = Literal["mixed", "concatenated"]
Tolerance = Annotated[Real, Field(ge=0, le=100)]
Dimensions = Annotated[Whole, Field(ge=1, le=400)]

LIMIT = 63
"""Coordinates are whole numbers within this limit."""
_STEPS = 16
"""So many of them make a standard deviation."""
_REDRAWS, _PATCHES_PER_BLOCK = 200, 4096


class Subspace(NamedTuple):
    """The few coordinates that stand for one part of a sample."""

    mean: Floats
    axes: Array

    def coordinates(self, patches: Floats) -> Array:
        return quantise((patches - self.mean) @ self.axes)


@parameters
class AdaBoost(ExampleMethod):
    """Boosted stumps over pairs of patches, with one classifier and dictionary per orientation."""

    orientations: Annotated[Whole, Field(ge=1, le=16)] = 8
    """K: the directions into which the detail is split, each with its own classifier."""
    bands: Bands = "residual"
    """`pyramid` takes the bands of a steerable pyramid; `residual` splits what the spline lacks."""
    high_pass: Flag = True
    """Whether the pyramid's bands also share its residual of the highest frequencies."""
    low_part: LowPart = "spline"
    """What training takes as the low part: the `spline` image, or the `pyramid`'s low pass."""
    norm: Norm = "low"
    """Divide a sample by the norm of its `low` part, or by the `joint` norm of both."""
    coordinates: Coordinates = "mixed"
    """`concatenated` is eq. 1; `mixed` gives the stumps sums and differences of both parts."""
    low_dimensions: Dimensions = 100
    """How many dimensions the SVD keeps of a low part."""
    high_dimensions: Dimensions = 40
    """How many it keeps of a high part."""
    pairs: Dimensions = 24
    """How many canonical coordinates of each part are mixed."""
    whitening_floor: Annotated[Real, Field(ge=1e-12, le=1)] = 1e-5
    """The share of the largest variance that is added to each one before whitening."""
    negative_quantile: Annotated[Real, Field(ge=0, le=0.99)] = 0.75
    """A negative's high part is farther from the true one than this share of random pairs."""
    test_samples: SampleCount = 5000
    """Held-out positions for Fig. 1; each gives a positive and a negative sample."""
    rounds: Annotated[Whole, Field(ge=1, le=1_000_000)] = 20000
    """S: the stumps of each classifier."""
    b: Tolerance = 0.0
    """The tolerance of eq. 8; 0 fuses overlapping patches by their mean."""

    title = "AdaBoost"
    inference_only = ("beta", "b")
    when_absent = (("high_pass", False), ("low_part", "spline"), ("norm", "low"))

    def __post_init__(self) -> None:
        super().__post_init__()
        fewest = min(self.low_dimensions, self.high_dimensions)
        if self.coordinates == "mixed" and self.pairs > fewest:
            raise InputError(f"pairs={self.pairs}: more than low_dimensions or high_dimensions")
        if self.bands == "pyramid" and self.orientations < 2:
            raise InputError("orientations=1: a steerable pyramid needs at least 2")
        if self.norm == "joint" and (self.coordinates == "mixed" or self.norm_offset):
            raise InputError("norm=joint: needs concatenated coordinates and a norm_offset of 0")

    @property
    def heavy(self) -> bool:
        entries = self.orientations * self.samples  # The search is slow even after few rounds.
        return entries > 10**4 or entries * self.rounds > 10**8

    @property
    def idle(self) -> tuple[str, ...]:
        is_used = {"pairs": self.coordinates == "mixed", "high_pass": self.bands == "pyramid"}
        return tuple(name for name in is_used if not is_used[name])

    @property
    def width(self) -> int:
        """The number of coordinates of either part; the shorter part ends in zeros."""
        longer = max(self.low_dimensions, self.high_dimensions)
        return min(self.pairs if self.coordinates == "mixed" else longer, self.patch_size**2)

    def held_out_count(self) -> int:
        return self.test_samples

    def averaging(self) -> "AdaBoost":
        return dataclasses.replace(self, b=0.0)

    # Training

    def split(self, original: Plane, spline: Plane) -> tuple[Plane, Floats]:
        low = spline if self.low_part == "spline" else pyramid_low_pass(original)
        if self.bands == "pyramid":
            return low, pyramid_bands(original, self.orientations, self.high_pass)
        return low, residual_bands(original - spline, self.orientations)

    def learn(self, examples: Examples, held_out: Examples, rng: np.random.Generator) -> Arrays:
        low_space = self._svd(examples.low, self.low_dimensions)
        learn_one = partial(self._learn_orientation, examples, held_out, low_space)
        orientations, rngs = range(self.orientations), rng.spawn(self.orientations)
        parts = parallel_starmap(learn_one, orientations, rngs, label="orientations")
        stacked = {name: np.stack([part[name] for part in parts]) for name in parts[0]}
        return stacked | {"low_mean": low_space.mean}

    def _learn_orientation(
        self,
        examples: Examples,
        held_out: Examples,
        low_space: Subspace,
        orientation: int,
        rng: np.random.Generator,
    ) -> Arrays:
        low, high = examples.low, examples.high[orientation]
        normalised_high = high * self.joint_factors(high)[:, None]
        high_space = self._svd(normalised_high, self.high_dimensions)

        low_axes, high_axes = low_space.axes, high_space.axes
        if self.coordinates == "mixed":  # Our change: turn both until they correlate in pairs.
            low_axes, high_axes = canonical_axes(
                low - low_space.mean, low_axes, high - high_space.mean, high_axes, self.width
            )
        low_space = low_space._replace(axes=_widened(low_axes, self.width))
        high_space = high_space._replace(axes=_widened(high_axes, self.width))

        training = self.labelled(low, high, low_space, high_space, rng)
        test = self.labelled(held_out.low, held_out.high[orientation], low_space, high_space, rng)
        stumps = boost(*training, self.rounds)
        return stumps._asdict() | {
            "low_axes": as_floats(low_space.axes),
            "keys": high_space.coordinates(normalised_high),
            "dictionary": self.as_dictionary(high),
            "train_error": stumps.error_curve(*training),
            "test_error": stumps.error_curve(*test),
        }

    def _svd(self, patches: Floats, dimensions: int) -> Subspace:
        mean = patches.mean(axis=0)
        return Subspace(mean, whitening_axes(patches - mean, dimensions, self.whitening_floor))

    def joint_factors(self, high: Floats) -> Floats:
        """For each high part, what brings a sample of it and any low part to the chosen norm."""
        if self.norm == "low":
            return np.ones(len(high), np.float32)
        return 1 / np.sqrt(1 + np.square(self.as_dictionary(high)).sum(axis=1))

    def labelled(
        self,
        low: Floats,
        high: Floats,
        low_space: Subspace,
        high_space: Subspace,
        rng: np.random.Generator,
    ) -> tuple[Array, Array]:
        """Eq. 1: each low part with its own high part (+1), and then with another's (-1)."""
        factors = self.joint_factors(high)[:, None]
        keys = high_space.coordinates(high * factors)
        own = np.arange(len(high))
        others = _negatives(high - high_space.mean, self.negative_quantile, rng)
        samples = [
            np.hstack(self.features(low_space.coordinates(low * factors[partner]), keys[partner]))
            for partner in (own, others)
        ]
        return np.vstack(samples), np.repeat([1, -1], len(low))

    def features(self, low: Array, high: Array) -> tuple[Array, Array]:
        """The two halves of a sample. Eq. 1 has (low, high), which stumps cannot relate."""
        return (low - high, low + high) if self.coordinates == "mixed" else (low, high)

    # The model

    def shapes(self, degradation: Degradation) -> Shapes:
        k, pixels = self.orientations, self.patch_size**2
        by_round = (*Stumps._fields, "train_error", "test_error")
        return (
            super().shapes(degradation)
            | dict.fromkeys(by_round, (k, self.rounds))
            | {
                "low_mean": (pixels,),
                "low_axes": (k, pixels, self.width),
                "keys": (k, self.samples, self.width),
                "dictionary": (k, self.samples, pixels),
            }
        )

    def check_arrays(self, arrays: Arrays) -> None:
        if not 0 <= arrays["features"].min() <= arrays["features"].max() < 2 * self.width:
            raise InputError("a stump tests a feature that does not exist")

    def stumps(self, arrays: Arrays, orientation: int) -> Stumps:
        """The classifier of one orientation."""
        features, thresholds, alphas = (arrays[name][orientation] for name in Stumps._fields)
        return Stumps(features.astype(np.int64), thresholds.astype(np.int64), alphas)

    # Restoring

    def queries(self, arrays: Arrays, low: Floats) -> Array:
        """The coordinates (orientations, count, width) of normalised low patches.

        Under a joint norm they still depend on the entry, so they stay uncentred and unrounded.
        """
        axes, is_joint = pad_rows(np.hstack(list(arrays["low_axes"]))), self.norm == "joint"
        flat = multiply_rows(low if is_joint else low - arrays["low_mean"], axes)
        flat = flat[:, : self.orientations * self.width]
        flat = _STEPS * flat if is_joint else quantise(flat)
        return flat.reshape(len(low), self.orientations, -1).swapaxes(0, 1)

    def search(self, arrays: Arrays, orientation: int) -> PairSearch | ScaledSearch:
        """Eq. 2, from `queries + LIMIT`. Eq. 6 rises with the summed votes, so maximise those."""
        values = np.arange(-2 * LIMIT, 2 * LIMIT + 1)
        votes = self.stumps(arrays, orientation).steps(2 * self.width, values)
        first_votes, second_votes = np.split(votes, 2)
        keys = arrays["keys"][orientation].clip(-LIMIT, LIMIT).astype(np.int64)
        if self.norm == "joint":
            centre = _STEPS * arrays["low_mean"] @ arrays["low_axes"][orientation]
            high_votes = second_votes[np.arange(self.width), keys - values[0]].sum(axis=1)
            factors = self.joint_factors(arrays["dictionary"][orientation])
            return ScaledSearch(first_votes[:, LIMIT:-LIMIT], centre, factors, high_votes)
        first, second = self.features(*np.mgrid[-LIMIT : LIMIT + 1, -LIMIT : LIMIT + 1])
        tables = first_votes[:, first - values[0]] + second_votes[:, second - values[0]]
        return PairSearch(tables, keys + LIMIT)

    def detail(self, arrays: Arrays, grid: PatchGrid) -> Detail:
        searches = parallel_map(partial(self.search, arrays), range(self.orientations))
        return partial(self._estimate_detail, arrays, grid, searches)

    def _estimate_detail(
        self, arrays: Arrays, grid: PatchGrid, searches: list, spline: Plane
    ) -> Plane:
        """The sum in eq. 7: at each orientation the best entries, fused by eq. 8."""
        padded = grid.pad(spline)
        corners = grid.corners(padded)
        blocks = [corners[some] for some in spans(len(corners), _PATCHES_PER_BLOCK)]
        chosen = parallel_map(partial(self._choose, arrays, grid, searches, padded), blocks)
        entries, gains = (np.concatenate(parts, axis=-1) for parts in zip(*chosen, strict=True))
        fuse_band = partial(fuse, grid, spline.shape, gains=gains, b=self.b)
        return np.sum(parallel_starmap(fuse_band, arrays["dictionary"], entries), axis=0)

    def _choose(
        self, arrays: Arrays, grid: PatchGrid, searches: list, padded: Plane, corners: Indices
    ) -> tuple[Indices, Floats]:
        """For some patches, the best entry at each orientation, and what to multiply it by."""
        low = self.normalise(grid.patches(padded, corners))
        queries = self.queries(arrays, low.patches) + LIMIT
        entries = parallel_starmap(operator.call, searches, queries)
        return np.stack(entries), low.gains


def _widened(axes: Array, width: int) -> Array:
    return np.pad(axes, [(0, 0), (0, width - axes.shape[1])])


def quantise(whitened: Array) -> Array:
    """Round whitened coordinates to the whole numbers that the stumps see."""
    return np.rint(_STEPS * whitened).clip(-LIMIT, LIMIT).astype(np.int8)


def _negatives(high: Floats, quantile: float, rng: np.random.Generator) -> Indices:
    """For each patch another one, redrawn until it is farther than `quantile` of random pairs."""

    def draw(own: Indices) -> tuple[Indices, Array]:
        others = (own + rng.integers(1, len(high), len(own))) % len(high)
        differences = high[own] - high[others]
        return others, np.einsum("ij,ij->i", differences, differences)

    others, distances = draw(np.arange(len(high)))
    least = np.quantile(distances, quantile)
    for _ in range(_REDRAWS):
        near = np.flatnonzero(distances < least)
        others[near], distances[near] = draw(near)
    return others
