"""The outputs of the dual-dictionary paper: Table 1, Fig. 3, Fig. 4, the atoms and the layers."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from patchsr.experiment.stack import read_notes, read_planes
from patchsr.imaging.metrics import busiest_crop
from patchsr.methods._model import Model
from patchsr.methods.dual import Dual
from patchsr.report import published
from patchsr.report.claims import dual_claims
from patchsr.report.formats import Rows, number
from patchsr.report.pictures import Panel, mosaic, panels
from patchsr.report.results import Results, Run, plane
from patchsr.report.sheet import Sheet

_FIG4_IMAGES = "Foliage", "Lena", "Monarch"
_CROP = 96


def write(sheet: Sheet, results: Results) -> None:
    """A table per dataset, and the claims and figures of the first."""
    for position, dataset in enumerate(results.datasets):
        caption = f"PSNR in dB on {dataset}. Gain is dual minus Zeyde."
        if results.by_image(dataset, "published_psnr").notna().any(axis=None):
            caption += (
                " Published values are from Table 1 of Zhang et al.; in brackets, ours minus "
                "published."
            )
        sheet.table(
            f"table{position + 1}" if position else "table", caption, _table(results, dataset)
        )
    dataset = results.datasets[0]
    sheet.claims += dual_claims(
        results.by_image(dataset), results.by_image(dataset, "published_psnr")
    )
    runs = [run for run in results.runs if run["dataset"] == dataset]
    names = runs[0]["images"]
    shown = [names.index(name) for name in _FIG4_IMAGES if name in names] or list(
        range(len(names))
    )[:3]
    _overview(sheet, runs)
    _crops(sheet, results, runs, shown)
    if len(runs) > 1:
        before, after = (
            (run["label"], plane(run, "estimates", shown[-1])) for run in (runs[0], runs[-1])
        )
        sheet.slider(f"{names[shown[-1]]}. {runs[0]['terms']}", before, after)
    for run in results.find(dataset, "dual"):
        _inside(sheet, run, shown[-1])


def _table(results: Results, dataset: str) -> Rows:
    ours, theirs = results.by_image(dataset), results.by_image(dataset, "published_psnr")
    if {"dual", "zeyde"} <= set(ours):
        ours["gain"], theirs["gain"] = (
            ours["dual"] - ours["zeyde"],
            theirs["dual"] - theirs["zeyde"],
        )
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

    rows = [
        [
            "Image",
            *itertools.chain(*([m.capitalize(), *["Published"] * (m in compared)] for m in ours)),
        ]
    ]
    for image in dict.fromkeys([*(published.TABLE1 if compared else ()), *ours.index]):
        if image in ours.index:
            rows.append(row(image, ours.loc[image].to_dict(), theirs.loc[image].to_dict()))
        else:
            rows.append(paper_only(f"{image} (image unavailable)", published.TABLE1[image]))
    rows.append(
        row(f"Average of these {len(ours)}", ours.mean().to_dict(), theirs.mean().to_dict())
    )
    if compared:
        rows.append(paper_only("Average of the paper's 9", published.TABLE1_AVERAGE))
    return rows


def _overview(sheet: Sheet, runs: list[Run]) -> None:
    training = [run["files"]["training"] for run in runs if "training" in run["files"]][:1]
    sources = [
        *((file, 1, " (training)") for file in training),
        (runs[0]["files"]["images"], 11, ""),
    ]
    shown = [
        Panel(name + suffix, image)
        for file, most, suffix in sources
        for name, image in zip(read_notes(file)[:most], read_planes(file), strict=False)
    ]
    figure = panels([shown[first : first + 4] for first in range(0, len(shown), 4)])
    sheet.figure(
        "fig3", "Fig. 3. The training image and the test images.", figure, runs[0]["terms"]
    )


def _crops(sheet: Sheet, results: Results, runs: list[Run], shown: list[int]) -> None:
    scores, rows = results.by_image(runs[0]["dataset"]), []
    for position in shown:
        name, truth = runs[0]["images"][position], plane(runs[0], "images", position)
        estimates = {run["label"]: plane(run, "estimates", position) for run in runs}
        crop = busiest_crop(truth, estimates[runs[0]["label"]], _CROP)
        rows.append(
            [
                Panel(name, truth[crop]),
                *(
                    Panel(f"{m}, {scores.loc[name, m]:.2f} dB", e[crop])
                    for m, e in estimates.items()
                ),
            ]
        )
    caption = (
        f"Fig. 4. Zoomed crops where {runs[0]['label']} lacks the most. PSNR is of the whole image."
    )
    sheet.figure("fig4", caption, panels(rows), runs[0]["terms"])


def _inside(sheet: Sheet, run: Run, position: int) -> None:
    model = Model.load(run["files"]["model"])
    assert isinstance(model.method, Dual)
    stages = range(min(4, len(model.method.atoms)))
    names = ["Main", "Residual", "Second residual", "Third residual"]
    atoms = [
        Panel(f"{names[k]} dictionary", mosaic(model.arrays[f"high_dictionary{k}"]), 1)
        for k in stages
    ]
    sheet.figure(
        "atoms",
        "The first high-frequency atoms of each dictionary, each scaled to its peak.",
        panels([atoms], 4),
    )
    base, *details = model.method.layers(
        model.arrays, model.degradation, plane(run, "low", position)
    )
    limits = [max(1, round(float(np.quantile(np.abs(detail), 0.995)))) for detail in details]
    layers = [
        Panel(f"{names[k]} detail, ±{limits[k]} grey levels", details[k], limits[k]) for k in stages
    ]
    sheet.figure(
        "layers",
        "The bicubic image and the detail that each stage adds.",
        panels([[Panel("Bicubic", base), *layers]], 3.3),
        run["terms"],
    )
