"""Numbers from the literature, and the protocols under which ours can be compared with them."""

import math
from typing import Any, NamedTuple

from patchsr.report.results import Run

TABLE1_METHODS = "bicubic", "zeyde", "dual"
TABLE1 = {
    "Foliage": (31.65, 34.73, 35.50),
    "Mum": (31.05, 34.65, 35.30),
    "Monarch": (27.78, 30.34, 30.88),
    "Peppers": (32.32, 34.46, 34.78),
    "Flower": (32.12, 34.97, 35.54),
    "Window": (31.19, 33.74, 34.20),
    "Sailboat": (30.56, 32.36, 32.80),
    "Splash": (36.16, 39.07, 39.50),
    "Lena": (32.19, 34.66, 34.96),
}
"""Zhang et al., ISCAS 2012, Table 1."""
TABLE1_UNAVAILABLE = "Mum", "Flower"
TABLE1_AVERAGE = 31.69, 34.33, 34.83
TABLE1_GAINS = {"bicubic": 3.14, "zeyde": 0.50}


class Row(NamedTuple):
    """Mean PSNR by dataset at x2, x3 and x4, under the standard protocol."""

    title: str
    training: str
    means: dict[str, tuple[float, float, float]]
    recomputed: bool = False
    """From the authors' trained dictionaries, and not read from their paper."""


STANDARD = {
    "bicubic": Row(
        "Bicubic",
        "",
        {
            "set5": (33.66, 30.39, 28.42),
            "set14": (30.23, 27.54, 26.00),
            "b100": (29.56, 27.21, 25.96),
            "urban100": (26.88, 24.46, 23.14),
        },
    ),
    "scsr": Row(
        "ScSR",
        "Yang's images",
        {
            "set5": (35.78, 31.34, 29.07),
            "set14": (31.64, 28.19, 26.40),
            "b100": (30.77, 27.72, 26.61),
        },
    ),
    "zeyde": Row(
        "Zeyde", "T91", {"set5": (35.78, 31.90, 29.69), "set14": (31.80, 28.67, 26.88)}, True
    ),
    "gr": Row("GR", "T91", {"set5": (35.13, 31.41, 29.34), "set14": (31.36, 28.31, 26.60)}, True),
    "anr": Row("ANR", "T91", {"set5": (35.83, 31.92, 29.69), "set14": (31.79, 28.65, 26.85)}, True),
    "ne-ls": Row("NE+LS", "T91", {"set5": (35.66, 31.77, 29.55)}, True),
    "ne-nnls": Row("NE+NNLS", "T91", {"set5": (35.43, 31.59, 29.46)}, True),
    "ne-lle": Row("NE+LLE", "T91", {"set5": (35.77, 31.84, 29.61)}, True),
    "aplus": Row(
        "A+",
        "T91",
        {
            "set5": (36.54, 32.59, 30.28),
            "set14": (32.28, 29.13, 27.32),
            "b100": (31.21, 28.29, 26.82),
            "urban100": (29.20, 26.03, 24.32),
        },
    ),
    "raisr": Row(
        "RAISR", "10000 banners", {"set5": (35.91, 32.06, 29.69), "set14": (31.98, 28.76, 26.91)}
    ),
    "ia": Row(
        "IA",
        "T91",
        {
            "set5": (37.39, 33.46, 31.10),
            "set14": (32.87, 29.69, 27.88),
            "b100": (31.79, 28.76, 27.25),
        },
    ),
    "srcnn": Row(
        "SRCNN", "ImageNet", {"set5": (36.66, 32.75, 30.49), "set14": (32.45, 29.30, 27.50)}
    ),
    "fsrcnn": Row("FSRCNN", "T91", {"set5": (36.94, 33.06, 30.55), "set14": (32.54, 29.37, 27.50)}),
    "vdsr": Row(
        "VDSR",
        "T91 and BSD200",
        {
            "set5": (37.53, 33.66, 31.35),
            "set14": (33.03, 29.77, 28.01),
            "b100": (31.90, 28.82, 27.29),
            "urban100": (30.76, 27.14, 25.18),
        },
    ),
}
"""By our name for the method. docs/benchmark.md gives the sources."""
CONTENT = {
    "table1": "76fec68d7cd2bfe0",
    "hr049": "dc70b93371d2beaa",
    "set5": "1fde01afabad197c",
    "set14": "1fa6e727773bc501",
    "b100": "c8499e9307bc6051",
    "urban100": "b54b30b6d7f9d85b",
    "t91": "28abe59ea34189d7",
    "umist-seen": "dcdb47949217bc6d",
    "umist-unseen": "db535ed7d474748c",
}
"""The hash of each public dataset's images, since a user's dataset could have the same name."""


class Protocol(NamedTuple):
    """How a paper trains and tests."""

    train: str
    degradation: dict[str, Any]
    scoring: dict[str, Any]

    def test_departures(self, run: Run, dataset: str) -> list[str]:
        """The keys in which the test of a run differs; `test_every` is not among them."""
        observed = run.group("test_degradation")
        settings = (
            run.settings | {"border": run.scale}
            if run.settings["border"] == "scale"
            else run.settings
        )
        scoring = {k: run.scale if v == "scale" else v for k, v in self.scoring.items()}
        return [
            *["test"] * (run.test["content"] != CONTENT[dataset]),
            *(
                f"degradation.{k}"
                for k, value in self.degradation.items()
                if observed.get(k) != value
            ),
            *(key for key, value in scoring.items() if settings[key] != value),
        ]

    def departures(
        self, run: Run, dataset: str, changed: dict[str, Any] | None = None
    ) -> list[str]:
        """The keys in which a run differs. Its method may have `changed` its defaults."""
        trained, changed = run.group("degradation"), changed or {}
        return [
            *self.test_departures(run, dataset),
            *(key for key in ("test_every", "train_every") if run.settings.get(key, 1) != 1),
            *["train"] * bool(run.train and run.train["content"] != CONTENT[self.train]),
            *(
                f"degradation.{k}"
                for k, value in self.degradation.items()
                if trained.get(k) != value
            ),
            *(
                f"{run.method}.{k}"
                for k in run.changed | changed
                if run.changed.get(k) != changed.get(k)
            ),
        ]


_CLEAN = {"noise": 0, "jpeg": 0}
_GAUSSIAN = _CLEAN | {"scale": 2, "kernel": "gaussian"}
DUAL_PROTOCOL = Protocol(
    "hr049",
    _GAUSSIAN | {"size": 5, "sigma": 1, "order": "blur-first", "rounding": False},
    {"colour": "grey", "border": 5, "round_result": False},
)
FACE_PROTOCOL = Protocol(
    "umist-seen",
    _GAUSSIAN | {"size": 3, "sigma": 0.6, "order": "decimate-first", "rounding": True},
    {"border": 0, "round_result": False},
)
STANDARD_PROTOCOL = Protocol(
    "t91",
    _CLEAN | {"kernel": "bicubic", "rounding": False},
    {"colour": "luma", "border": "scale", "round_result": True},
)


def table1_psnr(run: Run, image: str) -> float:
    """The paper's value for this method and image, or NaN."""
    if run.label in TABLE1_METHODS and not DUAL_PROTOCOL.test_departures(run, "table1"):
        return TABLE1[image][TABLE1_METHODS.index(run.label)]
    return math.nan


def standard_means(run: Run) -> dict[str, float]:
    """By method, its published mean if the run is on a standard set under the standard protocol."""
    for dataset in STANDARD["bicubic"].means if run.settings["test_every"] == 1 else ():
        if not STANDARD_PROTOCOL.test_departures(run, dataset):
            rows = {name: row.means for name, row in STANDARD.items() if dataset in row.means}
            return {name: means[dataset][run.scale - 2] for name, means in rows.items()}
    return {}


def means(run: Run) -> dict[str, float]:
    """By title, the published means that were measured on the run's images, under its protocol."""
    if standard := standard_means(run):
        return {STANDARD[name].title: mean for name, mean in standard.items()}
    if not DUAL_PROTOCOL.test_departures(run, "table1"):
        columns = zip(*(TABLE1[image] for image in run.scores), strict=True)
        return {
            m.capitalize(): sum(c) / len(c) for m, c in zip(TABLE1_METHODS, columns, strict=True)
        }
    return {}


def rivals(runs: list[Run]) -> dict[str, float]:
    """Of the `means` of one column, those of its own methods and of the usual rivals."""
    wanted = {"Bicubic", "Zeyde", "Dual", "A+", "IA", "SRCNN", "FSRCNN", "VDSR"}
    wanted |= {STANDARD[run.method].title for run in runs if run.method in STANDARD}
    return {title: mean for title, mean in means(runs[0]).items() if title in wanted}
