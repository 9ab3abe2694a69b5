"""Tables as CSV, Markdown and LaTeX, in which users' text stays text."""

import math
import re

import pandas as pd

Rows = list[list[str]]
"""A heading row, then the body."""

_LATEX = {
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
    "\n": " ",
}


def number(value: float, digits: int = 2, sign: bool = False) -> str:
    """Format a measurement; a missing one is empty, and zero has no minus."""
    return "" if math.isnan(value) else f"{value:{'+' * sign}z.{digits}f}"


def to_csv(frame: pd.DataFrame) -> str:
    """CSV in which an apostrophe keeps a spreadsheet from running a name as a formula."""
    texts = frame.select_dtypes(exclude="number")
    safe = {name: texts[name].str.replace(r"^(?=[=+\-@\t\r])", "'", regex=True) for name in texts}
    return frame.assign(**safe).to_csv(index=False, float_format="%.6g", lineterminator="\n")


def _markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", text).replace("\n", " ")


def to_markdown(caption: str, rows: Rows) -> str:
    """A pipe table under its caption."""
    lines = ["| " + " | ".join(map(_markdown_text, row)) + " |" for row in rows]
    lines.insert(1, "|" + "---|" * len(rows[0]))
    return "\n".join([_markdown_text(caption), "", *lines, ""])


def to_latex(caption: str, rows: Rows) -> str:
    """A floating table, which needs the packages booktabs and adjustbox."""
    escapes = str.maketrans(_LATEX)
    lines = [" & ".join(cell.translate(escapes) for cell in row) + r" \\" for row in rows]
    return "\n".join(
        [
            r"% \usepackage{booktabs,adjustbox}",
            r"\begin{table}\centering",
            rf"\caption{{{caption.translate(escapes)}}}",
            r"\begin{adjustbox}{max width=\linewidth}",
            rf"\begin{{tabular}}{{l{'r' * (len(rows[0]) - 1)}}}",
            r"\toprule",
            lines[0],
            r"\midrule",
            *lines[1:],
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{adjustbox}",
            r"\end{table}",
            "",
        ]
    )
