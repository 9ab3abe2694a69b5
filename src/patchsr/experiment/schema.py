"""The typed schema that every composed config must fit."""

import dataclasses
from typing import Annotated, Any, Literal

from pydantic import Field

from patchsr.datasets.selection import Dataset
from patchsr.errors import InputError
from patchsr.imaging.colour import Convention
from patchsr.imaging.degradation import Degradation
from patchsr.methods._base import Method
from patchsr.parameters import Seed, Whole, parameters

Names = Annotated[tuple[str, ...], Field(min_length=1)]


@parameters
class Variant:
    """A further row of a table: a method, with overrides of its own."""

    name: str
    method: str
    set: str


@parameters
class Experiment:
    """The keys of config/experiment, beside `degradation` and one group per method."""

    seed: Seed
    methods: Names
    train: str
    test: Names
    colour: Convention
    border: Annotated[Whole, Field(ge=0)] | Literal["scale"]
    train_every: Annotated[Whole, Field(ge=1)]
    test_every: Annotated[Whole, Field(ge=1)]
    variants: tuple[Variant, ...]
    dataset: str = ""

    def __post_init__(self) -> None:
        for key, names in ("methods", self.methods), ("test", self.test):
            if len(set(names)) < len(names):
                raise InputError(f"{key}={list(names)}: has a name twice")


@parameters
class Part:
    """One experiment of a study, with overrides that may sweep."""

    experiment: str
    set: str = ""


@parameters
class Study:
    """What fills one folder of results: an entry of config/targets.yaml or config/ablation."""

    title: str
    parts: Annotated[tuple[Part, ...], Field(min_length=1)]
    report: Literal["table1", "faces", "beyond", "sweep"] = "sweep"


@dataclasses.dataclass(frozen=True)
class Run:
    """One method, trained once and tested on one dataset: some rows of psnr.csv."""

    label: str
    method: Method
    seed: int
    degradation: Degradation
    test_degradation: Degradation
    train: Dataset
    test: Dataset
    train_name: str
    test_name: str
    colour: Convention
    border: int
    swept: dict[str, Any]
