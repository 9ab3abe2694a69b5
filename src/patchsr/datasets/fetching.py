"""Getting a registered file: from the mirror, the shared cache, an archive or its URL."""

import functools
import hashlib
import os
import platform
import zipfile
from pathlib import Path

import platformdirs

from patchsr.datasets.downloading import Downloader
from patchsr.datasets.sources import Source, file_hash
from patchsr.errors import InputError, first_line
from patchsr.storage import atomic

shared_downloader = functools.cache(Downloader)


def cache_folder() -> Path:
    """Where downloads are kept for all runs: PATCHSR_CACHE, or the user's cache."""
    return Path(os.environ.get("PATCHSR_CACHE") or platformdirs.user_cache_dir("patchsr")) / "data"


def fetch(source: Source, file: str) -> Path:
    """Return a local path whose content has the registered hash, or raise `InputError`."""
    expected = source.sha256[file]
    if mirror := os.environ.get("PATCHSR_MIRROR"):
        mirrored = Path(mirror, source.name, file)
        if mirrored.is_file():
            if file_hash(mirrored) != expected:
                raise _failure(source, file, f"the mirror's copy {mirrored} has the wrong SHA-256")
            return mirrored
    cached = cache_folder() / source.name / file
    if not (cached.is_file() and file_hash(cached) == expected):
        content, origin = (_unpack if source.is_member(file) else _download)(source, file)
        if hashlib.sha256(content).hexdigest() != expected:
            raise _failure(source, file, f"what came from {origin} has the wrong SHA-256")
        try:
            _keep(content, cached)
        except OSError as error:
            raise _failure(
                source, file, f"{cached.parent} cannot be written ({first_line(error)})"
            ) from None
    return cached


def _download(source: Source, file: str) -> tuple[bytes, str]:
    try:
        return shared_downloader().get(source.url(file)), source.url(file)
    except InputError as error:
        raise _failure(source, file, str(error)) from None


def _unpack(source: Source, file: str) -> tuple[bytes, str]:
    archive, member = fetch(source, source.archive), source.archive_folder + file
    try:
        if archive.suffix != ".rar":
            with zipfile.ZipFile(archive) as opened:
                return opened.read(member), archive.name
        if platform.machine() != "aarch64":
            from unrar.cffi.rarfile import RarFile

            return RarFile(archive).read(member), archive.name
        import libarchive  # unrar2-cffi has no wheels for ARM Linux.

        with libarchive.file_reader(str(archive)) as entries:
            return next(
                b"".join(e.get_blocks()) for e in entries if e.pathname == member
            ), archive.name
    except (KeyError, ValueError, StopIteration):
        raise _failure(source, file, f"{archive.name} has no member {member}") from None


def _keep(content: bytes, target: Path) -> None:
    """Whoever may use the cache's own folder may use all in it, so that a group can share it."""
    top = cache_folder().parent
    top.mkdir(parents=True, exist_ok=True)
    mode = top.stat().st_mode & 0o2777
    for folder in reversed(target.relative_to(top).parents):
        if not (top / folder).is_dir():
            (top / folder).mkdir(exist_ok=True)
            (top / folder).chmod(mode)
    with atomic(target) as scratch:
        scratch.write_bytes(content)
        scratch.chmod(mode & 0o666)


def _failure(source: Source, file: str, cause: str) -> InputError:
    return InputError(
        f"cannot fetch {source.name}/{file}: {cause}. Files that arrived are kept, so a rerun "
        f"resumes. Or set PATCHSR_MIRROR to a folder that holds {source.name}/{file}, or run "
        "`snakemake demo`, which needs no download."
    )
