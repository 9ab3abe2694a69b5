"""The finished runs of one study, as the reports read them."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from patchsr.arrays import Plane
from patchsr.experiment.stack import read_planes
from patchsr.imaging.degradation import Degradation
from patchsr.report import published

Run = dict[str, Any]
PSNR_COLUMNS = ["dataset", "image", "scale", "method", "seed", "psnr", "ssim", "published_psnr"]


class Results:
    """`scores` has one row per image and run: the columns of psnr.csv, bias, seconds and pixels."""

    def __init__(self, runs: list[Run]) -> None:
        self.runs = runs
        columns = {key: column_name(key) for run in runs for key in run["swept"] if key != "seed"}
        self.swept_columns = list(columns.values())
        rows = []
        for run in runs:
            records = json.loads(Path(run["files"]["scores"]).read_text())
            run["images"] = [record["image"] for record in records]
            shared = {
                "dataset": run["dataset"],
                "scale": run["degradation"]["scale"],
                "method": run["label"],
                "seed": run["seed"],
            }
            point = {
                column: _text(run["swept"][key]) if key in run["swept"] else ""
                for key, column in columns.items()
            }
            rows += [
                shared
                | point
                | record
                | {"published_psnr": published.table1_psnr(run, record["image"])}
                for record in records
            ]
        self.scores = pd.DataFrame(rows)
        self.datasets: list[str] = list(self.scores["dataset"].unique())

    def find(self, dataset: str, *labels: str) -> list[Run]:
        """The runs on `dataset` of those of the methods that were run, in the order given."""
        return [
            run
            for label in labels
            for run in self.runs
            if (run["dataset"], run["label"]) == (dataset, label)
        ]

    def by_image(self, dataset: str, measure: str = "psnr") -> pd.DataFrame:
        """A table of images by methods."""
        rows = self.scores[self.scores["dataset"] == dataset]
        return rows.pivot_table(measure, "image", "method", sort=False, dropna=False).reindex(
            rows["image"].unique(), columns=rows["method"].unique()
        )


def column_name(key: str) -> str:
    """The column of a swept key. `dataset` names a family there, so it may not take that column."""
    return f"swept_{key}" if key in PSNR_COLUMNS else key


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def plane(run: Run, role: str, number: int) -> Plane:
    """One of a run's `images` (cropped like its estimate), `low` or `estimates`."""
    found = next(read_planes(run["files"][role], [number]))
    return Degradation(**run["degradation"]).crop(found) if role == "images" else found
