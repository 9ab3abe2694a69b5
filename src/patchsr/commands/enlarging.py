"""Enlarging all that a file holds: each plane and band, and what it says about its pixels."""

import numpy as np
from PIL import Image

from patchsr.arrays import Array
from patchsr.enlarging import Enlarger
from patchsr.imaging import calibration, exif
from patchsr.imaging.colour import without_alpha
from patchsr.imaging.levels import Levels
from patchsr.imaging.picture import Picture
from patchsr.imaging.tiles import enlarge_in_tiles


def enlarge_picture(
    enlarger: Enlarger, picture: Picture, keep_location: bool
) -> tuple[Picture, list[str]]:
    """The enlargement, and what was found in each of its series.

    The print resolution stays as it is, so a print grows with the image.
    """
    pixels, metadata, (height, width) = picture.pixels, picture.metadata, picture.shape
    no_data = metadata.calibration.no_data if metadata.calibration else None
    new_height, new_width = enlarger.shape(height, width)
    if picture.stack:
        out = np.empty((*pixels.shape[:-3], new_height, new_width, pixels.shape[-1]), pixels.dtype)
        findings = []
        for index in picture.series():
            out[index], finding = _enlarge_series(enlarger, pixels[index], no_data)
            findings.append(finding)
    else:
        out, finding = _enlarge_series(enlarger, np.atleast_3d(pixels), no_data)
        out, findings = out[..., 0] if pixels.ndim == 2 else out, [finding]
    if metadata.calibration:
        drift = enlarger.model.degradation.drift if enlarger.model else 0
        scales = new_width / width, new_height / height
        smaller = calibration.enlarged(metadata.calibration, *scales, drift)
        metadata = metadata._replace(calibration=smaller)
    metadata = metadata._replace(exif=exif.cleaned(exif.parse(metadata.exif), keep_location))
    return picture._replace(pixels=out, metadata=metadata), findings


def _enlarge_series(enlarger: Enlarger, pixels: Array, no_data: float | None) -> tuple[Array, str]:
    """Images (..., height, width, channels) get one range and one judgement, so none flickers."""
    images = list(pixels.reshape(-1, *pixels.shape[-3:]))
    gaps = [None if no_data is None else (image == no_data).all(axis=2) for image in images]
    if no_data is not None:
        images = [_filled(image, gap) for image, gap in zip(images, gaps, strict=True)]
        pixels = np.reshape(images, pixels.shape)
    levels, enlarged = Levels.of(without_alpha(pixels)), []
    passes, shape = enlarger.prepare(images, levels), enlarger.shape(*pixels.shape[-3:-1])
    for image, gap in zip(images, gaps, strict=True):
        enlarged.append(enlarge_in_tiles(image, levels, passes, shape))
        if gap is not None and gap.any():
            wide_gap = Image.fromarray(gap).resize(shape[::-1], Image.Resampling.NEAREST)
            enlarged[-1][np.asarray(wide_gap)] = no_data
    out = (
        enlarged[0] if pixels.ndim == 3 else np.reshape(enlarged, (*pixels.shape[:-3], *shape, -1))
    )
    return out, passes[0].finding


def _filled(image: Array, gap: Array | None) -> Array:
    """A map's marker for missing data is no measurement, so its nearest one stands in."""
    from scipy.ndimage import distance_transform_edt

    if gap is None or gap.all() or not gap.any():
        return image
    return image[tuple(distance_transform_edt(gap, return_distances=False, return_indices=True))]
