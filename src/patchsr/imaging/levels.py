"""From a picture's own range of values to the 0-255 scale that methods work on, and back."""

from typing import NamedTuple

import numpy as np

from patchsr.arrays import Array, Floats, as_floats

_FILLED = 224
"""The grey levels that a stretched picture spans. The rest is room for edges to overshoot."""
_SAMPLED, _FEWEST_VALUES = 2**16, 8


class Levels(NamedTuple):
    """Grey level g stands for the value `black + g * unit`. Results lie from `least` to `most`."""

    black: float
    unit: float
    least: float
    most: float

    @classmethod
    def of_type(cls, dtype: np.dtype) -> "Levels":
        """The whole range of an integer type, or 0 to 1."""
        least, most = (0, 1) if dtype.kind == "f" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        return cls(least, (most - least) / 255, least, most)

    @classmethod
    def of(cls, pixels: Array) -> "Levels":
        """Those of the type if the pixels fill half of it; else their own, as for 12 bits in 16."""
        usual = cls.of_type(pixels.dtype)
        if pixels.dtype == np.uint8:
            return usual
        low, high = float(pixels.min()), float(pixels.max())
        fits = usual.least - 1e-3 <= low and high <= usual.most + 1e-3
        unit = high / _FILLED - low / _FILLED
        # The steps of a quantised picture stay within one level, or they would look like edges.
        values = np.unique(pixels.flat[:: pixels.size // _SAMPLED | 1]).astype(np.float64)
        if len(values) >= _FEWEST_VALUES:
            unit = max(unit, float(np.diff(values).min()))
        if fits and (low == high or unit > usual.unit / 2):
            return usual
        unit = max(unit, 1) if pixels.dtype.kind != "f" else unit or 1
        black = 0 if low >= 0 and high <= 255 * unit else low / 2 + high / 2 - 127.5 * unit
        if fits:
            return usual._replace(black=black, unit=unit)
        largest = float(np.finfo(pixels.dtype).max)
        return cls(black, unit, 0 if low >= 0 else -largest, largest)

    def to_grey_levels(self, pixels: Array) -> Floats:
        """Return a new float32 array from 0 to 255."""
        if self.black or pixels.dtype.kind == "f":
            planes = as_floats((pixels.astype(np.float64) - self.black) / self.unit)
        else:
            planes = as_floats(pixels) * np.float32(1 / self.unit)
        return planes.clip(0, 255, out=planes)

    def to_values(self, plane: Floats, dtype: np.dtype) -> Array:
        """Undo `to_grey_levels`, ready to be cast to `dtype`. This may overwrite `plane`."""
        values: Array = plane.astype(np.float64) if self.black or dtype.kind == "f" else plane
        values *= self.unit
        values += self.black + 0.5 * (dtype.kind != "f")
        values.clip(self.least, self.most, out=values)
        return np.floor(values) if dtype.kind == "i" else values
