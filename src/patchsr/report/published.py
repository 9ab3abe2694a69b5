"""Numbers from the literature. Nothing here is computed, and every output labels it published."""

import math
from typing import Any

from patchsr.imaging.degradation import Degradation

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
TABLE1_AVERAGE = 31.69, 34.33, 34.83
TABLE1_GAINS = {"bicubic": 3.14, "zeyde": 0.50}

STANDARD = {
    "Bicubic": {"set5": (33.66, 30.39, 28.42), "set14": (30.23, 27.54, 26.00)},
    "A+": {"set5": (36.54, 32.59, 30.28), "set14": (32.28, 29.13, 27.32)},
    "SRCNN": {"set5": (36.66, 32.75, 30.49), "set14": (32.45, 29.30, 27.50)},
    "FSRCNN on T91": {"set5": (36.94, 33.06, 30.55), "set14": (32.54, 29.37, 27.50)},
}
"""Mean PSNR at x2, x3 and x4: Dong et al., SRCNN, Tables 2 and 3, and FSRCNN, Table 3."""


def _protocol(run: dict[str, Any]) -> tuple[Degradation, str, int]:
    return Degradation(**run["degradation"]), run["colour"], run["border"]


def follows_table1(run: dict[str, Any]) -> bool:
    """Whether a run is tested as Table 1 was, so that the numbers can be compared."""
    paper = Degradation(scale=2, kernel="gaussian", size=5, sigma=1.0, rounding=False), "grey", 5
    return run["dataset"] == "table1" and _protocol(run) == paper


def table1_psnr(run: dict[str, Any], image: str) -> float:
    """The paper's value for this method and image, or NaN."""
    if follows_table1(run) and run["label"] in TABLE1_METHODS and image in TABLE1:
        return TABLE1[image][TABLE1_METHODS.index(run["label"])]
    return math.nan


def means(run: dict[str, Any]) -> dict[str, float]:
    """The published means that were measured on the run's images, under its protocol."""
    scale = run["degradation"]["scale"]
    standard = Degradation(scale=scale, kernel="bicubic", rounding=True), "luma", scale
    if not run["whole"]:
        return {}
    if run["dataset"] in ("set5", "set14") and _protocol(run) == standard:
        return {name: values[run["dataset"]][scale - 2] for name, values in STANDARD.items()}
    if follows_table1(run):
        rows = [TABLE1[image] for image in run["images"]]
        return {
            name: sum(row[k] for row in rows) / len(rows)
            for k, name in enumerate(("Bicubic", "Zeyde", "Dual"))
        }
    return {}
