"""`patchsr evaluate`."""

import argparse
import itertools
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from patchsr.arrays import Array, Plane
from patchsr.commands.common import OutputGuard, model_from
from patchsr.errors import InputError
from patchsr.imaging.colour import to_grey
from patchsr.imaging.degradation import Degradation, round_to_8_bits
from patchsr.imaging.folders import find_images
from patchsr.imaging.levels import Levels
from patchsr.imaging.metrics import EXACT_DB, busiest_crop, score
from patchsr.imaging.picture import Picture
from patchsr.imaging.reading import read_picture
from patchsr.imaging.writing import check_format, write_picture
from patchsr.parameters import active
from patchsr.progress import track
from patchsr.text import as_text

_SHOWN, _CROP, _ZOOM, _HEADING = 6, 100, 3, 28
_COLUMNS = "bicubic dB", "model dB", "gain dB", "bicubic SSIM", "model SSIM"


def run(arguments: argparse.Namespace) -> list[str]:
    """Reduce each image, enlarge it again, and score its brightness beside bicubic's."""
    model = model_from(arguments)
    paths = [
        p for given in arguments.inputs for p in (find_images(given) if given.is_dir() else [given])
    ]
    names = (Path(f"comparison{n or ''}.png") for n in itertools.count())
    output = arguments.output or next(name for name in names if not name.exists())
    OutputGuard([*paths, arguments.model], arguments.force).check(output)
    check_format(output, Picture(np.zeros((1, 1), np.uint8)))

    is_standard = arguments.protocol != "model" and model.degradation.kernel != "gaussian"
    if arguments.protocol == "standard" and not is_standard:
        raise InputError("--protocol standard: its pixel grid is half a pixel off this model's")
    standard = Degradation(scale=model.scale, kernel="bicubic")
    degradation, rng = (
        standard if is_standard else model.degradation.plain(),
        np.random.default_rng(0),
    )
    rows, crops, failures = {}, list[list[Plane]](), []
    for path in track(paths, "images"):
        try:
            grey = to_grey(
                read_picture(path, arguments.max_megapixels).pixels,
                "luma" if is_standard else "grey",
            )
            if min(grey.shape) < 3 * model.scale:
                raise InputError(f"{path}: too small to reduce and score")
        except InputError as error:
            failures.append(str(error))
            continue
        high = degradation.crop(grey)
        low = degradation.apply(high, rng).clip(0, 255)
        restored = model.enlarge(low[..., None], Levels(0, 1, 0, 255))[..., 0]
        estimates = [degradation.bicubic(low).clip(0, 255), restored]
        estimates = list(map(round_to_8_bits, estimates)) if is_standard else estimates
        plain, ours = (score(high, estimate, model.scale) for estimate in estimates)
        rows[str(path)] = [
            plain["psnr"],
            ours["psnr"],
            ours["psnr"] - plain["psnr"],
            plain["ssim"],
            ours["ssim"],
        ]
        if len(crops) < _SHOWN:
            place = busiest_crop(high, estimates[0], _CROP)
            crops.append([plane[place].copy() for plane in (high, *estimates)])
    if rows:
        print(_protocol(degradation, is_standard))
        # One infinite PSNR would make every mean infinite.
        kept = {name: row for name, row in rows.items() if max(row[:2]) < EXACT_DB} or rows
        mean = "mean" if len(kept) == len(rows) else f"mean of the {len(kept)} not restored exactly"
        _print_table(
            rows | {mean: list(np.ma.masked_invalid([*kept.values()]).mean(axis=0).filled(np.nan))}
        )
        write_picture(output, Picture(_side_by_side(crops)))
        print(f"wrote {output}")
    return failures


def _protocol(degradation: Degradation, is_standard: bool) -> str:
    scale = degradation.scale
    if is_standard:
        return (
            f"Standard protocol at x{scale}: luma, bicubic reduction, 8-bit results, border {scale}"
        )
    settings = " ".join(f"{key}={as_text(value)}" for key, value in active(degradation).items())
    return f"The model's own protocol: grey values, {settings}, border {scale}"


def _print_table(rows: dict[str, list[float]]) -> None:
    width = max(map(len, ["image", *rows]))
    print(f"{'image':{width}}", *(f"{column:>13}" for column in _COLUMNS))
    for name, values in rows.items():
        cells = (f"{value:13.{2 if k < 3 else 4}f}" for k, value in enumerate(values))
        print(f"{name.encode(errors='replace').decode():{width}}", *cells)


def _side_by_side(crops: list[list[Plane]]) -> Array:
    cell = _CROP * _ZOOM + 4
    sheet = Image.new("L", (3 * cell, _HEADING + len(crops) * cell), 255)
    for column, title in enumerate(("original", "bicubic", "model")):
        ImageDraw.Draw(sheet).text((column * cell + 4, 4), title, 0, font_size=18)
        for row, planes in enumerate(crops):
            zoomed = (
                round_to_8_bits(planes[column]).astype(np.uint8).repeat(_ZOOM, 0).repeat(_ZOOM, 1)
            )
            sheet.paste(Image.fromarray(zoomed), (column * cell + 2, _HEADING + row * cell))
    return np.asarray(sheet)
