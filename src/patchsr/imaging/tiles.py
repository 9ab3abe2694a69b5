"""Enlarging an image tile by tile, so that working memory does not grow with it."""

import itertools
from collections.abc import Callable

import numpy as np

from patchsr.arrays import Array, Plane
from patchsr.compute.threads import parallel_map, spans, thread_count
from patchsr.imaging.colour import white
from patchsr.progress import track


def enlarge_in_tiles(
    image: Array,
    enlarge: Callable[[Array], list[Plane]],
    scale: int,
    tile: int,
    margin: int,
    period: int,
) -> Array:
    """Apply `enlarge`, which returns 0-255 channels, to tiles that overlap by `margin` pixels.

    Tiles and their margins start on multiples of `period`.
    """
    out = np.empty((scale * image.shape[0], scale * image.shape[1], image.shape[2]), image.dtype)
    full = white(image.dtype)
    margin = -(-margin // period) * period

    def cut(length: int) -> list[slice]:
        pieces = -(-length // tile)
        return spans(length, -(-length // (pieces * period)) * period)

    def fill(place: tuple[slice, ...]) -> None:
        outer = tuple(slice(max(0, s.start - margin), s.stop + margin) for s in place)
        inner = tuple(
            slice(scale * (s.start - o.start), scale * (s.stop - o.start))
            for s, o in zip(place, outer, strict=True)
        )
        target = out[tuple(slice(scale * s.start, scale * s.stop) for s in place)]
        for channel, plane in enumerate(enlarge(image[outer])):
            plane *= np.float32(full / 255)
            if full > 1:
                plane += 0.5
            target[..., channel] = plane.clip(0, full, out=plane)[inner]

    places = list(itertools.product(*map(cut, image.shape[:2])))
    if len(places) >= thread_count():
        parallel_map(fill, places, "tiles")
    else:  # Each tile then spreads its own work over the threads.
        for place in track(places, "tiles"):
            fill(place)
    return out
