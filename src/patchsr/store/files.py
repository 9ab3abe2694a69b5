"""Where results lie, and the store's files, which hold a sequence of images each."""

import contextlib
import json
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import imagecodecs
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
        notes, pixels = [], 0
        for number, (arrays, note) in enumerate(images):
            notes.append(note)
            pixels += arrays["plane"].size
            yield from ((f"{kind}{number}", _packed(array)) for kind, array in arrays.items())
        yield from [("notes", np.array(notes)), ("pixels", np.array(pixels))]

    write_arrays(Path(path), members())


def read_notes(path: str) -> list:
    """The note of every image."""
    with np.load(path) as file:
        return file["notes"].tolist()


def read_planes(path: str, numbers: Iterable[int] | None = None, kind: str = "plane") -> Iterator:
    """One kind of array of the images with the given numbers, or of all; None if it has none."""
    with np.load(path) as file:
        for number in range(len(file["notes"])) if numbers is None else numbers:
            array = file.get(f"{kind}{number}")
            if array is not None and array.ndim == 1:
                array = imagecodecs.png_decode(array).astype(
                    np.float32 if kind == "plane" else np.uint8
                )
            yield array


def count_pixels(path: str) -> int:
    """Those of all images of a file; none for a model."""
    with contextlib.suppress(ValueError, KeyError, zipfile.BadZipFile), np.load(path) as file:
        return int(file["pixels"])
    return 0


def _packed(array: Array) -> Array:
    """An image of whole grey levels as the bytes of a PNG, which take a seventh of the room."""
    if array.dtype != np.uint8 and not np.array_equal(array, array.clip(0, 255).round()):
        return array
    return np.frombuffer(
        imagecodecs.png_encode(
            array.astype(np.uint8),
            level=1,
            filter=imagecodecs.PNG.FILTER.AVG,
            strategy=imagecodecs.PNG.STRATEGY.RLE,
        ),
        np.uint8,
    )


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
