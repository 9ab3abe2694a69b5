"""What several test files need: small models, real datasets, and the workflow in a folder."""

import dataclasses
import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image
from skimage import data

import patchsr
from patchsr.datasets.fetching import fetch
from patchsr.datasets.sources import source
from patchsr.experiment.configs import Configs
from patchsr.experiment.request import Request
from patchsr.imaging.colour import to_grey
from patchsr.imaging.metrics import score
from patchsr.imaging.reading import read_picture

ROOT = Path(__file__).parents[1]
_BOOSTING = {
    "samples": 1500,
    "test_samples": 300,
    "rounds": 150,
    "orientations": 2,
    "patch_size": 9,
}
_CASCADE = {"branches": [4, 4], "samples": 40000}
SMALL = {
    "dual": {"atoms": [48, 48], "iterations": 4, "max_patches": 6000},
    "zeyde": {"atoms": [64], "iterations": 4, "max_patches": 6000},
    "adaboost": _BOOSTING,
    "adaboost-literal": _BOOSTING,
    "nearest": {"samples": 1500, "patch_size": 9},
    "ridge": {"samples": 1500, "patch_size": 9},
    **{name: {"atoms": 64} for name in ("gr", "anr", "ne-ls", "ne-nnls", "ne-lle")},
    "aplus": {"atoms": 64, "sizes": 2, "nearest": 512},
    "scsr": {"atoms": 64, "samples": 6000, "iterations": 5, "back_projections": 5},
    "raisr": {"patch_size": 5, "angles": 8},
    "cascade": _CASCADE | {"stages": 2},
    "cascade-fast": _CASCADE,
    "blind": {"branches": [2, 2], "samples": 20000, "stages": 1, "copy_side": 64, "refits": 0}
    | {"judged": 60, "noise_levels": [10], "qualities": [50]},
}
"""Settings that train at once. A method that is not listed is tested at its defaults."""


def training_images():
    return [data.astronaut()[:256, 100:356], data.coffee()[100:260, 200:440]]


@functools.cache
def small_model(name, scale=2, kernel="gaussian"):
    degradation = patchsr.Degradation(scale=scale, kernel=kernel)
    return patchsr.train(name, training_images(), degradation=degradation, **SMALL.get(name, {}))


def dataset_images(name, colour="grey", every=1):
    dataset = dataclasses.replace(Configs(ROOT / "config").dataset(name), every=every)
    paths = {entry.name: fetch(source(dataset.source), entry.file) for entry in dataset.entries()}
    return {name: to_grey(read_picture(path).pixels, colour) for name, path in paths.items()}


def measure(restore, degradation, images, border, what="psnr"):
    highs = [degradation.crop(image) for image in images]
    rng = np.random.default_rng(0)
    return np.array(
        [score(high, restore(degradation.apply(high, rng)), border)[what] for high in highs]
    )


def image_folder(folder, names=("a.png", "b.png"), picture=data.camera, left=200):
    folder.mkdir(parents=True, exist_ok=True)
    for k, name in enumerate(names):
        Image.fromarray(picture()[80 + 60 * k : 176 + 60 * k, left : left + 96]).save(folder / name)
    return folder


def copy_project(folder, source=False):
    """A copy of the source has to compile its kernels again, so take it only to edit it."""
    for name in ["config", "workflow", "profiles"] + ["src"] * source:
        shutil.copytree(
            ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__", "*.npz")
        )
    shutil.copy(ROOT / "Snakefile", folder)
    for changed_defaults in folder.glob("config/method/*"):
        changed_defaults.write_text("")
    return folder


def snakemake_command(*arguments, root=ROOT):
    return [sys.executable, "-m", "snakemake", "--snakefile", root / "Snakefile", *arguments]


def snakemake(folder, *arguments, root=ROOT, check=True, **environment):
    """Run the workflow of `root`, with its results in `folder`; return all that it prints."""
    done = subprocess.run(
        snakemake_command(*arguments, root=root),
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(root / "src")} | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=500,
    )
    assert (done.returncode == 0) == check, done.stdout[-4000:]
    return done.stdout


def write_experiment(root, name, text):
    (root / f"config/experiment/{name}.yaml").write_text(f"# @package _global_\n{text}")


def plans(target="table1", *layers, root=ROOT, **command_line):
    """The checked plan of each experiment of a target."""
    request = Request(root, [*layers, command_line])
    return {name: request.checked_plan(request.name, name) for name in request.add_target(target)}


def runs(*arguments, **options):
    return [run for plan in plans(*arguments, **options).values() for run in plan.record["runs"]]


def outputs(*arguments, **options):
    return {file for run in runs(*arguments, **options) for file in run["files"].values()}


def kinds(files):
    """The rule and the readable part of each file in the store."""
    return sorted(file.removeprefix("results/store/").rpartition("-")[0] for file in files)
