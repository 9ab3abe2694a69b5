"""What the subcommands share: guarding the user's files, and printing their names."""

from collections.abc import Iterable
from pathlib import Path

from patchsr.errors import InputError


def say(text: str) -> None:
    """Print text that may hold a file name which is not valid Unicode."""
    print(text.encode(errors="replace").decode())


class OutputGuard:
    """Refuses to replace an input under any of its names, and other files without `force`."""

    def __init__(self, inputs: Iterable[Path | None], force: bool) -> None:
        self._inputs = {_identity(path) for path in inputs if path and path.exists()}
        self._force = force

    def check(self, output: Path) -> None:
        """Raise `InputError` unless `output` may be written."""
        if not output.exists():
            return
        if _identity(output) in self._inputs:
            raise InputError(f"{output}: is an input, and inputs are never overwritten")
        if not output.is_file():
            raise InputError(f"{output}: exists and is not a file")
        if not self._force:
            raise InputError(f"{output}: exists; use --force to replace it")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
