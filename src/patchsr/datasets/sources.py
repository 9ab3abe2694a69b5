"""The registry: for each public source, its files' pinned URLs and SHA-256 hashes."""

import functools
import hashlib
import importlib.resources
import tomllib
from dataclasses import field
from pathlib import Path
from typing import Annotated

import pydantic

from patchsr.errors import InputError
from patchsr.parameters import build

REGISTRY = Path(__file__).parent / "registry"


@pydantic.dataclasses.dataclass(
    frozen=True, config=pydantic.ConfigDict(extra="forbid", defer_build=True)
)
class Source:
    """A file is at `urls[file]`, else in `archive` if there is one, else under `base_url`."""

    name: str
    base_url: str
    sha256: dict[str, Annotated[str, pydantic.Field(pattern="^[0-9a-f]{64}$")]]
    urls: dict[str, str] = field(default_factory=dict)
    archive: str = ""
    archive_folder: str = ""

    def __post_init__(self) -> None:
        for file in {*self.urls, self.archive} - {*self.sha256, ""}:
            raise InputError(f"{file!r} has no entry in [sha256]")
        for file in self.sha256:
            if Path(file).is_absolute() or ".." in Path(file).parts:
                raise InputError(f"{file!r} would lie outside the cache")

    def is_member(self, file: str) -> bool:
        """Whether `file` has to be unpacked from the archive."""
        return bool(self.archive) and file != self.archive and file not in self.urls

    def url(self, file: str) -> str:
        """Where a file that is not a member can be downloaded."""
        return self.urls.get(file, self.base_url + file)


def source_names() -> list[str]:
    """The sources in the registry."""
    return sorted(path.stem for path in REGISTRY.glob("*.toml"))


@functools.cache
def source(name: str) -> Source:
    """Read one source of the registry."""
    path = REGISTRY / f"{name}.toml"
    try:
        return build(Source, tomllib.loads(path.read_text("utf-8-sig")) | {"name": name})
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def local_folder(name: str) -> Path | None:
    """Where a source's files are, unless they have to be fetched."""
    if name == "scikit-image":
        return Path(str(importlib.resources.files("skimage")), "data")
    return None if name in source_names() else Path(name).expanduser()


def file_hash(path: Path) -> str:
    """The SHA-256 of a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
