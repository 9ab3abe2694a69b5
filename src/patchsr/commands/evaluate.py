"""`patchsr evaluate`."""

import argparse
import dataclasses
import itertools
import math
import time
from pathlib import Path
from typing import Any

import numpy as np

from patchsr.api import load
from patchsr.arrays import Plane
from patchsr.commands.common import OutputGuard, say
from patchsr.commands.scoreboard import CROP, Scores, score_table, side_by_side
from patchsr.enlarging import shipped
from patchsr.errors import InputError
from patchsr.imaging.colour import Convention, grey_and_colour
from patchsr.imaging.degradation import Degradation, round_to_8_bits
from patchsr.imaging.folders import find_images
from patchsr.imaging.metrics import busiest_crop, metric_named, score
from patchsr.imaging.picture import Picture
from patchsr.imaging.reading import read_picture
from patchsr.imaging.writing import check_format, write_picture
from patchsr.outside.alignment import Alignment
from patchsr.outside.matching import find_outputs
from patchsr.outside.rows import Outside, Sample
from patchsr.parameters import active
from patchsr.progress import track
from patchsr.text import as_text

_SHOWN = 6
_FAULTS: dict[str, dict[str, Any]] = {
    "JPEG 75": {"jpeg": 1.0, "quality": 75},
    "noise 5": {"noise": 5.0, "rounding": True},
}
"""What ordinary pictures have and the protocols lack."""


def run(arguments: argparse.Namespace) -> list[str]:
    """Reduce each image, enlarge it again in every way, and score its brightness."""
    rows, degradation, is_standard = _rows(arguments)
    colour: Convention = "luma" if is_standard else "grey"
    metrics = list(dict.fromkeys(["psnr", *map(_checked, arguments.metrics)]))
    paths, outputs = _find_files(arguments.inputs, rows, degradation.scale)
    candidates = (Path(f"comparison{n or ''}.png") for n in itertools.count())
    output = arguments.output or next(name for name in candidates if not name.exists())
    theirs = [
        Path(row.path, file)
        for title, row in rows.items()
        for file in ["", *outputs[title].values()]
    ]
    OutputGuard([*paths, *theirs], arguments.force).check(output)
    check_format(output, Picture(np.zeros((1, 1), np.uint8)))

    estimators = {"bicubic": lambda sample: degradation.bicubic(sample.low).clip(0, 255)}
    estimators |= {t: row.estimator(degradation, colour, outputs[t]) for t, row in rows.items()}
    alignments = {title: Alignment() for title, row in rows.items() if row.name != "model"}
    table, crops, failures = dict[str, Scores](), list[list[Plane]](), []
    by_fault: dict[str, dict[str, Scores]] = {fault: {} for fault in _FAULTS}
    rng, fault_rng = np.random.default_rng(0), np.random.default_rng(1)
    folders = {title for title, row in rows.items() if row.name == "folder"}

    def measure(title: str, sample: Sample) -> tuple[Plane, Scores]:
        start, estimate = time.process_time(), estimators[title](sample)
        seconds = math.nan if title in folders else time.process_time() - start
        scored = round_to_8_bits(estimate) if is_standard else estimate
        values = score(sample.high, scored, degradation.scale, metrics)
        values["time"] = 1e6 * seconds / sample.high.size
        return estimate, {(metric, title): values[metric] for metric in metrics}

    for path in track(paths, "images"):
        try:
            grey, rgb = grey_and_colour(read_picture(path, arguments.max_megapixels).pixels, colour)
            if min(grey.shape) < 3 * degradation.scale:
                raise InputError(f"{path}: too small to reduce and score")
        except InputError as error:
            failures.append(str(error))
            continue
        high = degradation.crop(grey)
        sample = Sample(str(path), high, degradation.apply(high, rng).clip(0, 255), rgb)
        scores, estimates = table.setdefault(str(path), {}), []
        for title, estimator in estimators.items():
            if "time" in metrics and len(table) == 1:
                estimator(sample)  # Loading the kernels is not part of the time.
            estimate, own = measure(title, sample)
            estimates.append(estimate)
            scores |= own
            if title in alignments:
                alignments[title].add(high, estimate)
        for fault, changes in _FAULTS.items():
            low = dataclasses.replace(degradation, **changes).apply(high, fault_rng)
            faulty = by_fault[fault][str(path)] = dict.fromkeys(scores, math.nan)
            for title in estimators.keys() - folders:  # A folder has no outputs for these.
                faulty |= measure(title, sample._replace(low=low))[1]
        if len(crops) < _SHOWN:
            place = busiest_crop(high, estimates[0], CROP)
            crops.append([plane[place].copy() for plane in (high, *estimates)])
    for title, alignment in alignments.items():
        alignment.check(rows[title].title)
    if table:
        print(_protocol(degradation, is_standard))
        say(score_table(table, by_fault, list(estimators)))
        write_picture(output, Picture(side_by_side(["original", *estimators], crops)))
        say(f"wrote {output}")
    return failures


def _find_files(
    inputs: list[Path], rows: dict[str, Outside], scale: int
) -> tuple[list[Path], dict[str, dict[str, str]]]:
    """The images, and for each row that is a folder, its file for each of them."""
    outputs: dict[str, dict[str, str]] = {title: {} for title in rows}
    paths: list[Path] = []
    for given in inputs:
        found = find_images(given) if given.is_dir() else [given]
        names = {
            p.relative_to(given if given.is_dir() else given.parent).as_posix(): p for p in found
        }
        for title, row in rows.items():
            if row.name == "folder":
                files = find_outputs(Path(row.path), given.resolve().name, scale, names)
                outputs[title] |= {str(names[name]): file for name, file in files.items()}
        paths += found
    return paths, outputs


def _checked(metric: str) -> str:
    metric_named(metric)
    return metric


def _rows(arguments: argparse.Namespace) -> tuple[dict[str, Outside], Degradation, bool]:
    """The rows by title, the one degradation for them all, and whether that is the standard one."""
    texts = list(dict.fromkeys(arguments.model or ["shipped"]))
    files = [
        t
        for t in texts
        if t != "shipped" and not Path(t).is_dir() and not t.lower().endswith(".onnx")
    ]
    models = {file: load(file) for file in files}
    scale = arguments.scale or next((model.scale for model in models.values()), 2)
    if "shipped" in texts or not models:
        models["shipped"] = shipped(scale if arguments.scale is None else arguments.scale)
    for file, model in models.items():
        if model.scale != scale:
            raise InputError(f"{file}: the model has scale {model.scale}, not {scale}")
    own, *others = {model.degradation.plain() for model in models.values()}
    is_standard = arguments.protocol == "standard" or (
        not arguments.protocol and all(d.kernel != "gaussian" for d in (own, *others))
    )
    if others and not is_standard:
        raise InputError("the models undo different degradations, so no one protocol fits them all")
    degradation = Degradation(scale=scale, kernel="bicubic") if is_standard else own

    rows: dict[str, Outside] = {}
    for text in texts:
        row = Outside.named(text + "/" * Path(text).is_dir(), scale)
        row = row or Outside(name="model", path=text, title=Path(text).stem)
        row.check(degradation)
        rows[
            "model" if len(texts) == 1 else text if row.title in (*rows, "bicubic") else row.title
        ] = row
    return rows, degradation, is_standard


def _protocol(degradation: Degradation, is_standard: bool) -> str:
    scale = degradation.scale
    if is_standard:
        steps = "luma, bicubic reduction, 8-bit results"
        return f"Standard protocol at x{scale}: {steps}, border {scale}"
    settings = " ".join(f"{key}={as_text(value)}" for key, value in active(degradation).items())
    return f"The model's own protocol: grey values, {settings}, border {scale}"
