"""The registry: for each public source, its files' pinned URLs and SHA-256 hashes."""

import functools
import hashlib
import importlib.resources
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

REGISTRY = Path(__file__).parent / "registry"


@dataclass(frozen=True)
class Source:
    """A file is at `urls[file]`, else in `archive` if there is one, else under `base_url`."""

    name: str
    base_url: str
    sha256: dict[str, str]
    urls: dict[str, str] = field(default_factory=dict)
    archive: str = ""
    archive_folder: str = ""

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
    return Source(name, **tomllib.loads((REGISTRY / f"{name}.toml").read_text()))


def local_folder(name: str) -> Path | None:
    """Where a source's files are, unless they have to be fetched."""
    if name == "scikit-image":
        return Path(str(importlib.resources.files("skimage")), "data")
    return None if name in source_names() else Path(name).expanduser()


def file_hash(path: Path) -> str:
    """The SHA-256 of a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
