"""The text of `set="..."`: Hydra's grammar, expanded into the points of a sweep."""

import hashlib
import itertools
import math
import re
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import OverrideType, RangeSweep, Transformer
from hydra.errors import HydraException

from patchsr.errors import InputError, first_line

MOST_POINTS = 1000
Choices = dict[str, list[Any]]
"""The values that each key takes; more than one makes a sweep."""

_LONGEST_TEXT = 10_000
_DEEPEST = 20
# A space ends an override unless it is quoted, in brackets, or beside a comma.
_OVERRIDE = re.compile(r"""(?:'[^']*'|"[^"]*"|\[[^\]]*\]|\([^)]*\)|\s*,\s*|\\.|\S)+""")


def parse(text: str) -> Choices:
    """Read overrides such as `dual.sparsity=2,3 seed=range(3)`."""
    if len(text) > _LONGEST_TEXT:
        raise InputError(f"set is longer than {_LONGEST_TEXT} characters")
    choices: Choices = {}
    for word in _OVERRIDE.findall(text):
        key, values = _parse_one(word)
        if key in choices:
            raise InputError(f"{key} is set twice; to sweep it write {key}=a,b")
        choices[key] = values
    return choices


def _parse_one(word: str) -> tuple[str, list[Any]]:
    if "${" in word:
        raise InputError(f"{word!r}: interpolations are not allowed in set")
    if max(itertools.accumulate((c in "[({") - (c in "])}") for c in word)) > _DEEPEST:
        raise InputError(f"{word[:40]!r}...: nested too deeply")
    if re.search(r"\b(sort|shuffle|int|float|str|bool|json_str)\s*\(", word):
        raise InputError(f"{word!r}: of Hydra's functions only choice and range are supported")
    try:
        override = OverridesParser.create().parse_override(word)
    except HydraException as error:
        raise InputError(
            f"cannot parse {word!r} ({first_line(error)[:60]}); write key=value or key=a,b, "
            "and put a path with spaces or accents in 'quotes'"
        ) from None
    if override.type is not OverrideType.CHANGE or override.package:
        raise InputError(f"{word!r}: keys can be changed, but not added, deleted or moved")
    if not override.is_sweep_override():
        return override.key_or_group, [override.value()]
    sweep = override._value
    if not override.is_discrete_sweep() or (isinstance(sweep, RangeSweep) and not sweep.step):
        raise InputError(f"{word!r}: sweep with a,b,c or range(start,stop,step)")
    swept = itertools.islice(override.sweep_iterator(Transformer.identity), MOST_POINTS + 1)
    values = [override._convert_value(value) for value in swept]
    if not values:
        raise InputError(f"{word!r}: the sweep is empty")
    return override.key_or_group, list({repr(value): value for value in values}.values())


def points(choices: Choices) -> list[dict[str, Any]]:
    """Every combination of the choices."""
    if math.prod(map(len, choices.values())) > MOST_POINTS:
        raise InputError(f"the sweep has more than the limit of {MOST_POINTS} points")
    return [
        dict(zip(choices, values, strict=True)) for values in itertools.product(*choices.values())
    ]


def derived_name(text: str) -> str:
    """A folder name that reads like the overrides, with a hash where it could be ambiguous."""
    text = " ".join(text.split())
    name = re.sub(r"[^A-Za-z0-9._-]+", "-", text.replace(" ", "_")).strip("-._")
    if len(name) <= 60 and re.fullmatch(r"[A-Za-z0-9._= ,-]+", text):
        return name
    return f"{name[:52]}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:6]}"
