"""Enlarging all that a file holds: each plane and band, and what it says about its pixels."""

import numpy as np

from patchsr.api import Model
from patchsr.arrays import Array
from patchsr.imaging import calibration, exif
from patchsr.imaging.colour import without_alpha
from patchsr.imaging.levels import Levels
from patchsr.imaging.picture import Picture


def enlarge_picture(model: Model, picture: Picture, keep_location: bool) -> Picture:
    """The print resolution stays as it is, so a print grows with the image."""
    pixels, metadata, scale = picture.pixels, picture.metadata, model.scale
    no_data = metadata.calibration.no_data if metadata.calibration else None
    if picture.stack:
        *leading, height, width, bands = pixels.shape
        out = np.empty((*leading, scale * height, scale * width, bands), pixels.dtype)
        for index in picture.series():
            out[index] = _enlarge_series(model, pixels[index], no_data)
    else:
        out = _enlarge_series(model, np.atleast_3d(pixels), no_data)
        out = out[..., 0] if pixels.ndim == 2 else out
    if metadata.calibration:
        smaller = calibration.enlarged(metadata.calibration, scale, model.degradation.offset)
        metadata = metadata._replace(calibration=smaller)
    metadata = metadata._replace(exif=exif.cleaned(exif.parse(metadata.exif), keep_location))
    return picture._replace(pixels=out, metadata=metadata)


def _enlarge_series(model: Model, pixels: Array, no_data: float | None) -> Array:
    """Images of shape (..., height, width, channels), all in one range so that none flickers."""
    images = list(pixels.reshape(-1, *pixels.shape[-3:]))
    gaps = [None if no_data is None else (image == no_data).all(axis=2) for image in images]
    if no_data is not None:
        images = [_filled(image, gap) for image, gap in zip(images, gaps, strict=True)]
        pixels = np.reshape(images, pixels.shape)
    levels, enlarged = Levels.of(without_alpha(pixels)), []
    for image, gap in zip(images, gaps, strict=True):
        enlarged.append(model.enlarge(image, levels))
        if gap is not None and gap.any():
            enlarged[-1][gap.repeat(model.scale, 0).repeat(model.scale, 1)] = no_data
    return (
        enlarged[0]
        if pixels.ndim == 3
        else np.reshape(enlarged, (*pixels.shape[:-3], *enlarged[0].shape))
    )


def _filled(image: Array, gap: Array | None) -> Array:
    """A map's marker for missing data is no measurement, so its nearest one stands in."""
    from scipy.ndimage import distance_transform_edt

    if gap is None or gap.all() or not gap.any():
        return image
    return image[tuple(distance_transform_edt(gap, return_distances=False, return_indices=True))]
