"""`patchsr upscale`."""

import argparse
import math
import os
import sys
import unicodedata
from collections import Counter
from pathlib import Path

from patchsr.api import load
from patchsr.commands.common import OutputGuard, say
from patchsr.commands.enlarging import enlarge_picture
from patchsr.enlarging import Enlarger, Size
from patchsr.errors import InputError
from patchsr.imaging.colour import check_size
from patchsr.imaging.folders import list_folder
from patchsr.imaging.picture import SUFFIXES, Picture
from patchsr.imaging.reading import read_picture
from patchsr.imaging.writing import check_format, not_kept, takes_quality, write_picture
from patchsr.parameters import build
from patchsr.progress import track

_BECOMES_PNG = {".gif", ".pbm", ""}
"""Their few colours cannot hold an enlargement."""
_LETTERS = {"scale": "x", "width": "w", "height": "h"}
_LARGEST_GROWTH = 16
"""An output may have this many times the pixels that an input may have."""


def run(arguments: argparse.Namespace) -> list[str]:
    """Enlarge every input, going on past the bad ones."""
    enlarger = _enlarger(arguments)
    ((name, number),) = (enlarger.size.given or {"scale": enlarger.usual_scale}).items()
    outputs, skipped, failures = _plan(arguments, f"_{_LETTERS[name]}{number:.10g}")
    if arguments.quality and outputs and not any(map(takes_quality, outputs.values())):
        raise InputError("--quality is for JPEG, WebP, AVIF and HEIC outputs")
    guard = OutputGuard([*outputs, arguments.model], arguments.force)
    written, notes = [], []
    for source, output in track(outputs.items(), "images"):
        try:
            guard.check(output)
            picture = read_picture(source, arguments.max_megapixels, stacks=True)
            check_format(output, picture, _new_shape(enlarger, picture, source, arguments))
            picture, findings = enlarge_picture(enlarger, picture, arguments.keep_location)
            write_picture(output, picture, arguments.quality)
            if lost := not_kept(output, picture):
                print(f"patchsr: {source}: cannot keep {' and '.join(lost)}", file=sys.stderr)
            written.append(output)
            if any(findings) and arguments.assume is None:
                notes.append(f"{source}: {'; '.join(dict.fromkeys(findings))}")
        except InputError as error:
            failures.append(str(error))
        except MemoryError:
            failures.append(f"{source}: not enough memory to enlarge it")
    for note in notes:
        say(note)
    if len(outputs) > 1:
        say(f"wrote {len(written)} of {len(outputs)} images")
    elif written:
        say(f"wrote {written[0]}")
    if skipped:
        kinds = Counter(
            "hidden" if p.name.startswith(".") else p.suffix.lower() or "without extension"
            for p in skipped
        )
        counts = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
        say(f"skipped {len(skipped)} that are not image files: {counts}")
    return failures


def _enlarger(arguments: argparse.Namespace) -> Enlarger:
    size = build(Size, {name: getattr(arguments, name) for name in ("scale", "width", "height")})
    model = load(arguments.model) if arguments.model else None
    enlarger = Enlarger(size, model, arguments.assume)
    try:
        enlarger.check()
    except InputError as error:
        raise InputError(f"{arguments.model}: " * bool(model) + str(error)) from None
    if model:
        judged = ", and the faults that it finds" * model.method.judges
        say(f"{arguments.model} undoes {model.degradation.in_words()}{judged}")
    return enlarger


def _new_shape(
    enlarger: Enlarger, picture: Picture, source: Path, arguments: argparse.Namespace
) -> tuple[int, int]:
    planes = math.prod(picture.pixels.shape[:-3]) if picture.stack else 1
    try:
        height, width = enlarger.shape(*picture.shape)
        check_size(width, height, planes, _LARGEST_GROWTH * arguments.max_megapixels)
    except InputError as error:
        raise InputError(f"{source}: the result's {error}") from None
    return height, width


def _plan(
    arguments: argparse.Namespace, ending: str
) -> tuple[dict[Path, Path], list[Path], list[str]]:
    """The output of each input file, the other files in folders, and what cannot be searched."""
    target = Path(arguments.output) if arguments.output else None
    inputs = list(dict.fromkeys(arguments.inputs))

    def renamed(path: Path) -> Path:
        if arguments.format:
            return path.with_name(f"{path.stem}.{arguments.format.lstrip('.')}")
        return path.with_suffix(".png") if path.suffix.lower() in _BECOMES_PNG else path

    if (
        target
        and target.suffix
        and not target.is_dir()
        and not arguments.output.endswith(("/", os.sep))
    ):
        if len(inputs) == 1 and not inputs[0].is_dir():
            if arguments.format and renamed(target) != target:
                raise InputError(f"{target}: does not end in --format {arguments.format}")
            return {inputs[0]: target}, [], []
        if target.suffix.lower() in SUFFIXES:
            raise InputError(f"{target}: names one image, but several inputs need a folder")

    outputs, skipped, failures = {}, [], []
    for source in inputs:
        if not source.is_dir():
            name = renamed(source)
            outputs[source] = target / name.name if target else name.with_stem(name.stem + ending)
            continue
        folder = target or Path(f"{source.resolve()}{ending}")
        nested = source.resolve() in folder.resolve().parents
        listing = list_folder(source)
        for path in listing.images:
            if not (nested and folder.resolve() in path.resolve().parents):  # earlier outputs
                outputs[path] = renamed(folder / path.relative_to(source))
        skipped += listing.skipped
        failures += listing.failures
    _refuse_shared_names(outputs)
    return outputs, skipped, failures


def _refuse_shared_names(outputs: dict[Path, Path]) -> None:
    claimed: dict[str, Path] = {}
    for source, output in outputs.items():
        # Many file systems ignore case and the encoding of accents.
        name = unicodedata.normalize("NFC", str(output.resolve())).casefold()
        if claimed.setdefault(name, source) != source:
            raise InputError(f"{claimed[name]} and {source} would both be written to {output}")
