"""`patchsr evaluate`."""

import argparse
import itertools
import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from patchsr.api import choose_model, load
from patchsr.arrays import Array, Plane
from patchsr.commands.common import OutputGuard
from patchsr.errors import InputError
from patchsr.imaging.colour import Convention, grey_and_colour
from patchsr.imaging.degradation import Degradation, round_to_8_bits
from patchsr.imaging.folders import find_images
from patchsr.imaging.metrics import EXACT_DB, busiest_crop, metric_named, score
from patchsr.imaging.picture import Picture
from patchsr.imaging.reading import read_picture
from patchsr.imaging.writing import check_format, write_picture
from patchsr.outside.alignment import Alignment
from patchsr.outside.matching import find_outputs
from patchsr.outside.rows import Outside, Sample
from patchsr.parameters import active
from patchsr.progress import track
from patchsr.text import as_text

Scores = dict[tuple[str, str], float]
"""Of one image, by metric and row."""

_SHOWN, _CROP, _ZOOM, _HEADING = 6, 100, 3, 28


def run(arguments: argparse.Namespace) -> list[str]:
    """Reduce each image, enlarge it again in every way, and score its brightness."""
    rows, degradation, is_standard = _rows(arguments)
    colour: Convention = "luma" if is_standard else "grey"
    metrics = list(dict.fromkeys(["psnr", *map(_checked, arguments.metrics)]))
    outputs: dict[str, dict[str, str]] = {title: {} for title in rows}
    paths: list[Path] = []
    for given in arguments.inputs:
        found = find_images(given) if given.is_dir() else [given]
        names = {
            p.relative_to(given if given.is_dir() else given.parent).as_posix(): p for p in found
        }
        for title, row in rows.items():
            if row.name == "folder":
                files = find_outputs(Path(row.path), given.resolve().name, degradation.scale, names)
                outputs[title] |= {str(names[name]): file for name, file in files.items()}
        paths += found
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
    rng = np.random.default_rng(0)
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
            start, estimate = time.process_time(), estimator(sample)
            measured = {"time": 1e6 * (time.process_time() - start) / high.size}
            measured = {} if title in rows and rows[title].name == "folder" else measured
            estimates.append(round_to_8_bits(estimate) if is_standard else estimate)
            values = score(high, estimates[-1], degradation.scale, metrics) | measured
            scores |= {(metric, title): values[metric] for metric in metrics}
            if title in alignments:
                alignments[title].add(high, estimate)
        if len(crops) < _SHOWN:
            place = busiest_crop(high, estimates[0], _CROP)
            crops.append([plane[place].copy() for plane in (high, *estimates)])
    for title, alignment in alignments.items():
        alignment.check(rows[title].title)
    if table:
        print(_protocol(degradation, is_standard))
        _print_table(table, metrics, list(estimators))
        write_picture(output, Picture(_side_by_side(["original", *estimators], crops)))
        print(f"wrote {output}")
    return failures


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
        models["shipped"] = choose_model(
            arguments.scale if arguments.scale is not None else scale, None
        )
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


def _print_table(table: dict[str, Scores], metrics: list[str], titles: list[str]) -> None:
    # One infinite PSNR would make every mean infinite.
    kept = [row for row in table.values() if max(row["psnr", t] for t in titles) < EXACT_DB]
    mean = (
        "mean" if len(kept) in (0, len(table)) else f"mean of the {len(kept)} not restored exactly"
    )
    columns = [(metric, title) for metric in metrics for title in titles]
    values = np.ma.array([[row[column] for column in columns] for row in kept or table.values()])
    means = np.ma.masked_where(np.isnan(values), values).mean(axis=0).filled(np.nan)
    table = table | {mean: dict(zip(columns, means, strict=True))}
    if len(titles) == 2:
        columns.insert(2, ("psnr", "gain"))
        for row in table.values():
            row["psnr", "gain"] = float(row["psnr", titles[1]]) - float(row["psnr", titles[0]])

    heads = [
        f"{title} {'dB' if m == 'psnr' else metric_named(m).title}".rjust(13)
        for m, title in columns
    ]
    width = max(map(len, ["image", *table]))
    lines = [["image".ljust(width), *heads]]
    for name, row in table.items():
        cells = (
            f"{row[c]:{len(head)}.{metric_named(c[0]).digits}f}"
            for c, head in zip(columns, heads, strict=True)
        )
        lines.append([name.ljust(width), *cells])
    print("\n".join(map(" ".join, lines)).encode(errors="replace").decode())


def _side_by_side(titles: list[str], crops: list[list[Plane]]) -> Array:
    cell = _CROP * _ZOOM + 4
    sheet = Image.new("L", (len(titles) * cell, _HEADING + len(crops) * cell), 255)
    for column, title in enumerate(titles):
        ImageDraw.Draw(sheet).text((column * cell + 4, 4), title, 0, font_size=18)
        for row, planes in enumerate(crops):
            zoomed = (
                round_to_8_bits(planes[column]).astype(np.uint8).repeat(_ZOOM, 0).repeat(_ZOOM, 1)
            )
            sheet.paste(Image.fromarray(zoomed), (column * cell + 2, _HEADING + row * cell))
    return np.asarray(sheet)
