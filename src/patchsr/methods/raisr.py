"""Romano, Isidoro and Milanfar, "RAISR: Rapid and Accurate Image Super Resolution",
IEEE TCI 2017.
"""

import itertools
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from patchsr.arrays import Array, Indices, Plane, as_floats
from patchsr.compute.aligned import pad_rows
from patchsr.compute.products import filter_chosen
from patchsr.compute.threads import parallel_map, spans
from patchsr.errors import InputError
from patchsr.imaging.degradation import Degradation
from patchsr.imaging.patches import PatchGrid, turn
from patchsr.imaging.resampling import gaussian_blur
from patchsr.learning.normal_equations import NormalEquations
from patchsr.methods._base import Arrays, Method, Restore, Shapes
from patchsr.methods._sampling import count_patches
from patchsr.parameters import Flag, Real, Whole, parameters
from patchsr.progress import track

Classes = Annotated[Whole, Field(ge=1, le=8)]

_BATCH, _PIECE = 2**18, 2**12
"""Patches that are summed together, and those that are cut together, which stay in the cache."""


@parameters
class Raisr(Method):
    """Filters the bilinear image, at each pixel by the filter that its gradients hash to."""

    patch_size: Annotated[Whole, Field(ge=3, le=15)] = 11
    """The side of a filter, which is odd."""
    angles: Annotated[Whole, Field(ge=1, le=32)] = 24
    """The classes of the gradients' direction."""
    strengths: Classes = 3
    """The classes of their strength."""
    coherences: Classes = 3
    """The classes of how well they agree."""
    shrinkage: Annotated[Real, Field(gt=0, le=1e9)] = 3.0
    """How many samples the filter of all classes together counts for in each one."""
    blending: Flag = True
    """Go back toward the bilinear image as far as filtering changed the census transform."""

    title = "RAISR"
    inference_only = ("blending",)

    def check(self, degradation: Degradation) -> None:
        if self.patch_size % 2 == 0:
            raise InputError(f"patch_size={self.patch_size}: should be odd")
        if np.prod(self._classes(degradation)) * self.patch_size**4 > 2**27:
            raise InputError(
                f"angles={self.angles}: with these classes and patches, training would pass 2 GiB"
            )

    def _classes(self, degradation: Degradation) -> tuple[int, int]:
        return degradation.scale**2, self.angles * self.strengths * self.coherences

    def hash(self, cheap: Plane, bounds: Arrays, scale: int) -> Indices:
        """The class of each pixel: its place between low-resolution samples, and its gradients."""
        angle, strength, coherence = gradient_statistics(cheap)
        rows, columns = np.ogrid[: len(cheap), : cheap.shape[1]]
        key = (rows % scale * scale + columns % scale) * self.angles
        key += np.rint(angle * (self.angles / np.pi)).astype(np.int16) % self.angles
        for values, name in (strength, "strengths"), (coherence, "coherences"):
            key *= len(bounds[name]) + 1
            for bound in bounds[name]:
                key += values > bound
        return key

    def fit(
        self, images: Sequence[Array], degradation: Degradation, rng: np.random.Generator
    ) -> Arrays:
        grid, pixels = PatchGrid(self.patch_size, 1, 0), self.patch_size**2
        # Over its eight views, a class needs on average as many patches as its filter has weights.
        count_patches(grid, images, pixels * int(np.prod(self._classes(degradation))) // 8)

        def pair(image: Array) -> tuple[Plane, Plane]:
            high = degradation.crop(image)
            return high, degradation.bilinear(degradation.apply(high, rng))

        # The classes of strength and of coherence each hold equal shares of the training pixels.
        statistics = np.hstack(
            [np.reshape(gradient_statistics(pair(i)[1]), (3, -1))[:, ::7] for i in images]
        )
        if not statistics[1].max() > 0.01:
            raise InputError("too few training patches: none has any detail")
        bounds = {
            name: as_floats(np.quantile(values, np.arange(1, count) / count))
            for name, values, count in [
                ("strengths", statistics[1], self.strengths),
                ("coherences", statistics[2], self.coherences),
            ]
        }

        equations = NormalEquations(self._classes(degradation), pixels, 1)
        margin = self.patch_size // 2
        inner = (slice(margin, -margin),) * 2
        signals = np.empty((_BATCH, pixels), np.float32)
        targets, classes, count = np.empty((_BATCH, 1), np.float32), np.empty(_BATCH, np.int64), 0
        for image, view in track(list(itertools.product(images, range(8))), "images"):
            high, cheap = pair(turn(image, view))
            keys = self.hash(cheap, bounds, degradation.scale)[inner].ravel()
            padded = grid.pad(cheap)
            corners, errors = grid.inner_corners(cheap), (high - cheap)[inner].reshape(-1, 1)
            for some in spans(len(corners), _PIECE):
                if count + _PIECE > _BATCH:
                    equations.add(signals[:count], targets[:count], classes[:count])
                    count = 0
                patches = grid.patches(padded, corners[some])
                rows, count = slice(count, count + len(patches)), count + len(patches)
                # Learning from differences to the centre makes every filter sum to 1.
                signals[rows] = patches - patches[:, [pixels // 2]]
                targets[rows], classes[rows] = errors[some], keys[some]
        equations.add(signals[:count], targets[:count], classes[:count])
        filters = equations.solve(self.shrinkage, floor=0.05**2)[..., 0]
        filters[:, pixels // 2] += 1 - filters.sum(axis=1)
        return bounds | {"filters": filters.reshape(-1, self.patch_size, self.patch_size)}

    def shapes(self, degradation: Degradation) -> Shapes:
        return {
            "strengths": (self.strengths - 1,),
            "coherences": (self.coherences - 1,),
            "filters": (int(np.prod(self._classes(degradation))), self.patch_size, self.patch_size),
        }

    def restorer(self, arrays: Arrays, degradation: Degradation) -> Restore:
        filters = pad_rows(arrays["filters"])

        def restore(low: Plane) -> Plane:
            cheap = degradation.bilinear(low)
            keys = self.hash(cheap, arrays, degradation.scale)
            filtered = filter_chosen(
                np.pad(cheap, self.patch_size // 2, "symmetric"), keys, filters
            )
            if self.blending:
                filtered += changed_bits(cheap, filtered) / 8 * (cheap - filtered)
            return filtered.clip(0, 255)

        return restore


def gradient_statistics(plane: Plane) -> tuple[Plane, Plane, Plane]:
    """The angle, strength and coherence of the structure tensor over 9x9 pixels."""
    down, across = (np.gradient(plane, axis=axis) for axis in (0, 1))
    products = across * across, down * down, across * down
    xx, yy, xy = parallel_map(lambda product: gaussian_blur(product, 2, 4), products)
    mean, spread = (xx + yy) / 2, np.sqrt(np.square((xx - yy) / 2) + xy * xy)
    strong, weak = np.sqrt(mean + spread), np.sqrt(np.maximum(mean - spread, 0))
    return np.arctan2(2 * xy, xx - yy) / 2, strong, (strong - weak) / (strong + weak + 1e-6)


def changed_bits(before: Plane, after: Plane) -> Plane:
    """The Hamming distance between the 3x3 census transforms of two planes."""
    count, (height, width) = np.zeros(before.shape, np.uint8), before.shape
    padded = [np.pad(plane, 1, "edge") for plane in (before, after)]
    for y, x in np.ndindex(3, 3):
        first, second = (plane[y : y + height, x : x + width] for plane in padded)
        count += (first < before) != (second < after)
    return as_floats(count)
