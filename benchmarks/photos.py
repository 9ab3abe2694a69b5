"""The time and peak memory of `patchsr upscale` on RGB photographs: `benchmarks/run photos`."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from skimage import data
from timing import measure, row

row("Input", "JPEG to JPEG, s", "JPEG to PNG, s", "Noisy TIFF to JPEG, s", "Peak MB")
with tempfile.TemporaryDirectory() as folder:
    for height, width in (32, 32), (512, 512), (1265, 1897), (4000, 6000):
        Image.fromarray(np.tile(data.coffee(), (10, 10, 1))[:height, :width]).save(
            Path(folder, "in.jpg")
        )
        # Colour noise is the slowest case, since colour is then restored too.
        noise = np.random.default_rng(0).normal(0, 8, data.coffee().shape)
        noisy = (data.coffee() + noise).clip(0, 255).astype(np.uint8)
        Image.fromarray(np.tile(noisy, (10, 10, 1))[:height, :width]).save(Path(folder, "in.tif"))
        seconds, peaks = zip(
            *(
                measure("patchsr", "upscale", f"{folder}/in.{old}", "-fo", f"{folder}/out.{new}")
                for old, new in (("jpg", "jpg"), ("jpg", "png"), ("tif", "jpg"))
            ),
            strict=True,
        )
        row(f"{width}x{height}", *seconds, max(peaks))
