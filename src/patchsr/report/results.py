"""The finished runs of one experiment, each with its place in a table."""

import dataclasses
import json
import math
import statistics
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from patchsr.imaging.metrics import EXACT_DB
from patchsr.text import as_text

Point = tuple[tuple[str, str], ...]
"""Keys and their values as text."""


class Column(NamedTuple):
    """One test set under one protocol. Only scores of one column are averaged or compared."""

    dataset: str
    scale: int
    point: Point


@dataclasses.dataclass(eq=False)
class Run:
    """One method on one test set; `experiment/plan.py` writes the first fields."""

    label: str
    title: str
    method: str
    changed: dict[str, Any]
    dataset: str
    seen: bool
    test: dict[str, str]
    train: dict[str, str] | None
    settings: dict[str, Any]
    files: dict[str, str]
    scores: dict[str, dict[str, float]] = dataclasses.field(init=False)
    column: Column = dataclasses.field(init=False)
    point: Point = dataclasses.field(init=False)
    """The settings that tell it from other rows of its method."""

    @property
    def scale(self) -> int:
        return self.settings["degradation.scale"]

    @property
    def row(self) -> tuple[str, Point]:
        return self.label, self.point

    @property
    def row_title(self) -> str:
        return ", ".join([self.title, *short(self.point)])

    @property
    def column_title(self) -> list[str]:
        return [
            self.test["title"],
            ", ".join([f"\N{MULTIPLICATION SIGN}{self.scale}", *short(self.column.point)]),
        ]

    def group(self, name: str) -> dict[str, Any]:
        """The settings under one prefix, such as `test_degradation`."""
        pairs = ((key.partition("."), value) for key, value in self.settings.items())
        return {key[2]: value for key, value in pairs if key[0] == name and key[1]}

    def at(self, keys: Iterable[str]) -> Point:
        """Those of `keys` that bear on this run, with its values."""
        return tuple((key, as_text(self.settings[key])) for key in keys if key in self.settings)


class Results:
    """Reads a folder's settings.json and the scores that it names."""

    def __init__(self, record: str) -> None:
        self.folder = Path(record).parent
        self.record: dict[str, Any] = json.loads(Path(record).read_bytes())
        self.metrics: list[str] = self.record["metrics"]
        self.runs = [Run(**run) for run in self.record["runs"]]
        for run in self.runs:
            records = json.loads(Path(run.files["scores"]).read_bytes())
            run.scores = {record.pop("image"): record for record in records}
            for score in run.scores.values() if "time" in self.metrics else ():
                score["time"] = 1e6 * score["seconds"] / score["pixels"]

        keys = dict.fromkeys([*self.record["swept"], *(k for r in self.runs for k in r.settings)])
        # Where training and test are degraded alike, one key says so for both.
        alike = {
            k
            for k in keys
            if all(r.settings.get(k) == r.settings.get(f"test_{k}") for r in self.runs)
        }
        self.differing = [
            key
            for key in keys
            if key != "seed"
            and not (key.startswith("test_degradation.") and key[5:] in alike)
            and len({run.at([key]) for run in self.runs} - {()}) > 1
        ]
        """The settings that differ between rows of psnr.csv."""
        protocol = [
            key
            for key in self.differing
            if key in ("degradation", "colour", "border", "round_result", *alike)
            or key.startswith("test_")
        ]
        self.column_keys = telling(self.runs, protocol, lambda run: (run.dataset, run.scale))
        for run in self.runs:
            run.column = Column(run.dataset, run.scale, run.at(self.column_keys))
        self.row_keys = telling(self.runs, self.differing, lambda run: (run.label, run.column))
        for run in self.runs:
            run.point = run.at(self.row_keys)

        datasets = list(dict.fromkeys(run.dataset for run in self.runs))
        ordered = sorted(self.runs, key=lambda run: (datasets.index(run.dataset), run.scale))
        self.columns = grouped(ordered, lambda run: run.column)
        labels = list(dict.fromkeys(run.label for run in self.runs))
        self.rows = grouped(sorted(self.runs, key=lambda r: labels.index(r.label)), lambda r: r.row)
        self.exact = {dataset: self._exact(dataset) for dataset in datasets}
        """By dataset, the images that are left out of every mean."""

    def _exact(self, dataset: str) -> list[str]:
        """One infinite PSNR would make every mean infinite."""
        scores = [
            pair for run in self.runs if run.dataset == dataset for pair in run.scores.items()
        ]
        exact = {image for image, score in scores if score["psnr"] >= EXACT_DB}
        return [] if exact == dict(scores).keys() else sorted(exact)

    def of(self, *methods: str) -> list[Run]:
        """The runs of some methods, in that order."""
        return [run for method in methods for run in self.runs if run.method == method]

    def label(self, name: str) -> str:
        """What a LaTeX label calls one of the folder's tables or figures."""
        run, *experiment = self.folder.parts[1:]
        return ":".join([*[run] * (run != "paper"), *experiment, name])

    def kept(self, run: Run) -> dict[str, dict[str, float]]:
        """The scores of the images that count."""
        return {k: v for k, v in run.scores.items() if k not in self.exact[run.dataset]}

    def mean(self, seeds: Sequence[Run], metric: str) -> tuple[float, float]:
        """The mean over images and seeds, and its deviation over seeds; NaN where there is none."""
        means = [_mean([score[metric] for score in self.kept(run).values()]) for run in seeds]
        has_spread = len(means) > 1 and all(map(math.isfinite, means))
        return _mean(means), statistics.stdev(means) if has_spread else math.nan


def grouped(runs: Iterable[Run], key: Callable[[Run], Any]) -> dict[Any, list[Run]]:
    """Runs by a key, in the order of their first appearance."""
    groups: dict[Any, list[Run]] = {}
    for run in runs:
        groups.setdefault(key(run), []).append(run)
    return groups


def telling(runs: list[Run], candidates: list[str], group: Callable[[Run], Hashable]) -> list[str]:
    """The candidates that tell apart runs of one group which the earlier candidates do not."""
    keys: list[str] = []
    for key in candidates:
        before, after = (
            len({(group(r), r.at(some)) for r in runs}) for some in (keys, [*keys, key])
        )
        keys += [key] * (after > before)
    return keys


def short(point: Point) -> list[str]:
    """`dual.sparsity=2` as `sparsity=2`, and `test_degradation.noise=1` as `test noise=1`."""
    return [f"{'test ' * k.startswith('test_degr')}{k.rpartition('.')[2]}={v}" for k, v in point]


def _mean(values: list[float]) -> float:
    known = [value for value in values if not math.isnan(value)]
    return sum(known) / len(known) if known else math.nan
