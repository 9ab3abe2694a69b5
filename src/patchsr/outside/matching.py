"""Which file of another tool's folder belongs to which test image."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from patchsr.errors import InputError
from patchsr.imaging.folders import find_images
from patchsr.imaging.picture import SUFFIXES


def find_outputs(folder: Path, dataset: str, scale: int, names: Iterable[str]) -> dict[str, str]:
    """By image name, its file within `folder`.

    A file has the image's name, to which the tool may have added `_anything`. The subfolders
    `DATASET` and `xSCALE` are entered where they exist, in either order and in any case.
    """
    place = folder
    for wanted in [Path(dataset).name.lower(), f"x{scale}", Path(dataset).name.lower()]:
        place = next(
            (p for p in sorted(place.iterdir()) if p.is_dir() and p.name.lower() == wanted), place
        )
    files = [path.relative_to(place).as_posix() for path in find_images(place)]
    stems = {name: _stem(name) for name in names}
    known, by_image = set(stems.values()), dict[str, list[str]]()
    for file in files:
        # Of the images `a` and `a_1`, the file `a_1_sr.png` belongs to the longer.
        stem = _stem(file)
        starts = [
            stem,
            *(stem[: cut.start()] for cut in reversed([*re.finditer(r"[-_. ]|x\d", stem)])),
        ]
        if image := next((start for start in starts if start in known), None):
            scales = re.findall(r"(?i)x([2-8])(?!\d)", stem[len(image) :])
            if not scales or str(scale) in scales:
                by_image.setdefault(image, []).append(file)
    outputs = {}
    for name, stem in stems.items():
        found = by_image.get(stem, [])
        found = [file for file in found if file == name] or found
        if len(found) != 1:
            cause = f"could be {found[0]} or {found[1]}" if found else "is missing"
            raise InputError(f"{place}: the output for {name} at x{scale} {cause}")
        outputs[name] = (place / found[0]).relative_to(folder).as_posix()
    return outputs


def _stem(name: str) -> str:
    return name.rpartition(".")[0] if PurePosixPath(name).suffix.lower() in SUFFIXES else name
