"""What the shipped models gain on each kind of picture: `benchmarks/run gains [FOLDER [SCALE...]]`.

Pillow degrades the photographs of the folder, or those of scikit-image. Each cell is the mean gain
in dB over Pillow's Lanczos, and in brackets over its bicubic.
"""

import io
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from PIL.Image import Image as Picture
from PIL.Image import Resampling
from skimage import data
from timing import row

import patchsr
from patchsr.compute.threads import parallel_map
from patchsr.imaging.folders import find_images
from patchsr.imaging.metrics import psnr

Degrade = Callable[[Picture, int], Picture]
BRIGHTNESS = np.float32([0.299, 0.587, 0.114])


def reduced(kernel: Resampling, then: Callable[[Picture], Picture] = Picture.copy) -> Degrade:
    return lambda high, n: then(high.resize((high.width // n, high.height // n), kernel))


def bicubic_and(then: Callable[[Picture], Picture]) -> Degrade:
    return reduced(Resampling.BICUBIC, then)


def without_antialiasing(high: Picture, n: int) -> Picture:
    size = high.width // n, high.height // n
    return high.transform(size, Image.Transform.AFFINE, (n, 0, 0, 0, n, 0), Resampling.BICUBIC)


def saved_as(form: str, quality: int) -> Degrade:
    def save(low: Picture) -> Picture:
        low.save(file := io.BytesIO(), form, quality=quality)
        return Image.open(file).convert("RGB")

    return bicubic_and(save)


def noisy(deviation: float, channels: int = 1) -> Degrade:
    def add(low: Picture) -> Picture:
        noise = np.random.default_rng(0).normal(0, deviation, (low.height, low.width, channels))
        return Image.fromarray(np.rint(np.array(low) + noise).clip(0, 255).astype(np.uint8))

    return bicubic_and(add)


def page(seed: int, coloured: bool) -> Picture:
    """Lines of text, 18 to 33 pixels high."""
    rng = np.random.default_rng(seed)
    paper = rng.choice([0, 128, 255], 3) if coloured else np.full(3, 255 * (seed % 2))
    picture, size = Image.new("RGB", (480, 288), tuple(paper)), int(rng.integers(18, 34))
    for top in range(4, 280, size * 7 // 5):
        ink = rng.choice([0, 255], 3) if coloured else 255 - paper
        text = "".join(rng.choice(list("etaoinshrdlucmfwTA01   "), 70))
        ImageDraw.Draw(picture).text((6, top), text, tuple(ink), font_size=size)
    return picture


def gains(pictures: list[Picture], degrade: Degrade, scale: int, in_rgb: bool = False) -> str:
    def gain(picture: Picture) -> np.ndarray:
        high = picture.crop((0, 0, picture.width // 12 * 12, picture.height // 12 * 12))
        low = degrade(high, scale)
        others = (low.resize(high.size, k) for k in (Resampling.LANCZOS, Resampling.BICUBIC))
        images = map(np.float32, (high, patchsr.upscale(low, scale), *others))
        truth, *results = images if in_rgb else (image @ BRIGHTNESS for image in images)
        ours, *theirs = (psnr(truth, result) for result in results)
        return ours - np.array(theirs)

    return "{:+.2f} ({:+.2f})".format(*np.mean(parallel_map(gain, pictures), axis=0))


CLEAN = reduced(Resampling.BICUBIC)
KINDS = {
    "Bicubic": CLEAN,
    "Area": reduced(Resampling.BOX),
    "Lanczos": reduced(Resampling.LANCZOS),
    "Cubic without antialiasing": without_antialiasing,
    "Nearest neighbour": reduced(Resampling.NEAREST),
    "Sharpened": bicubic_and(lambda low: low.filter(ImageFilter.UnsharpMask(1, 100, 0))),
    **{f"JPEG {quality}": saved_as("JPEG", quality) for quality in (75, 35)},
    **{f"Grey noise of {deviation}": noisy(deviation) for deviation in (5, 10, 20)},
    # No expert was trained for the rest.
    "First pixel of each block": lambda high, n: Image.fromarray(np.array(high)[::n, ::n]),
    "Colour noise of 10": noisy(10, channels=3),
    "WebP 60": saved_as("WEBP", 60),
    "Dithered to 64 colours": bicubic_and(lambda low: low.quantize(palette=low.quantize(64))),
}

if sys.argv[1:]:
    photos = [Image.open(path).convert("RGB") for path in find_images(Path(sys.argv[1]))]
else:
    names = "astronaut", "chelsea", "coffee", "camera", "rocket"
    photos = [Image.fromarray(getattr(data, name)()).convert("RGB") for name in names]
scales = [*map(int, sys.argv[2:])] or [2, 3, 4]
row("Input", *(f"x{scale}" for scale in scales))
for kind, degrade in KINDS.items():
    row(kind, *(gains(photos, lambda h, n, d=degrade: d(h, n).convert("RGB"), s) for s in scales))
row("Bicubic, in RGB", *(gains(photos, CLEAN, scale, in_rgb=True) for scale in scales))
for kind, coloured in ("Text", False), ("Coloured text", True):
    pages = [page(seed, coloured) for seed in range(12)]
    row(f"{kind}, in RGB", *(gains(pages, CLEAN, scale, in_rgb=True) for scale in scales))
