"""Whether outputs lie on the same pixel grid as their originals."""

import numpy as np

from patchsr.arrays import Plane
from patchsr.errors import InputError
from patchsr.imaging.resampling import gaussian_blur

_MOST_PIXELS = 0.25
"""The two usual grids are at least half a pixel apart."""


class Alignment:
    """Estimates one shift over all images, from their gradients (Lucas and Kanade, 1981)."""

    def __init__(self) -> None:
        self._gram, self._moments = np.eye(2), np.zeros(2)

    def add(self, truth: Plane, estimate: Plane) -> None:
        """Take in one pair. Blurring both leaves only what any enlargement keeps."""
        if min(truth.shape) < 2:
            return
        first, second = (gaussian_blur(plane, 2, 6) for plane in (truth, estimate))
        gradients = np.reshape(np.gradient((first + second) / 2), (2, -1))
        self._gram += gradients @ gradients.T
        self._moments += gradients @ (first - second - np.mean(first - second)).ravel()

    def check(self, row: str) -> None:
        """Raise `InputError` if the outputs are shifted."""
        down, right = np.linalg.solve(self._gram, self._moments)
        if max(abs(down), abs(right)) > _MOST_PIXELS:
            raise InputError(
                f"{row}: its outputs lie {right:+.1f} pixels right and {down:+.1f} down, so are on "
                "another pixel grid than the degradation. A Gaussian kernel's grid starts at the "
                "corner, and the others' is centred, as most tools assume"
            )
