"""Files that hold a sequence of images, which are written and read one at a time."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from patchsr.arrays import Array
from patchsr.storage import write_arrays


def write_stack(path: Path, records: Iterable[tuple[Array, str | float]]) -> None:
    """Write planes, each with a note: its name, or the seconds that it took."""

    def members() -> Iterator[tuple[str, Array]]:
        notes = []
        for number, (plane, note) in enumerate(records):
            notes.append(note)
            yield str(number), plane
        yield "notes", np.array(notes)

    write_arrays(path, members())


def read_notes(path: Path | str) -> list:
    """The note of every plane."""
    with np.load(path) as file:
        return file["notes"].tolist()


def read_planes(path: Path | str, numbers: Iterable[int] | None = None) -> Iterator[Array]:
    """The planes with the given numbers, or all."""
    with np.load(path) as file:
        for number in range(len(file) - 1) if numbers is None else numbers:
            yield file[str(number)]
