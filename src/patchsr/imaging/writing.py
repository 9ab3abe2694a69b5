"""Writing images atomically, in formats that can hold them whole."""

import zlib
from pathlib import Path
from typing import Any, NamedTuple

import imagecodecs
import numpy as np
from PIL import Image, PngImagePlugin

from patchsr.arrays import Array
from patchsr.errors import InputError, first_line
from patchsr.imaging.colour import has_alpha, white
from patchsr.imaging.reading import Picture
from patchsr.storage import atomic


class _Format(NamedTuple):
    name: str
    holds: str
    longest_side: int = 2**31 - 1
    options: tuple[tuple[str, Any], ...] = ()


_JPEG = _Format("JPEG", "colour, profile", 65500, (("quality", 95), ("subsampling", 0)))
_TIFF = _Format("TIFF", "colour, profile, transparency, 16-bit pixels, float pixels")
_FORMATS = {
    ".png": _Format("PNG", "colour, profile, transparency, 16-bit pixels"),
    **dict.fromkeys((".jpg", ".jpeg", ".jpe", ".jfif"), _JPEG),
    **dict.fromkeys((".tif", ".tiff"), _TIFF),
    ".webp": _Format(
        "WEBP",
        "colour, profile, transparency",
        16383,
        (("lossless", True), ("exact", True), ("method", 1)),
    ),
    ".bmp": _Format("BMP", "colour"),
    ".ppm": _Format("PPM", "colour"),
    ".pgm": _Format("PPM", "16-bit pixels"),
    ".gif": _Format("GIF", "", 65535),
}
_PNG_HEADER = 33


def check_format(path: Path, picture: Picture, scale: int = 1) -> None:
    """Refuse `path` if its format would lose part of `picture`, enlarged `scale` times."""
    form, pixels = _FORMATS.get(path.suffix.lower()), picture.pixels
    if form is None:
        raise InputError(f"{path}: cannot write this extension; use one of {', '.join(_FORMATS)}")
    is_colour = pixels.shape[2:] >= (3,)
    needs = {
        "float pixels": pixels.dtype.kind == "f",
        "16-bit pixels": pixels.dtype == np.uint16,
        "transparency": has_alpha(pixels) and pixels[..., -1].min() < white(pixels.dtype),
        "colour": is_colour,
        "profile": picture.profile is not None,
    }
    lost = [need for need, present in needs.items() if present and need not in form.holds]
    if form.name == "WEBP" and picture.profile and not is_colour:
        lost.append("grey profile")
    if scale * max(pixels.shape[:2]) > form.longest_side:
        lost.append(f"size (over {form.longest_side} pixels a side)")
    if lost:
        better = ".tif" if needs["float pixels"] else ".png"
        raise InputError(f"{path}: {path.suffix} cannot hold the image's {lost[0]}; use {better}")


def write_picture(path: Path, picture: Picture) -> None:
    """Write `picture` in the format that the extension names."""
    check_format(path, picture)
    form, (pixels, profile) = _FORMATS[path.suffix.lower()], picture
    if has_alpha(pixels) and "transparency" not in form.holds:  # It is opaque throughout.
        pixels = pixels[..., 0] if pixels.shape[2] == 2 else pixels[..., :3]
    try:
        with atomic(path) as scratch:
            if form.name == "PNG":
                _write_png(scratch, pixels, profile)
            elif form.name == "TIFF":
                _write_tiff(scratch, pixels, profile)
            else:
                Image.fromarray(pixels).save(
                    scratch, form.name, icc_profile=profile, **dict(form.options)
                )
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({first_line(error)})") from None


def _write_png(path: Path, pixels: Array, profile: bytes | None) -> None:
    # Pillow cannot write 16-bit colour, and imagecodecs cannot add a profile.
    encoded = memoryview(imagecodecs.png_encode(np.ascontiguousarray(pixels), level=2))
    with path.open("wb") as file:
        file.write(encoded[:_PNG_HEADER])
        if profile:
            PngImagePlugin.putchunk(file, b"iCCP", b"ICC profile\0\0", zlib.compress(profile))
        file.write(encoded[_PNG_HEADER:])


def _write_tiff(path: Path, pixels: Array, profile: bytes | None) -> None:
    import tifffile  # Other formats do not pay for this import.

    tifffile.imwrite(
        path,
        pixels,
        photometric="rgb" if pixels.shape[2:] >= (3,) else "minisblack",
        planarconfig="contig" if pixels.ndim == 3 else None,
        extrasamples=["unassalpha"] if has_alpha(pixels) else None,
        compression="zlib",
        compressionargs={"level": 1},
        predictor=pixels.dtype.kind == "u",
        iccprofile=profile,
        metadata=None,
        bigtiff=pixels.nbytes > 2**32 - 2**25,
    )
