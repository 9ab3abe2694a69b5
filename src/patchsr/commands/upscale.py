"""`patchsr upscale`."""

import argparse
import os
import sys
import unicodedata
from collections import Counter
from pathlib import Path

from patchsr.commands.common import OutputGuard, model_from
from patchsr.commands.enlarging import enlarge_picture
from patchsr.errors import InputError
from patchsr.imaging.folders import list_folder
from patchsr.imaging.picture import SUFFIXES
from patchsr.imaging.reading import read_picture
from patchsr.imaging.writing import check_format, not_kept, takes_quality, write_picture
from patchsr.progress import track

_BECOMES_PNG = {".gif", ".pbm", ""}
"""Their few colours cannot hold an enlargement."""


def run(arguments: argparse.Namespace) -> list[str]:
    """Enlarge every input, going on past the bad ones."""
    model = model_from(arguments)
    outputs, skipped, failures = _plan(arguments, model.scale)
    if arguments.quality and outputs and not any(map(takes_quality, outputs.values())):
        raise InputError("--quality is for JPEG, WebP, AVIF and HEIC outputs")
    guard = OutputGuard([*outputs, arguments.model], arguments.force)
    written = []
    for source, output in track(outputs.items(), "images"):
        try:
            guard.check(output)
            picture = read_picture(source, arguments.max_megapixels, stacks=True)
            check_format(output, picture, model.scale)
            picture = enlarge_picture(model, picture, arguments.keep_location)
            write_picture(output, picture, arguments.quality)
            if lost := not_kept(output, picture):
                print(f"patchsr: {source}: cannot keep {' and '.join(lost)}", file=sys.stderr)
            written.append(output)
        except InputError as error:
            failures.append(str(error))
        except MemoryError:
            failures.append(f"{source}: not enough memory to enlarge it")
    if len(outputs) > 1:
        print(f"wrote {len(written)} of {len(outputs)} images")
    elif written:
        print(f"wrote {written[0]}".encode(errors="replace").decode())
    if skipped:
        kinds = Counter(
            "hidden" if p.name.startswith(".") else p.suffix.lower() or "without extension"
            for p in skipped
        )
        counts = ", ".join(f"{count} {kind}" for kind, count in kinds.most_common())
        print(
            f"skipped {len(skipped)} that are not image files: {counts}".encode(
                errors="replace"
            ).decode()
        )
    return failures


def _plan(
    arguments: argparse.Namespace, scale: int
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
            beside = source.with_name(f"{source.stem}_x{scale}{source.suffix}")
            outputs[source] = renamed(target / source.name if target else beside)
            continue
        folder = target or Path(f"{source.resolve()}_x{scale}")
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
