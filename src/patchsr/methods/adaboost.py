"""The paper "Resolution Enhancement by AdaBoost", with the smallest change that makes it work.

For each orientation a boosted classifier judges whether a low patch and a high patch belong
together, and each patch of the input takes the dictionary entry that is judged most probable.
"""

import dataclasses
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from patchsr.arrays import Array, Floats, Indices, Plane, as_floats
from patchsr.compute.products import multiply_rows
from patchsr.compute.simd import pad_rows
from patchsr.compute.threads import parallel_map, spans
from patchsr.errors import InputError
from patchsr.imaging.bands import pyramid_bands, residual_bands
from patchsr.imaging.degradation import Degradation
from patchsr.imaging.fusion import fuse
from patchsr.imaging.patches import PatchGrid
from patchsr.learning.boosting import Stumps, boost
from patchsr.learning.pair_search import PairSearch
from patchsr.learning.subspaces import canonical_axes, whitening_axes
from patchsr.methods._base import Arrays, Shapes
from patchsr.methods._examples import Detail, ExampleMethod, Examples, SampleCount
from patchsr.parameters import Real, Whole, parameters

Bands = Literal["residual", "pyramid"]
Coordinates = Literal["mixed", "concatenated"]
Tolerance = Annotated[Real, Field(ge=0, le=100)]
Dimensions = Annotated[Whole, Field(ge=1, le=400)]

LIMIT = 63
"""Coordinates are whole numbers within this limit, at 16 to a standard deviation."""
_REDRAWS = 200


@parameters
class AdaBoost(ExampleMethod):
    """Boosted stumps over pairs of patches, with one classifier and dictionary per orientation."""

    orientations: Annotated[Whole, Field(ge=1, le=16)] = 8
    """K: the directions into which the detail is split, each with its own classifier."""
    bands: Bands = "residual"
    """`pyramid` takes the bands of a steerable pyramid; `residual` splits what the spline lacks."""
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

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.coordinates == "mixed" and self.pairs > min(
            self.low_dimensions, self.high_dimensions
        ):
            raise InputError(f"pairs={self.pairs}: more than low_dimensions or high_dimensions")
        if self.bands == "pyramid" and self.orientations < 2:
            raise InputError("orientations=1: a steerable pyramid needs at least 2")

    @property
    def heavy(self) -> bool:
        return self.orientations * self.rounds * self.samples > 10**8

    @property
    def idle(self) -> tuple[str, ...]:
        return () if self.coordinates == "mixed" else ("pairs",)

    @property
    def width(self) -> int:
        """The number of coordinates of either part; the shorter part ends in zeros."""
        longer = max(self.low_dimensions, self.high_dimensions)
        return min(self.pairs if self.coordinates == "mixed" else longer, self.patch_size**2)

    def features(self, low: Array, high: Array) -> tuple[Array, Array]:
        """The two halves of a sample. Eq. 1 has (low, high), which stumps cannot relate."""
        return (low - high, low + high) if self.coordinates == "mixed" else (low, high)

    def split(self, high: Plane, spline: Plane) -> Floats:
        if self.bands == "pyramid":
            return pyramid_bands(high, self.orientations)
        return residual_bands(high - spline, self.orientations)

    def held_out_count(self) -> int:
        return self.test_samples

    def averaging(self) -> "AdaBoost":
        return dataclasses.replace(self, b=0.0)

    def learn(self, examples: Examples, held_out: Examples, rng: np.random.Generator) -> Arrays:
        low_mean = examples[0].mean(axis=0)
        lows = examples[0] - low_mean, held_out[0] - low_mean
        whitened_low = whitening_axes(lows[0], self.low_dimensions, self.whitening_floor)

        def learn_orientation(task: tuple[Floats, Floats, np.random.Generator]) -> Arrays:
            high, held_out_high, own_rng = task
            highs = high - high.mean(axis=0), held_out_high - high.mean(axis=0)
            low_axes = whitened_low
            high_axes = whitening_axes(highs[0], self.high_dimensions, self.whitening_floor)
            if self.coordinates == "mixed":
                low_axes, high_axes = canonical_axes(
                    lows[0], low_axes, highs[0], high_axes, self.width
                )
            low_axes, high_axes = (
                np.pad(a, [(0, 0), (0, self.width - a.shape[1])]) for a in (low_axes, high_axes)
            )
            training, test = (
                self._labelled(quantise(x @ low_axes), quantise(y @ high_axes), y, own_rng)
                for x, y in zip(lows, highs, strict=True)
            )
            stumps = boost(*training, self.rounds)
            return stumps._asdict() | {
                "low_axes": as_floats(low_axes),
                "keys": quantise(highs[0] @ high_axes),
                "dictionary": self.as_dictionary(high),
                "train_error": stumps.error_curve(*training),
                "test_error": stumps.error_curve(*test),
            }

        tasks = zip(examples[1], held_out[1], rng.spawn(self.orientations), strict=True)
        parts = parallel_map(learn_orientation, tasks, "orientations")
        return {name: np.stack([part[name] for part in parts]) for name in parts[0]} | {
            "low_mean": low_mean
        }

    def _labelled(
        self, low: Array, high: Array, high_patches: Floats, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        """Eq. 1: each low part with its own high part (+1) and with another's (-1)."""
        others = _negatives(high_patches, self.negative_quantile, rng)
        samples = np.vstack([np.hstack(self.features(low, part)) for part in (high, high[others])])
        return samples, np.repeat([1, -1], len(low))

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

    def queries(self, arrays: Arrays, low: Floats) -> Array:
        """The coordinates (orientations, count, width) of normalised low patches."""
        axes = pad_rows(np.hstack(list(arrays["low_axes"])))
        flat = multiply_rows(as_floats(low - arrays["low_mean"]), axes)
        whole = quantise(flat[:, : self.orientations * self.width])
        return whole.reshape(len(low), self.orientations, -1).swapaxes(0, 1)

    def search(self, arrays: Arrays, orientation: int) -> PairSearch:
        """Eq. 2. The probability of eq. 6 rises with the summed votes, so maximise those."""
        values = np.arange(-2 * LIMIT, 2 * LIMIT + 1)
        steps = self.stumps(arrays, orientation).steps(2 * self.width, values)
        first, second = self.features(*np.mgrid[-LIMIT : LIMIT + 1, -LIMIT : LIMIT + 1])
        tables = steps[: self.width, first - values[0]] + steps[self.width :, second - values[0]]
        return PairSearch(
            tables, arrays["keys"][orientation].clip(-LIMIT, LIMIT).astype(np.int64) + LIMIT
        )

    def detail(self, arrays: Arrays, grid: PatchGrid) -> Detail:
        orientations = range(self.orientations)
        searches = parallel_map(lambda k: self.search(arrays, k), orientations)

        def estimate(spline: Plane) -> Plane:
            padded = grid.pad(spline)
            corners = grid.corners(padded)

            def describe(some: slice) -> tuple[Array, Floats]:
                low, _, gains = self.normalise(grid.patches(padded, corners[some]))
                return self.queries(arrays, low) + LIMIT, gains

            blocks = parallel_map(describe, spans(len(corners), 1024))
            gains = np.concatenate([block_gains for _, block_gains in blocks])

            def band(k: int) -> Plane:
                entries = searches[k](np.concatenate([queries[k] for queries, _ in blocks]))
                return fuse(grid, spline.shape, arrays["dictionary"][k], entries, gains, self.b)

            return np.sum(parallel_map(band, orientations), axis=0)

        return estimate


def quantise(whitened: Array) -> Array:
    """Round whitened coordinates to the whole numbers that the stumps see."""
    return np.rint(16 * whitened).clip(-LIMIT, LIMIT).astype(np.int8)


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
