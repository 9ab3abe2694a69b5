"""Enlarging an image tile by tile, so that working memory does not grow with it."""

import itertools
from collections.abc import Callable

import numpy as np

from patchsr.arrays import Array, Floats, Plane
from patchsr.compute.threads import parallel_map, spans, thread_count
from patchsr.imaging.colour import has_alpha
from patchsr.imaging.levels import Levels
from patchsr.progress import track


def enlarge_in_tiles(
    image: Array,
    levels: Levels,
    enlarge: Callable[[Floats], list[Plane]],
    scale: int,
    tile: int,
    margin: int,
    period: int,
) -> Array:
    """Apply `enlarge`, from 0-255 channels to others, to tiles that overlap by `margin` pixels.

    Tiles and their margins start on multiples of `period`.
    """
    out = np.empty((scale * image.shape[0], scale * image.shape[1], image.shape[2]), image.dtype)
    by_channel = [levels] * image.shape[2]
    if has_alpha(image):  # It always runs from 0 to the largest value.
        most = Levels.of_type(image.dtype).most
        by_channel[-1] = Levels(0, most / 255, 0, most)
    margin = -(-margin // period) * period

    def cut(length: int) -> list[slice]:
        pieces = 1 if margin >= length else -(-length // tile)
        return spans(length, -(-length // (pieces * period)) * period)

    def fill(place: tuple[slice, ...]) -> None:
        outer = tuple(slice(max(0, s.start - margin), s.stop + margin) for s in place)
        inner = tuple(
            slice(scale * (s.start - o.start), scale * (s.stop - o.start))
            for s, o in zip(place, outer, strict=True)
        )
        target = out[tuple(slice(scale * s.start, scale * s.stop) for s in place)]
        planes = np.stack(
            [own.to_grey_levels(image[outer][..., k]) for k, own in enumerate(by_channel)]
        )
        for channel, plane in enumerate(enlarge(planes)):
            target[..., channel] = by_channel[channel].to_values(plane, image.dtype)[inner]

    places = list(itertools.product(*map(cut, image.shape[:2])))
    if len(places) >= thread_count():
        parallel_map(fill, places, "tiles")
    else:  # Each tile then spreads its own work over the threads.
        for place in track(places, "tiles"):
            fill(place)
    return out
