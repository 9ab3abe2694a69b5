"""What figures share: their style, grids of images, and how they are saved."""

from typing import NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from patchsr.arrays import Array
from patchsr.report.formats import figure_latex
from patchsr.report.results import Results
from patchsr.storage import write_text

mpl.rcParams.update(
    {
        "font.size": 9,
        "text.parse_math": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "pdf.fonttype": 42,
    }
)
LINE = 0.16
"""The inches that a line of a panel's title takes."""
_LONGEST_SIDE = 1500


class Panel(NamedTuple):
    """An image on the 0-255 scale, or with `limit` a signed one whose zero is mid-grey."""

    title: str
    pixels: Array
    limit: float | None = None


def save(results: Results, name: str, caption: str, figure: Figure, *terms: str) -> None:
    """Write `name`.png and .pdf, which hold the caption as metadata, and a LaTeX float."""
    caption = " ".join(filter(None, [results.record["note"], caption, *dict.fromkeys(terms)]))
    stem = results.folder / name
    figure.savefig(
        f"{stem}.png", dpi=130, metadata={"Description": caption}, pil_kwargs={"compress_level": 1}
    )
    figure.set_layout_engine("none")  # The layout is settled, and costs as much as drawing.
    figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None, "Subject": caption})
    write_text(stem.with_suffix(".tex"), figure_latex(f"{name}.pdf", caption, results.label(name)))


def show(
    figure: Figure, panel: Panel, left: float, top: float, width: float, height: float
) -> Axes:
    """Draw an image into a box, given in inches from the top left, with its title below."""
    across, down = figure.get_size_inches()
    axes = figure.add_axes(
        (left / across, 1 - (top + height) / down, width / across, height / down)
    )
    rows, columns = panel.pixels.shape[:2]
    step = -(-max(rows, columns) // _LONGEST_SIDE)
    pixels = panel.pixels[::step, ::step]
    least, most = (0, 255) if panel.limit is None else (-panel.limit, panel.limit)
    grey = np.rint((pixels.clip(least, most) - least) * (255 / (most - least))).astype(np.uint8)
    # Enlarged pixels stay square, so that the figure adds no interpolation of its own.
    smoothing = "none" if columns < 130 * width else "auto"
    rgb = np.broadcast_to(np.atleast_3d(grey), (*grey.shape[:2], 3))
    axes.imshow(rgb, extent=(0, columns, rows, 0), interpolation=smoothing)
    axes.set_axis_off()
    axes.annotate(
        panel.title,
        (0.5, 0),
        (0, -3),
        "axes fraction",
        "offset points",
        ha="center",
        va="top",
        fontsize=8,
    )
    return axes


def panels(rows: list[list[Panel]], inches: float = 2.1) -> Figure:
    """A grid of titled images."""
    shapes = [panel.pixels.shape for row in rows for panel in row]
    height = inches * float(np.clip(np.median([h / w for h, w, *_ in shapes]), 0.3, 1.5))
    lines = 1 + max(panel.title.count("\n") for row in rows for panel in row)
    across, down = inches + 0.06, height + (lines + 0.8) * LINE
    figure = Figure((across * max(map(len, rows)), down * len(rows)))
    for y, row in enumerate(rows):
        for x, panel in enumerate(row):
            show(figure, panel, x * across + 0.03, y * down + 0.03, inches, height)
    return figure
