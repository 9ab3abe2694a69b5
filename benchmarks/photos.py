"""The shipped models as users meet them: `benchmarks/run photos [FOLDER]`.

First their gain in luma PSNR over Pillow's Lanczos, on the folder or on scikit-image's photographs.
Then the time and peak memory of `patchsr upscale` on RGB JPEG files.
"""

import io
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from skimage import data
from timing import measure, row

import patchsr
from patchsr.imaging.colour import to_grey
from patchsr.imaging.folders import find_images
from patchsr.imaging.metrics import psnr
from patchsr.imaging.reading import read_picture

REDUCTIONS = [("BICUBIC", None), ("BOX", None), ("LANCZOS", None), ("BICUBIC", 75)]


def gain(photo: np.ndarray, scale: int, kernel: str, quality: int | None) -> float:
    high = photo[: len(photo) // 12 * 12, : photo.shape[1] // 12 * 12]
    low = Image.fromarray(high).resize(
        (high.shape[1] // scale, len(high) // scale), Image.Resampling[kernel]
    )
    if quality:
        low.save(file := io.BytesIO(), "JPEG", quality=quality)
        low = Image.open(file)
    lanczos = np.array(low.resize(high.shape[1::-1], Image.Resampling.LANCZOS))
    ours, theirs = (
        psnr(to_grey(high), to_grey(x)) for x in (patchsr.upscale(np.array(low), scale), lanczos)
    )
    return ours - theirs


if sys.argv[1:]:
    photos = [read_picture(path).pixels for path in find_images(Path(sys.argv[1]))]
else:
    photos = [data.astronaut(), data.chelsea(), data.coffee(), data.camera(), data.rocket()]
row("Gain in dB", "Bicubic", "Area", "Lanczos", "Bicubic, JPEG 75")
for scale in 2, 3, 4:
    row(f"x{scale}", *(f"{np.mean([gain(p, scale, *r) for p in photos]):+.2f}" for r in REDUCTIONS))

row("Input", "To JPEG, s", "To PNG, s", "Peak MB")
with tempfile.TemporaryDirectory() as folder:
    for height, width in (32, 32), (512, 512), (1265, 1897), (4000, 6000):
        Image.fromarray(np.tile(data.coffee(), (10, 10, 1))[:height, :width]).save(
            f"{folder}/in.jpg"
        )
        command = "patchsr", "upscale", f"{folder}/in.jpg", "--force", "-o"
        (jpeg, peak), (png, other_peak) = (
            measure(*command, f"{folder}/out.{kind}") for kind in ("jpg", "png")
        )
        row(f"{width}x{height}", jpeg, png, max(peak, other_peak))
