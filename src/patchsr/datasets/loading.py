"""Reading a dataset's files into the planes that experiments work on."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from tqdm import tqdm

from patchsr.arrays import Array
from patchsr.datasets import sources
from patchsr.errors import InputError
from patchsr.imaging.colour import Convention, grey_and_colour
from patchsr.imaging.reading import read_picture


def load_images(
    entries: Sequence[Sequence[str]],
    source: str,
    colour: Convention,
    crop: Sequence[int] | None = None,
    size: Sequence[int] | None = None,
    tiles: Sequence[int] | None = None,
) -> Iterator[tuple[dict[str, Array], str]]:
    """Each image's grey `plane`, its `colour` from 0 to 255 if it has any, and its name."""
    folder = sources.local_folder(source)
    for name, file, sha256 in tqdm(entries, "fetching", unit="file", delay=2, disable=None):
        if folder:
            path = Path(folder, file)
            if not path.is_file() or sources.file_hash(path) != sha256:
                raise InputError(f"{path}: changed after the run began; run again")
        else:
            from patchsr.datasets.fetching import fetch  # Local files need no HTTP library.

            path = fetch(sources.source(source), file)
        pixels = read_picture(path).pixels
        if crop:
            left, top, width, height = crop
            if top + height > len(pixels) or left + width > pixels.shape[1]:
                raise InputError(f"{path}: is too small for crop={list(crop)}")
            pixels = pixels[top : top + height, left : left + width]
        plane, rgb = grey_and_colour(_resized(pixels, *size) if size else pixels, colour)
        arrays = {"plane": plane} if rgb is None else {"plane": plane, "colour": rgb}
        if not tiles:
            yield arrays, name
            continue
        height, width, most = tiles
        tops = range(0, plane.shape[0] - height + 1, height)
        lefts = range(0, plane.shape[1] - width + 1, width)
        places = list(itertools.product(tops, lefts))
        for top, left in places[:: max(1, len(places) // most)][:most]:
            tile = slice(top, top + height), slice(left, left + width)
            yield {kind: array[tile] for kind, array in arrays.items()}, f"{name}/{top}-{left}"


def _resized(pixels: Array, width: int, height: int) -> Array:
    """By antialiased bicubic interpolation, in the same type."""
    channels = map(Image.fromarray, np.moveaxis(np.atleast_3d(pixels), 2, 0).astype(np.float32))
    small = (channel.resize((width, height), Image.Resampling.BICUBIC) for channel in channels)
    resized = np.dstack([np.asarray(channel) for channel in small])
    resized = resized if pixels.dtype.kind == "f" else resized.round()
    return resized.clip(pixels.min(), pixels.max()).astype(pixels.dtype)
