"""Keeping a training set of any size within a fixed amount of memory."""

import heapq
import itertools
from collections.abc import Iterable

import numpy as np

from patchsr.arrays import Array
from patchsr.compute.threads import spans

MOST_PIXELS = 48_000_000
"""At a scale of 2 these hold 12 million patches."""
_TILE = 256


def limited(images: Iterable[Array], rng: np.random.Generator) -> list[Array]:
    """The images, or if they hold more than `MOST_PIXELS`, a uniform sample of their tiles."""
    stream, whole, pixels = iter(images), list[Array](), 0
    while pixels <= MOST_PIXELS:
        if (image := next(stream, None)) is None:
            return whole
        whole.append(image)
        pixels += image.size

    # Each tile draws a lot, and those with the lowest lots are dropped.
    kept: list[tuple[float, Array]] = []
    pixels = 0
    for image in itertools.chain((whole.pop() for _ in range(len(whole))), stream):
        rows, columns = (spans(n, -(-n // -(-n // _TILE))) for n in image.shape)
        for place in itertools.product(rows, columns):
            heapq.heappush(kept, (rng.random(), image[place].copy()))
            pixels += image[place].size
            while pixels > MOST_PIXELS:
                pixels -= heapq.heappop(kept)[1].size
    return [tile for _, tile in kept]
