"""Every job through the library, the CLI and Snakemake: `benchmarks/run interfaces [JOB...]`.

A job is a method, an outside row (`theirs/`, `net.onnx`, `shipped`), a metric or `export`. Each
figure comes from a process of its own. All are at x3, and training is on one 512x512 image.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from PIL import Image
from skimage import data
from timing import measure, row

from patchsr.imaging.metrics import metric_names
from patchsr.methods import method_names

SNAKEFILE = Path(__file__).parents[1].resolve() / "Snakefile"
SIDES = {"small": 96, "large": 1536}
"""Of the enlarged image."""
OUTSIDE = ["theirs/", "net.onnx", "shipped"]
SHORTER_TRAINING = {
    "adaboost": {"rounds": 2000},
    "adaboost-literal": {"rounds": 2000},
    "blind": {"samples": 100_000, "stages": 2, "judged": 100},
    "cascade": {"samples": 300_000, "stages": 2},
    "cascade-fast": {"samples": 300_000},
    "scsr": {"iterations": 10},
}

LIBRARY = """
import time, numpy, PIL.Image, patchsr
from patchsr.imaging.metrics import score
high, low = (numpy.array(PIL.Image.open(file)) for file in ("{size}/a.png", "{size}.png"))
grey, standard = high[..., 0].astype("f4"), patchsr.Degradation(kernel="bicubic", scale=3)
{prepare}
times = []
while sum(times) < 0.3:
    start = time.perf_counter(); {work}; times.append(time.perf_counter() - start)
print(min(times))
"""
NETWORK = """
<ir_version: 8, opset_import: ["": 17]>
enlarge (float[1, 1, H, W] low) => (float[1, 1, A, B] high) {
    scales = Constant <value = float[4] {1, 1, 3, 3}> ()
    high = Resize <mode = "cubic", cubic_coeff_a = -0.5> (low, , scales)
}"""


def library(size: str, work: str, prepare: str = "") -> float:
    return measure(sys.executable, "-c", LIBRARY.format(size=size, work=work, prepare=prepare))[0]


def cli(words: str) -> tuple[float, int]:
    return measure("patchsr", *words.split(), "--force")


def snakemake(size: str, overrides: str, target: str = "table1") -> float:
    common = f"degradation=bicubic degradation.scale=3 train=train test={size} report=plain"
    config = f"set={common} {overrides}", "name=timed"
    return measure("snakemake", target, "-s", str(SNAKEFILE), "-c2", "--config", *config)[0]


def time_method(method: str) -> None:
    values = SHORTER_TRAINING.get(method, {})
    words = [f"{key}={value}" for key, value in values.items()]
    overrides = " ".join([f"methods={method}", *(f"{method}.{word}" for word in words)])
    clean = "degradation.kernel=bicubic"
    command, peak = cli(f"train {method} train -s 3 -o model.npz --set {clean} {' '.join(words)}")
    images = "[numpy.array(PIL.Image.open('train/a.png'))]"
    training = f"patchsr.train({method!r}, {images}, degradation=standard, **{values})"
    seconds = library("small", training)
    row(method, "training", seconds, command, snakemake("small", overrides), peak)
    for size in SIDES:
        prepare = "model = patchsr.load('model.npz'); model.upscale(low[:8, :8])"
        command, peak = cli(f"upscale {size}.png -m model.npz -o out.png")
        whole = snakemake(size, overrides) if size == "large" else ""
        row(method, size, library(size, "model.upscale(low)", prepare), command, whole, peak)


def time_outside(entry: str) -> None:
    for size in SIDES:
        name = f"{size}-{entry}" if entry.endswith("/") else entry
        command, peak = cli(f"evaluate {size} -s 3 -m {name} -o out.png")
        upscale = "patchsr.upscale(low, scale=3)"
        seconds = library(size, upscale, upscale) if entry == "shipped" else ""
        row(entry, size, seconds, command, snakemake(size, f"methods=[{name}]"), peak)


def time_metric(metric: str) -> None:
    seconds = library("large", f"score(grey, grey + 1, 3, [{metric!r}])")
    command, peak = cli(f"evaluate large -s 3 -m large-theirs/ -o out.png --metrics {metric}")
    whole = snakemake("large", f"methods=bicubic metrics=[{metric}]")
    row(metric, "large", seconds, command, whole, peak)


def time_exports() -> None:
    for size in SIDES:
        snakemake(size, "methods=[bicubic,dual]")
        for part in "images", "models":
            seconds = snakemake(size, "methods=[bicubic,dual]", f"results/timed/table1/{part}")
            row(f"export of {part}", size, "", "", seconds, "")


def write_inputs() -> None:
    Path("train").mkdir()
    Image.fromarray(data.astronaut()).save("train/a.png")
    onnx.save(onnx.parser.parse_model(NETWORK), "net.onnx")
    for size, side in SIDES.items():
        high = Image.fromarray(np.tile(data.coffee(), (4, 3, 1))[:side, :side])
        low = high.resize((side // 3, side // 3), Image.Resampling.BICUBIC)
        theirs = low.resize(high.size, Image.Resampling.LANCZOS)
        low.save(f"{size}.png")
        for folder, picture in (size, high), (f"{size}-theirs", theirs):
            Path(folder).mkdir()
            picture.save(f"{folder}/a.png")


JOBS = dict.fromkeys(method_names(), time_method) | dict.fromkeys(OUTSIDE, time_outside)
JOBS |= dict.fromkeys(metric_names(), time_metric) | {"export": lambda _: time_exports()}
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    write_inputs()
    row("job", "size", "library_seconds", "cli_seconds", "snakemake_seconds", "cli_peak_mb")
    for job in sys.argv[1:] or JOBS:
        JOBS[job](job)
