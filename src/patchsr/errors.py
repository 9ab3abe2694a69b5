"""The error that means "your input is wrong", as opposed to "patchsr has a bug"."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """A file, array or setting that cannot be used. The message is one line and names the cause."""


def suggestion(name: str, valid: Iterable[str]) -> str:
    """The end of a message that names the valid name nearest to `name`."""
    nearest = difflib.get_close_matches(name, list(valid), n=1, cutoff=0)
    return f"; did you mean {nearest[0]!r}?" if nearest else ""


def unknown(what: str, name: str, valid: Iterable[str]) -> InputError:
    """Build the error for a misspelt name, with the nearest valid one."""
    return InputError(f"unknown {what} {name!r}{suggestion(name, valid)}")


def first_line(error: BaseException) -> str:
    """Shorten another library's error so that it fits in one of our messages."""
    text = getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
    return text.splitlines()[0]
