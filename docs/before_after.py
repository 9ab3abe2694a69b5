"""Draw before-after.png, the README's picture."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from skimage import data

import patchsr
from patchsr.enlarging import shipped

SCALE, SIDE, HEADING, GAP = 3, 210, 26, 6
CASES = [(data.astronaut(), 120, 21, 12), (data.coffee(), 222, 168, 0)]
"""A photograph, the left and top of what is shown, and the deviation of the added noise."""

sheet = Image.new("RGB", (2 * len(CASES) * (SIDE + GAP) - GAP, HEADING + SIDE), "white")
panels = []
for photo, left, top, deviation in CASES:
    high = Image.fromarray(photo[: len(photo) // SCALE * SCALE, : photo.shape[1] // SCALE * SCALE])
    small = np.array(high.resize(np.array(high.size) // SCALE, Image.Resampling.BICUBIC))
    noise = np.random.default_rng(0).normal(0, deviation, (*small.shape[:2], 1))
    low = Image.fromarray((small + noise).round().clip(0, 255).astype(np.uint8))
    box = left, top, left + SIDE, top + SIDE
    panels += [
        (f"Lanczos, x{SCALE}", low.resize(high.size, Image.Resampling.LANCZOS).crop(box)),
        (
            f"patchsr: {patchsr.judge(low, model=shipped(SCALE))}",
            Image.fromarray(patchsr.upscale(low, SCALE)).crop(box),
        ),
    ]
for number, (title, panel) in enumerate(panels):
    sheet.paste(panel, (number * (SIDE + GAP), HEADING))
    ImageDraw.Draw(sheet).text((number * (SIDE + GAP) + 2, 3), title, "black", font_size=16)
sheet.save(Path(__file__).with_name("before-after.png"), optimize=True)
