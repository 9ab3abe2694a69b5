"""PSNR, SSIM and brightness bias, on the 0-255 scale."""

import math

import numpy as np
from scipy.ndimage import uniform_filter
from skimage.metrics import structural_similarity

from patchsr.arrays import Array
from patchsr.errors import InputError

_SSIM_WINDOW = 11


def psnr(truth: Array, estimate: Array) -> float:
    """Peak signal-to-noise ratio in dB, which is infinite for identical images."""
    error = np.mean(np.square(np.subtract(truth, estimate, dtype=np.float64)))
    return 10 * math.log10(255**2 / error) if error else math.inf


def ssim(truth: Array, estimate: Array) -> float:
    """Structural similarity with Wang et al.'s Gaussian window; NaN if the window does not fit."""
    if min(truth.shape) < _SSIM_WINDOW:
        return math.nan
    pair = truth.astype(np.float64), estimate.astype(np.float64)
    options = {"gaussian_weights": True, "sigma": 1.5, "use_sample_covariance": False}
    return float(structural_similarity(*pair, data_range=255, **options))


def score(truth: Array, estimate: Array, border: int) -> dict[str, float]:
    """All three measures, with `border` pixels removed on every side."""
    if min(truth.shape) <= 2 * border:
        raise InputError(f"nothing is left of shape {truth.shape} without a border of {border}")
    inner = tuple(slice(border, length - border) for length in truth.shape)
    truth, estimate = truth[inner], estimate[inner]
    bias = float(np.mean(estimate - truth, dtype=np.float64))
    return {"psnr": psnr(truth, estimate), "ssim": ssim(truth, estimate), "bias": bias}


def busiest_crop(truth: Array, estimate: Array, side: int) -> tuple[slice, slice]:
    """The square of at most `side` pixels in which `estimate` lacks the most."""
    errors = uniform_filter(np.abs(truth - estimate), side, mode="constant")
    centre = np.unravel_index(errors.argmax(), errors.shape)
    top, left = (
        max(0, min(int(c) - side // 2, n - side)) for c, n in zip(centre, truth.shape, strict=True)
    )
    return slice(top, top + side), slice(left, left + side)
