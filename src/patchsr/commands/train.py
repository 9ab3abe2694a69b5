"""`patchsr train`."""

import argparse
import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from patchsr.api import Model, training_degradation, training_method
from patchsr.arrays import Plane
from patchsr.commands.common import OutputGuard, say
from patchsr.errors import InputError
from patchsr.imaging.colour import to_grey
from patchsr.imaging.folders import find_images
from patchsr.imaging.reading import read_picture
from patchsr.imaging.sampling import limited
from patchsr.parameters import refuse_idle
from patchsr.progress import track


def run(arguments: argparse.Namespace) -> list[str]:
    """Train on the folder. Any bad file stops it, as a model should not silently lack data."""
    own: dict[str, Any] = {}
    observed: dict[str, Any] = {}
    for setting in [
        *arguments.set,
        *[f"degradation.scale={arguments.scale}"] * (arguments.scale is not None),
    ]:
        key, equals, text = setting.partition("=")
        if not equals:
            raise InputError(f"--set {setting}: should be KEY=VALUE")
        values = observed if key.startswith("degradation.") else own
        name = key.removeprefix("degradation.").removeprefix(f"{arguments.method}.")
        if name in values:
            raise InputError(f"{key} is set twice")
        values[name] = _value(text)
    method = training_method(arguments.method, own, is_ordinary=observed.keys() <= {"scale"})
    degradation = training_degradation(method, observed, "degradation.")
    refuse_idle(method, own)
    refuse_idle(degradation, observed, "degradation.")

    paths = find_images(arguments.folder)
    OutputGuard(paths, arguments.force).check(arguments.output)
    failures = []

    def images() -> Iterator[Plane]:
        for path in track(paths, "reading"):
            try:
                picture = read_picture(path, arguments.max_megapixels, stacks=True)
            except InputError as error:
                failures.append(str(error))
                continue
            yield from map(to_grey, picture.images())

    kept = limited(images(), np.random.default_rng([abs(arguments.seed), 2]))
    if not failures:
        Model.train(method, kept, degradation, arguments.seed).save(arguments.output)
        say(f"wrote {arguments.output}")
    return failures


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError:
        return text
