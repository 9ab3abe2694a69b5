"""The measures of a table, each one function of a true and an estimated plane from 0 to 255."""

import functools
import math
import operator
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from patchsr import plugins
from patchsr.arrays import Array, as_floats
from patchsr.compute.threads import parallel_map, spans
from patchsr.errors import InputError, unknown

Measure = Callable[[Array, Array], float]

EXACT_DB = 100.0
"""A higher PSNR measures only the rounding of floats, as on a flat image."""
_SSIM_WINDOW, _SSIM_SIGMA = 11, 1.5
_C1, _C2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
_COLUMNS = "dataset", "image", "scale", "method", "seed", "published_psnr", "seconds", "pixels"


class Metric(NamedTuple):
    """A measure and how tables show it. The best value has the highest `merit`."""

    function: Measure
    title: str
    digits: int = 4
    unit: str = ""
    merit: Callable[[float], float] = float


def metric(
    title: str, digits: int = 4, unit: str = "", merit: Callable[[float], float] = float
) -> Callable[[Measure], Measure]:
    """Say how tables show a measure. Where less is better, give `merit=operator.neg`."""

    def describe(function: Any) -> Measure:
        function.metric = Metric(function, title, digits, unit, merit)
        return function

    return describe


def metric_names() -> list[str]:
    """Those of this file, and those of other packages."""
    return plugins.names("metrics", [name for name, v in globals().items() if hasattr(v, "metric")])


@functools.cache
def metric_named(name: str) -> Metric:
    """A function that does not say otherwise is shown under its name, and more is better."""
    function = globals().get(name)
    if not hasattr(function, "metric"):
        if name not in metric_names():
            raise unknown("metric", name, metric_names())
        if name in _COLUMNS:
            raise InputError(f"{name}: is a column of psnr.csv, so no metric can be called so")
        function = plugins.load("metrics", name)
    return getattr(function, "metric", None) or Metric(function, name)  # type: ignore[arg-type]


@metric("PSNR", 2, "dB")
def psnr(truth: Array, estimate: Array) -> float:
    """Peak signal-to-noise ratio, which is infinite for identical images."""
    error = np.mean(np.square(np.subtract(truth, estimate, dtype=np.float64)))
    return 10 * math.log10(255**2 / error) if error else math.inf


@metric("SSIM", 4)
def ssim(truth: Array, estimate: Array) -> float:
    """Structural similarity with Wang et al.'s Gaussian window; NaN if the window does not fit."""
    from patchsr.imaging.resampling import gaussian_blur  # Planning and tables need no kernel.

    if min(truth.shape) < _SSIM_WINDOW:
        return math.nan
    radius = _SSIM_WINDOW // 2

    def local_mean(plane: Array) -> Array:
        return gaussian_blur(plane, _SSIM_SIGMA, radius)[radius:-radius, radius:-radius]

    def total(rows: slice) -> float:
        # In the sum and the difference of the two planes, the formula is exact enough in float32.
        x, y = (as_floats(p[rows.start : rows.stop + 2 * radius]) for p in (truth, estimate))
        middle = x.mean() + y.mean()
        both, error = x + y - middle, x - y
        both_mean, error_mean = local_mean(both), local_mean(error)
        both_variance = local_mean(both**2) - both_mean**2
        error_variance = local_mean(error**2) - error_mean**2
        luminance = 1 - 2 * error_mean**2 / ((both_mean + middle) ** 2 + error_mean**2 + 2 * _C1)
        structure = 1 - 2 * error_variance / (both_variance + error_variance + 2 * _C2)
        return float(np.mean(luminance * structure, dtype=np.float64)) * len(luminance)

    windows = len(truth) - _SSIM_WINDOW + 1
    return float(sum(parallel_map(total, spans(windows, 118))) / windows)


@metric("Bias", 2, "grey levels", merit=lambda bias: -abs(bias))
def bias(truth: Array, estimate: Array) -> float:
    """How much brighter the estimate is."""
    return float(np.mean(estimate - truth, dtype=np.float64))


@metric("s/MP", 3, "processor seconds per megapixel", merit=operator.neg)
def time(truth: Array, estimate: Array) -> float:
    """Two planes cannot tell it. Tables fill it in from what was measured in making them."""
    return math.nan


def score(
    truth: Array, estimate: Array, border: int, metrics: Iterable[str] = ("psnr", "ssim", "bias")
) -> dict[str, float]:
    """The named measures, with `border` pixels removed on every side."""
    if min(truth.shape) <= 2 * border:
        raise InputError(f"nothing is left of shape {truth.shape} without a border of {border}")
    inner = tuple(slice(border, length - border) for length in truth.shape)
    return {
        name: float(metric_named(name).function(truth[inner], estimate[inner])) for name in metrics
    }


def busiest_crop(truth: Array, estimate: Array, side: int) -> tuple[slice, slice]:
    """The square of at most `side` pixels in which `estimate` lacks the most."""
    from scipy.ndimage import uniform_filter

    errors = uniform_filter(np.abs(truth - estimate), side, mode="constant")
    centre = np.unravel_index(errors.argmax(), errors.shape)
    top, left = (
        max(0, min(int(c) - side // 2, n - side)) for c, n in zip(centre, truth.shape, strict=True)
    )
    return slice(top, top + side), slice(left, left + side)
