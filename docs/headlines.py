"""Write the README's three tables from those in results/reference."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "README.md"
Rows = list[list[str]]

FACES = {
    "spline": "Spline",
    "adaboost-literal": "AdaBoost, as printed",
    "adaboost": "AdaBoost, changed",
    "nearest": "Nearest neighbour",
    "ridge": "Ridge regression",
    "dual": "Dual",
}
OURS = "Bicubic", "Zeyde", "A+", "RAISR", "Cascade, fast", "Cascade"
PUBLISHED = "FSRCNN", "IA"


def reference(name: str) -> list[Rows]:
    """The tables of one experiment, each with its header first."""
    text = (ROOT / "results/reference" / name / "table.md").read_text().replace("**", "")
    return [
        [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()]
        for table in re.findall(r"(?m)(?:^\|.*\n)+", re.sub(r"\|---.*\n", "", text))
    ]


def table1() -> Rows:
    header, *rows = reference("table1")[0]
    methods = ["Bicubic", "Zeyde", "Dual"]
    shown = [row for row in rows if row[1]]
    return [
        ["Image", *methods],
        *(
            [row[0], *(f"{row[k]} ({row[k + 1].split()[0]})" for k in map(header.index, methods))]
            for row in shown
        ),
    ]


def faces() -> Rows:
    psnr = {(row[0], row[1]): row[2] for name in ("faces", "london") for row in reference(name)[0]}
    datasets = {"umist-unseen": "UMIST", "london-unseen": "London"}
    return [
        ["", *FACES.values()],
        *([title, *(psnr[name, method] for method in FACES)] for name, title in datasets.items()),
    ]


def benchmark() -> Rows:
    tables = reference("benchmark")

    def cells(method: str, column: str, scales: str = "234") -> list[str]:
        """One for each dataset."""
        by_method = [{row[0]: dict(zip(t[0], row, strict=True)) for row in t} for t in tables]
        return [
            " / ".join(rows[method][f"\u00d7{scale} {column}"] for scale in scales)
            if method in rows
            else ""
            for rows in by_method
        ]

    return [
        ["Method", "Set5", "Set14", "B100", "Urban100", "s/MP"],
        *([name, *cells(name, "PSNR"), cells(name, "s/MP", "2")[-1]] for name in OURS),
        *([f"{name}, published", *cells(name, "Published"), ""] for name in PUBLISHED),
    ]


def generated() -> str:
    """The README, with fresh tables."""
    text = PAGE.read_text()
    for table in table1, faces, benchmark:
        header, *rows = table()
        lines = [f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows)]
        start = f"<!-- {table.__name__} -->\n"
        before, rest = text.split(start)
        text = f"{before}{start}\n{''.join(lines)}\n{rest[rest.index('<!-- end -->') :]}"
    return text


if __name__ == "__main__":
    PAGE.write_text(generated())
