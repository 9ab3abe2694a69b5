"""Enlarging an image tile by tile, so that working memory does not grow with it."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from patchsr.arrays import Array, Floats, Plane
from patchsr.compute.threads import parallel_map, spans, thread_count
from patchsr.imaging.colour import has_alpha
from patchsr.imaging.levels import Levels
from patchsr.imaging.resampling import lanczos_reduction, resample
from patchsr.progress import track

TILE = 512
_LARGEST_SCALE_PER_TILE = 4
"""Beyond it, tiles shrink."""
_LANCZOS_REACH = 4


class Pass(NamedTuple):
    """One model's work on any tile of one picture."""

    enlarge: Callable[[Floats], list[Plane]]
    """From channels on the 0-255 scale to larger ones."""
    scale: int
    margin: int
    """How far a pixel's effect reaches."""
    period: int
    """Tiles and their margins start on multiples of this."""
    finding: str
    """What the model took the picture for, if it judges."""


def enlarge_in_tiles(
    image: Array,
    levels: Levels,
    passes: Sequence[Pass],
    shape: Sequence[int] | None = None,
    tile: int = TILE,
) -> Array:
    """Run the passes on (height, width, channels) pixels, and then reduce to `shape`, if given."""
    scale, margin, period = 1, 0, passes[0].period
    for each in passes:
        margin, scale = margin + math.ceil(each.margin / scale), scale * each.scale
    full = [scale * length for length in image.shape[:2]]
    shape = list(shape or full)
    margin += _LANCZOS_REACH * (shape != full)
    margin = math.ceil(margin / period) * period
    tile = min(tile, math.ceil(tile * _LARGEST_SCALE_PER_TILE / scale))

    out = np.empty((*shape, image.shape[2]), image.dtype)
    by_channel = [levels] * image.shape[2]
    if has_alpha(image):  # It always runs from 0 to the largest value.
        most = Levels.of_type(image.dtype).most
        by_channel[-1] = Levels(0, most / 255, 0, most)

    def cut(length: int, new_length: int) -> list[_Piece]:
        pieces = 1 if margin >= length else math.ceil(length / tile)
        inner = spans(length, math.ceil(length / (pieces * period)) * period)
        return [_piece(span, margin, scale, length, new_length) for span in inner]

    def fill(place: tuple[_Piece, ...]) -> None:
        rows, columns = place
        source, target = image[rows.source, columns.source], out[rows.target, columns.target]
        planes = [own.to_grey_levels(source[..., k]) for k, own in enumerate(by_channel)]
        for each in passes:
            planes = each.enlarge(np.stack(planes))
        for channel, plane in enumerate(_fitted(planes, rows, columns)):
            target[..., channel] = by_channel[channel].to_values(plane, image.dtype)

    places = list(itertools.product(*map(cut, image.shape[:2], shape)))
    if len(places) >= thread_count():
        parallel_map(fill, places, "tiles")
    else:  # Each tile then spreads its own work over the threads.
        for place in track(places, "tiles"):
            fill(place)
    return out


class _Piece(NamedTuple):
    """A tile along one axis. `target` lies from `start` to `stop` in the enlarged `source`."""

    source: slice
    target: slice
    start: float
    stop: float

    @property
    def length(self) -> int:
        return int(self.target.stop - self.target.start)


def _piece(span: slice, margin: int, scale: int, length: int, new_length: int) -> _Piece:
    source = slice(max(0, span.start - margin), span.stop + margin)
    ends = [end * new_length // length for end in (span.start, span.stop)]
    start, stop = (scale * (end * length / new_length - source.start) for end in ends)
    return _Piece(source, slice(*ends), start, stop)


def _fitted(planes: list[Plane], *pieces: _Piece) -> list[Plane]:
    if all(piece.stop - piece.start == piece.length for piece in pieces):
        inner = tuple(slice(int(piece.start), int(piece.stop)) for piece in pieces)
        return [plane[inner] for plane in planes]
    axes = [
        lanczos_reduction(length, piece.start, piece.stop, piece.length)
        for length, piece in zip(planes[0].shape, pieces, strict=True)
    ]
    return [resample(plane, *axes) for plane in planes]
