"""The outputs of the AdaBoost paper: Figs. 1 to 3, the error curves and a PSNR table."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from patchsr.arrays import Array
from patchsr.imaging.degradation import Degradation
from patchsr.report.claims import convergence_claim, face_claims, paired_interval
from patchsr.report.formats import number
from patchsr.report.pictures import Panel, panels
from patchsr.report.results import Results, Run, plane
from patchsr.report.sheet import Sheet

Curves = dict[str, dict[str, Array]]
"""By method, the `train_error` and `test_error` of shape (orientations, rounds)."""


def write(sheet: Sheet, results: Results) -> None:
    """The claims are judged on the last dataset, which is the unseen part by default."""
    _table(sheet, results)
    unseen, curves = results.datasets[-1], {}
    for run in results.find(unseen, "adaboost", "adaboost-literal"):
        with np.load(run["files"]["model"]) as model:
            curves[run["label"]] = {name: model[name] for name in ("train_error", "test_error")}
        sheet.claims.append(convergence_claim(run["label"], curves[run["label"]]["test_error"]))
    sheet.claims += face_claims(results.by_image(unseen), results.by_image(unseen, "bias"))
    if curves:
        _curve_files(sheet, curves)
        _figure_1(sheet, curves)
        _all_curves(sheet, curves)
    for figure, dataset in zip((2, 3), results.datasets, strict=False):
        for run in results.find(dataset, "adaboost", "adaboost-literal")[:1]:
            _example(sheet, figure, run)


def _table(sheet: Sheet, results: Results) -> None:
    rows = [["Dataset", "Method", "PSNR", "Gain over spline", "Improved", "SSIM", "Bias"]]
    for dataset in results.datasets:
        psnr, ssim, bias = (
            results.by_image(dataset, measure) for measure in ("psnr", "ssim", "bias")
        )
        for method in psnr:
            versus = ["", ""]
            if "spline" in psnr and method != "spline":
                gains = psnr[method] - psnr["spline"]
                versus = [
                    str(paired_interval(gains, by_subject=True)),
                    f"{(gains > 0).sum()} of {len(gains)}",
                ]
            means = number(ssim[method].mean(), 4), number(bias[method].mean(), sign=True)
            rows.append([dataset, method, number(psnr[method].mean()), *versus, *means])
    caption = (
        "Means over images: PSNR in dB, SSIM, and brightness bias in grey levels. The gain is a "
        "mean over subjects, with its 95% interval. The paper publishes no such numbers. "
        "adaboost-literal is the method as printed. adaboost gives its stumps canonical (CCA) "
        "coordinates that mix both patches; the ablations trace its gain to those, not to boosting."
    )
    sheet.table("table", caption, rows)


def _curve_files(sheet: Sheet, curves: Curves) -> None:
    frames = []
    for method, errors in curves.items():
        orientation, step = np.indices(errors["test_error"].shape).reshape(2, -1)
        flat = {name: values.ravel() for name, values in errors.items()}
        frames.append(
            pd.DataFrame({"method": method, "orientation": orientation, "round": step + 1, **flat})
        )
    frame = pd.concat(frames)
    sheet.csv("error_curve", frame)
    sheet.csv(
        "error_curve_coarse",
        frame[frame["round"].isin(np.geomspace(1, frame["round"].max(), 60).round())],
    )


def _figure_1(sheet: Sheet, curves: Curves) -> None:
    method, errors = next(iter(curves.items()))
    curve = errors["test_error"][0]
    figure = Figure((6, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.plot(np.arange(len(curve)) + 1, curve, linewidth=1)
    axes.annotate(
        f"{curve[-1]:.1%}", (len(curve), curve[-1]), (0, 6), textcoords="offset points", ha="right"
    )
    axes.set(
        xlabel="Iterations", ylabel="Test error", title=f"{method}, orientation 0°", ylim=(0, None)
    )
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    sheet.figure("fig1", "Fig. 1. Test error against iterations at 0 degrees.", figure)


def _all_curves(sheet: Sheet, curves: Curves) -> None:
    figure = Figure((5 * len(curves), 3.8), layout="constrained")
    for axes, (method, errors) in zip(
        figure.subplots(1, len(curves), sharey=True, squeeze=False)[0], curves.items(), strict=True
    ):
        orientations, rounds = errors["test_error"].shape
        steps = np.unique(np.geomspace(1, rounds, 600).round().astype(int))
        for k in range(orientations):
            (line,) = axes.plot(
                steps,
                errors["test_error"][k, steps - 1],
                linewidth=1,
                label=f"{180 * k / orientations:g}°",
            )
            axes.plot(
                steps, errors["train_error"][k, steps - 1], ":", linewidth=1, color=line.get_color()
            )
        axes.set(
            xscale="log",
            xlabel="Iterations",
            ylabel="Error: test solid, training dotted",
            title=method,
        )
        axes.xaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.legend(ncols=4, frameon=False, fontsize=7)
    caption = "All orientations. A falling error does not show that a reading works: see its PSNR."
    sheet.figure("fig1_all", caption, figure)


def _example(sheet: Sheet, figure: int, run: Run) -> None:
    # UMIST turns each subject from profile to front, so take the first subject's last image.
    subjects = [name.partition("/")[0] for name in run["images"]]
    shown = subjects.count(subjects[0]) - 1
    spline = Degradation(**run["degradation"]).spline(plane(run, "low", shown))
    result = plane(run, "estimates", shown)
    row = [
        Panel("(a) Original", plane(run, "images", shown)),
        Panel("(b) Spline", spline),
        Panel(f"(c) {run['label']}", result),
        Panel("(d) Learnt detail, ±30", result - spline.clip(0, 255), 30),
    ]
    caption = f"{run['images'][shown]} of {run['dataset']}."
    sheet.figure(f"fig{figure}", f"Fig. {figure}. {caption}", panels([row]), run["terms"])
    if figure == 3:
        sheet.slider(f"{caption} {run['terms']}", ("spline", spline), (run["label"], result))
