"""A dataset: a selection of the files of a registered source, of scikit-image, or of a folder."""

import fnmatch
import functools
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from patchsr.datasets.sources import file_hash, local_folder, source
from patchsr.errors import InputError
from patchsr.imaging.folders import find_images
from patchsr.imaging.picture import SUFFIXES
from patchsr.parameters import Whole, parameters

Count = Annotated[Whole, Field(ge=1)]
Place = Annotated[Whole, Field(ge=0)]


class Entry(NamedTuple):
    """One image of a dataset."""

    name: str
    file: str
    sha256: str


@parameters
class Dataset:
    """The schema of config/dataset.

    Attributes
    ----------
    source
        A name in the registry, `scikit-image`, or the path of a folder.
    include, exclude
        Patterns of the files to use, and of those among them to leave out.
    names
        Instead of patterns: the files to use, in order, under the names to report.
    every
        Keep every n-th file.
    crop
        Keep this (left, top, width, height) of each image.
    size
        Then reduce each to this (width, height).
    tiles
        Cut each image into (height, width, at most this many) tiles, named as its "subject".
    title
        Its name in a paper's table.
    terms
        Goes into the caption of every picture of its images.
    """

    source: str
    include: tuple[str, ...] = ("*",)
    exclude: tuple[str, ...] = ()
    names: dict[str, str] | None = None
    every: Count = 1
    crop: tuple[Place, Place, Count, Count] | None = None
    size: tuple[Count, Count] | None = None
    tiles: tuple[Count, Count, Count] | None = None
    title: str = ""
    terms: str = ""

    @property
    def folder(self) -> Path | None:
        """Where the files are, unless they have to be fetched."""
        return local_folder(self.source)

    @property
    def cutting(self) -> dict[str, Any]:
        """What is done to each image, as far as anything is."""
        steps = {"crop": self.crop, "size": self.size, "tiles": self.tiles}
        return {name: step for name, step in steps.items() if step}

    def entries(self) -> list[Entry]:
        """The images, each with the hash that keys everything made from it."""
        folder = self.folder
        if folder:
            files = [path.relative_to(folder).as_posix() for path in find_images(folder)]
        else:
            files = [f for f in source(self.source).sha256 if Path(f).suffix.lower() in SUFFIXES]
        names = self.names or {
            file if folder else file.rpartition(".")[0]: file
            for file in files
            if _matches(file, self.include) and not _matches(file, self.exclude)
        }
        if not names:
            raise InputError(f"{self.source} has no image that matches {list(self.include)}")
        if missing := sorted(set(names.values()) - set(files)):
            raise InputError(f"{self.source} has no image {missing[0]!r}")
        return [
            Entry(name, file, _hash(folder / file) if folder else source(self.source).sha256[file])
            for name, file in list(names.items())[:: self.every]
        ]


def _matches(file: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatch.fnmatchcase(file, pattern) for pattern in patterns)


def _hash(path: Path) -> str:
    status = path.stat()
    return _hash_of_version(path.resolve(), status.st_size, status.st_ctime_ns)


@functools.cache
def _hash_of_version(path: Path, size: int, changed: int) -> str:
    return file_hash(path)
