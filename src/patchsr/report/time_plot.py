"""PSNR against inference time."""

import math

import pandas as pd
from matplotlib.figure import Figure

from patchsr.report import published
from patchsr.report.figures import save
from patchsr.report.formats import to_csv
from patchsr.report.results import Results, Run, grouped
from patchsr.storage import write_text

_LEVELS = "Dual", "A+", "FSRCNN", "VDSR"


def seconds_per_megapixel(runs: list[Run]) -> float:
    """Processor time, summed over threads, per million output pixels."""
    scores = [score for run in runs for score in run.scores.values()]
    return 1e6 * sum(s["seconds"] for s in scores) / sum(s["pixels"] for s in scores)


def draw(results: Results) -> None:
    """Write timing.csv, and plot its rows of the smallest scale."""
    keys = [*results.column_keys, *results.row_keys]
    lines = [
        {"dataset": seeds[0].dataset, "scale": seeds[0].scale, "method": seeds[0].label}
        | {
            "psnr": results.mean(seeds, "psnr")[0],
            "seconds_per_megapixel": seconds_per_megapixel(seeds),
        }
        | dict.fromkeys(keys, "")
        | dict(seeds[0].at(keys))
        for seeds in grouped(results.runs, lambda run: (run.column, run.row)).values()
    ]
    write_text(results.folder / "timing.csv", to_csv(pd.DataFrame(lines)))

    smallest = min(column.scale for column in results.columns)
    columns = [runs for column, runs in results.columns.items() if column.scale == smallest]
    figure, markers = Figure((max(5.5, 3.7 * len(columns)), 4), layout="constrained"), {}
    for axes, runs in zip(figure.subplots(1, len(columns), squeeze=False)[0], columns, strict=True):
        axes.set(xscale="log", xlabel="CPU seconds per output megapixel", ylabel="PSNR (dB)")
        for row, seeds in grouped(runs, lambda run: run.row).items():
            k = list(results.rows).index(row)
            seconds, psnr = seconds_per_megapixel(seeds), results.mean(seeds, "psnr")[0]
            markers[seeds[0].row_title] = (
                axes.axhline(psnr, color=f"C{k}")  # A folder of outputs has no time.
                if math.isnan(seconds)
                else axes.scatter(seconds, psnr, color=f"C{k}", marker="osD^vP*X"[k % 8], zorder=3)
            )
        for name, value in published.means(runs[0]).items():
            if name in _LEVELS:
                axes.axhline(value, color="0.6", linewidth=0.7, linestyle="--")
                where = axes.get_yaxis_transform()
                axes.text(
                    0.01,
                    value,
                    f"{name}, published",
                    fontsize=7,
                    color="0.35",
                    va="bottom",
                    transform=where,
                )
        axes.set_title(" ".join(runs[0].column_title))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
    ncols = min(len(markers), max(4, 2 * len(columns) + 1))
    figure.legend(markers.values(), markers, loc="outside upper center", ncols=ncols, frameon=False)
    save(results, "psnr_time", "PSNR against inference time, summed over threads.", figure)
