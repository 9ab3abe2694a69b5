"""What `patchsr evaluate` shows: a table of scores, and crops side by side."""

from collections.abc import Iterable

import numpy as np
from PIL import Image, ImageDraw

from patchsr.arrays import Array, Plane
from patchsr.imaging.degradation import round_to_8_bits
from patchsr.imaging.metrics import EXACT_DB, metric_named

Scores = dict[tuple[str, str], float]
"""Of one image, by metric and row."""

CROP = 100
_ZOOM, _HEADING = 3, 28


def score_table(
    by_image: dict[str, Scores], by_fault: dict[str, dict[str, Scores]], titles: list[str]
) -> str:
    """A line for each image, one for their mean, and one for the mean under each fault."""
    # One infinite PSNR would make every mean infinite.
    kept = [n for n, row in by_image.items() if max(row["psnr", t] for t in titles) < EXACT_DB]
    mean = (
        "mean"
        if len(kept) in (0, len(by_image))
        else f"mean of the {len(kept)} not restored exactly"
    )
    groups = {mean: by_image} | {f"with {fault}": rows for fault, rows in by_fault.items()}
    table = by_image | {
        label: _mean(rows[name] for name in kept or by_image) for label, rows in groups.items()
    }
    metrics = dict.fromkeys(metric for metric, _ in table[mean])
    columns = [(metric, title) for metric in metrics for title in titles]
    if len(titles) == 2:
        columns.insert(2, ("psnr", "gain"))
        for row in table.values():
            row["psnr", "gain"] = float(row["psnr", titles[1]]) - float(row["psnr", titles[0]])

    heads = [
        f"{title} {'dB' if m == 'psnr' else metric_named(m).title}".rjust(13)
        for m, title in columns
    ]
    width = max(map(len, ["image", *table]))
    lines = [["image".ljust(width), *heads]]
    for name, row in table.items():
        cells = (
            f"{row[c]:{len(head)}.{metric_named(c[0]).digits}f}"
            for c, head in zip(columns, heads, strict=True)
        )
        lines.append([name.ljust(width), *cells])
    return "\n".join(map(" ".join, lines))


def _mean(scores: Iterable[Scores]) -> Scores:
    rows = list(scores)
    values = np.array([[row[column] for column in rows[0]] for row in rows])
    means = np.ma.masked_where(np.isnan(values), values).mean(axis=0).filled(np.nan)
    return dict(zip(rows[0], means, strict=True))


def side_by_side(titles: list[str], crops: list[list[Plane]]) -> Array:
    """A column for each title, and a row for each image."""
    cell = CROP * _ZOOM + 4
    sheet = Image.new("L", (len(titles) * cell, _HEADING + len(crops) * cell), 255)
    for column, title in enumerate(titles):
        ImageDraw.Draw(sheet).text((column * cell + 4, 4), title, 0, font_size=18)
        for row, planes in enumerate(crops):
            zoomed = (
                round_to_8_bits(planes[column]).astype(np.uint8).repeat(_ZOOM, 0).repeat(_ZOOM, 1)
            )
            sheet.paste(Image.fromarray(zoomed), (column * cell + 2, _HEADING + row * cell))
    return np.asarray(sheet)
