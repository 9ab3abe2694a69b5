"""The cascade beside the papers' methods and the published figures, and PSNR against time."""

import math

import pandas as pd
from matplotlib.figure import Figure

from patchsr.report import published
from patchsr.report.claims import FAILS, HOLDS, PARTLY, Claim, paired_interval
from patchsr.report.formats import number
from patchsr.report.results import Results
from patchsr.report.sheet import Sheet

Column = tuple[str, int]
"""A dataset and a scale."""

_RIVAL = "FSRCNN on T91"


def write(sheet: Sheet, results: Results) -> None:
    """One table with a column per dataset and scale."""
    totals = results.scores.groupby(["dataset", "scale", "method"], sort=False).agg(
        psnr=("psnr", "mean"), seconds=("seconds", "sum"), pixels=("pixels", "sum")
    )
    totals["seconds_per_megapixel"] = 1e6 * totals.pop("seconds") / totals.pop("pixels")
    theirs = {
        (run["dataset"], run["degradation"]["scale"]): published.means(run) for run in results.runs
    }
    theirs = dict(
        sorted(theirs.items(), key=lambda item: (results.datasets.index(item[0][0]), item[0][1]))
    )
    ours = {
        column: {key[2]: value for key, value in totals["psnr"].items() if key[:2] == column}
        for column in theirs
    }

    rows = [["Method", *(f"{dataset} x{scale}" for dataset, scale in theirs)]]
    for means, suffix in (ours, ""), (theirs, " (published)"):
        for name in dict.fromkeys(name for column in means.values() for name in column):
            rows.append(
                [name + suffix, *(number(column.get(name, math.nan)) for column in means.values())]
            )
    trained = {
        f"{run['label']} on {run['train']}"
        for run in results.runs
        if run["dataset"] == results.datasets[0] and "training" in run["files"]
    }
    caption = f"Mean PSNR in dB. Training for the first column: {', '.join(sorted(trained))}."
    if others := {run["train"] for run in results.runs if run["dataset"] != results.datasets[0]}:
        caption += f" For the others: {', '.join(sorted(others))}."
    sheet.table("table", caption, rows)
    sheet.csv("timing", totals.reset_index())
    _plot(sheet, totals.reset_index(), theirs)
    _claims(sheet, results, ours, theirs)


def _plot(sheet: Sheet, totals: pd.DataFrame, theirs: dict[Column, dict[str, float]]) -> None:
    columns = [column for column in theirs if column[1] == min(scale for _, scale in theirs)]
    figure = Figure((max(5, 3.7 * len(columns)), 4), layout="constrained")
    methods, markers = list(totals["method"].unique()), {}
    for axes, (dataset, scale) in zip(
        figure.subplots(1, len(columns), squeeze=False)[0], columns, strict=True
    ):
        for row in totals[(totals["dataset"] == dataset) & (totals["scale"] == scale)].itertuples():
            k = methods.index(row.method)
            markers[row.method] = axes.scatter(
                row.seconds_per_megapixel,
                row.psnr,
                color=f"C{k}",
                marker="osD^vP*X"[k % 8],
                zorder=3,
            )
        for name, value in theirs[dataset, scale].items():
            if name in ("Dual", "A+", _RIVAL):
                axes.axhline(value, color="0.6", linewidth=0.7, linestyle="--")
                axes.text(
                    0.01,
                    value,
                    f"{name}, published",
                    fontsize=7,
                    color="0.35",
                    va="bottom",
                    transform=axes.get_yaxis_transform(),
                )
        axes.set(
            xscale="log",
            xlabel="CPU seconds per output megapixel",
            ylabel="PSNR (dB)",
            title=f"{dataset} x{scale}",
        )
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
    figure.legend(
        markers.values(),
        markers,
        loc="outside upper center",
        ncols=min(len(markers), 7),
        frameon=False,
    )
    sheet.figure("psnr_time", "PSNR against inference time, summed over threads.", figure)


def _claims(
    sheet: Sheet,
    results: Results,
    ours: dict[Column, dict[str, float]],
    theirs: dict[Column, dict[str, float]],
) -> None:
    for run in results.find("table1", "cascade", "cascade-single"):
        if published.follows_table1(run):
            psnr = results.by_image("table1")[run["label"]]
            paper = pd.Series({image: published.TABLE1[image][-1] for image in psnr.index})
            gain = paired_interval(psnr - paper)
            claim = f"Ours: {run['label']}, trained on {run['train']}, beats the published dual"
            rule = "The interval of the gain over the published values is above 0."
            sheet.claims.append(
                Claim(
                    claim,
                    f"{paper.mean():.2f} dB",
                    f"{psnr.mean():.2f} dB; {gain}",
                    gain.exceeds(0),
                    rule,
                )
            )
    margins = [
        ours[c]["cascade"] - theirs[c][_RIVAL]
        for c in theirs
        if _RIVAL in theirs[c] and "cascade" in ours[c]
    ]
    if margins:
        wins = sum(margin >= 0 for margin in margins)
        text = f"{wins} of {len(margins)} means, by {min(margins):+.2f} to {max(margins):+.2f} dB"
        verdict = HOLDS if wins == len(margins) else PARTLY if wins else FAILS
        sheet.claims.append(
            Claim(
                f"Ours: cascade matches {_RIVAL}",
                "See the table",
                text,
                verdict,
                "No mean is below the published one.",
            )
        )
