"""Every method through the library, the CLI and Snakemake: `benchmarks/run interfaces [METHOD...]`.

Each figure comes from a process of its own. "Cold" starts with no compiled kernels.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from skimage import data
from timing import measure, row

from patchsr.methods import method_names

ROOT = Path(__file__).parents[1].resolve()
INPUTS = {"32x32": (32, 32), "face": (56, 46), "512x512": (256, 256), "12 MP": (1500, 2000)}
"""The first is the size of the input; the others are named by the size of the output."""

LIBRARY = """
import sys, time, numpy, PIL.Image, patchsr
method, path = sys.argv[1:]
image = numpy.array(PIL.Image.open(path))
if method.endswith(".npz"):
    model = patchsr.load(method); model.upscale(image[:8, :8]); work = lambda: model.upscale(image)
else:
    patchsr.train("bicubic", []).upscale(image); work = lambda: patchsr.train(method, [image])
times = []
while sum(times) < 1:
    start = time.perf_counter(); work(); times.append(time.perf_counter() - start)
print(min(times))
"""


def time_method(method: str) -> None:
    def library(*arguments: str, threads: int = 2) -> tuple[float, int]:
        return measure(sys.executable, "-c", LIBRARY, *arguments, threads=threads)

    def snakemake(test: str) -> float:
        overrides = f"set=degradation=bicubic train=train test='{test}' methods={method}"
        return measure(
            "snakemake",
            "table1",
            "-s",
            str(ROOT / "Snakefile"),
            "-c2",
            "--config",
            overrides,
            "name=timed",
        )[0]

    train = "patchsr", "train", method, "train", "-o", "model.npz", "--force"
    cold, warm = measure(*train, cold=True)[0], measure(*train)[0]
    (two, peak), (one, _) = (library(method, "train/a.png", threads=n) for n in (2, 1))
    row(f"{method}, training", two, one / two, warm, cold, snakemake("train"), peak)
    for name in INPUTS:
        upscale = "patchsr", "upscale", f"{name}.png", "-m", "model.npz", "-o", "out.png", "--force"
        (two, _), (warm, peak) = library("model.npz", f"{name}.png"), measure(*upscale)
        speed_up = (
            library("model.npz", f"{name}.png", threads=1)[0] / two if name == "512x512" else ""
        )
        cold_start = measure(*upscale, cold=True)[0] if name == "32x32" else ""
        row(f"{method}, {name}", two, speed_up, warm, cold_start, snakemake(name), peak)


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    Path("train").mkdir()
    Image.fromarray(data.astronaut()[:256, 100:356]).save("train/a.png")
    mosaic = np.tile(data.camera(), (6, 8))
    for name, (height, width) in INPUTS.items():
        high = Image.fromarray(mosaic[: 2 * height, : 2 * width])
        Path(name).mkdir()
        high.save(f"{name}/a.png")
        high.resize((width, height), Image.Resampling.BICUBIC).save(f"{name}.png")
    row("Job", "Library s", "2 threads over 1", "CLI s", "Cold CLI s", "Snakemake s", "Peak MB")
    print("|---" * 7 + "|")
    for method in sys.argv[1:] or method_names():
        time_method(method)
