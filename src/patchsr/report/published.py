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

STANDARD = {
    "Bicubic": {"set5": (33.66, 30.39, 28.42), "set14": (30.23, 27.54, 26.00)},
    "A+": {"set5": (36.54, 32.59, 30.28), "set14": (32.28, 29.13, 27.32)},
    "SRCNN": {"set5": (36.66, 32.75, 30.49), "set14": (32.45, 29.30, 27.50)},
    "FSRCNN on T91": {"set5": (36.94, 33.06, 30.55), "set14": (32.54, 29.37, 27.50)},
}
"""Mean PSNR at x2, x3 and x4: Dong et al., SRCNN, Tables 2 and 3, and FSRCNN, Table 3."""


CONTENT = {
    "table1": "76fec68d7cd2bfe0",
    "hr049": "dc70b93371d2beaa",
    "set5": "1fde01afabad197c",
    "set14": "1fa6e727773bc501",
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
    {"colour": "grey", "border": 5},
)
FACE_PROTOCOL = Protocol(
    "umist-seen",
    _GAUSSIAN | {"size": 3, "sigma": 0.6, "order": "decimate-first", "rounding": True},
    {"border": 0},
)
STANDARD_PROTOCOL = Protocol(
    "t91", _CLEAN | {"kernel": "bicubic", "rounding": True}, {"colour": "luma", "border": "scale"}
)


def table1_psnr(run: Run, image: str) -> float:
    """The paper's value for this method and image, or NaN."""
    if run.label in TABLE1_METHODS and not DUAL_PROTOCOL.test_departures(run, "table1"):
        return TABLE1[image][TABLE1_METHODS.index(run.label)]
    return math.nan


def standard_dataset(run: Run) -> str | None:
    """The standard test set that a run is scored on, if it is by the standard protocol."""
    names = STANDARD["Bicubic"] if run.settings["test_every"] == 1 else ()
    return next((n for n in names if not STANDARD_PROTOCOL.test_departures(run, n)), None)


def means(run: Run) -> dict[str, float]:
    """The published means that were measured on the run's images, under its protocol."""
    if dataset := standard_dataset(run):
        return {name: values[dataset][run.scale - 2] for name, values in STANDARD.items()}
    if not DUAL_PROTOCOL.test_departures(run, "table1"):
        columns = zip(*(TABLE1[image] for image in run.scores), strict=True)
        return {
            m.capitalize(): sum(c) / len(c) for m, c in zip(TABLE1_METHODS, columns, strict=True)
        }
    return {}
