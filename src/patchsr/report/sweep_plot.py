"""The plot of a sweep: lines for one key, heat maps for two, and panels for further ones."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from patchsr.report.figures import save
from patchsr.report.means import cell
from patchsr.report.results import Results, Run, grouped, short

_MOST_PANELS = 24


def draw(results: Results) -> None:
    """Mean PSNR against the settings that tell the runs apart."""
    telling = {*results.row_keys, *results.column_keys}
    if len({run.scale for run in results.runs}) > 1:
        telling.add("degradation.scale")
    keys = [key for key in results.differing if key in telling]
    if len(keys) > 1:  # PSNR at another scale is of another order, so scales get panels.
        keys.sort(key="degradation.scale".__eq__)
    drawn = [key for key in keys[:2] if key != "degradation.scale" or len(keys) == 1]

    def panel(run: Run) -> tuple[str, ...]:
        others = short(run.at(keys[len(drawn) :]))
        return run.test["title"], *[run.title] * (len(drawn) == 2), *others

    groups = list(grouped(results.runs, panel).items())
    count = min(len(groups), _MOST_PANELS)
    across, down = min(3, count), -(-count // 3)
    figure = Figure((5 * across, 3.5 * down), layout="constrained")
    for place, (titles, runs) in enumerate(groups[:count], 1):
        axes = figure.add_subplot(down, across, place, title=", ".join(titles))
        if len(drawn) == 2:
            _heat_map(axes, results, runs, *drawn)
        else:
            _lines(axes, results, runs, drawn[0] if drawn else "method")
    has_seeds = len({run.settings["seed"] for run in results.runs}) > 1
    caption = "Mean PSNR in dB." + " A bar or ± is the standard deviation over seeds." * has_seeds
    save(results, "sweep", caption + f" The first {count} panels." * (count < len(groups)), figure)


def _value(run: Run, key: str) -> str:
    return run.title if key == "method" else dict(run.at([key])).get(key, "")


def _lines(axes: Axes, results: Results, runs: list[Run], key: str) -> None:
    values = [value for value in grouped(runs, lambda run: _value(run, key)) if value]
    for k, own in enumerate(grouped(runs, lambda run: run.label).values()):
        by_value = grouped(own, lambda run: _value(run, key))
        if level := by_value.pop("", None):  # The key does not reach these runs.
            style = {
                "color": f"C{k}",
                "linestyle": "--",
                "label": None if by_value else own[0].title,
            }
            axes.axhline(results.mean(level, "psnr")[0], **style)  # type: ignore[arg-type]
        if by_value:
            means, spreads = np.transpose(
                [results.mean(some, "psnr") for some in by_value.values()]
            )
            places = [values.index(value) for value in by_value]
            axes.errorbar(
                places,
                means,
                spreads,
                fmt=f"C{k % 10}o-",
                markersize=4,
                capsize=3,
                label=own[0].title,
            )
    crowded, step = sum(map(len, values)) > 40, max(1, -(-len(values) // 20))
    tilt = {"rotation": 25, "ha": "right"} if crowded else {}
    axes.set_xticks(range(0, len(values), step), values[::step], **tilt)  # type: ignore[arg-type]
    axes.set(xlabel=key, ylabel="PSNR (dB)")
    axes.legend(frameon=False)


def _heat_map(axes: Axes, results: Results, runs: list[Run], down: str, across: str) -> None:
    cells = grouped(runs, lambda run: (_value(run, down), _value(run, across)))
    rows, columns = (list(dict.fromkeys(values)) for values in zip(*cells, strict=True))
    psnr = np.full((len(rows), len(columns)), math.nan)
    for (row, column), seeds in cells.items():
        psnr[rows.index(row), columns.index(column)] = results.mean(seeds, "psnr")[0]
    image = axes.imshow(psnr, cmap="viridis", aspect="auto")
    axes.figure.colorbar(image, label="PSNR (dB)")
    for (row, column), seeds in cells.items() if max(psnr.shape) <= 6 else ():
        y, x = rows.index(row), columns.index(column)
        colour = "black" if psnr[y, x] > 0.4 * np.nanmin(psnr) + 0.6 * np.nanmax(psnr) else "white"
        text = cell(results, seeds, "psnr").replace(" ±", "\n±")
        axes.text(x, y, text, ha="center", va="center", color=colour, fontsize=8)
    axes.set_xticks(range(len(columns)), columns)
    axes.set_yticks(range(len(rows)), rows)
    axes.set(xlabel=across, ylabel=down)
