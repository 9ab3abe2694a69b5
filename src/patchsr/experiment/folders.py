"""Readable folders of results, and the stamps that say which job filled them."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from patchsr.experiment.store import STAMP
from patchsr.storage import write_text

_SCRATCH = ".partial"


def stamped_files(stamp: Path) -> list[Path]:
    """The files that the job of `stamp` wrote; none if it has not run."""
    names = stamp.read_text(encoding="utf-8").splitlines() if stamp.exists() else []
    return [
        stamp.parent / name for name in names if ".." not in name and not Path(name).is_absolute()
    ]


@contextmanager
def refilling(stamp: Path) -> Iterator[Path]:
    """Yield an empty folder, whose files then replace those of the earlier job beside `stamp`.

    The stamp comes last, so a folder that was interrupted counts as not made. Files that no job
    wrote are left alone.
    """
    folder, scratch = stamp.parent, stamp.parent / _SCRATCH
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    try:
        yield scratch
        for old in folder.glob(f"{STAMP}*"):
            outdated = stamped_files(old)
            old.unlink()
            for path in outdated:
                path.unlink(missing_ok=True)
        names = sorted(
            path.relative_to(scratch).as_posix() for path in scratch.rglob("*") if path.is_file()
        )
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).replace(folder / name)
        write_text(stamp, "".join(f"{name}\n" for name in names))
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
