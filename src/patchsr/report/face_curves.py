"""The error curves of the AdaBoost paper: Fig. 1, all orientations, and their numbers."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from patchsr.arrays import Array
from patchsr.report.figures import save
from patchsr.report.formats import to_csv
from patchsr.report.results import Results
from patchsr.storage import write_text

Curves = dict[str, dict[str, Array]]
"""By method, the `train_error` and `test_error` of shape (orientations, rounds)."""

_FIRST_ROUNDS = 200


def draw(results: Results) -> None:
    """One set of curves per boosted model; Fig. 1 shows the first."""
    by_model: dict[str, tuple[str, dict[str, Array]]] = {}
    for run in results.of("adaboost", "adaboost-literal"):
        with np.load(run.files["model"]) as model:
            errors = {name: model[name] for name in ("train_error", "test_error")}
        by_model.setdefault(run.files["model"], (run.label, errors))
    curves: Curves = {}
    for label, errors in by_model.values():  # Of several seeds, the first.
        curves.setdefault(label, errors)
    _curve_files(results, curves)
    _figure_1(results, curves)
    _all_curves(results, curves)


def _curve_files(results: Results, curves: Curves) -> None:
    frames = []
    for method, errors in curves.items():
        orientation, step = np.indices(errors["test_error"].shape).reshape(2, -1)
        flat = {name: values.ravel() for name, values in errors.items()}
        frames.append(
            pd.DataFrame({"method": method, "orientation": orientation, "round": step + 1, **flat})
        )
    frame = pd.concat(frames)
    write_text(results.folder / "error_curve.csv", to_csv(frame))
    coarse = frame[frame["round"].isin(np.geomspace(1, frame["round"].max(), 60).round())]
    write_text(results.folder / "error_curve_coarse.csv", to_csv(coarse))


def _figure_1(results: Results, curves: Curves) -> None:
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
    early = curve[:_FIRST_ROUNDS]
    inset = axes.inset_axes((0.42, 0.45, 0.53, 0.5), ylim=(0, 1.08 * early.max()))
    inset.plot(np.arange(len(early)) + 1, early, linewidth=1)
    inset.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    inset.tick_params(labelsize=7)
    inset.set_xlabel(f"The first {len(early)} iterations", fontsize=7)
    save(results, "fig1", "Fig. 1. Test error against iterations at 0 degrees.", figure)


def _all_curves(results: Results, curves: Curves) -> None:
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
    caption = "Test and training error at all orientations."
    save(results, "fig1_all", caption, figure)
