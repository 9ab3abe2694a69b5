"""Image files as people save them, read into upright arrays at their full depth."""

import contextlib
import io
import re
import struct
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from patchsr.arrays import Array
from patchsr.errors import InputError, first_line
from patchsr.imaging import exif
from patchsr.imaging.colour import check_image, check_size, from_pillow
from patchsr.imaging.picture import Metadata, Picture

MAX_MEGAPIXELS = 100.0
_SIGNATURES = {
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8",
    "WEBP": rb"RIFF....WEBP",
    "AVIF": rb"....ftyp(....){0,8}?avi[fs]",
    "HEIF": rb"....ftyp(....){0,8}?(he[iv][cmsx]|m[is]f1)",
    "GIF": rb"GIF8",
    "BMP": rb"BM",
    "PPM": rb"P[1-6f]\s",
}
_COLOUR_CHUNKS = b"gAMA", b"cHRM", b"sRGB", b"cICP", b"mDCV", b"cLLI"
_GAIN_MAP_MARKS = b"hdrgm:Version", b"urn:iso:std:iso:ts:21496", b"HDRGainMap", b"hdrgainmap"
_LOST_SCAN_DATA = (
    "(?i)premature end|bad (huffman|arithmetic)|instead of RST|inconsistent progr|marker type"
)


def read_picture(
    path: Path, max_megapixels: float = MAX_MEGAPIXELS, stacks: bool = False
) -> Picture:
    """Read one file, or raise `InputError` with the file and the cause."""
    try:
        with path.open("rb") as file:
            start = file.read(48)
        kind = next((k for k, v in _SIGNATURES.items() if re.match(v, start, re.DOTALL)), None)
        if kind == "TIFF":
            from patchsr.imaging.tiff import read_tiff  # Other formats do not pay for this import.

            picture = read_tiff(path, max_megapixels)
        elif kind:
            picture = _read_with_pillow(path, kind, max_megapixels)
        else:
            raise InputError("not a PNG, JPEG, TIFF, BMP, WebP, AVIF, HEIC, PGM or GIF image")
        if picture.stack and not stacks:
            raise InputError("holds several planes or bands, where one image is needed")
        for image in picture.images():
            check_image(image, any_range=True)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except UnidentifiedImageError:
        raise InputError(
            f"{path}: an unsupported variant of {kind}, or its header is damaged"
        ) from None
    except Exception as error:  # Decoders report damage with every kind of exception.
        cause = "cannot be read" if getattr(error, "errno", None) else "damaged or truncated"
        if isinstance(error, NotImplementedError) or re.search(
            "(?i)unsupported|not supported", str(error)
        ):
            cause = "an unsupported variant of its format"
        raise InputError(f"{path}: {cause} ({first_line(error)})") from None
    return picture


def enable_heif() -> None:
    """Teach Pillow HEIC. The library is an extra, because its wheels come under the GPL."""
    try:
        import pillow_heif
    except ImportError:
        raise InputError('HEIC needs an extra: pip install ".[heic]"') from None
    pillow_heif.register_heif_opener()


@contextlib.contextmanager
def _opened(path: Path, kind: str) -> Iterator[Any]:
    if kind == "HEIF":
        enable_heif()
    pillows, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None  # Ours is the only limit.
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=[kind]) as image:
            yield image
    finally:
        Image.MAX_IMAGE_PIXELS = pillows


def _read_with_pillow(path: Path, kind: str, max_megapixels: float) -> Picture:
    with _opened(path, kind) as image:
        check_size(image.width, image.height, 1, max_megapixels)
        # Cameras append previews and depth maps to a JPEG.
        if kind != "JPEG" and getattr(image, "n_frames", 1) > 1:
            raise InputError(f"has {image.n_frames} frames; only still images are supported")
        content = path.read_bytes()
        pixels, bits = _decode(image, kind, content)
        profile = None if image.mode == "CMYK" else image.info.get("icc_profile") or None
        has_gain_map = kind in ("JPEG", "AVIF", "HEIF") and (
            b"tmap" in content[:48] or any(mark in content for mark in _GAIN_MAP_MARKS)
        )
        lost = ["its HDR gain map"] * has_gain_map
        orientation = tags = None
        try:
            orientation = image.getexif().get(ExifTags.Base.Orientation)
            tags = exif.cleaned(image.getexif())
        except Exception:  # The pixels are sound, whatever is wrong with their description.
            lost.append("its EXIF, which cannot be read")
        dpi = image.info.get("dpi") or (0, 0)
    metadata = Metadata(
        dpi=_turned(dpi, orientation) if all(0 < n < 65536 for n in dpi) else None,
        exif=tags,
        colour_chunks=_colour_chunks(kind, content),
        lossy_webp=kind == "WEBP" and b"VP8 " in dict(_chunks(content, 12, "<4sI", 0)),
        bits=bits,
        lost=tuple(lost),
    )
    return Picture(exif.upright(pixels, orientation), profile, metadata)


def _turned(dpi: tuple[float, float], orientation: Any) -> tuple[float, float]:
    across, down = map(float, dpi)
    return (down, across) if orientation in (5, 6, 7, 8) else (across, down)


def _decode(image: Any, kind: str, content: bytes) -> tuple[Array, int]:
    """The pixels, and how many bits they had. Pillow alone would cut deep colour to 8 bits."""
    if kind == "PNG":
        image.load()  # This checks the file, and reads the EXIF that follows the pixels.
        return imagecodecs.png_decode(content), 16
    if kind == "PPM" and image.mode == "RGB":
        decoding = image.tile[0].args
        if isinstance(decoding, tuple) and decoding[-1] > 255:
            raise InputError("16-bit colour PPM is not supported; save it as PNG or TIFF")
    if kind == "HEIF" and image.info["bit_depth"] > 8:
        import pillow_heif

        file = pillow_heif.open_heif(
            io.BytesIO(content), convert_hdr_to_8bit=False, hdr_to_16bit=False
        )
        return _to_16_bits(np.asarray(file), image.info["bit_depth"])
    if kind == "AVIF" and (
        deep := re.search(rb"av1C..([\x40-\x7f\xc0-\xff])", content[: 2**16], re.DOTALL)
    ):
        pixels = imagecodecs.avif_decode(content)
        if pixels.dtype == np.uint16:
            return _to_16_bits(pixels, 12 if deep[1][0] & 0x20 else 10)
    pixels = from_pillow(image)
    if kind == "JPEG":
        _check_scan(content, image)
    return pixels, 16


def _to_16_bits(pixels: Array, bits: int) -> tuple[Array, int]:
    return np.rint(pixels * np.float32(65535 / (2**bits - 1))).astype(np.uint16), bits


def _check_scan(content: bytes, image: Any) -> None:
    """Pillow fills in what a JPEG lacks without a word, so a strict decoder reads it too."""
    import simplejpeg

    try:
        space = "CMYK" if image.mode == "CMYK" else "GRAY"
        simplejpeg.decode_jpeg(content, space, min_height=1, min_width=1)
    except ValueError as error:
        if left_over := re.search(r"(\d+) extraneous bytes before marker 0x(..)", str(error)):
            # Harmless are a few bytes, padding, and bytes between the headers of a plain JPEG.
            count, marker = int(left_over[1]), bytes.fromhex(f"ff{left_over[2]}")
            is_padding = any(bytes([fill]) * count + marker in content for fill in (0, 32, 255))
            ends_a_scan = 0xD0 <= marker[1] <= 0xD9 or image.info.get("progressive")
            if count > 8 and ends_a_scan and not is_padding:
                raise
        elif re.search(_LOST_SCAN_DATA, str(error)):
            raise


def _colour_chunks(kind: str, content: bytes) -> tuple[tuple[bytes, bytes], ...]:
    if kind == "PNG":
        return tuple(
            chunk for chunk in _chunks(content, 8, ">I4s", 4) if chunk[0] in _COLOUR_CHUNKS
        )
    codes = kind in ("AVIF", "HEIF") and re.search(
        rb"colrnclx\0(.)\0(.)", content[: 2**16], re.DOTALL
    )
    is_srgb = not codes or (codes[1][0] in (1, 2) and codes[2][0] in (1, 2, 6, 13))
    return () if is_srgb or not codes else ((b"cICP", codes[1] + codes[2] + b"\0\1"),)


def _chunks(
    content: bytes, start: int, heading: str, checksum: int
) -> Iterator[tuple[bytes, bytes]]:
    """The names and the first bytes of the chunks of a PNG or a RIFF file."""
    while start + 8 <= len(content):
        fields = struct.unpack_from(heading, content, start)
        length, name = fields if checksum else fields[::-1]
        yield name, content[start + 8 : start + 8 + min(length, 64)]
        start += 8 + length + (checksum or length % 2)
