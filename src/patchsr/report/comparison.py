"""The comparison figure: each whole image with a box, then that crop from every row."""

import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from patchsr.errors import InputError, unknown
from patchsr.imaging.metrics import busiest_crop, metric_named
from patchsr.report.figures import LINE, Panel, save, show
from patchsr.report.formats import listing, number
from patchsr.report.pictures import Pictures, plane
from patchsr.report.results import Results, Run, grouped

Crop = dict[str, Any]
"""The fields of `experiment.schema.Crop`."""

_CELL, _GAP, _LETTERS = 1.3, 0.06, 21
_MOST_ROWS, _MOST_DATASETS = 47, 6


class _Block(NamedTuple):
    whole: Panel
    box: tuple[slice, slice]
    crops: list[Panel]
    terms: str


def draw(results: Results) -> None:
    """Show the crops of the config, or else one from the first image of each dataset."""
    firsts = [runs[0] for runs in grouped(results.runs, lambda run: run.dataset).values()]
    usual = [{"image": next(iter(results.kept(run))), "dataset": run.dataset} for run in firsts]
    compare(results, "comparison", results.record["crops"] or usual[:_MOST_DATASETS])


def compare(results: Results, name: str, crops: Sequence[Crop], opening: str = "") -> None:
    """Draw one block of panels per crop."""
    blocks = [_block(results, crop) for crop in crops]
    count = max(len(block.crops) for block in blocks)
    across = count if count <= 5 else min(6, -(-count // 2))
    down = -(-count // across)
    titles = LINE * max(p.title.count("\n") + 1 for b in blocks for p in (b.whole, *b.crops)) + _GAP
    line, whole = _CELL + titles, (1.5 if down == 1 else 2.4) * _CELL
    figure = Figure((whole + across * (_CELL + _GAP) + 2 * _GAP, len(blocks) * down * line + _GAP))
    for place, block in enumerate(blocks):
        top = place * down * line + _GAP
        axes = show(figure, block.whole, _GAP, top, whole, min(down, 2) * line - titles)
        rows, columns = block.box
        sides = columns.stop - columns.start, rows.stop - rows.start
        axes.add_patch(Rectangle((columns.start, rows.start), *sides, fill=False, color="#ff2a00"))
        for k, panel in enumerate(block.crops):
            left = whole + 2 * _GAP + k % across * (_CELL + _GAP)
            show(figure, panel, left, top + k // across * line, _CELL, _CELL)
    measures = listing(metric_named(metric).title for metric in results.metrics[:2])
    caption = f"{opening}Each image with a box, and that crop enlarged."
    caption += f" The numbers are {measures} of the whole image."
    if len(results.rows) > _MOST_ROWS:
        caption += f" Only the first {_MOST_ROWS} rows are shown."
    save(results, name, caption, figure, *(block.terms for block in blocks))


def _block(results: Results, crop: Crop) -> _Block:
    runs, image = _find(results, crop)
    position = list(runs[0].scores).index(image)
    pictures, size = Pictures(runs[0], position), crop.get("size", 64)
    height, width = pictures.original.shape[:2]
    left, top = crop.get("left"), crop.get("top")
    if left is None or top is None:
        truth, first = (plane(runs[0], role, position) for role in ("images", "estimates"))
        box = busiest_crop(truth, first, min(size, height, width))
    elif left + size > width or top + size > height:
        raise InputError(
            f"crops: {size} pixels from left={left}, top={top} do not fit {image}, "
            f"which is {width}x{height}"
        )
    else:
        box = slice(top, top + size), slice(left, left + size)

    shown = [Panel("Original", pictures.original[box])]
    for run in runs[:_MOST_ROWS]:
        values = (number(run.scores[image][m], metric_named(m).digits) for m in results.metrics[:2])
        title = f"{textwrap.fill(run.row_title, _LETTERS)}\n{' / '.join(filter(None, values))}"
        shown.append(Panel(title, pictures.estimate(run, *box)))
    title = "\n".join(textwrap.fill(text, 30) for text in (image, " ".join(runs[0].column_title)))
    return _Block(Panel(title, pictures.original), box, shown, runs[0].test["terms"])


def _find(results: Results, crop: Crop) -> tuple[list[Run], str]:
    """A run of each row on the crop's image, at the largest scale unless it names one."""
    for column in sorted(results.columns, key=lambda column: -column.scale):
        if crop.get("dataset") in (None, column.dataset) and crop.get("scale") in (
            None,
            column.scale,
        ):
            rows = ([run for run in row if run.column == column] for row in results.rows.values())
            runs = [seeds[0] for seeds in rows if seeds]
            for image in runs[0].scores:
                if crop["image"] in (image, image.rpartition(".")[0], image.rpartition("/")[0]):
                    return runs, image
    raise unknown("image in crops", crop["image"], {i for run in results.runs for i in run.scores})
