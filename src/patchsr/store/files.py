"""Where results lie, and the store's files, which hold a sequence of images each."""

import json
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from patchsr.arrays import Array
from patchsr.errors import InputError
from patchsr.storage import write_arrays

RESULTS = Path("results")
STORE = RESULTS / "store"
NAME = r"(?!(?i:store|reference|speed\.csv)(?:/|$))[A-Za-z0-9][A-Za-z0-9._-]{0,99}"
"""What a run may be called."""
RECORD = "settings.json"
"""In each folder of results: its key, its overrides, and the runs and files behind it."""


def page_of(experiment: str) -> str:
    """The folder, under a name, of the page that shows an experiment. The demo's stands apart."""
    return "demo/" if experiment.startswith("demo/") else ""


def records(folder: Path) -> dict[str, dict[str, Any]]:
    """The record of each experiment in and below `folder`, by its folder; the newest is last."""
    found = {}
    for path in sorted(folder.rglob(RECORD), key=lambda path: path.stat().st_mtime):
        try:
            found[path.parent.as_posix()] = json.loads(path.read_bytes())
        except ValueError:
            raise InputError(
                f"{path}: is damaged; delete it and give the overrides again"
            ) from None
    return {folder: record for folder, record in found.items() if "runs" in record}


def write_stack(path: str, images: Iterable[tuple[dict[str, Array], str | float]]) -> None:
    """Write each image's arrays, and a note: its name, or the seconds that it took."""

    def members() -> Iterator[tuple[str, Array]]:
        notes = []
        for number, (arrays, note) in enumerate(images):
            notes.append(note)
            yield from ((f"{kind}{number}", array) for kind, array in arrays.items())
        yield "notes", np.array(notes)

    write_arrays(Path(path), members())


def read_notes(path: str) -> list:
    """The note of every image."""
    with np.load(path) as file:
        return file["notes"].tolist()


def read_planes(path: str, numbers: Iterable[int] | None = None, kind: str = "plane") -> Iterator:
    """One kind of array of the images with the given numbers, or of all; None if it has none."""
    with np.load(path) as file:
        for number in range(len(file["notes"])) if numbers is None else numbers:
            yield file.get(f"{kind}{number}")


def remove_if_damaged(path: Path, read_all: bool = False) -> bool:
    """Remove a file of the store that is cut short or, with `read_all`, has a wrong checksum."""
    try:
        if path.suffix == ".json":
            json.loads(path.read_bytes())
            return False
        with zipfile.ZipFile(path) as archive:
            if not (read_all and archive.testzip()):
                return False
    except FileNotFoundError:
        return False
    except (ValueError, zipfile.BadZipFile):
        pass
    path.unlink()
    return True
