"""Enlarging to any size: which models run, and how far their result is then reduced."""

import functools
import math
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from patchsr.arrays import Array
from patchsr.errors import InputError
from patchsr.imaging.levels import Levels
from patchsr.imaging.tiles import Pass
from patchsr.methods._model import Model, shipped_file
from patchsr.parameters import Real, Whole, parameters

_CHAINS = (2,), (3,), (4,), (2, 3), (2, 4)
"""The shipped models that run in turn: the first chain that enlarges enough."""
_LARGEST_SCALE = 8


@parameters
class Size:
    """At most one of these is given."""

    scale: Annotated[Real, Field(ge=1, le=_LARGEST_SCALE)] | None = None
    width: Annotated[Whole, Field(ge=1)] | None = None
    height: Annotated[Whole, Field(ge=1)] | None = None

    def __post_init__(self) -> None:
        if len(self.given) > 1:
            raise InputError(f"give only one of {' and '.join(self.given)}")

    @property
    def given(self) -> dict[str, float]:
        """The one that is set, if any."""
        return {name: value for name, value in vars(self).items() if value is not None}


class Enlarger(NamedTuple):
    """What a user asked for. Without a `model`, the shipped ones run."""

    size: Size
    model: Model | None
    assume: str | None

    @property
    def usual_scale(self) -> int:
        """The scale when no size is given."""
        return self.model.scale if self.model else 2

    def check(self) -> None:
        """Refuse what is wrong for any picture."""
        scale = self.size.scale or self.usual_scale
        if self.model and scale > self.model.scale:
            raise InputError(f"the model has scale {self.model.scale}, not {scale:g}")
        if self.assume is not None:
            self.models(scale)[0].prepare([np.zeros((1, 1, 1))], Levels(0, 1, 0, 1), self.assume)

    def shape(self, height: int, width: int) -> tuple[int, int]:
        """The height and width of the result."""
        scale = self.size.scale or self.usual_scale
        for name, length in ("width", width), ("height", height):
            if wanted := self.size.given.get(name):
                scale, most = wanted / length, self.model.scale if self.model else _LARGEST_SCALE
                if not 1 <= scale <= most:
                    raise InputError(f"{name}={wanted}: should be from {length} to {most * length}")
        return math.floor(scale * height + 0.5), math.floor(scale * width + 0.5)

    def models(self, scale: float) -> list[Model]:
        """Those that together enlarge at least `scale` times."""
        if self.model:
            return [self.model]
        return [*map(shipped, next(chain for chain in _CHAINS if math.prod(chain) >= scale))]

    def prepare(self, images: Sequence[Array], levels: Levels) -> list[Pass]:
        """The passes for (height, width, channels) images that are judged as one picture."""
        old = images[0].shape[:2]
        first, *later = self.models(max(np.divide(self.shape(*old), old)))
        # The first model has removed whatever was wrong.
        further = (model.prepare(images, levels, "clean") for model in later)
        return [first.prepare(images, levels, self.assume), *further]


@functools.cache
def shipped(scale: int) -> Model:
    """The package's model of this scale."""
    if scale not in (2, 3, 4):
        raise InputError(f"no shipped model has scale {scale!r}; choose 2, 3 or 4")
    return Model.load(shipped_file(scale))
