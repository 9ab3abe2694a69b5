"""For pictures of unknown origin: a cascade for each kind of picture, and a picker among them.

The experts share their features and anchors, and differ only in their regressors. So they are
blended before they run, and a blend costs as much as one expert.

| Step | Where |
|---|---|
| Degrade copies in each expert's way | `_experts.py` |
| Learn a stage's anchors from all copies, and its regressors for each expert | `_fit_experts` |
| Learn to tell the kinds apart by their symptoms | `_fit_picker` |
| Judge a picture, and blend the experts by their probabilities | `treatment` |
"""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from patchsr.arrays import Array, Floats, Plane, as_floats
from patchsr.compute.threads import parallel_map
from patchsr.errors import InputError
from patchsr.imaging import symptoms
from patchsr.imaging.colour import brightness_and_colour, on_grey_scale, to_grey_scale
from patchsr.imaging.degradation import Degradation
from patchsr.learning.logistic import fit_logistic, softmax
from patchsr.methods._base import Arrays, Restore, Shapes, Treatment
from patchsr.methods._copies import Copy
from patchsr.methods._experts import SAFEST, SAMPLINGS, Expert, assumed, describe
from patchsr.methods.cascade import (
    Branches,
    Contrasts,
    Dimensions,
    Refits,
    Samples,
    Side,
    Stages,
    Zoom,
)
from patchsr.methods.cascade_fast import CascadeFast
from patchsr.parameters import Flag, Real, Share, Whole, parameters
from patchsr.progress import track

Levels = Annotated[tuple[Annotated[Real, Field(ge=1, le=70)], ...], Field(max_length=8)]
Qualities = Annotated[tuple[Annotated[Whole, Field(ge=10, le=95)], ...], Field(max_length=8)]

_OF_EACH_EXPERT = "thresholds", "regressors", "hint_regressors"
_SHARE_FOR_ANCHORS = 0.3
"""Of `samples`, over all experts together."""
_JUDGED_SIDES = 64, 128, 256
"""The picker learns from copies of these sizes, in low-resolution pixels."""
_FADED = 0.2
"""The share of them that lose contrast, so that it knows noise on a bare sky too."""
_PICKER_RIDGE = 3e-3
_EVEN_TRUST = 6
"""With this many windows, the picker and the safest expert have the same say."""
_LEAST_SHARE = 0.02
_FAINT_DETAIL, _STRONG_DETAIL = 5, 1500
"""Energies of colour: little more than rounding leaves, and more than a photograph has."""


@parameters
class Blind(CascadeFast):
    """`degradation` is that of a clean picture; the experts derive theirs from it."""

    stages: Stages = 3
    branches: Branches = (16, 8)
    contrasts: Contrasts = 3
    outputs: Dimensions | None = 32
    projection: Flag = False
    samples: Samples = 8_000_000
    copy_side: Side = 192
    smallest_zoom: Zoom = 0.6
    rotated: Share = 0.3
    synthetic: Share = 0.06
    strokes: Share = 0.06
    refits: Refits = 2
    noise_levels: Levels = (3, 6, 12, 24)
    """There is an expert for noise of about each of these deviations."""
    qualities: Qualities = (88, 75, 45)
    """And one for JPEG of about each of these qualities."""
    judged: Annotated[Whole, Field(ge=10, le=100_000)] = 2400
    """The copies that the picker learns from, each degraded in every expert's way."""

    title = "Blind"
    judges = True

    @property
    def heavy(self) -> bool:
        return len(self.experts) * self.stages * self.samples > 10**7

    @property
    def experts(self) -> list[Expert]:
        """In the order of the arrays' first axis."""
        return [
            *map(Expert, [*SAMPLINGS, "sharpened"]),
            *(Expert("noise", level) for level in dict.fromkeys(self.noise_levels)),
            *(Expert("jpeg", 100 - quality) for quality in dict.fromkeys(self.qualities)),
        ]

    def check(self, degradation: Degradation) -> None:
        super().check(degradation)
        if self.projection:
            raise InputError("projection=true: blind does not know a kernel to project with")
        if (
            degradation.noise
            or degradation.jpeg
            or degradation.sharpen
            or not degradation.antialias
        ):
            raise InputError(
                "experts add the noise, JPEG, sharpening and aliasing, so the degradation of blind "
                "has none; set noise_levels, qualities or test_degradation instead"
            )

    def fit(
        self, images: Sequence[Array], degradation: Degradation, rng: np.random.Generator
    ) -> Arrays:
        picker_rng = np.random.default_rng(rng.integers(2**63))
        arrays = self._fit_experts(images, degradation, rng)
        return arrays | {"picker": self._fit_picker(images, degradation, picker_rng)}

    def _fit_experts(
        self, images: Sequence[Array], degradation: Degradation, rng: np.random.Generator
    ) -> Arrays:
        shared: Arrays = {}
        own: dict[Expert, Arrays] = {expert: {} for expert in self.experts}

        def draw(expert: Expert, number: int, share: float = 1) -> list[Copy]:
            steps = self._steps(shared | own[expert], number, degradation)
            observe = functools.partial(expert.observe, degradation)
            return self._draw_copies(images, steps, degradation, observe, rng, share)

        for number in track(range(self.stages), "stages"):
            share = _SHARE_FOR_ANCHORS / len(own)
            pooled = [copy for expert in own for copy in draw(expert, number, share)]
            shared |= self._fit_routing(number, pooled, degradation, rng)
            for expert in track(own, "experts"):
                own[expert] |= self._fit_regressors(
                    number, draw(expert, number), shared, degradation
                )

        for name in own[self.experts[0]]:
            stacked = np.stack([own[expert][name] for expert in self.experts], dtype=np.float32)
            if "regressors" in name:  # In 8 bits, a dozen experts fit in a package.
                unit = np.abs(stacked).max(axis=(1, 3), keepdims=True) / 127 + 1e-20
                shared[f"{name}_unit"], stacked = unit, np.rint(stacked / unit).astype(np.int8)
            shared[name] = stacked
        return shared

    def _fit_picker(
        self, images: Sequence[Array], degradation: Degradation, rng: np.random.Generator
    ) -> Array:
        # A real picture is as sharp as it is, however far it is to be enlarged.
        scales = range(2, degradation.scale + 1) if degradation.offset else [degradation.scale]

        def examples(own_rng: np.random.Generator) -> list[tuple[Floats, int]]:
            clean = dataclasses.replace(degradation, scale=int(own_rng.choice(scales)))
            sides = clean.scale * np.array([symptoms.SIDE, own_rng.choice(_JUDGED_SIDES)])
            high, found = clean.crop(self._augmenter(images, *sides).draw(own_rng)), []
            is_drawn = np.mean(np.diff(high) == 0) > 0.5
            if own_rng.random() < _FADED:
                high = high.mean() + own_rng.random() ** 3 * (high - high.mean())
            for label, expert in enumerate(self.experts):
                if is_drawn and expert.kind == "sharpened":
                    continue  # Hardly any is, and crisp print would be taken for one.
                _, low = expert.observe(clean, high, own_rng)
                windows = symptoms.sample_windows([low[..., None]])[0]
                found.append((symptoms.symptoms(symptoms.telling(windows)), label))
            return found

        by_copy = parallel_map(examples, rng.spawn(self.judged), "picker")
        rows, labels = map(np.array, zip(*(pair for some in by_copy for pair in some), strict=True))
        picker = fit_logistic(rows, labels, len(self.experts), _PICKER_RIDGE)
        picker[-1] += np.log([expert.odds for expert in self.experts])
        return picker

    def shapes(self, degradation: Degradation) -> Shapes:
        experts = len(self.experts)
        shapes: Shapes = {"picker": (symptoms.COUNT + 1, experts)}
        for name, shape in super().shapes(degradation).items():
            shapes[name] = (experts, *shape) if name.startswith(_OF_EACH_EXPERT) else shape
            if "regressors" in name:
                shapes[f"{name}_unit"] = experts, 1, shape[1], 1
        return shapes

    def restorer(self, arrays: Arrays, degradation: Degradation) -> Restore:
        def restore(low: Plane) -> Plane:
            windows = symptoms.sample_windows([low[..., None]])
            return self.treatment(arrays, degradation, windows, None).brightness(low)

        return restore

    def treatment(
        self, arrays: Arrays, degradation: Degradation, windows: Floats, assume: str | None
    ) -> Treatment:
        def restorer(plane: Floats, stages: int) -> tuple[Restore, str]:
            if assume is None:
                shares, finding = self._judge(arrays["picker"], symptoms.telling(plane))
            else:
                shares, finding = assumed(self.experts, assume), assume
            steps = self._steps(_blend(arrays, shares), stages, degradation)
            return functools.partial(self._restore, steps, degradation), finding

        brightness, *colours = brightness_and_colour(windows)
        restore, finding = restorer(brightness, self.stages)
        colour = max(colours, key=lambda each: symptoms.fine_detail(each).mean(), default=None)
        stages = 0 if colour is None else self._colour_stages(colour, brightness)
        if colour is None or not stages:
            return Treatment(restore, degradation.bicubic, finding)
        restore_colour, _ = restorer(to_grey_scale(colour), stages)
        return Treatment(restore, on_grey_scale(restore_colour), finding)

    def _colour_stages(self, colour: Floats, brightness: Floats) -> int:
        """All for coloured text, and one for colour noise or a few sharp edges.

        A photograph gets none: its detail is in the brightness, and in a JPEG's colour only blocks
        would be sharpened.
        """
        detail = symptoms.fine_detail(colour)
        is_common = detail.mean() > symptoms.fine_detail(brightness).mean() / 2 + _FAINT_DETAIL
        is_strong = detail.max() > _STRONG_DETAIL
        return self.stages if is_common and is_strong else int(is_common or is_strong)

    def _judge(self, picker: Array, windows: Floats) -> tuple[Array, str]:
        """Each expert's share, and that in words."""
        scores = symptoms.symptoms(windows) @ picker[:-1] + picker[-1]
        if symptoms.is_drawing(windows):  # Lines of print can pass for the grid of a JPEG.
            scores[[expert.kind not in SAMPLINGS for expert in self.experts]] = -np.inf
        shares = softmax(scores)
        trust = len(windows) / (len(windows) + _EVEN_TRUST)
        finding = describe(self.experts, trust * shares) if trust > 0.5 else "too little to judge"
        shares[shares < _LEAST_SHARE] = 0
        shares *= trust / shares.sum()
        shares[self.experts.index(Expert(SAFEST))] += 1 - trust
        return shares, finding


def _blend(arrays: Arrays, shares: Array) -> Arrays:
    """The arrays of one cascade."""
    blended, used = dict(arrays), np.flatnonzero(shares)
    for name, stacked in arrays.items():
        if name.startswith(_OF_EACH_EXPERT) and not name.endswith("_unit"):
            units = arrays.get(f"{name}_unit", np.ones(len(shares)))
            parts = (np.float32(shares[k] * units[k]) * stacked[k] for k in used)
            blended[name] = as_floats(functools.reduce(np.add, parts))
    return blended
