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
from patchsr.parameters import build
from patchsr.progress import track


def run(arguments: argparse.Namespace) -> list[str]:
    """Train on the folder. Any bad file stops it, as a model should not silently lack data."""
    own: dict[str, Any] = {}
    observed: dict[str, Any] = dict(PHOTO_DEGRADATION)
    for setting in arguments.set:
        key, equals, text = setting.partition("=")
        if not equals:
            raise InputError(f"--set {setting}: should be KEY=VALUE")
        group, _, name = key.removeprefix(f"{arguments.method}.").rpartition(".")
        if group == "degradation":
            observed[name] = _value(text)
        else:
            own[f"{group}.{name}" if group else name] = _value(text)
    if arguments.scale is not None:
        observed["scale"] = arguments.scale
    method = build(method_class(arguments.method), own)
    degradation = build(Degradation, observed, "degradation.")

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
