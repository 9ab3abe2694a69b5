"""An endless supply of fresh training crops from a fixed set of images."""

import itertools
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from patchsr.arrays import Array, Plane, as_floats
from patchsr.imaging.degradation import round_to_8_bits
from patchsr.imaging.patches import turn

_SHIFT = 4
"""Crops leave out this many rows and columns, so that they meet every phase of the grid."""
_STRETCH = 0.15
"""The natural logarithm of the most that one axis is stretched against the other."""
_SHAPES = 60
_SUPERSAMPLING = 4


class Augmenter:
    """Draws shifted, reduced, flipped and turned crops with sides between two limits.

    The share `rotated` is also turned by any angle and stretched, the share `synthetic` is
    replaced by overlapping shapes, and the share `strokes` by strokes on a plain ground.
    """

    def __init__(
        self,
        images: Sequence[Array],
        least_side: int,
        largest_side: int,
        smallest_zoom: float,
        rotated: float,
        synthetic: float,
        strokes: float = 0,
    ) -> None:
        self._images, self._least_side, self._smallest_zoom = images, least_side, smallest_zoom
        self._largest_side, self._rotated, self._synthetic = largest_side, rotated, synthetic
        self._strokes = strokes
        self._cumulated_area = np.cumsum([image.size for image in images])

    def draw(self, rng: np.random.Generator) -> Plane:
        """One crop, of an image chosen in proportion to its area."""
        pixel = rng.integers(self._cumulated_area[-1])
        image = self._images[np.searchsorted(self._cumulated_area, pixel, side="right")]
        # A share of the draws keeps the original sharpness, which no reduced copy has.
        zoom = min(1.0, rng.uniform(self._smallest_zoom, 1.1))
        sides = np.clip(np.array(image.shape) - _SHIFT, 1, round(self._largest_side / zoom))
        top, left = rng.integers(image.shape - sides + 1)
        crop = as_floats(image[top : top + sides[0], left : left + sides[1]])
        height, width = (max(self._least_side, round(side * zoom)) for side in sides)
        lot = rng.random()
        if lot < self._synthetic:
            crop = _shapes(_SUPERSAMPLING * height, _SUPERSAMPLING * width, rng)
        elif lot < self._synthetic + self._strokes:
            crop = _strokes(_SUPERSAMPLING * height, _SUPERSAMPLING * width, rng)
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


def _strokes(height: int, width: int, rng: np.random.Generator) -> Plane:
    """Rows of small arcs and bars. No photograph has so many thin lines of full contrast."""
    ground, ink = rng.permutation([255 * rng.beta(0.3, 2), 255 * rng.beta(2, 0.3)])
    canvas = Image.new("F", (width, height), ground)
    pen, size = ImageDraw.Draw(canvas), round(_SUPERSAMPLING * 10 * 4 ** rng.random())
    thickness = round(size * rng.uniform(0.08, 0.22))
    for top, left in itertools.product(range(0, height, 2 * size), range(0, width, size)):
        box = np.array([left, top, left + 0.8 * size, top + size * rng.uniform(0.9, 1.4)])
        if rng.random() < 0.6:
            start, end = rng.uniform(0, 360, 2)
            pen.arc(box.tolist(), start, end, ink, thickness)
        if rng.random() < 0.7:
            ends = box[:2] + (box[2:] - box[:2]) * rng.integers(3, size=(2, 2)) / 2
            pen.line(ends.ravel().tolist(), ink, thickness)
    return as_floats(np.asarray(canvas))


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
