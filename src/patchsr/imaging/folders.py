"""Finding the image files in a folder, and accounting for all else in it."""

import os
from pathlib import Path
from typing import NamedTuple

from patchsr.errors import InputError, first_line
from patchsr.imaging.picture import SUFFIXES


class Listing(NamedTuple):
    """Hidden folders are not searched, and appear among `skipped`."""

    images: list[Path]
    skipped: list[Path]
    failures: list[str]


def list_folder(folder: Path) -> Listing:
    """Search in and below `folder`, by extension."""
    if not folder.is_dir():
        return Listing([], [], [f"{folder}: no such folder"])
    images, skipped, failures = Listing([], [], [])

    def unreadable(error: OSError) -> None:
        failures.append(f"{error.filename}: cannot be entered ({first_line(error)})")

    for parent, folders, names in os.walk(folder, onerror=unreadable):
        for path in [Path(parent, name) for name in folders]:
            if path.name.startswith("."):
                folders.remove(path.name)
                skipped.append(path)
            elif path.is_symlink():
                failures.append(f"{path}: is a link to a folder, which is not followed")
        for path in (Path(parent, name) for name in names):
            is_image = path.suffix.lower() in SUFFIXES and not path.name.startswith(".")
            (images if is_image else skipped).append(path)
    if not images and not failures:
        failures.append(f"{folder}: holds no image files")
    return Listing(sorted(images), sorted(skipped), failures)


def find_images(folder: Path) -> list[Path]:
    """The image files in and below `folder`, or an `InputError` if some could be missing."""
    images, _, failures = list_folder(folder)
    if failures:
        raise InputError(failures[0])
    return images
