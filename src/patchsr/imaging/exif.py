"""EXIF: the orientation, and the tags that still hold for an enlargement."""

import warnings
from typing import Any

from PIL import Image
from PIL.ExifTags import IFD, Base

from patchsr.arrays import Array

_DESCRIPTIVE = {
    *(Base.ImageDescription, Base.Make, Base.Model, Base.Software, Base.DateTime),
    *(Base.Artist, Base.Copyright, Base.Rating, Base.RatingPercent),
    *(Base.XPTitle, Base.XPComment, Base.XPAuthor, Base.XPKeywords, Base.XPSubject),
    *(Base.XResolution, Base.YResolution, Base.ResolutionUnit),
}
"""The others of the first directory describe how the input was stored."""
# A maker's note can hold previews and the location, and breaks when it is moved.
_STALE = {
    *(Base.MakerNote, Base.ExifImageWidth, Base.ExifImageHeight, Base.SubjectLocation, 0x9214),
    *(Base.FocalPlaneXResolution, Base.FocalPlaneYResolution, Base.FocalPlaneResolutionUnit),
}
_LONGEST_VALUE = 8000


def parse(block: bytes | None) -> Image.Exif:
    """Read a block of EXIF, which may be missing."""
    exif = Image.Exif()
    exif.load(block or b"")
    return exif


def cleaned(exif: Image.Exif, location: bool = True) -> bytes | None:
    """A block without the thumbnail, the orientation and other stale tags; None if it is empty."""
    kept = Image.Exif()
    with warnings.catch_warnings(action="ignore"):
        kept.update(
            {tag: exif[tag] for tag in _DESCRIPTIVE if tag in exif and _is_short(exif[tag])}
        )
        details = {
            k: v for k, v in exif.get_ifd(IFD.Exif).items() if k not in _STALE and _is_short(v)
        }
        if IFD.Interop in details:  # It tells Adobe RGB from sRGB.
            details[IFD.Interop] = exif.get_ifd(IFD.Interop)
        place = exif.get_ifd(IFD.GPSInfo) if location else {}
        kept.update(
            {tag: tags for tag, tags in ((IFD.Exif, details), (IFD.GPSInfo, place)) if tags}
        )
        return kept.tobytes() if kept else None


def upright(pixels: Array, orientation: Any, height_axis: int = 0) -> Array:
    """Apply an EXIF orientation."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(height_axis, height_axis + 1)
    down, across = (-1 if orientation in flips else 1 for flips in ((3, 4, 7, 8), (2, 3, 6, 7)))
    return pixels[
        (slice(None),) * height_axis + (slice(None, None, down), slice(None, None, across))
    ]


def _is_short(value: Any) -> bool:
    return not isinstance(value, bytes | str | tuple) or len(value) < _LONGEST_VALUE
