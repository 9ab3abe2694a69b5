"""The kinds of picture that `blind` has an expert for, and blends of the experts in words."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from patchsr.arrays import Array, Plane
from patchsr.errors import InputError
from patchsr.imaging.degradation import Degradation


class Sampling(NamedTuple):
    """A way to reduce a picture that adds nothing to it."""

    family: str
    centred: dict[str, Any]
    """Its settings on a centred grid."""
    blur: float
    """What it is on the grid of a Gaussian blur: the factor on `sigma`."""
    odds: float
    """How much the picker favours it: more where a wrong guess costs less."""


SAMPLINGS = {
    "clean": Sampling("clean", {}, 1.0, 1.0),
    "area": Sampling("clean", {"kernel": "area"}, 0.8, 3.0),
    "lanczos": Sampling("clean", {"kernel": "lanczos"}, 1.25, 2.0),
    "aliased": Sampling("aliased", {"kernel": "bicubic", "antialias": False}, 0.6, 1.5),
    "nearest": Sampling("aliased", {"kernel": "area", "antialias": False}, 0.0, 5.0),
}
SAFEST = "aliased"
"""It undoes no blur, so it has no noise or halo to amplify, and loses on hardly any picture."""

_SHARPENED = {"sharpen": (0.5, 1.6), "sharpen_radius": (0.6, 1.8)}
_ODDS_OF_SHARPENED = 0.3
"""To soften a crisp picture is worse than to leave some sharpening in."""
_MILD_NOISE = 10
"""An expert for less does little harm to a clean picture, so it is favoured."""
_SPREAD = 1.42
"""An expert learns from harm within this factor of its own."""
_OFTEN_COMPRESSED = {"jpeg": 0.3, "quality": (75, 95)}


class Expert(NamedTuple):
    """`kind` is a key of `SAMPLINGS`, `sharpened`, `noise` or `jpeg`."""

    kind: str
    harm: float = 0
    """The deviation of the noise, or 100 minus the JPEG quality."""

    @property
    def family(self) -> str:
        """What the user hears of it."""
        return SAMPLINGS[self.kind].family if self.kind in SAMPLINGS else self.kind

    @property
    def odds(self) -> float:
        """How much the picker favours it."""
        if self.kind in SAMPLINGS:
            return SAMPLINGS[self.kind].odds
        if self.kind == "noise":
            return max(1, _MILD_NOISE / self.harm)
        return _ODDS_OF_SHARPENED if self.kind == "sharpened" else 1.0

    def observe(
        self, clean: Degradation, high: Plane, rng: np.random.Generator
    ) -> tuple[Plane, Plane]:
        """What this expert should make, and of which observation of `high`."""
        low = dataclasses.replace(clean, **self._changes(clean)).apply(high, rng)
        if self.kind == "nearest" and clean.offset % 1:
            # Tools differ in which of two nearest pixels they take, and a picture does not tell.
            high = np.rint((high + np.pad(high[1:, 1:], (0, 1), "edge")) / 2)
        return high, low

    def _changes(self, clean: Degradation) -> dict[str, Any]:
        if sampling := SAMPLINGS.get(self.kind):
            sigma = float(np.clip(clean.sigma * sampling.blur, 0.1, 8))
            return sampling.centred if clean.offset else {"sigma": sigma}
        any_kernel = {"kernel": "mixed"} if clean.offset else {}
        least, most = self.harm / _SPREAD, self.harm * _SPREAD
        if self.kind == "noise":
            return any_kernel | _OFTEN_COMPRESSED | {"noise": (least, most)}
        if self.kind == "jpeg":
            quality = max(10, round(100 - most)), round(100 - least)
            return any_kernel | {"jpeg": 1.0, "quality": quality}
        return any_kernel | _OFTEN_COMPRESSED | _SHARPENED


def describe(experts: Sequence[Expert], shares: Array) -> str:
    """A blend in words, such as `noise about 8`."""
    family = max(experts, key=lambda expert: shares @ _members(experts, expert.family)).family
    own = shares * _members(experts, family)
    if own.sum() < 0.5:
        return "of unclear origin"
    harm = own @ [expert.harm for expert in experts] / own.sum()
    if family == "jpeg":
        return f"JPEG of quality about {5 * round((100 - harm) / 5)}"
    return f"noise about {harm:.0f}" if family == "noise" else family


def assumed(experts: Sequence[Expert], text: str) -> Array:
    """The blend that a user names: `clean`, `aliased`, `sharpened`, `noise=8` or `jpeg=60`."""
    if text in ("clean", "aliased", "sharpened"):
        return np.asarray(_members(experts, text) / _members(experts, text).sum())
    family, _, number = str(text).partition("=")
    if family not in ("noise", "jpeg") or not number.replace(".", "", 1).isdecimal():
        raise InputError(f"assume={text!r}: should be clean, aliased, sharpened, noise=N or jpeg=N")

    harm = float(number) if family == "noise" else 100 - float(number)
    own = sorted((expert.harm, k) for k, expert in enumerate(experts) if expert.kind == family)
    harms = [0.0, *(each for each, _ in own)]
    most = round(harms[-1] * _SPREAD)
    if not 0 <= harm <= most:
        known = f"0 to {most}" if family == "noise" else f"{max(1, 100 - most)} to 100"
        raise InputError(f"assume={text!r}: this model knows {family} from {known}")
    blends = np.array([assumed(experts, "clean"), *(np.eye(len(experts))[k] for _, k in own)])
    return np.array([np.interp(harm, harms, shares) for shares in blends.T])


def _members(experts: Sequence[Expert], family: str) -> Array:
    return np.array([expert.family == family for expert in experts])
