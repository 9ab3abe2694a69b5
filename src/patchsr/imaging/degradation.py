"""The observation model y = DHx + n (eq. 1 of the dual-dictionary paper), and its pixel grid."""

import dataclasses
import io
import math
from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np
from PIL import Image
from pydantic import Field

from patchsr.arrays import Array, Plane, as_floats
from patchsr.errors import InputError
from patchsr.imaging import linear_maps as maps
from patchsr.imaging import resampling
from patchsr.imaging.resampling import SHORT_AXIS, resample
from patchsr.parameters import Flag, OneOrRange, Real, Share, Whole, parameters

EVERYWHERE = 2**40
_LONGEST_REACH = 32
"""An inverse that has not died out by then cannot be written as a filter."""
_ESTIMATE_VARIANCE = 25.0
"""The squared error, in grey levels, that the projection expects of an estimate."""
_SHARPENING_ERROR = 10.0
"""About how many grey levels a sharpening of 1 changes a photograph by."""


@parameters
class Degradation:
    """How a low-resolution image comes from a high-resolution one.

    Interpolation, projection and patches all take their grid from here, so they cannot disagree.
    """

    scale: Annotated[Whole, Field(ge=2, le=4)] = 2
    """The decimation factor: 2, 3 or 4."""
    kernel: Literal["gaussian", "bicubic", "area", "lanczos", "mixed"] = "gaussian"
    """`gaussian` blurs and keeps pixels 0, scale, 2 scale and so on. `bicubic`, `area` and
    `lanczos` are antialiased and centred, and `mixed` draws one of those three for each image."""
    size: Annotated[Whole, Field(ge=1, le=31)] = 5
    """The Gaussian's width in pixels."""
    sigma: Annotated[Real, Field(ge=0.1, le=8)] = 1.0
    """The Gaussian's deviation in pixels."""
    order: Literal["blur-first", "decimate-first"] = "blur-first"
    """Whether the Gaussian acts before decimation (`blur-first`) or after (`decimate-first`)."""
    antialias: Flag = True
    """`false` samples with the centred kernel at its own width, as OpenCV's `resize` does. `area`
    is then the nearest neighbour."""
    sharpen: OneOrRange[Annotated[Real, Field(ge=0, le=5)]] = 0.0
    """The amount of an unsharp mask on the reduced image. This key, the next two and `quality`
    also take `[least, most]`, from which each image draws its own."""
    sharpen_radius: OneOrRange[Annotated[Real, Field(ge=0.3, le=5)]] = 1.0
    """The deviation of that mask's blur, in low-resolution pixels."""
    noise: OneOrRange[Annotated[Real, Field(ge=0, le=100)]] = 0.0
    """The deviation of added white Gaussian noise, in grey levels."""
    rounding: Flag = False
    """Round the result to 8 bits."""
    jpeg: Share = 0.0
    """The share of images that are also compressed."""
    quality: OneOrRange[Annotated[Whole, Field(ge=1, le=100)]] = (65, 95)
    """Their JPEG quality."""

    def __post_init__(self) -> None:
        if self.size % 2 == 0:
            raise InputError(f"size={self.size}: should be odd")

    @property
    def offset(self) -> float:
        """The high-resolution coordinate of low-resolution sample 0."""
        return 0.0 if self.kernel == "gaussian" else (self.scale - 1) / 2

    @property
    def drift(self) -> float:
        """How far that is from the middle of the pixels it stands for, in low-resolution pixels."""
        return (self.offset - (self.scale - 1) / 2) / self.scale

    @property
    def is_random(self) -> bool:
        """Whether the result depends on the seed."""
        has_range = any(isinstance(value, tuple) for value in (self.sharpen, self.sharpen_radius))
        return _most(self.noise) > 0 or self.jpeg > 0 or self.kernel == "mixed" or has_range

    @property
    def idle(self) -> tuple[str, ...]:
        """Fields that make no difference, given the others. Setting one is refused."""
        is_gaussian = self.kernel == "gaussian"
        is_used = {
            "size": is_gaussian,
            "sigma": is_gaussian and self.size > 1,
            "order": is_gaussian and self.size > 1,
            "antialias": not is_gaussian,
            "sharpen_radius": _most(self.sharpen),
            "quality": self.jpeg,
        }
        return tuple(name for name in is_used if not is_used[name])

    @property
    def projection_reach(self) -> int:
        """How far `project` spreads a mismatch, in low-resolution pixels."""
        taps = maps.axis(self, maps.pseudo_inverse, SHORT_AXIS).weights.shape[1]
        return taps // 2 if taps // 2 < _LONGEST_REACH else EVERYWHERE

    @property
    def regulariser(self) -> float:
        """How much `project` distrusts the observation, for what its linear part leaves out."""
        unexplained = _most(self.noise) ** 2 + (_SHARPENING_ERROR * _most(self.sharpen)) ** 2
        return 1e-7 + (unexplained + self.rounding / 12) / _ESTIMATE_VARIANCE

    def plain(self) -> "Degradation":
        """For `mixed`, its plainest case: bicubic without JPEG. Any other stays as it is."""
        return (
            dataclasses.replace(self, kernel="bicubic", jpeg=0.0)
            if self.kernel == "mixed"
            else self
        )

    def in_words(self) -> str:
        """Such as `bicubic reduction by 2; noise of 0 to 5`."""
        kernel = {"mixed": "bicubic, area or Lanczos", "lanczos": "Lanczos"}.get(self.kernel)
        reduction = f"{kernel or self.kernel} reduction by {self.scale}"
        if self.kernel == "gaussian":
            reduction = (
                f"a Gaussian blur (size {self.size}, sigma {self.sigma:g}, {self.order}) and "
                f"decimation by {self.scale} from the corner"
            )
        steps = {
            reduction + " without antialiasing" * (not self.antialias): True,
            f"sharpening of {_in_words(self.sharpen)}": _most(self.sharpen),
            f"noise of {_in_words(self.noise)}": _most(self.noise),
            f"JPEG of quality {_in_words(self.quality)} in {self.jpeg:.0%} of images": self.jpeg,
        }
        return "; ".join(step for step in steps if steps[step])

    def crop(self, high: Array) -> Plane:
        """Drop the last rows and columns that do not fill a low-resolution pixel."""
        height, width = (length - length % self.scale for length in high.shape)
        if not height or not width:
            raise InputError(f"an image of shape {high.shape} is too small to reduce {self.scale}x")
        return as_floats(high[:height, :width])

    def apply(self, high: Array, rng: np.random.Generator) -> Plane:
        """Observe `high`: crop, blur, decimate, sharpen, add noise, round and compress."""
        if self.kernel == "mixed":
            kernel = list(maps.REDUCTIONS)[rng.integers(len(maps.REDUCTIONS))]
            return dataclasses.replace(self, kernel=kernel).apply(high, rng)  # type: ignore[arg-type]
        low = self.reduce(self.crop(high))
        if amount := _drawn(self.sharpen, rng):
            radius = round(_drawn(self.sharpen_radius, rng), 1)
            low += amount * (low - resampling.gaussian_blur(low, radius, math.ceil(3 * radius)))
        if noise := _drawn(self.noise, rng):
            low += noise * rng.standard_normal(low.shape, np.float32)
        if self.jpeg and rng.random() < self.jpeg:
            quality = rng.integers(np.min(self.quality), np.max(self.quality), endpoint=True)
            return _compress(round_to_8_bits(low), int(quality))
        return round_to_8_bits(low) if self.rounding else low

    def reduce(self, high: Plane) -> Plane:
        """The linear part, DHx."""
        axes = (maps.axis(self, maps.reduction, n // self.scale) for n in high.shape)
        return resample(high, *axes)

    def bicubic(self, low: Plane) -> Plane:
        """Interpolate with the Keys kernel, each sample staying where it was taken."""
        return self._mapped(maps.bicubic, low)

    def bilinear(self, low: Plane) -> Plane:
        """Interpolate linearly, each sample staying where it was taken."""
        return self._mapped(maps.bilinear, low)

    def lanczos(self, low: Plane) -> Plane:
        """Interpolate with Lanczos's kernel, each sample staying where it was taken."""
        return self._mapped(maps.lanczos, low)

    def spline(self, low: Plane) -> Plane:
        """Interpolate with a cubic spline, each sample staying where it was taken."""
        return self._mapped(maps.spline, low)

    def project(self, estimate: Plane, low: Plane) -> Plane:
        """Move `estimate` to the nearest x with DHx = `low`, less far when `low` is noisy."""
        correction = low - self.reduce(estimate)
        if self.projection_reach < EVERYWHERE or max(low.shape) <= SHORT_AXIS:
            correction = self._mapped(maps.pseudo_inverse, correction)
        else:
            wide = maps.solve_columns(self, correction.T).T
            correction = as_floats(maps.solve_columns(self, wide))
        correction += estimate
        return correction

    def _mapped(self, matrix: Callable[["Degradation", int], Array], low: Plane) -> Plane:
        return resample(low, *(maps.axis(self, matrix, n) for n in low.shape))


def round_to_8_bits(plane: Array) -> Plane:
    """Round halves upward and clip, as MATLAB's `uint8` does."""
    return as_floats(np.floor(np.clip(plane, 0, 255) + 0.5))


def _drawn(value: float | tuple[float, float], rng: np.random.Generator) -> float:
    return rng.uniform(*value) if isinstance(value, tuple) else value


def _most(value: float | tuple[float, float]) -> float:
    return value[1] if isinstance(value, tuple) else value


def _in_words(value: float | tuple[float, float]) -> str:
    return " to ".join(f"{number:g}" for number in np.ravel(value))


def _compress(low: Plane, quality: int) -> Plane:
    file = io.BytesIO()
    Image.fromarray(low.astype(np.uint8)).save(file, "JPEG", quality=quality)
    return as_floats(np.asarray(Image.open(file)))
