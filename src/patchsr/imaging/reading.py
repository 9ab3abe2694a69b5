"""Image files as people save them, read into upright arrays at their full depth."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import imagecodecs
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from patchsr.arrays import Array
from patchsr.errors import InputError, first_line
from patchsr.imaging.colour import check_image, has_alpha, white

MAX_MEGAPIXELS = 100.0
SUFFIXES = {
    ".png",
    ".jpg",
    ".jpeg",
    ".jpe",
    ".jfif",
    ".tif",
    ".tiff",
    ".bmp",
    ".webp",
    ".pgm",
    ".ppm",
    ".pbm",
    ".gif",
}
_FORMATS = "PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP"
_TIFF_SIGNATURES = b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"


class Picture(NamedTuple):
    """Pixels of shape (height, width) or (height, width, 2 to 4), and their ICC profile."""

    pixels: Array
    profile: bytes | None = None


def find_images(folder: Path) -> list[Path]:
    """The image files in and below `folder`, by extension, without hidden files and folders."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    images = sorted(path for path in found if path.suffix.lower() in SUFFIXES)
    if not images:
        raise InputError(
            f"{folder}: {'holds no image files' if folder.is_dir() else 'no such folder'}"
        )
    return images


def read_picture(path: Path, max_megapixels: float = MAX_MEGAPIXELS) -> Picture:
    """Read one still image, or raise `InputError` with the file and the cause."""
    try:
        with path.open("rb") as file:
            is_tiff = file.read(4) in _TIFF_SIGNATURES
        picture = (_read_tiff if is_tiff else _read_with_pillow)(path, max_megapixels)
        check_image(picture.pixels)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except UnidentifiedImageError:
        raise InputError(f"{path}: not a PNG, JPEG, TIFF, BMP, WebP, PGM or GIF image") from None
    except Exception as error:  # Decoders report damage with every kind of exception.
        cause = "cannot be read" if getattr(error, "errno", None) else "damaged or truncated"
        raise InputError(f"{path}: {cause} ({first_line(error)})") from None
    return picture


def _check_header(width: int, height: int, frames: int, max_megapixels: float) -> None:
    if width * height > max_megapixels * 1e6:
        raise InputError(
            f"{width}x{height} pixels is over the limit of {max_megapixels:g} megapixels"
        )
    if frames > 1:
        raise InputError(f"has {frames} frames or pages; only still images are supported")


def _upright(pixels: Array, orientation: Any) -> Array:
    """Apply an EXIF orientation."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    return pixels[
        :: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1
    ]


@contextmanager
def _our_limit_only() -> Iterator[None]:
    pillows, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
    try:
        yield
    finally:
        Image.MAX_IMAGE_PIXELS = pillows


def _read_with_pillow(path: Path, max_megapixels: float) -> Picture:
    with _our_limit_only(), path.open("rb") as file, Image.open(file, formats=_FORMATS) as image:
        # Cameras append previews and depth maps to a JPEG; `_read_tiff` has counted the pages.
        frames = 1 if image.format in ("MPO", "TIFF") else getattr(image, "n_frames", 1)
        _check_header(*image.size, frames, max_megapixels)
        if image.format == "PPM" and image.mode == "RGB":
            decoding = image.tile[0].args
            if isinstance(decoding, tuple) and decoding[-1] > 255:
                raise InputError("16-bit colour PPM is not supported; save it as PNG or TIFF")
        image.load()  # This turns a TIFF upright and drops its orientation tag.
        profile = image.info.get("icc_profile") or None
        if image.format == "PNG":  # Pillow cuts 16-bit colour to 8 bits.
            pixels = imagecodecs.png_decode(path.read_bytes())
        elif image.mode in ("CMYK", "LAB"):
            pixels, profile = np.asarray(_to_srgb(image, profile)), None
        elif image.mode == "I" and image.format == "PPM":
            pixels = np.asarray(image).astype(np.uint16)
        elif image.mode == "F":
            pixels = np.asarray(image)
        else:
            mode = (
                "L" if image.mode in ("1", "L", "LA") else "RGB"
            ) + "A" * image.has_transparency_data
            pixels = np.asarray(image if image.mode == mode else image.convert(mode))
        return Picture(_upright(pixels, image.getexif().get(ExifTags.Base.Orientation)), profile)


def _to_srgb(image: Image.Image, profile: bytes | None) -> Any:
    if profile is None or image.mode == "LAB":
        return image.convert("RGB")
    from PIL import ImageCms

    srgb = ImageCms.createProfile("sRGB")
    return ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode="RGB")


def _read_tiff(path: Path, max_megapixels: float) -> Picture:
    import tifffile  # Other formats do not pay for this import.

    with tifffile.TiffFile(path) as file:
        page = file.pages.first
        pages = sum(not other.aspage().is_reduced for other in file.pages)
        _check_header(
            page.imagewidth, page.imagelength, max(pages, page.imagedepth), max_megapixels
        )
        if max(np.add(page.dataoffsets, page.databytecounts)) > file.filehandle.size:
            raise InputError("truncated: the pixels run past the end of the file")
        if np.max(page.bitspersample) <= 8 and page.sampleformat == tifffile.SAMPLEFORMAT.UINT:
            return _read_with_pillow(path, max_megapixels)
        kind = tifffile.PHOTOMETRIC(page.photometric).name
        if kind not in ("MINISBLACK", "MINISWHITE", "RGB"):
            raise InputError(
                f"{page.bitspersample}-bit {kind} TIFF is not supported; save it as RGB"
            )
        pixels = page.asarray(squeeze=False)[:, 0].transpose(1, 2, 0, 3)
        pixels = check_image(pixels.reshape(*pixels.shape[:2], -1))
        full, colours = white(pixels.dtype), 3 if kind == "RGB" else 1
        if pixels.shape[2] > colours + 1:
            raise InputError(f"has {pixels.shape[2]} channels, which are not colour and alpha")
        if full > 1 and page.bitspersample < 16:
            pixels = np.rint(pixels * (full / (2**page.bitspersample - 1))).astype(pixels.dtype)
        if kind == "MINISWHITE":
            pixels[..., 0] = full - pixels[..., 0]
        if has_alpha(pixels) and page.extrasamples == (tifffile.EXTRASAMPLE.ASSOCALPHA,):
            straight = pixels[..., :-1] / np.maximum(pixels[..., -1:] / full, 1e-9)
            pixels[..., :-1] = np.minimum(straight + 0.5 * (full > 1), full)
        pixels = pixels[..., 0] if pixels.shape[2] == 1 else pixels
        return Picture(_upright(pixels, page.tags.valueof("Orientation")), page.iccprofile)
