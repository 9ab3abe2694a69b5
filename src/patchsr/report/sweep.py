"""The table and plot of a sweep: a line for one key, a heat map for two."""

import itertools

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from patchsr.report.formats import number
from patchsr.report.results import Results
from patchsr.report.sheet import Sheet

_MOST_PANELS = 24


def write(sheet: Sheet, results: Results) -> None:
    """Average over images, then give the mean and the spread over seeds."""
    keys = results.swept_columns
    scale = (
        ["scale"]
        if results.scores["scale"].nunique() > 1 and "degradation.scale" not in keys
        else []
    )
    setting = ["dataset", *scale, "method", *keys]
    by_seed = results.scores.groupby([*setting, "seed"], sort=False)[
        ["psnr", "ssim", "bias"]
    ].mean()
    summary = (
        by_seed.groupby(setting, sort=False)
        .agg(
            psnr=("psnr", "mean"),
            spread=("psnr", "std"),
            seeds=("psnr", "size"),
            ssim=("ssim", "mean"),
            bias=("bias", "mean"),
        )
        .reset_index()
    )
    for column in "method", "dataset":
        summary = summary.iloc[np.argsort(pd.factorize(summary[column])[0], kind="stable")]
    summary["text"] = [
        number(row.psnr) + (f" ± {number(row.spread)}" if row.seeds > 1 else "")
        for row in summary.itertuples()
    ]

    rows = [[*setting, "PSNR", "SSIM", "Bias", "Seeds"]]
    for row in summary.to_dict("records"):
        measures = (
            row["text"],
            number(row["ssim"], 4),
            number(row["bias"], sign=True),
            str(row["seeds"]),
        )
        rows.append([*(str(row[column]) for column in setting), *measures])
    spread = " ± is the standard deviation over seeds." if summary["seeds"].max() > 1 else ""
    sheet.table(
        "table",
        f"Means over images: PSNR in dB, SSIM, and brightness bias in grey levels.{spread}",
        rows,
    )

    facets = ["dataset", *scale, *(["method", *keys[2:]] if len(keys) > 1 else [])]
    groups = list(itertools.islice(summary.groupby(facets, sort=False), _MOST_PANELS))
    across = min(3, len(groups))
    figure = Figure((5 * across, 3.5 * -(-len(groups) // across)), layout="constrained")
    for place, (values, group) in enumerate(groups, 1):
        axes = figure.add_subplot(-(-len(groups) // across), across, place)
        axes.set_title(
            ", ".join(
                str(v) if k in ("dataset", "method") else f"{k}={v}"
                for k, v in zip(facets, values, strict=True)
            )
        )
        if len(keys) > 1:
            _heat_map(axes, group, *keys[:2])
        else:
            _lines(axes, group, keys[0] if keys else "method")
    cut = f" At most {_MOST_PANELS} panels are drawn." if len(groups) == _MOST_PANELS else ""
    sheet.figure("sweep", f"Mean PSNR in dB.{spread.replace('±', 'A bar or ±')}{cut}", figure)


def _lines(axes: Axes, summary: pd.DataFrame, key: str) -> None:
    values = list(summary[key].unique())
    for method, rows in summary.groupby("method", sort=False):
        places = [values.index(value) for value in rows[key]]
        axes.errorbar(
            places,
            rows["psnr"],
            rows["spread"].fillna(0),
            marker="o",
            markersize=4,
            capsize=3,
            label=method,
        )
    crowded = sum(map(len, values)) > 40
    step = -(-len(values) // 20)
    axes.set_xticks(
        range(0, len(values), step),
        values[::step],
        rotation=25 * crowded,
        ha="right" if crowded else "center",
    )
    axes.set(xlabel=key, ylabel="PSNR (dB)")
    axes.legend(frameon=False)


def _heat_map(axes: Axes, summary: pd.DataFrame, down: str, across: str) -> None:
    rows, columns = summary[down].unique(), summary[across].unique()
    psnr, text = (
        summary.pivot(index=down, columns=across, values=v).loc[rows, columns].to_numpy()
        for v in ("psnr", "text")
    )
    image = axes.imshow(psnr, cmap="viridis", aspect="auto")
    axes.figure.colorbar(image, label="PSNR (dB)")
    for (y, x), cell in np.ndenumerate(text if max(text.shape) <= 6 else text[:0]):
        colour = "black" if psnr[y, x] > psnr.min() + 0.6 * np.ptp(psnr) else "white"
        axes.text(
            x, y, cell.replace(" ±", "\n±"), ha="center", va="center", color=colour, fontsize=8
        )
    axes.set_xticks(range(len(columns)), columns)
    axes.set_yticks(range(len(rows)), rows)
    axes.set(xlabel=across, ylabel=down)
