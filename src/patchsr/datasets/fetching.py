"""Getting a registered file: from the mirror, the shared cache, an archive or its URL."""

import hashlib
import os
import zipfile
from pathlib import Path

import platformdirs
import pooch
import requests
import tenacity
from unrar.cffi.rarfile import RarFile

from patchsr.datasets.sources import Source, file_hash
from patchsr.errors import InputError, first_line
from patchsr.storage import atomic

ATTEMPTS = 5
BACK_OFF = tenacity.wait_exponential(multiplier=1, max=30)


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
        (_unpack if source.is_member(file) else _download)(source, file, cached)
    return cached


def _unpack(source: Source, file: str, target: Path) -> None:
    archive, member = fetch(source, source.archive), source.archive_folder + file
    if archive.suffix == ".rar":
        content = RarFile(archive).read(member)
    else:
        with zipfile.ZipFile(archive) as opened:
            content = opened.read(member)
    if hashlib.sha256(content).hexdigest() != source.sha256[file]:
        raise _failure(source, file, f"it has the wrong SHA-256 when unpacked from {archive.name}")
    with atomic(target) as scratch:
        scratch.write_bytes(content)


def _is_passing(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError):
        return error.response.status_code == 429 or error.response.status_code >= 500
    return isinstance(error, requests.Timeout | requests.exceptions.ChunkedEncodingError)


def _download(source: Source, file: str, target: Path) -> None:
    url = source.url(file)
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_is_passing),
        wait=BACK_OFF,
        stop=tenacity.stop_after_attempt(ATTEMPTS),
        reraise=True,
    )
    pooch.get_logger().setLevel("WARNING")
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        retrying(
            pooch.retrieve,
            url,
            source.sha256[file],
            target.name,
            target.parent,
            progressbar=file == source.archive,
        )
    except requests.HTTPError as error:
        raise _failure(source, file, f"{url} answered HTTP {error.response.status_code}") from None
    except requests.exceptions.ChunkedEncodingError:
        raise _failure(source, file, f"the download from {url} was cut off") from None
    except requests.RequestException as error:
        raise _failure(source, file, f"no connection to {url} ({type(error).__name__})") from None
    except ValueError:
        raise _failure(source, file, f"the download from {url} has the wrong SHA-256") from None
    except OSError as error:
        raise _failure(
            source, file, f"{target.parent} cannot be written ({first_line(error)})"
        ) from None


def _failure(source: Source, file: str, cause: str) -> InputError:
    return InputError(
        f"cannot fetch {source.name}/{file}: {cause}. Set PATCHSR_MIRROR to a folder that holds "
        f"{source.name}/{file}, or run `snakemake demo`, which needs no download."
    )
