"""Tables as CSV, Markdown, LaTeX and plain text, in which users' text stays text."""

import dataclasses
import itertools
import math
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_LATEX = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "±": r"$\pm$",
        "\N{MULTIPLICATION SIGN}": r"$\times$",
        "\n": " ",
    }
)


@dataclasses.dataclass
class Table:
    """`head` has a line per level, in which equal neighbours share a cell."""

    caption: str
    head: list[list[str]]
    body: list[list[str]]
    bold: list[list[int]] = dataclasses.field(default_factory=list)
    """The [row, column] of each best value."""

    def spans(self) -> list[list[tuple[str, int]]]:
        """For each line of the head, its cells and their widths."""
        columns, lines = list(zip(*self.head, strict=True)), []
        for depth in range(1, len(self.head)):
            groups = itertools.groupby(column[:depth] for column in columns)
            lines.append([(titles[-1], len(list(group))) for titles, group in groups])
        return [*lines, [(title, 1) for title in self.head[-1]]]


def number(value: float, digits: int = 2, sign: bool = False) -> str:
    """Format a measurement; a missing one is empty, and zero has no minus."""
    return "" if math.isnan(value) else f"{value:{'+' * sign}z.{digits}f}"


def listing(items: Iterable[str]) -> str:
    """`a, b and c`, without repeats."""
    *others, last = dict.fromkeys(items)
    return f"{', '.join(others)} and {last}" if others else last


def to_csv(frame: "pd.DataFrame") -> str:
    """CSV in which an apostrophe keeps a spreadsheet from running a name as a formula."""
    texts = frame.select_dtypes(exclude="number")
    safe = {name: texts[name].str.replace(r"^(?=[=+\-@\t\r])", "'", regex=True) for name in texts}
    return frame.assign(**safe).to_csv(index=False, float_format="%.6g", lineterminator="\n")


def to_markdown(table: Table) -> str:
    """A pipe table under its caption. Markdown has no grouped cells, so the levels are joined."""

    def text(cell: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", cell).replace("\n", " ")

    head = [text(" ".join(filter(None, titles))) for titles in zip(*table.head, strict=True)]
    body = [list(map(text, row)) for row in table.body]
    for row, column in table.bold:
        body[row][column] = f"**{body[row][column]}**"
    first, *lines = (f"| {' | '.join(row)} |" for row in (head, *body))
    return "\n".join([text(table.caption), "", first, "|" + "---|" * len(head), *lines, ""])


def to_text(table: Table) -> str:
    """Aligned columns for a terminal."""
    head = [[t if k == 0 else "" for t, n in line for k in range(n)] for line in table.spans()]
    widths = [max(map(len, column)) for column in zip(*head, *table.body, strict=True)]
    lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in (*head, *table.body))
    return "\n".join("".join(c if c.isprintable() else "?" for c in line) for line in lines)


def to_latex(table: Table, label: str) -> str:
    """A floating table, which needs the packages booktabs and adjustbox."""
    lines = []
    for cells in table.spans()[:-1]:
        lines.append(
            " & ".join(rf"\multicolumn{{{n}}}{{c}}{{{t.translate(_LATEX)}}}" for t, n in cells)
            + r" \\"
        )
        ends = itertools.accumulate(width for _, width in cells)
        rules = (
            rf"\cmidrule(lr){{{end - n + 1}-{end}}}"
            for (t, n), end in zip(cells, ends, strict=True)
            if t
        )
        lines.append(" ".join(rules))
    head, *body = (
        [cell.translate(_LATEX) for cell in row] for row in (table.head[-1], *table.body)
    )
    for row, column in table.bold:
        body[row][column] = rf"\textbf{{{body[row][column]}}}"
    return "\n".join(
        [
            r"% \usepackage{booktabs,adjustbox}",
            r"\begin{table}\centering",
            _caption(table.caption, f"tab:{label}"),
            r"\begin{adjustbox}{max width=\linewidth}",
            rf"\begin{{tabular}}{{l{'r' * (len(head) - 1)}}}",
            r"\toprule",
            *lines,
            " & ".join(head) + r" \\",
            r"\midrule",
            *(" & ".join(row) + r" \\" for row in body),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{adjustbox}",
            r"\end{table}",
            "",
        ]
    )


def figure_latex(file: str, caption: str, label: str) -> str:
    """A floating figure, which needs the package graphicx."""
    return "\n".join(
        [
            r"% \usepackage{graphicx}",
            r"\begin{figure}\centering",
            rf"\includegraphics[width=\linewidth,height=0.85\textheight,keepaspectratio]{{{file}}}",
            _caption(caption, f"fig:{label}"),
            r"\end{figure}",
            "",
        ]
    )


def _caption(text: str, label: str) -> str:
    return (
        rf"\caption{{{text.translate(_LATEX)}}}\label{{{re.sub(r'[^A-Za-z0-9:.]+', '-', label)}}}"
    )
