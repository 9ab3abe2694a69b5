"""Oriented bands of the detail that an interpolation misses. Band 0 varies horizontally."""

import numpy as np
from scipy import fft

from patchsr.arrays import Floats, Plane, as_floats

_MARGIN = 16


def residual_bands(detail: Plane, orientations: int) -> Floats:
    """Split `detail` with the steerable pyramid's angular responses; the bands sum to `detail`."""
    padded = np.pad(detail, _MARGIN, "symmetric")
    angle = np.arctan2(fft.fftfreq(padded.shape[0])[:, None], fft.rfftfreq(padded.shape[1]))
    centres = np.pi * np.arange(orientations)[:, None, None] / orientations
    responses = np.cos(as_floats(angle - centres)) ** 2
    responses **= orientations - 1
    responses[:, 0, 0] = 1  # The mean has no direction.
    responses /= responses.sum(axis=0)
    bands = fft.irfft2(fft.rfft2(padded) * responses, padded.shape)
    return as_floats(bands[:, _MARGIN:-_MARGIN, _MARGIN:-_MARGIN])


def pyramid_bands(high: Plane, orientations: int) -> Floats:
    """The first level of the steerable pyramid of `high`, each band resynthesised on its own."""
    from pyrtools.pyramids import SteerablePyramidFreq  # Slow: it imports matplotlib.

    margins = [(_MARGIN, _MARGIN + length % 2) for length in high.shape]
    pyramid = SteerablePyramidFreq(np.pad(high, margins, "symmetric"), 1, orientations - 1)
    bands = np.stack([pyramid.recon_pyr([0], [band]) for band in range(orientations)])
    return as_floats(bands[:, _MARGIN:, _MARGIN:][:, : high.shape[0], : high.shape[1]])
