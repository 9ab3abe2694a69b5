"""The keys of a file in config/experiment, with their defaults."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from patchsr.errors import InputError
from patchsr.imaging.colour import Convention
from patchsr.imaging.metrics import metric_named
from patchsr.parameters import Flag, Seed, Whole, parameters

Names = Annotated[tuple[str, ...], BeforeValidator(lambda x: [x] if isinstance(x, str) else x)]
Count = Annotated[Whole, Field(ge=1)]
Pixel = Annotated[Whole, Field(ge=0)]


@parameters
class Variant:
    """A further row: a method with the keys that `set` fixes.

    Its own `train` and `test` are not fixed: they give way to an override.
    """

    name: str
    method: str
    title: str = ""
    set: str | list[str] | dict[str, Any] = ""
    train: str | None = None
    test: Names | None = None


@parameters
class Crop:
    """One image of the comparison figure. Without `left` and `top`, the hardest place is shown."""

    image: str
    dataset: str | None = None
    scale: Count | None = None
    left: Pixel | None = None
    top: Pixel | None = None
    size: Count = 64

    def __post_init__(self) -> None:
        if (self.left is None) != (self.top is None):
            raise InputError("give both left and top, or neither")


Crops = tuple[
    Annotated[Crop, BeforeValidator(lambda x: {"image": x} if isinstance(x, str) else x)], ...
]


@parameters
class Protocol:
    """What is trained and tested, beside `degradation` and one group of keys per method."""

    methods: Annotated[Names, Field(min_length=1)] = ("bicubic", "dual")
    """The rows: methods, variants, and [outside rows](benchmark.md#outside-rows)."""
    train: str = "t91"
    """A dataset or a folder."""
    test: Annotated[Names, Field(min_length=1)] = ("set5",)
    """Datasets or folders."""
    seen: Names = ()
    """The test sets that may share images with `train`; any other overlap is refused."""
    dataset: str = ""
    """For `faces`: `umist`, `orl`, `london`, or another with a `-seen` and an `-unseen` part."""
    train_every: Count = 1
    """Keep every n-th training image."""
    test_every: Count = 1
    """Keep every n-th test image."""
    seed: Seed = 0
    """For training and for noise."""
    colour: Convention = "luma"
    """`grey` is MATLAB's `rgb2gray`, and `luma` the Y of YCbCr, from 16 to 235."""
    border: Pixel | Literal["scale"] = "scale"
    """The pixels left out of the score on every side, or `scale`."""
    round_result: Flag = True
    """Round each result to 8 bits before it is scored."""

    def __post_init__(self) -> None:
        for key, names in ("methods", self.methods), ("test", self.test):
            if len(set(names)) < len(names):
                raise InputError(f"{key}={list(names)}: has a name twice")


@parameters
class Presentation:
    """What holds for the experiment as a whole, and so cannot be swept."""

    title: str = ""
    """Its heading on the page."""
    note: str = ""
    """A sentence that opens every caption."""
    report: Literal["plain", "table1", "faces", "beyond", "benchmark"] = "plain"
    """`table1`, `faces`, `beyond` or `benchmark` adds that one's table, figures and claims."""
    metrics: Annotated[Names, Field(min_length=1)] = ("psnr", "ssim")
    """The columns: `psnr`, `ssim`, `bias` in brightness, `time`, and those of other packages."""
    published: Flag = False
    """Add the published means that were measured under the same protocol."""
    labels: dict[str, str] | None = None
    """Other display names for rows and datasets."""
    crops: Annotated[Crops, BeforeValidator(lambda x: x if isinstance(x, list) else [x])] = ()
    """What the comparison figure shows."""
    variants: tuple[Variant, ...] = ()
    """Further rows that `methods` can name."""

    def __post_init__(self) -> None:
        for name in self.metrics:
            metric_named(name)


@parameters
class Collection:
    """A file that lists experiments. Those under `join` share the tables of its own folder."""

    experiments: Names = ()
    join: Names = ()
    title: str = ""
