"""The tables in the form of the two papers."""

import itertools
import math
from collections.abc import Sequence

import pandas as pd

from patchsr.imaging.metrics import metric_named
from patchsr.report import published
from patchsr.report.claims import paired_interval
from patchsr.report.formats import Table, number
from patchsr.report.means import cell, describe_data, describe_means
from patchsr.report.results import Results, Run, grouped, short
from patchsr.report.scores import by_image


def table1(results: Results, runs: list[Run]) -> Table:
    """PSNR by image and method for the runs of one column, beside the paper's if comparable."""
    ours = by_image(results, runs)
    theirs = pd.DataFrame(
        {run.label: [published.table1_psnr(run, image) for image in ours.index] for run in runs},
        ours.index,
    )
    caption = f"PSNR in dB on {runs[0].test['title']}."
    if {"dual", "zeyde"} <= set(ours):
        caption += " Gain is dual minus Zeyde."
        ours["gain"] = ours["dual"] - ours["zeyde"]
        theirs["gain"] = theirs["dual"] - theirs["zeyde"]
    compared = list(theirs.dropna(axis=1, how="all"))

    def row(label: str, mine: dict[str, float], paper: dict[str, float]) -> list[str]:
        cells = [label]
        for method in ours:
            value, stated = mine.get(method, math.nan), paper.get(method, math.nan)
            cells.append(number(value))
            if method in compared:
                cells.append(
                    number(stated)
                    + (
                        ""
                        if math.isnan(value - stated)
                        else f" ({number(value - stated, sign=True)})"
                    )
                )
        return cells

    def paper_only(label: str, values: Sequence[float]) -> list[str]:
        paper = dict(zip(published.TABLE1_METHODS, values, strict=True))
        return row(label, {}, paper | {"gain": paper["dual"] - paper["zeyde"]})

    titles = {run.label: run.title for run in runs} | {"gain": "Gain"}
    head = [
        "Image",
        *itertools.chain(*([titles[m], *["Published"] * (m in compared)] for m in ours)),
    ]
    body = []
    for image in published.TABLE1 if compared else ours.index:
        if image in ours.index:
            body.append(row(image, ours.loc[image].to_dict(), theirs.loc[image].to_dict()))
        elif image in published.TABLE1_UNAVAILABLE:
            body.append(paper_only(f"{image} (image unavailable)", published.TABLE1[image]))
    body.append(
        row(f"Average of these {len(ours)}", ours.mean().to_dict(), theirs.mean().to_dict())
    )
    if compared:
        body.append(paper_only("Average of the paper's 9", published.TABLE1_AVERAGE))
        caption += (
            " Published values are from Table 1 of Zhang et al.; in brackets, ours minus published."
        )
    return Table(f"{caption} {describe_data(results)}".strip(), [head], body)


def face_table(results: Results) -> Table:
    """Means by dataset and method, with each method's gain over the spline."""
    labels, body = {run.label for run in results.runs}, []
    has_gain = "spline" in labels and len(labels) > 1
    has_seeds = len({run.settings["seed"] for run in results.runs}) > 1
    gain_titles = ["Gain over spline", *["Gain by seed"] * has_seeds, "Improved"] * has_gain
    for runs in results.columns.values():
        rows = grouped(runs, lambda run: run.label)
        psnr = {label: _by_seed(results, seeds) for label, seeds in rows.items()}
        for label, seeds in rows.items():
            versus = [""] * len(gain_titles)
            if "spline" in psnr and label != "spline":
                versus = _gain(psnr[label] - psnr["spline"])
            first, *others = (cell(results, seeds, metric) for metric in results.metrics)
            dataset = " ".join([runs[0].dataset, *short(runs[0].column.point)])
            body.append([dataset, label, first, *versus, *others])
    first, *others = (metric_named(metric).title for metric in results.metrics)
    head = ["Dataset", "Method", first, *gain_titles, *others]
    sentences = [
        describe_means(results, results.metrics),
        "The gain in PSNR is a mean over subjects, with its 95% interval." * has_gain,
        describe_data(results),
        "adaboost-literal is the method as printed." * ("adaboost-literal" in labels),
    ]
    return Table(" ".join(filter(None, sentences)), [head], body)


def _by_seed(results: Results, seeds: list[Run]) -> pd.DataFrame:
    """The PSNR of one row, by image and seed."""
    return pd.DataFrame(
        {run.settings["seed"]: by_image(results, [run])[run.label] for run in seeds}
    )


def _gain(by_seed: pd.DataFrame) -> list[str]:
    """Its interval over subjects, its spread over any seeds, and the images improved."""
    gains = by_seed.mean(axis=1)
    means = pd.Series([paired_interval(by_seed[seed], by_subject=True).mean for seed in by_seed])
    spread = [f"{number(means.mean(), sign=True)} ± {number(means.std())}"] * (len(means) > 1)
    improved = f"{(gains > 0).sum()} of {len(gains)}"
    return [str(paired_interval(gains, by_subject=True)), *spread, improved]
