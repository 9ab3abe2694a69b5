"""Overrides as text, lists or nested keys, read into one form: the values of each dotted key."""

import hashlib
import itertools
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException

from patchsr.errors import InputError, first_line
from patchsr.text import as_text

MOST_POINTS = 1000
Choices = dict[str, list[Any]]
"""The values that each key takes; more than one makes a sweep."""

_LONGEST_TEXT, _DEEPEST = 10_000, 20
# A space ends an override unless it is quoted, in brackets, or beside a comma.
_OVERRIDE = re.compile(r"""(?:'[^']*'|"[^"]*"|\[[^\]]*\]|\{[^}]*\}|\([^)]*\)|\s*,\s*|\\.|\S)+""")
_PROSE = re.compile(r"title|note|labels\..*")


def flatten(tree: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    """Nested keys as dotted ones."""
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        name = f"{prefix}{key}"
        flat |= flatten(value, f"{name}.") if isinstance(value, Mapping) else {name: value}
    return flat


def read(overrides: Any) -> Choices:
    """Read `"a.b=1,2 c=3"`, `["a.b=1,2", "c=3"]` or `{"sweep": {"a.b": [1, 2]}, "c": 3}`."""
    choices: Choices = {}
    for key, values in _pairs(overrides):
        if "${" in repr(values):
            raise InputError(f"{key}: interpolations are not allowed in overrides")
        if key in choices:
            raise InputError(f"{key} is set twice; to sweep it write {key}=a,b")
        if not isinstance(values, list) or not values:
            raise InputError(f"{key}: a sweep needs a list of at least one value")
        choices[key] = list({repr(value): value for value in values}.values())
    return choices


def _pairs(overrides: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(overrides, Mapping):
        for key, value in flatten(overrides).items():
            if key == "set":
                yield from _pairs(value or "")
            elif key.startswith("sweep."):
                yield key.removeprefix("sweep."), _typed(value)
            elif isinstance(value, str) and not _PROSE.fullmatch(key):
                yield key, _values_of(value)
            else:
                yield key, [value if isinstance(value, str) else _typed(value)]
    elif isinstance(overrides, list):
        # YAML splits [a=1,2, b=3] at every comma, also those of a sweep.
        yield from _pairs("".join(f"{' ' if '=' in str(x) else ','}{x}" for x in overrides))
    else:
        for word in _OVERRIDE.findall(str(overrides)):
            key, values = _parse(word)
            nested = len(values) == 1 and isinstance(values[0], dict) and key != "crops"
            yield from _pairs({key: values[0]}) if nested else [(key, values)]


def _values_of(text: str) -> list[Any]:
    try:
        return _parse(f"key={text}")[1]
    except InputError:  # Such as a path with accents, which needs no quotes outside `set`.
        return [text]


def _typed(value: Any) -> Any:
    """Snakemake leaves the numbers inside a value of --config as text."""
    if isinstance(value, list | tuple):
        return [_typed(item) for item in value]
    if isinstance(value, Mapping):
        return {key: _typed(item) for key, item in value.items()}
    values = _values_of(value) if isinstance(value, str) else []
    return values[0] if len(values) == 1 and not isinstance(values[0], str) else value


def _parse(word: str) -> tuple[str, list[Any]]:
    depth = max(itertools.accumulate((c in "[({") - (c in "])}") for c in word))
    if len(word) > _LONGEST_TEXT or depth > _DEEPEST:
        raise InputError(f"{word[:40]!r}...: too long, or nested too deeply")
    if re.search(r"\b(sort|shuffle|int|float|str|bool|json_str)\s*\(", word):
        raise InputError(f"{word!r}: of Hydra's functions only choice and range are supported")
    parser = OverridesParser.create()
    try:
        override = parser.parse_override(word)
        if override.is_add() or override.is_force_add() or override.is_delete() or override.package:
            raise InputError(f"{word!r}: keys can be changed, but not added, deleted or moved")
        if not override.is_sweep_override():
            return override.key_or_group, [override.value()]
        texts = itertools.islice(override.sweep_string_iterator(), MOST_POINTS + 1)
        return override.key_or_group, parser.parse_override(f"key=[{','.join(texts)}]").value()  # type: ignore[return-value]
    except InputError:
        raise
    except (HydraException, ValueError, ArithmeticError) as error:
        raise InputError(
            f"cannot parse {word!r} ({first_line(error)[:60]}); write key=value, key=a,b or "
            "key=range(start,stop,step), and put a path with spaces or accents in 'quotes'"
        ) from None


def points(choices: Choices) -> list[dict[str, Any]]:
    """Every combination of the choices."""
    if math.prod(map(len, choices.values())) > MOST_POINTS:
        raise InputError(f"the sweep has more than the limit of {MOST_POINTS} points")
    return [dict(zip(choices, each, strict=True)) for each in itertools.product(*choices.values())]


def describe(choices: Choices) -> str:
    """Overrides as they would be typed."""
    return " ".join(f"{key}={','.join(map(as_text, values))}" for key, values in choices.items())


def derived_name(text: str) -> str:
    """A folder name that reads like the overrides, with a hash where it could be ambiguous."""
    text = " ".join(text.split())
    name = re.sub(r"[^A-Za-z0-9._-]+", "-", text.replace(" ", "_")).strip("-._")
    if len(name) <= 60 and re.fullmatch(r"[A-Za-z0-9._= ,-]+", text):
        return name
    return f"{name[:52]}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:6]}"
