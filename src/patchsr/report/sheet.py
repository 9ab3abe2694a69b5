"""One study's folder: it writes the tables and figures, and lists them for the page."""

from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from PIL import Image

from patchsr.arrays import Plane
from patchsr.imaging.degradation import round_to_8_bits
from patchsr.report.claims import Claim
from patchsr.report.formats import Rows, to_csv, to_latex, to_markdown

STAND_IN = "Demo on stand-in images, not the papers' data."
_SLIDER_SIDE = 768

mpl.rcParams.update(
    {
        "font.size": 9,
        "text.parse_math": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "pdf.fonttype": 42,
    }
)


class Sheet:
    """Collects a study's outputs in `folder`. With `stand_in`, each says that it is a demo."""

    def __init__(self, folder: Path, stand_in: bool) -> None:
        self._folder, self._notice = folder, STAND_IN if stand_in else ""
        self.items: list[dict[str, Any]] = []
        self.claims: list[Claim] = []

    def csv(self, name: str, frame: pd.DataFrame) -> None:
        """Write `name`.csv."""
        self._write(f"{name}.csv", to_csv(frame))

    def table(self, name: str, caption: str, rows: Rows) -> None:
        """Write `name`.md and `name`.tex."""
        caption = f"{self._notice} {caption}".strip()
        self._write(f"{name}.md", to_markdown(caption, rows))
        self._write(f"{name}.tex", to_latex(caption, rows))
        self.items.append({"kind": "table", "caption": caption, "rows": rows})

    def figure(self, name: str, caption: str, figure: Figure, terms: str = "") -> None:
        """Write `name`.png and `name`.pdf, with the images' terms of use printed in them."""
        if footnote := f"{self._notice} {terms}".strip():
            figure.supxlabel(footnote, fontsize=7, color="0.3", wrap=True)
        figure.savefig(self._folder / f"{name}.png", dpi=130, pil_kwargs={"compress_level": 3})
        figure.set_layout_engine("none")  # The layout is settled, and costs as much as drawing.
        figure.savefig(self._folder / f"{name}.pdf", metadata={"CreationDate": None})
        self.items.append(
            {"kind": "figure", "caption": f"{caption} {footnote}".strip(), "file": f"{name}.png"}
        )

    def slider(self, caption: str, before: tuple[str, Plane], after: tuple[str, Plane]) -> None:
        """Write two labelled images for the page to compare."""
        for name, (_, plane) in ("before", before), ("after", after):
            pixels = round_to_8_bits(plane[:_SLIDER_SIDE, :_SLIDER_SIDE]).astype(np.uint8)
            Image.fromarray(pixels).save(self._folder / f"{name}.png")
        labels = before[0], after[0]
        self.items.append(
            {
                "kind": "slider",
                "caption": f"{caption} {self._notice}",
                "labels": labels,
                "width": pixels.shape[1],
            }
        )

    def _write(self, name: str, text: str) -> None:
        (self._folder / name).write_text(text, encoding="utf-8", errors="replace")
