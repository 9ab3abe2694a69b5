"""Pixel types, grey conventions and transparency."""

import io
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from PIL import Image

from patchsr.arrays import Array, Floats, Plane, as_floats
from patchsr.errors import InputError
from patchsr.imaging.levels import Levels

Convention = Literal["grey", "luma"]
Enlarge = Callable[[Plane], Plane]

_GREY = np.array([0.298936, 0.587043, 0.114021])
_TO_RED, _TO_BLUE = float(_GREY[0]), float(_GREY[2])
_STUDIO_LUMA = np.array([65.481, 128.553, 24.966]) / 255
BLEED_REACH = 7


def check_image(image: Any, any_range: bool = False) -> Array:
    """Refuse what is not an image by scikit-image's conventions, and return it as an array."""
    # The array of a palette, CMYK or YCbCr image would be taken for grey or RGB.
    image = from_pillow(image) if isinstance(image, Image.Image) else np.asarray(image)
    if not image.size or image.ndim not in (2, 3) or image.shape[2:] > (4,):
        raise InputError(
            f"an image has shape (height, width) or (height, width, 1 to 4), not {image.shape}"
        )
    if image.dtype.kind == "f":
        least, most = image.min(), image.max()
        if not np.isfinite([least, most]).all():
            raise InputError("the image has NaN or infinite pixels")
        if not any_range and (least < -1e-3 or most > 1 + 1e-3):
            raise InputError(f"float pixels must lie in 0 to 1, but span {least:g} to {most:g}")
    elif image.dtype.name not in ("uint8", "uint16", "int16"):
        raise InputError(f"pixels must be int16, uint8, uint16 or float, not {image.dtype}")
    return image


def check_size(width: int, height: int, planes: int, max_megapixels: float) -> None:
    """Refuse a file by its header."""
    if width * height * planes > max_megapixels * 1e6:
        size = f"{planes} planes of " * (planes > 1) + f"{width}x{height} pixels"
        raise InputError(f"{size} is over the limit of {max_megapixels:g} megapixels")


def from_pillow(image: Image.Image) -> Array:
    """A Pillow image of any mode as it looks: grey or RGB, with alpha if it has transparency."""
    if image.mode == "F" or image.mode.startswith("I"):
        pixels = np.asarray(image)
        is_16_bit = image.mode == "I" and 0 <= pixels.min() <= pixels.max() <= 65535
        return pixels.astype(np.uint16) if is_16_bit else pixels
    if image.mode == "CMYK" and image.info.get("icc_profile"):
        from PIL import ImageCms

        profiles = io.BytesIO(image.info["icc_profile"]), ImageCms.createProfile("sRGB")
        return np.asarray(ImageCms.profileToProfile(image, *profiles, outputMode="RGB"))
    mode = (
        "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    ) + "A" * image.has_transparency_data
    return np.asarray(image if image.mode == mode else image.convert(mode))


def white(dtype: np.dtype) -> int:
    """The value of full intensity."""
    return 1 if dtype.kind == "f" else np.iinfo(dtype).max


def has_alpha(image: Array) -> bool:
    """Whether the last channel is transparency."""
    return image.shape[2:] in ((2,), (4,))


def without_alpha(image: Array) -> Array:
    """One or three channels, along the last axis. Any axes may come before height and width."""
    return image[..., : 1 if image.shape[-1] < 3 else 3]


def to_grey(image: Array, convention: Convention = "grey", levels: Levels | None = None) -> Plane:
    """One channel on the 0-255 scale, without alpha: MATLAB's grey, or YCbCr's Y (16-235).

    A grey image is used as it is, and the result for 8-bit colour is rounded. Without `levels`
    the image is taken in its own range.
    """
    image = without_alpha(np.atleast_3d(check_image(image, any_range=True)))
    levels = levels or Levels.of(image)
    if image.shape[2] == 1:
        return levels.to_grey_levels(image[..., 0])
    weights, black = (_GREY, 0) if convention == "grey" else (_STUDIO_LUMA, 16)
    if image.dtype == np.uint8:
        return as_floats(np.floor(black + np.einsum("ijk,k->ij", image, weights) + 0.5))
    return as_floats(black + np.einsum("ijk,k->ij", levels.to_grey_levels(image), weights))


def grey_and_colour(image: Array, convention: Convention) -> tuple[Plane, Array | None]:
    """`to_grey`, and the RGB pixels from 0 to 255 if the image has colour."""
    grey, rgb = to_grey(image, convention), without_alpha(np.atleast_3d(image))
    if rgb.shape[2] == 1:
        return grey, None
    return grey, rgb if rgb.dtype == np.uint8 else Levels.of(rgb).to_grey_levels(rgb)


def colour_differences(rgb: Array, convention: Convention) -> Floats:
    """Red, green and blue on the 0-255 scale, each minus the brightness that `to_grey` weighs."""
    weights = _GREY if convention == "grey" else _STUDIO_LUMA
    planes = as_floats(np.moveaxis(rgb, 2, 0))
    return planes - np.tensordot(as_floats(weights / weights.sum()), planes, 1)


def with_colour(plane: Plane, differences: Array, convention: Convention) -> Array:
    """The RGB image whose `to_grey` is `plane`. A colour that does not fit gets paler."""
    brightness = (plane if convention == "grey" else (plane - 16) * (255 / 219)).clip(0, 255)
    room = np.where(differences > 0, 255 - brightness, brightness)
    saturation = (room / np.maximum(np.abs(differences), 1e-6)).min(axis=0).clip(0, 1)
    return np.moveaxis(brightness + saturation * differences, 0, 2)


def brightness_and_colour(planes: Floats) -> list[Floats]:
    """Grey as it is. Of RGB, the brightness, then red minus green and blue minus green."""
    if len(planes) == 1:
        return [planes[0]]
    red, green, blue = planes
    red, blue = red - green, blue - green
    return [green + _TO_RED * red + _TO_BLUE * blue, red, blue]


def to_grey_scale(differences: Floats) -> Floats:
    """From colour differences, which run from -255 to 255, to the 0-255 scale."""
    return as_floats(differences / 2 + 127.5)


def on_grey_scale(restore: Enlarge) -> Enlarge:
    """Let a function of planes on the 0-255 scale take colour differences."""
    return lambda differences: as_floats(2 * restore(to_grey_scale(differences)) - 255)


def enlarge_channels(
    planes: Floats, brightness: Enlarge, colour: Enlarge, opacity: Enlarge
) -> list[Plane]:
    """Enlarge the parts of an image, each in its own way. All planes are 0-255."""
    alpha = []
    if len(planes) in (2, 4):
        planes, alpha = _bleed(planes[:-1], planes[-1]), [opacity(planes[-1])]
    grey, *differences = brightness_and_colour(planes)
    green = brightness(grey)
    if not differences:
        return [green, *alpha]
    red, blue = map(colour, differences)
    green -= _TO_RED * red
    green -= _TO_BLUE * blue
    red += green
    blue += green
    return [red, green, blue, *alpha]


def _bleed(colours: Floats, alpha: Plane) -> Floats:
    """Replace the colour hidden under transparency by the visible colour around it."""
    if alpha.min() == alpha.max():
        return colours
    from scipy import ndimage  # Opaque images do not pay for this import.

    def spread(planes: Array) -> Array:
        return ndimage.gaussian_filter(planes, 1.2, radius=BLEED_REACH, axes=(-2, -1))

    coverage = spread(alpha)
    around = spread(colours * alpha) / np.maximum(coverage, 1e-30)
    # A pixel keeps its own colour as far as it is as opaque as its neighbours.
    own = alpha / np.maximum(ndimage.maximum_filter(alpha, 3), 1e-30)
    return as_floats(np.where(coverage > 0, around + own * (colours - around), colours))
