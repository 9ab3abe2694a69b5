"""The pixel sizes of ImageJ, OME and GeoTIFF files, which shrink as the image grows."""

from typing import Any
from xml.etree import ElementTree

import numpy as np

from patchsr.imaging.picture import Calibration

_PIXEL_SCALE, _TIE_POINTS, _TRANSFORMATION, _KEYS, _NO_DATA = 33550, 33922, 34264, 34735, 42113
_GEO_TYPES = {_PIXEL_SCALE: "d", _TIE_POINTS: "d", _TRANSFORMATION: "d", _KEYS: "H"}
_GEO_TYPES |= {34736: "d", 34737: "s", 42112: "s", _NO_DATA: "s"}
_PIXEL_IS_POINT = [1025, 0, 1, 2]
_IMAGEJ_STALE = {
    "ImageJ",
    "images",
    "slices",
    "channels",
    "frames",
    "hyperstack",
    "ROI",
    "Overlays",
}


def read(file: Any, page: Any) -> Calibration | None:
    """What an open `tifffile.TiffFile` says, if anything."""
    found = Calibration()
    if file.is_ome:
        image = ElementTree.fromstring(file.ome_metadata).find("{*}Image/{*}Pixels")
        assert image is not None
        ome: dict[str, Any] = {
            k: v for k, v in image.items() if k.startswith(("Physical", "TimeInc"))
        }
        names = [channel.get("Name") for channel in image.findall("{*}Channel")]
        found = found._replace(
            ome=ome | ({"Channel": {"Name": names}} if names and all(names) else {})
        )
    elif file.is_imagej:
        imagej = {k: v for k, v in file.imagej_metadata.items() if k not in _IMAGEJ_STALE}
        is_measured = imagej.get("unit", "inch") not in ("inch", "pixel")
        found = found._replace(
            imagej=imagej, pixels_per_unit=page.resolution if is_measured else None
        )
    if geo_tags := {code: page.tags[code].value for code in _GEO_TYPES if code in page.tags}:
        no_data = float(geo_tags[_NO_DATA]) if _NO_DATA in geo_tags else None
        found = found._replace(geo_tags=geo_tags, no_data=no_data)
    return found if found != Calibration() else None


def enlarged(old: Calibration, scale: int, offset: float) -> Calibration:
    """For an image in which old pixel i lies at the pixel coordinate `scale * i + offset`."""
    new = old
    if old.imagej and old.pixels_per_unit:
        origins = {
            key: scale * old.imagej[key] for key in ("xorigin", "yorigin") if key in old.imagej
        }
        across, down = old.pixels_per_unit
        new = new._replace(
            imagej=old.imagej | origins, pixels_per_unit=(scale * across, scale * down)
        )
    if old.ome:
        sizes = old.ome.keys() & {"PhysicalSizeX", "PhysicalSizeY"}
        new = new._replace(ome=old.ome | {key: float(old.ome[key]) / scale for key in sizes})
    if old.geo_tags:
        tags = dict(old.geo_tags)
        # Raster coordinates count from a pixel's corner, unless a key says from its centre.
        from_centre = _PIXEL_IS_POINT in np.reshape(tags.get(_KEYS, ()), (-1, 4)).tolist()
        shift = offset if from_centre else offset - (scale - 1) / 2
        if _PIXEL_SCALE in tags:
            tags[_PIXEL_SCALE] = np.divide(tags[_PIXEL_SCALE], [scale, scale, 1])
        if _TIE_POINTS in tags:
            points = np.reshape(tags[_TIE_POINTS], (-1, 6)).astype(float)
            points[:, :2] = scale * points[:, :2] + shift
            tags[_TIE_POINTS] = points
        if _TRANSFORMATION in tags:
            to_old = np.diag([1 / scale, 1 / scale, 1, 1])
            to_old[:2, 3] = -shift / scale
            tags[_TRANSFORMATION] = np.reshape(tags[_TRANSFORMATION], (4, 4)) @ to_old
        new = new._replace(geo_tags=tags)
    return new


def options(calibration: Calibration, axes: str) -> dict[str, Any]:
    """The arguments that make `tifffile.imwrite` store it."""
    found: dict[str, Any] = {"extratags": []}
    for code, value in (calibration.geo_tags or {}).items():
        values = value.encode() if isinstance(value, str) else np.ravel(value).tolist()
        found["extratags"].append((code, _GEO_TYPES[code], len(values), values, True))
    if calibration.ome is not None:
        found |= {"ome": True, "metadata": calibration.ome | {"axes": axes.replace("I", "T")}}
    elif calibration.imagej is not None:
        # ImageJ reads the planes of a stack as one uncompressed block.
        plain = dict.fromkeys(["compression", "compressionargs", "predictor"])
        found |= plain | {
            "imagej": True,
            "metadata": calibration.imagej | {"axes": axes.replace("I", "Z")},
        }
        if calibration.pixels_per_unit:
            found["resolution"] = calibration.pixels_per_unit
    return found
