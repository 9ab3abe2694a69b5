"""psnr.csv, and views of it by image."""

from collections.abc import Iterable

import pandas as pd

from patchsr.report import published
from patchsr.report.results import Results, Run

PSNR_COLUMNS = ["dataset", "image", "scale", "method", "seed", "psnr", "ssim", "published_psnr"]


def psnr_frame(results: Results) -> pd.DataFrame:
    """A row per image and run, with every metric and every setting that differs."""
    # `dataset` names a family of datasets as a setting, so it may not take that column.
    names = {key: f"swept_{key}" if key in PSNR_COLUMNS else key for key in results.differing}
    rows = []
    for run in results.runs:
        shared: dict[str, object] = {}
        shared |= dict.fromkeys(names.values(), "") | {names[k]: v for k, v in run.at(names)}
        shared |= {"dataset": run.dataset, "scale": run.scale, "method": run.label}
        rows += [
            {"image": image, "seed": run.settings["seed"], **shared, **score}
            | {"published_psnr": published.table1_psnr(run, image)}
            for image, score in run.scores.items()
        ]
    columns = dict.fromkeys([*PSNR_COLUMNS, *results.metrics, *names.values()])
    return pd.DataFrame(rows).reindex(columns=list(columns))


def by_image(results: Results, runs: Iterable[Run], metric: str = "psnr") -> pd.DataFrame:
    """The images that count by the labels of some runs of one column."""
    return pd.DataFrame(
        {run.label: {k: v[metric] for k, v in results.kept(run).items()} for run in runs}
    )
