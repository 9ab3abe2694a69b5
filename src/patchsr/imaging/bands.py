"""Oriented bands of the detail that an interpolation misses. Band 0 varies horizontally."""

from collections.abc import Callable

import numpy as np
from scipy import fft

from patchsr.arrays import Array, Floats, Plane, as_floats

_MARGIN = 16


def residual_bands(detail: Plane, orientations: int) -> Floats:
    """Split `detail` with the steerable pyramid's angular responses; the bands sum to `detail`."""
    return _oriented(detail, orientations, np.ones_like)


def pyramid_bands(high: Plane, orientations: int, high_pass: bool = False) -> Floats:
    """The first level of the steerable pyramid of `high`, each band resynthesised on its own.

    With `high_pass`, the pyramid's residual of the highest frequencies is split among them too.
    """

    def radial(radius: Array) -> Array:
        return _above(radius, 0.25) - (0 if high_pass else _above(radius, 0.5))

    return _oriented(high, orientations, radial)


def pyramid_low_pass(high: Plane) -> Plane:
    """What lies below the first level of the steerable pyramid, at full size."""
    return _oriented(high, 1, lambda radius: 1 - _above(radius, 0.25))[0]


def _above(radius: Array, start: float) -> Array:
    """A raised cosine that passes nothing below `start` and all from an octave above it."""
    return np.sin(np.pi / 2 * np.log2(radius.clip(start, 2 * start) / start)) ** 2


def _oriented(plane: Plane, orientations: int, radial: Callable[[Array], Array]) -> Floats:
    """Filter by each angular response times `radial` of the frequency, where 1 is Nyquist's."""
    padded = np.pad(plane, _MARGIN, "symmetric")
    down, across = fft.fftfreq(padded.shape[0])[:, None], fft.rfftfreq(padded.shape[1])
    centres = np.pi * np.arange(orientations)[:, None, None] / orientations
    responses = np.cos(as_floats(np.arctan2(down, across) - centres)) ** 2
    responses **= orientations - 1
    responses[:, 0, 0] = 1  # The mean has no direction.
    responses /= responses.sum(axis=0)
    responses *= radial(2 * np.hypot(down, across))
    bands = fft.irfft2(fft.rfft2(padded) * responses, padded.shape)
    return as_floats(bands[:, _MARGIN:-_MARGIN, _MARGIN:-_MARGIN])
