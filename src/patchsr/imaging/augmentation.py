"""An endless supply of fresh training crops from a fixed set of images."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from patchsr.arrays import Array, Plane, as_floats
from patchsr.imaging.degradation import round_to_8_bits
from patchsr.imaging.patches import turn

_LARGEST_SIDE = 384
_SHIFT = 4
"""Crops leave out this many rows and columns, so that they meet every phase of the grid."""


class Augmenter:
    """Draws shifted, reduced, flipped and turned crops with no side under `least_side`."""

    def __init__(self, images: Sequence[Array], smallest_zoom: float, least_side: int) -> None:
        self._images, self._smallest_zoom, self._least_side = images, smallest_zoom, least_side
        self._cumulated_area = np.cumsum([image.size for image in images])

    def draw(self, rng: np.random.Generator) -> Plane:
        """One crop, of an image chosen in proportion to its area."""
        pixel = rng.integers(self._cumulated_area[-1])
        image = self._images[np.searchsorted(self._cumulated_area, pixel, side="right")]
        # A share of the draws keeps the original sharpness, which no reduced copy has.
        zoom = min(1.0, rng.uniform(self._smallest_zoom, 1.1))
        sides = np.clip(np.array(image.shape) - _SHIFT, 1, round(_LARGEST_SIDE / zoom))
        top, left = rng.integers(image.shape - sides + 1)
        crop = Image.fromarray(as_floats(image[top : top + sides[0], left : left + sides[1]]))
        height, width = (max(self._least_side, round(side * zoom)) for side in sides)
        reduced = np.asarray(crop.resize((width, height), Image.Resampling.LANCZOS))
        return round_to_8_bits(turn(reduced, int(rng.integers(8))))
