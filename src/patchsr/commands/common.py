"""What the subcommands share: choosing a model, and guarding the user's files."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from patchsr.api import Model, choose_model, load
from patchsr.errors import InputError


def model_from(arguments: argparse.Namespace) -> Model:
    """The model that --model and --scale ask for."""
    if arguments.model is None:
        return choose_model(arguments.scale, None)
    model = load(arguments.model)
    try:
        return choose_model(arguments.scale, model)
    except InputError as error:
        raise InputError(f"{arguments.model}: {error}") from None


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
