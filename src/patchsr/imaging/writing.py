"""Writing images atomically, in formats that can hold them whole."""

import struct
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import imagecodecs
import numpy as np
from PIL import Image, PngImagePlugin

from patchsr.errors import InputError, first_line
from patchsr.imaging.colour import has_alpha, white
from patchsr.imaging.picture import Picture
from patchsr.imaging.reading import enable_heif
from patchsr.storage import atomic


class _Format(NamedTuple):
    name: str
    holds: str
    longest_side: int = 2**31 - 1
    quality: int | None = None
    """The default of a format that can be lossy."""


_USUAL = "colour, profile, transparency"
_TIFF = _Format(
    "TIFF", f"{_USUAL}, 16-bit pixels, 12-bit pixels, signed or float pixels, planes or bands"
)
_FORMATS = {
    ".png": _Format("PNG", f"{_USUAL}, 16-bit pixels, 12-bit pixels"),
    **dict.fromkeys(
        (".jpg", ".jpeg", ".jpe", ".jfif"), _Format("JPEG", "colour, profile", 65500, 95)
    ),
    **dict.fromkeys((".tif", ".tiff"), _TIFF),
    ".webp": _Format("WEBP", _USUAL, 16383, 90),
    ".avif": _Format("AVIF", f"{_USUAL}, 12-bit pixels", 16384, 85),
    **dict.fromkeys((".heic", ".heif"), _Format("HEIF", f"{_USUAL}, 12-bit pixels", 16384, 75)),
    ".bmp": _Format("BMP", "colour"),
    ".ppm": _Format("PPM", "colour"),
    ".pgm": _Format("PPM", "16-bit pixels, 12-bit pixels"),
    ".gif": _Format("GIF", "", 65535),
}
_PNG_HEADER = 33
_AS_SRGB = {b"gAMA": [45455], b"cHRM": [31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000]}


def takes_quality(path: Path) -> bool:
    """Whether the format that the extension names can be lossy."""
    return bool(_FORMATS.get(path.suffix.lower(), _TIFF).quality)


def check_format(path: Path, picture: Picture, shape: tuple[int, int] | None = None) -> None:
    """Refuse `path` if its format would lose part of `picture`, once enlarged to `shape`."""
    form, pixels = _FORMATS.get(path.suffix.lower()), picture.pixels
    if form is None:
        raise InputError(f"{path}: cannot write this extension; use one of {', '.join(_FORMATS)}")
    if form is _TIFF:
        return
    if form.name == "HEIF":
        enable_heif()
    is_colour, is_deep = pixels.shape[2:] >= (3,), pixels.dtype == np.uint16
    needs = {
        "planes or bands": picture.stack is not None,
        "signed or float pixels": pixels.dtype.kind != "u",
        f"{max(12, picture.metadata.bits)}-bit pixels": is_deep,
        "transparency": has_alpha(pixels) and pixels[..., -1].min() < white(pixels.dtype),
        "colour": is_colour,
        "profile": picture.profile is not None,
    }
    lost = [need for need, present in needs.items() if present and need not in form.holds]
    if picture.profile and form.name == "WEBP" and not is_colour:
        lost.append("grey profile")
    if picture.profile and form.name == "AVIF" and is_deep:
        lost.append("profile at this depth")
    if max(shape or pixels.shape[:2]) > form.longest_side:
        lost.append(f"size (over {form.longest_side} pixels a side)")
    if lost:
        better = ".png" if pixels.dtype.kind == "u" and not picture.stack else ".tif"
        raise InputError(f"{path}: {path.suffix} cannot hold the image's {lost[0]}; use {better}")


def not_kept(path: Path, picture: Picture) -> list[str]:
    """What changes the look or the measure of `picture`, and will be missing from `path`."""
    name, metadata = _FORMATS[path.suffix.lower()].name, picture.metadata
    chunks, lost = dict(metadata.colour_chunks), list(metadata.lost)
    is_deep_avif = name == "AVIF" and picture.pixels.dtype == np.uint16
    if chunks.get(b"cICP", b"\1\15")[:2] != b"\1\15":
        lost += ["its colour space (cICP)"] * (name not in ("PNG", "HEIF") and not is_deep_avif)
    elif name != "PNG" and not picture.profile and b"sRGB" not in chunks:
        for chunk in chunks.keys() & _AS_SRGB:
            values = np.frombuffer(chunks[chunk], ">u4")
            if len(values) != len(_AS_SRGB[chunk]) or not np.allclose(
                values, _AS_SRGB[chunk], atol=500
            ):
                lost.append(
                    f"its {'gamma' if chunk == b'gAMA' else 'primaries'} ({chunk.decode()})"
                )
    measured = metadata.calibration
    if (
        name != "TIFF"
        and measured
        and (measured.pixels_per_unit or measured.ome or measured.geo_tags)
    ):
        lost.append("its pixel size")
    return sorted(lost + ["its EXIF"] * (is_deep_avif and metadata.exif is not None))


def write_picture(path: Path, picture: Picture, quality: int | None = None) -> None:
    """Write `picture` in the format that the extension names; `quality` is for lossy ones."""
    check_format(path, picture)
    form, pixels = _FORMATS[path.suffix.lower()], picture.pixels
    if has_alpha(pixels) and "transparency" not in form.holds:  # It is opaque throughout.
        picture = picture._replace(
            pixels=pixels[..., 0] if pixels.shape[2] == 2 else pixels[..., :3]
        )
    try:
        with atomic(path) as scratch:
            if form.name == "PNG":
                _write_png(scratch, picture)
            elif form.name == "TIFF":
                from patchsr.imaging.tiff import write_tiff  # Others do not pay for this import.

                write_tiff(scratch, picture)
            else:
                _write_other(scratch, picture, form, quality)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot be written ({first_line(error)})") from None


def _write_png(path: Path, picture: Picture) -> None:
    # Pillow cannot write 16-bit colour, and imagecodecs cannot add chunks.
    metadata, chunks = picture.metadata, list(picture.metadata.colour_chunks)
    if picture.profile:
        chunks = [chunk for chunk in chunks if chunk[0] != b"sRGB"]
        chunks.append((b"iCCP", b"ICC profile\0\0" + zlib.compress(picture.profile)))
    if metadata.dpi:
        chunks.append((b"pHYs", struct.pack(">IIB", *(round(n / 0.0254) for n in metadata.dpi), 1)))
    if metadata.exif:
        chunks.append((b"eXIf", metadata.exif.removeprefix(b"Exif\0\0")))
    encoded = memoryview(imagecodecs.png_encode(np.ascontiguousarray(picture.pixels), level=2))
    with path.open("wb") as file:
        file.write(encoded[:_PNG_HEADER])
        for chunk in chunks:
            PngImagePlugin.putchunk(file, *chunk)
        file.write(encoded[_PNG_HEADER:])


def _write_other(path: Path, picture: Picture, form: _Format, quality: int | None) -> None:
    pixels, profile, metadata, _ = picture
    options: dict[str, Any] = {"icc_profile": profile, "exif": metadata.exif, "dpi": metadata.dpi}
    options = {key: value for key, value in options.items() if value}
    options["quality"] = quality or form.quality
    primaries, transfer = dict(metadata.colour_chunks).get(b"cICP", b"\1\15")[:2]
    if form.name == "WEBP" and not (quality or metadata.lossy_webp):
        options |= {"lossless": True, "exact": True, "method": 1}
    elif form.name in ("JPEG", "AVIF"):
        options |= {"subsampling": "4:4:4", "speed": 8}

    if form.name == "HEIF":
        import pillow_heif

        mode = ["L", "LA", "RGB", "RGBA"][np.atleast_3d(pixels).shape[2] - 1] + ";16" * (
            pixels.itemsize > 1
        )
        codes = {
            "color_primaries": primaries,
            "transfer_characteristics": transfer,
            "matrix_coefficients": 6,
            "full_range_flag": 1,
        }
        image = pillow_heif.from_bytes(mode, pixels.shape[1::-1], pixels.tobytes())
        image.info.update({"icc_profile": profile} if profile else {})
        image.save(
            path,
            quality=options["quality"],
            exif=metadata.exif,
            enc_params={"preset": "fast"},
            **codes,
        )
    elif form.name == "AVIF" and pixels.dtype == np.uint16:
        deep = np.rint(pixels * np.float32((2**metadata.bits - 1) / 65535)).astype(np.uint16)
        settings = {"bitspersample": metadata.bits, "primaries": primaries, "transfer": transfer}
        path.write_bytes(imagecodecs.avif_encode(deep, options["quality"], speed=8, **settings))
    else:
        Image.fromarray(pixels).save(path, form.name, **options)
