"""Frozen parameter dataclasses whose types and ranges are checked when they are made."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, TypeVar, dataclass_transform

import numpy as np
import pydantic
from pydantic import Discriminator, Field, Tag

from patchsr.errors import InputError, unknown

T = TypeVar("T")

_FROM_NUMPY = pydantic.BeforeValidator(lambda x: x.item() if isinstance(x, np.generic) else x)

Flag = Annotated[bool, Field(strict=True), _FROM_NUMPY]
Whole = Annotated[int, Field(strict=True), _FROM_NUMPY]
Real = Annotated[float, Field(strict=True, allow_inf_nan=False), _FROM_NUMPY]
Seed = Annotated[Whole, Field(ge=0, lt=2**63)]
Share = Annotated[Real, Field(ge=0, le=1)]


def _ascending(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError("should be [least, most]")
    return pair


Range = Annotated[tuple[T, T], pydantic.AfterValidator(_ascending), Tag("range")]
_FORM = Discriminator(lambda x: "range" if isinstance(x, list | tuple) else "one")
OneOrRange = Annotated[Annotated[T, Tag("one")] | Range[T], _FORM]
"""A number, or a [least, most] to draw it from."""

_CHECKS = pydantic.ConfigDict(extra="forbid", defer_build=True)


@dataclass_transform(frozen_default=True, kw_only_default=True)
def parameters(cls: type[T]) -> type[T]:
    """Make `cls` a frozen, keyword-only dataclass that validates its fields."""
    checked: Any = pydantic.dataclasses.dataclass(cls, frozen=True, kw_only=True, config=_CHECKS)
    return checked


def build(cls: type[T], values: Mapping[str, Any], prefix: str = "") -> T:
    """Make a parameter dataclass from users' values, or say in one line what is wrong."""
    valid = [prefix + field.name for field in dataclasses.fields(cls)]  # type: ignore[arg-type]
    for name in values:
        if f"{prefix}{name}" not in valid:
            raise unknown("key", f"{prefix}{name}", valid)
    try:
        return cls(**values)
    except pydantic.ValidationError as error:
        problem = error.errors()[0]
        cause = problem["msg"].removeprefix("Value error, ")
        if not problem["loc"]:
            raise InputError(prefix + cause) from None
        name = str(problem["loc"][0])
        cause = cause.replace("Input should be", "should be").replace("a valid tuple", "a list")
        if problem["type"] == "missing" and name not in values:
            raise InputError(f"{prefix}{name}: is missing") from None
        if isinstance(values.get(name), dict) and problem["loc"][1:]:  # Name the entry at fault.
            raise InputError(f"{prefix}{name}.{problem['loc'][1]}: {cause}") from None
        raise InputError(f"{prefix}{name}={values.get(name)!r}: {cause}") from None


def defaults(cls: type) -> dict[str, Any]:
    """The default of each parameter; None where there is none."""
    fields = dataclasses.fields(cls)
    return {f.name: None if f.default is dataclasses.MISSING else f.default for f in fields}


def active(settings: Any) -> dict[str, Any]:
    """The parameters of a method or a degradation, without the idle ones."""
    names = (field.name for field in dataclasses.fields(settings))
    return {name: getattr(settings, name) for name in names if name not in settings.idle}


def refuse_idle(settings: Any, given: Iterable[str], prefix: str = "") -> None:
    """Raise `InputError` if one of the `given` parameters would be ignored."""
    for name in given:
        if name in settings.idle:
            raise InputError(f"{prefix}{name}: makes no difference with the other settings")
