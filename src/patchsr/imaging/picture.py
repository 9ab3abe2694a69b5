"""An image as a file holds it: its pixels, and what the file says about them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from patchsr.arrays import Array

SUFFIXES = {
    *(".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".tif", ".tiff", ".bmp", ".webp", ".gif"),
    *(".pgm", ".ppm", ".pbm", ".avif", ".heic", ".heif"),
}


class Calibration(NamedTuple):
    """How large a TIFF's pixels are in the world, and where they lie."""

    imagej: dict[str, Any] | None = None
    pixels_per_unit: tuple[float, float] | None = None
    """ImageJ keeps this where other files keep their print resolution."""
    ome: dict[str, Any] | None = None
    geo_tags: dict[int, Any] | None = None
    no_data: float | None = None


class Metadata(NamedTuple):
    """What is carried from an input to its enlargement."""

    dpi: tuple[float, float] | None = None
    exif: bytes | None = None
    colour_chunks: tuple[tuple[bytes, bytes], ...] = ()
    """PNG's gAMA, cHRM, sRGB, cICP and their kin; AVIF's and HEIC's colour codes are a cICP."""
    calibration: Calibration | None = None
    lossy_webp: bool = False
    bits: int = 16
    """How many bits of 16-bit pixels the file had."""
    lost: tuple[str, ...] = ()
    """What changes the look, and no output can hold."""


class Stack(NamedTuple):
    """The layout of a TIFF with several planes, or with bands that are not colour or alpha."""

    axes: str
    """Those before height and width, such as "TZC"."""
    colours: int
    """1 for grey and 3 for RGB."""
    extra_samples: tuple[str, ...]
    """For each further band, "unassalpha" or "unspecified"."""
    planar: bool


class Picture(NamedTuple):
    """Pixels of shape (height, width) or (height, width, 2 to 4), and their ICC profile.

    With a `stack` the shape is (*its axes, height, width, bands).
    """

    pixels: Array
    profile: bytes | None = None
    metadata: Metadata = Metadata()
    stack: Stack | None = None

    @property
    def shape(self) -> tuple[int, int]:
        """The height and width."""
        height, width = self.pixels.shape[-3:-1] if self.stack else self.pixels.shape[:2]
        return height, width

    def series(self) -> Iterator[tuple[Any, ...]]:
        """Indices into the pixels of a stack, each to images that share a range of values.

        Colour and its alpha stay together. Every other band, and each step along an axis of
        channels, stands alone.
        """
        assert self.stack
        axes, colours, extra_samples, _ = self.stack
        together = colours + (extra_samples[:1] == ("unassalpha",))
        bands = [
            slice(together),
            *(slice(k, k + 1) for k in range(together, self.pixels.shape[-1])),
        ]
        lengths = [
            n if axis == "C" else 1 for axis, n in zip(axes, self.pixels.shape, strict=False)
        ]
        for place in np.ndindex(*lengths):
            leading = [
                k if axis == "C" else slice(None) for axis, k in zip(axes, place, strict=True)
            ]
            yield from ((*leading, ..., some) for some in bands)

    def images(self) -> Iterator[Array]:
        """The picture itself, or each image of a stack."""
        if not self.stack:
            yield self.pixels
            return
        for index in self.series():
            yield from self.pixels[index].reshape(-1, *self.pixels[index].shape[-3:])
