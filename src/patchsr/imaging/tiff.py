"""TIFF files, with their stacks, bands and pixel sizes."""

import math
import struct
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from PIL import Image, TiffImagePlugin
from PIL.ExifTags import IFD

from patchsr.arrays import Array
from patchsr.errors import InputError
from patchsr.imaging import calibration, exif
from patchsr.imaging.colour import check_size, from_pillow, has_alpha, white
from patchsr.imaging.picture import Metadata, Picture, Stack

_COLOURS = {"MINISBLACK": 1, "MINISWHITE": 1, "PALETTE": 1, "RGB": 3, "YCBCR": 3}
_COLOURS |= {"CIELAB": 3, "SEPARATED": 4}
_PILLOW_MODES = {"YCBCR": "YCbCr", "CIELAB": "LAB", "SEPARATED": "CMYK"}
_PER_INCH = {2: 1.0, 3: 2.54}
_DESCRIPTION = 270
_TEXT_TAGS = _DESCRIPTION, 271, 272, 306, 315, 33432
"""The others are Make, Model, DateTime, Artist and Copyright."""


def read_tiff(path: Path, max_megapixels: float) -> Picture:
    """Read the full-size images of a file, leaving out thumbnails and pyramid levels."""
    with tifffile.TiffFile(path) as file:
        pixels, axes, page = _read_planes(file, max_megapixels)
        lost = ["its transparency mask"] * any(series.keyframe.is_mask for series in file.series)
        measured = calibration.read(file, page)
        pixels, colours, extra_samples = _to_grey_or_rgb(pixels, page)
        orientation, profile = page.tags.valueof("Orientation"), page.iccprofile
        per_inch = _PER_INCH.get(page.resolutionunit) if "XResolution" in page.tags else None
        if per_inch and not (measured and measured.pixels_per_unit):
            across, down = (per_inch * count for count in page.resolution)
            dpi = (down, across) if orientation in (5, 6, 7, 8) else (across, down)
        else:
            dpi = None
        try:
            tags = _read_exif(path, page)
        except Exception:  # The pixels are sound, whatever is wrong with their description.
            tags, lost = None, [*lost, "its EXIF, which cannot be read"]

    profile = None if page.photometric.name in ("SEPARATED", "CIELAB") else profile
    pixels = exif.upright(pixels, orientation, len(axes))
    metadata = Metadata(
        dpi=dpi if dpi and min(dpi) > 0 else None, exif=tags, calibration=measured, lost=tuple(lost)
    )
    if axes or extra_samples not in ((), ("unassalpha",)):
        planar = page.planarconfig == tifffile.PLANARCONFIG.SEPARATE
        return Picture(pixels, profile, metadata, Stack(axes, colours, extra_samples, planar))
    return Picture(pixels[..., 0] if pixels.shape[2] == 1 else pixels, profile, metadata)


def _read_planes(file: tifffile.TiffFile, max_megapixels: float) -> tuple[Array, str, Any]:
    """Pixels of shape (*axes, height, width, samples), those axes, and the first page."""
    if not file.pages:
        raise InputError("damaged or truncated: it has no directory of an image")
    images = [series for series in file.series if not series.keyframe.is_mask]
    images = [series for series in images if not series.keyframe.is_reduced] or images
    first, page = images[0], images[0].keyframe
    if len({(series.shape, series.dtype, series.keyframe.photometric) for series in images}) > 1:
        raise InputError(f"holds {len(images)} images of different kinds; save each on its own")
    if getattr(page.photometric, "name", "") not in _COLOURS or page.dtype is None:
        raise NotImplementedError(f"photometric interpretation {page.photometric!r}")
    bands = page.samplesperpixel if page.samplesperpixel > 4 else 1
    planes = len(images) * math.prod(
        n for n, axis in zip(first.shape, first.axes, strict=True) if axis not in "YXS"
    )
    check_size(page.imagewidth, page.imagelength, planes * bands, max_megapixels)
    last = first.pages[-1] or page
    if max(np.add(last.dataoffsets, last.databytecounts)) > file.filehandle.size:
        raise InputError("truncated: the pixels run past the end of the file")
    if None in list(first.pages) or (
        file.is_imagej and file.imagej_metadata.get("images", 1) > planes
    ):
        raise InputError("truncated: some planes are missing")

    pixels, axes = first.asarray(), first.axes
    if len(images) > 1:
        pixels, axes = np.stack([pixels, *(series.asarray() for series in images[1:])]), f"I{axes}"
    # Samples can bear another axis's name, so find them by the page's own shape.
    leading = pixels.shape[
        : next(k for k in range(pixels.ndim + 1) if math.prod(pixels.shape[k:]) <= page.size)
    ]
    pixels = pixels.reshape(
        *leading, *page.shaped
    )  # separate samples, depth, height, width, samples
    pixels = np.moveaxis(pixels, -5, -1).reshape(*leading, *page.shaped[1:4], -1)
    axes = axes[: len(leading)] + "Z"
    kept = [k for k, length in enumerate(pixels.shape[:-3]) if length > 1]
    shape = (*(pixels.shape[k] for k in kept), *pixels.shape[-3:])
    return pixels.reshape(shape), "".join(axes[k] for k in kept), page


def _to_grey_or_rgb(pixels: Array, page: Any) -> tuple[Array, int, tuple[str, ...]]:
    """The pixels with straight alpha, their number of colours, and what further bands are."""
    kind, bits = page.photometric.name, np.max(page.bitspersample)
    if kind == "YCBCR" and page.compression in (6, 7, 33007, 34892):  # JPEG decodes to RGB.
        kind = "RGB"
    if (pixels.dtype.kind not in "buf" and pixels.dtype != np.int16) or (
        pixels.dtype.kind == "u" and bits > 16
    ):
        raise NotImplementedError(f"{pixels.dtype} pixels; save them as float")
    colour, extra = np.split(pixels, [_COLOURS[kind]], axis=-1)
    if kind == "PALETTE":
        table = page.colormap.T
        colour = (table >> 8 * int(table.max() > 255)).astype(np.uint8)[
            colour[..., 0].astype(np.intp)
        ]
    elif pixels.dtype.kind in "bu" and bits not in (8, 16):
        dtype = np.uint8 if bits < 8 else np.uint16
        factor = np.float32(np.iinfo(dtype).max / (2 ** int(bits) - 1))
        colour, extra = (np.rint(part * factor).astype(dtype) for part in (colour, extra))
    if kind in _PILLOW_MODES:
        if colour.dtype != np.uint8:
            raise NotImplementedError(f"{bits}-bit {kind}; save it as RGB")
        width = colour.shape[-2]
        image = Image.frombytes(
            _PILLOW_MODES[kind], (width, math.prod(colour.shape[:-2])), colour.tobytes()
        )
        image.info["icc_profile"] = page.iccprofile
        colour = from_pillow(image).reshape(*colour.shape[:-1], 3)
    elif kind == "MINISWHITE":
        colour = 1 - colour if colour.dtype.kind == "f" else ~colour

    # A fourth sample that the file does not explain is alpha by custom.
    named = page.extrasamples or [2 * (kind == "RGB" and extra.shape[-1] == 1)]
    if extra.size and named[0] == tifffile.EXTRASAMPLE.ASSOCALPHA:
        full, is_whole = white(colour.dtype), colour.dtype.kind != "f"
        straight = colour / np.maximum(extra[..., :1] / full, 1e-9)
        colour = (np.minimum(straight + 0.5, full) if is_whole else straight).astype(colour.dtype)
    extra_samples = tuple(
        "unassalpha" if k == 0 and named[0] else "unspecified" for k in range(extra.shape[-1])
    )
    pixels = np.concatenate([colour, extra], axis=-1) if extra.size else colour
    return pixels, colour.shape[-1], extra_samples


def _read_exif(path: Path, page: Any) -> bytes | None:
    tags = Image.Exif()
    with path.open("rb") as file:
        if IFD.Exif in page.tags or IFD.GPSInfo in page.tags:
            tags.bigtiff, tags.endian = page.parent.is_bigtiff, page.parent.byteorder
            tags.load_from_fp(file, page.offset)
        tags.update({code: page.tags[code].value for code in _TEXT_TAGS if code in page.tags})
        if page.parent.flags - {"uniform"}:  # Then the description is a format's own.
            tags.pop(_DESCRIPTION, None)
        return exif.cleaned(tags)


def write_tiff(path: Path, picture: Picture) -> None:
    """Write a picture or a stack without loss."""
    pixels, profile, metadata, stack = picture
    if not stack:
        extra = ("unassalpha",) * has_alpha(pixels)
        pixels = np.atleast_3d(pixels)
        stack = Stack("", pixels.shape[2] - len(extra), extra, False)
    axes, layout = f"{stack.axes}YXS", "contig"
    if pixels.shape[-1] == 1:
        pixels, axes, layout = pixels[..., 0], axes[:-1], None  # type: ignore[assignment]
    elif stack.planar:
        pixels, axes, layout = np.moveaxis(pixels, -1, -3), f"{stack.axes}SYX", "separate"
    options: dict[str, Any] = {
        "compression": "zlib",
        "compressionargs": {"level": 1},
        "predictor": pixels.dtype.kind != "f",
        "metadata": {"axes": axes} if stack.axes else None,
        "ome": False,
        "extratags": [],
    }
    if metadata.dpi:
        options |= {"resolution": metadata.dpi, "resolutionunit": "inch"}
    if metadata.calibration:
        options |= calibration.options(metadata.calibration, axes)
    tags, is_small = exif.parse(metadata.exif), pixels.nbytes < 2**32 - 2**25
    for code in _TEXT_TAGS:
        if isinstance(tags.get(code), str) and (code != _DESCRIPTION or not options["metadata"]):
            options["extratags"].append(
                (code, "s", 0, tags[code].encode("latin-1", "replace"), True)
            )
    directories = [code for code in (IFD.Exif, IFD.GPSInfo) if code in tags and is_small]
    options["extratags"] += [(code - 1, "I", 1, 0, True) for code in directories]
    tifffile.imwrite(
        path,
        pixels,
        photometric="rgb" if stack.colours == 3 else "minisblack",
        planarconfig=layout,
        extrasamples=stack.extra_samples or None,
        iccprofile=profile,
        byteorder="<",
        bigtiff=not (is_small or options.get("imagej")),
        **options,
    )
    for code in directories:
        _append_directory(path, code, tags.get_ifd(code))


def _append_directory(path: Path, code: int, tags: dict[int, Any]) -> None:
    """tifffile writes no EXIF directories, so append one, and turn a spare tag into its pointer."""
    with tifffile.TiffFile(path) as file:
        spare = file.pages.first.tags[code - 1].offset
    directory = TiffImagePlugin.ImageFileDirectory_v2(group=code)
    directory.update({tag: value for tag, value in tags.items() if tag != IFD.Interop})
    with path.open("r+b") as file:
        file.write(bytes(file.seek(0, 2) % 2))
        start = file.tell()
        file.write(directory.tobytes(start))
        file.seek(spare)
        file.write(struct.pack("<HHII", code, 4, 1, start))
