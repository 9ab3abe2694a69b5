"""The error that means "your input is wrong", as opposed to "patchsr has a bug"."""

import difflib
import re
from collections.abc import Iterable


class InputError(ValueError):
    """A file, array or setting that cannot be used. The message is one line and names the cause."""


def suggestion(name: str, valid: Iterable[str]) -> str:
    """The end of a message: the valid name that `name` resembles, or else the valid names."""
    valid = list(valid)
    if nearest := difflib.get_close_matches(name, valid, n=1):
        return f"; did you mean {nearest[0]!r}?"
    groups = dict.fromkeys(re.sub(r"(?<=[a-z])\.[a-z_]+$", ".*", other) for other in valid)
    return f"; choose from {', '.join(groups)}" if valid else ""


def unknown(what: str, name: str, valid: Iterable[str]) -> InputError:
    """Build the error for a misspelt name, with a suggestion."""
    return InputError(f"unknown {what} {name!r}{suggestion(name, valid)}")


def first_line(error: BaseException) -> str:
    """Shorten another library's error so that it fits in one of our messages."""
    text = getattr(error, "strerror", None) or str(error).strip() or type(error).__name__
    return text.splitlines()[0]
