"""Write the tables of configuration.md from the dataclasses that its markers name."""

import ast
import inspect
import itertools
import re
from pathlib import Path

from patchsr.experiment.schema import Presentation, Protocol
from patchsr.imaging.degradation import Degradation
from patchsr.methods import method_class
from patchsr.parameters import defaults
from patchsr.text import as_text

PAGE = Path(__file__).with_name("configuration.md")
SCHEMAS = {cls.__name__: cls for cls in (Protocol, Presentation, Degradation)}


def meanings(cls: type) -> dict[str, str]:
    """The docstring under each field of a class and its bases."""
    found = {}
    for base in (base for base in reversed(cls.__mro__) if base.__module__.startswith("patchsr")):
        for field, below in itertools.pairwise(ast.parse(inspect.getsource(base)).body[0].body):
            if isinstance(field, ast.AnnAssign) and isinstance(below, ast.Expr):
                found[field.target.id] = " ".join(below.value.value.split())
    return found


def table(names: list[str]) -> str:
    """A line per key, with a column of defaults for each method."""
    classes = [SCHEMAS.get(name) or method_class(name) for name in names]
    columns = {f"`{name}`": defaults(cls) for name, cls in zip(names, classes, strict=True)}
    if names[0] in SCHEMAS:
        columns = {"Default": {k: v for column in columns.values() for k, v in column.items()}}
    meaning = {key: text for cls in reversed(classes) for key, text in meanings(cls).items()}
    lines = [["Key", *columns, "Meaning"], ["---"] * (len(columns) + 2)]
    for key in dict.fromkeys(key for column in columns.values() for key in column):
        values = (as_text(column.get(key, "")) for column in columns.values())
        lines.append([f"`{key}`", *(value and f"`{value}`" for value in values), meaning[key]])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def generated() -> str:
    """The page, with fresh tables."""
    block = re.compile(r"(<!-- ([\w -]+) -->\n).*?(<!-- end -->)", re.DOTALL)
    return block.sub(lambda m: f"{m[1]}\n{table(m[2].split())}\n{m[3]}", PAGE.read_text())


if __name__ == "__main__":
    PAGE.write_text(generated())
