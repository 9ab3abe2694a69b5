"""An endless supply of fresh training crops from a fixed set of images."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from patchsr.arrays import Array, Plane, as_floats
from patchsr.imaging.degradation import round_to_8_bits
from patchsr.imaging.patches import turn

_LARGEST_SIDE = 384
_SHIFT = 4
"""Crops leave out this many rows and columns, so that they meet every phase of the grid."""
_STRETCH = 0.15
"""The natural logarithm of the most that one axis is stretched against the other."""
_SHAPES = 60
_SUPERSAMPLING = 4


class Augmenter:
    """Draws shifted, reduced, flipped and turned crops with no side under `least_side`.

    The share `rotated` is also turned by any angle and stretched, and the share `synthetic` is
    replaced by overlapping shapes.
    """

    def __init__(
        self,
        images: Sequence[Array],
        least_side: int,
        smallest_zoom: float,
        rotated: float,
        synthetic: float,
    ) -> None:
        self._images, self._least_side, self._smallest_zoom = images, least_side, smallest_zoom
        self._rotated, self._synthetic = rotated, synthetic
        self._cumulated_area = np.cumsum([image.size for image in images])

    def draw(self, rng: np.random.Generator) -> Plane:
        """One crop, of an image chosen in proportion to its area."""
        pixel = rng.integers(self._cumulated_area[-1])
        image = self._images[np.searchsorted(self._cumulated_area, pixel, side="right")]
        # A share of the draws keeps the original sharpness, which no reduced copy has.
        zoom = min(1.0, rng.uniform(self._smallest_zoom, 1.1))
        sides = np.clip(np.array(image.shape) - _SHIFT, 1, round(_LARGEST_SIDE / zoom))
        top, left = rng.integers(image.shape - sides + 1)
        crop = as_floats(image[top : top + sides[0], left : left + sides[1]])
        height, width = (max(self._least_side, round(side * zoom)) for side in sides)
        if rng.random() < self._synthetic:
            crop = _shapes(_SUPERSAMPLING * height, _SUPERSAMPLING * width, rng)
        elif rng.random() < self._rotated:
            crop = _rotate(crop, rng)
        reduced = Image.fromarray(crop).resize((width, height), Image.Resampling.LANCZOS)
        return round_to_8_bits(turn(np.asarray(reduced), int(rng.integers(8))))


def _rotate(crop: Plane, rng: np.random.Generator) -> Plane:
    """Turn and stretch about the centre. Mirror images fill the corners."""
    from scipy import ndimage  # Enlarging does not pay for this import.

    angle, stretch = rng.uniform(0, 2 * np.pi), np.exp(rng.uniform(-_STRETCH, _STRETCH) / 2)
    rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    to_source, centre = rotation * (stretch, 1 / stretch), (np.array(crop.shape) - 1) / 2
    return as_floats(
        ndimage.affine_transform(crop, to_source, centre - to_source @ centre, mode="reflect")
    )


def _shapes(height: int, width: int, rng: np.random.Generator) -> Plane:
    """Flat ellipses, polygons and lines that hide one another, as objects do."""
    canvas = Image.new("F", (width, height), rng.uniform(0, 255))
    pen, side = ImageDraw.Draw(canvas), (height * width) ** 0.5
    for radius in np.sort(side * 0.5 / rng.uniform(1, 16, _SHAPES))[::-1]:
        centre, grey = rng.random(2) * (width, height), rng.uniform(0, 255)
        corners = (centre + radius * rng.normal(size=(rng.integers(3, 6), 2))).ravel().tolist()
        kind = rng.integers(3)
        if kind == 0:
            radii = radius * rng.uniform(0.4, 1, 2)
            pen.ellipse([*(centre - radii), *(centre + radii)], grey)
        elif kind == 1:
            pen.polygon(corners, grey)
        else:
            pen.line(corners, grey, int(rng.integers(_SUPERSAMPLING, 5 * _SUPERSAMPLING)))
    return as_floats(np.asarray(canvas))
