"""Drawing a uniform sample of training patches from many images."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from patchsr.arrays import Array, Floats, Indices, Plane
from patchsr.errors import InputError
from patchsr.imaging.degradation import Degradation
from patchsr.imaging.patches import PatchGrid


def training_pairs(
    images: Sequence[Array],
    degradation: Degradation,
    interpolate: Callable[[Plane], Plane],
    rng: np.random.Generator,
) -> tuple[list[Plane], list[Plane]]:
    """The images, cropped to the scale, and each one degraded and interpolated back."""
    originals = [degradation.crop(image) for image in images]
    return originals, [interpolate(degradation.apply(high, rng)) for high in originals]


def count_patches(grid: PatchGrid, planes: Sequence[Plane], needed: int) -> int:
    """Count the patches that lie inside the planes, and refuse fewer than `needed`."""
    count = sum(len(grid.inner_corners(plane)) for plane in planes)
    if count < needed:
        raise InputError(
            f"too few training patches: the images hold {count} of {grid.size}x{grid.size} "
            f"pixels and these settings need {needed}; use more or larger images"
        )
    return count


def locate(grid: PatchGrid, planes: Sequence[Plane], numbers: Indices) -> list[Indices]:
    """For each plane, the corners of its patches among `numbers`, which count across planes."""
    remaining, located = np.sort(numbers), []
    for plane in planes:
        corners = grid.inner_corners(plane)
        here = np.searchsorted(remaining, len(corners))
        located.append(corners[remaining[:here]])
        remaining = remaining[here:] - len(corners)
    return located


def gather(
    cut: Callable[[Plane, Indices], Floats], planes: Iterable[Plane], corners: Sequence[Indices]
) -> Floats:
    """What `cut` takes from each padded plane at its corners, as the rows of one array."""
    return np.concatenate([cut(plane, at) for plane, at in zip(planes, corners, strict=True)])
