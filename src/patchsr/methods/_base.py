"""What every method provides."""

import abc
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from patchsr.arrays import Array, Floats, Plane
from patchsr.imaging.degradation import Degradation
from patchsr.methods import name_of
from patchsr.parameters import parameters

Arrays = dict[str, Array]
Shapes = dict[str, tuple[int | str, ...]]
Restore = Callable[[Plane], Plane]


class Treatment(NamedTuple):
    """How all tiles and planes of one picture are enlarged."""

    brightness: Restore
    colour: Restore
    """Takes red or blue minus green."""
    finding: str = ""
    """What the picture was taken for, such as `noise about 8`."""


@parameters
class Method(abc.ABC):
    """A method's parameters, with the code that trains it and the code that applies it."""

    learns: ClassVar[bool] = True
    """Whether training looks at the images and the seed."""
    judges: ClassVar[bool] = False
    """Whether it looks at a whole picture first, in `treatment`."""
    inference_only: ClassVar[tuple[str, ...]] = ()
    """Parameters that can change without training again."""
    when_noisy: ClassVar[tuple[tuple[str, Any], ...]] = ()
    """Other defaults, for `patchsr.train` with its default degradation, which has noise."""
    when_absent: ClassVar[tuple[tuple[str, Any], ...]] = ()
    """What a parameter was, in effect, in model files from before it was added."""

    @property
    def name(self) -> str:
        """The name in configs, tables and model files."""
        return name_of(type(self))

    @property
    def title(self) -> str:
        """The name in a paper's table."""
        return self.name.capitalize()

    @property
    def heavy(self) -> bool:
        """Whether it is slow enough to deserve several threads even on a small dataset."""
        return False

    @property
    def idle(self) -> tuple[str, ...]:
        """Parameters that make no difference, given the others. Setting one is refused."""
        return ()

    def check(self, degradation: Degradation) -> None:  # noqa: B027
        """Raise `InputError` if these parameters cannot work with `degradation`."""

    def fit(
        self, images: Sequence[Array], degradation: Degradation, rng: np.random.Generator
    ) -> Arrays:
        """Learn a model's arrays from high-resolution grey images on the 0-255 scale."""
        return {}

    def base(self, degradation: Degradation) -> "Method | None":
        """Another method whose model this one starts from. The workflow trains it once for all."""
        return None

    def fit_on(
        self,
        base: Arrays,
        images: Sequence[Array],
        degradation: Degradation,
        rng: np.random.Generator,
    ) -> Arrays:
        """What `fit` is for a method with a `base`, which gets that one's arrays too."""
        return self.fit(images, degradation, rng)

    def shapes(self, degradation: Degradation) -> Shapes:
        """The shape of each array. A string is a length that training decides."""
        return {}

    def check_arrays(self, arrays: Arrays) -> None:  # noqa: B027
        """Raise `InputError` if arrays of the right shapes still make no model."""

    @abc.abstractmethod
    def restorer(self, arrays: Arrays, degradation: Degradation) -> Restore:
        """Return the function from a low-resolution plane to its estimate."""

    def treatment(
        self, arrays: Arrays, degradation: Degradation, windows: Floats, assume: str | None
    ) -> Treatment:
        """For a method that `judges`: choose by `sample_windows` of a picture, or as assumed."""
        raise NotImplementedError

    def reach(self, degradation: Degradation) -> int:
        """How far an input pixel visibly affects the result, in low-resolution pixels."""
        return 16

    def period(self) -> int:
        """Tiles start on multiples of this many input pixels, to keep the patch grid in step."""
        return getattr(self, "stride", None) or 1
