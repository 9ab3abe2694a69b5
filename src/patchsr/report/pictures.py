"""A run's images as pictures, in colour when the source is."""

import math
from typing import TYPE_CHECKING

import numpy as np

from patchsr.arrays import Array, Plane
from patchsr.imaging.colour import colour_differences, with_colour
from patchsr.report.results import Run
from patchsr.store.files import read_planes

if TYPE_CHECKING:
    from patchsr.imaging.degradation import Degradation


def degradation(run: Run) -> "Degradation":
    """How the run's test images were reduced."""
    from patchsr.imaging.degradation import Degradation  # Grey figures need no kernels.

    return Degradation(**run.group("test_degradation"))


def plane(run: Run, role: str, number: int) -> Plane:
    """One of a run's `images` (cropped like its estimate), `low` or `estimates`."""
    found = next(read_planes(run.files[role], [number]))
    return _cropped(found, run.scale) if role == "images" else found


def to_bytes(pixels: Array) -> Array:
    """Round to 8 bits."""
    return (pixels.clip(0, 255) + 0.5).astype(np.uint8)


class Pictures:
    """One test image under one protocol, on the 0-255 scale.

    Methods restore only brightness. Colour differences are reduced by the same kernel, without
    noise, and enlarged by bicubic interpolation.
    """

    def __init__(self, run: Run, number: int) -> None:
        self._run, self._number, self._convention = run, number, run.settings["colour"]
        source = next(read_planes(run.files["images"], [number], "colour"))
        self._low = self._high = None
        if source is None:
            self.original = plane(run, "images", number)
            return
        source, reduction = _cropped(source, run.scale), degradation(run)
        self.original = source
        self._low = np.stack([*map(reduction.reduce, colour_differences(source, self._convention))])
        self._high = np.stack([*map(reduction.bicubic, self._low)])

    def low(self) -> Array:
        """What the methods were given."""
        low = plane(self._run, "low", self._number)
        return low if self._low is None else with_colour(low, self._low, self._convention)

    def estimate(self, run: Run, rows: slice = slice(None), columns: slice = slice(None)) -> Array:
        """A part of what one method made of it."""
        estimate = plane(run, "estimates", self._number)[rows, columns]
        if self._high is None:
            return estimate
        return with_colour(estimate, self._high[:, rows, columns], self._convention)


def mosaic(atoms: Array, most: int = 144) -> Array:
    """Flattened square atoms as tiles, each scaled to a peak of 1."""
    atoms, side = atoms[:most], math.isqrt(atoms.shape[1])
    across = math.ceil(math.sqrt(len(atoms)))
    tiles = np.ones((across**2, side + 1, side + 1))
    peaks = np.abs(atoms).max(axis=1, keepdims=True) + 1e-12
    tiles[: len(atoms), :side, :side] = (atoms / peaks).reshape(-1, side, side)
    return (
        np.block([list(row) for row in tiles.reshape(across, across, side + 1, side + 1)])
        .repeat(4, 0)
        .repeat(4, 1)
    )


def _cropped(pixels: Array, scale: int) -> Array:
    return pixels[: len(pixels) // scale * scale, : pixels.shape[1] // scale * scale]
