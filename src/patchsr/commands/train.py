"""`patchsr train`."""

import argparse
import json
from typing import Any

from patchsr.api import PHOTO_DEGRADATION, Degradation, Model
from patchsr.commands.common import OutputGuard
from patchsr.errors import InputError
from patchsr.imaging.colour import to_grey
from patchsr.imaging.reading import find_images, read_picture
from patchsr.methods import method_class
from patchsr.parameters import build, refuse_idle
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
    method = build(method_class(arguments.method), own)
    degradation = build(Degradation, PHOTO_DEGRADATION | observed, "degradation.")
    refuse_idle(method, own)
    refuse_idle(degradation, observed, "degradation.")

    paths = find_images(arguments.folder)
    OutputGuard(paths, arguments.force).check(arguments.output)
    images, failures = [], []
    for path in track(paths, "reading"):
        try:
            images.append(to_grey(read_picture(path, arguments.max_megapixels).pixels))
        except InputError as error:
            failures.append(str(error))
    if not failures:
        Model.train(method, images, degradation, arguments.seed).save(arguments.output)
        print(f"wrote {arguments.output}")
    return failures


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError:
        return text
