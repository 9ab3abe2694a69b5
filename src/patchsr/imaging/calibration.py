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


def enlarged(old: Calibration, x_scale: float, y_scale: float, drift: float) -> Calibration:
    """For an enlargement whose content lies `drift` old pixels to the right and below its place."""
    new, scales = old, np.array([x_scale, y_scale])
    if old.imagej and old.pixels_per_unit:
        factors = {"xorigin": x_scale, "yorigin": y_scale}
        origins = {key: factors[key] * old.imagej[key] for key in factors.keys() & old.imagej}
        across, down = old.pixels_per_unit
        new = new._replace(
            imagej=old.imagej | origins, pixels_per_unit=(x_scale * across, y_scale * down)
        )
    if old.ome:
        factors = {"PhysicalSizeX": x_scale, "PhysicalSizeY": y_scale}
        sizes = {key: float(old.ome[key]) / factors[key] for key in factors.keys() & old.ome}
        new = new._replace(ome=old.ome | sizes)
    if old.geo_tags:
        tags = dict(old.geo_tags)
        # Raster coordinates count from a pixel's corner, unless a key says from its centre.
        from_centre = _PIXEL_IS_POINT in np.reshape(tags.get(_KEYS, ()), (-1, 4)).tolist()
        shift = drift * scales + from_centre * (scales - 1) / 2
        if _PIXEL_SCALE in tags:
            tags[_PIXEL_SCALE] = np.divide(tags[_PIXEL_SCALE], [*scales, 1])
        if _TIE_POINTS in tags:
            points = np.reshape(tags[_TIE_POINTS], (-1, 6)).astype(float)
            points[:, :2] = scales * points[:, :2] + shift
            tags[_TIE_POINTS] = points
        if _TRANSFORMATION in tags:
            to_old = np.diag([*1 / scales, 1, 1])
            to_old[:2, 3] = -shift / scales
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
