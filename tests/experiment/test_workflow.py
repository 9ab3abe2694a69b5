"""The workflow as users run it, on folders of two small images."""

import json
import os
import re
import shutil
import signal
import subprocess
import time

import numpy as np
import pandas as pd
import pytest
from helpers import copy_project, image_folder, snakemake, snakemake_command, write_experiment
from PIL import Image
from skimage import color, data, io, metrics

import patchsr

NASTY = "=a<b>&_%1.png"
TINY = "train=training test='my images' methods=[bicubic,dual] dual.atoms=[24,24]"
MINE = "results/mine/table1"


def request(extra="", name="mine", target="table1"):
    return target, "--config", f"set={TINY} {extra}", f"name={name}"


def table(folder, name="mine"):
    return (folder / "results" / name / "table1/psnr.csv").read_text()


def stored(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("results/store/*/*.npz")}


def add_images(folder):
    image_folder(folder / "training", left=100)
    image_folder(folder / "my images", [NASTY, "b.png"], data.chelsea)
    return folder


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = add_images(tmp_path_factory.mktemp("finished"))
    (folder / "printed").write_text(snakemake(folder, *request()))
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def test_the_console_is_short_and_ends_with_the_table_and_the_page(finished):
    printed = (finished / "printed").read_text()
    assert len(printed.splitlines()) < 30
    assert re.search(r"\] .*(infer|score|train) \w+ on \w+ x2", printed)
    assert re.search(
        r"Average of these 2 .*The page: results/mine/index.html\n$", printed, re.DOTALL
    )
    for kind, suffix in ("logs", "log"), ("benchmarks", "tsv"):
        assert list(finished.glob(f"results/store/{kind}/infer/dual-my_images-x2-*.{suffix}"))


def test_a_second_run_does_nothing_unless_a_result_is_gone(folder):
    before, printed = stored(folder), snakemake(folder, "table1", "--config", "name=mine")
    assert all(text in printed for text in ("Nothing to be done", "was made with", "Average of"))
    (folder / MINE / "fig4.pdf").unlink()
    snakemake(folder, f"{MINE}/fig4.pdf")
    assert (folder / MINE / "fig4.pdf").exists()
    assert stored(folder) == before


def test_a_then_b_then_a_gives_a_even_by_path_and_without_metadata(folder):
    first, results = table(folder), folder / MINE
    (results / "notes.txt").write_text("mine")
    snakemake(folder, f"{MINE}/models")
    snakemake(folder, *request("dual.sparsity=11,12"))
    assert set(pd.read_csv(results / "psnr.csv")["dual.sparsity"].dropna()) == {11, 12}
    assert not any((results / stale).exists() for stale in ("fig4.png", "models"))
    before = stored(folder)
    shutil.rmtree(folder / ".snakemake")
    snakemake(folder, *request(target=f"{MINE}/psnr.csv"))
    assert (table(folder), stored(folder)) == (first, before)
    assert not (results / "sweep.png").exists()
    assert (results / "notes.txt").read_text() == "mine"

    printed = snakemake(folder, "prune")
    assert len(before) - len(stored(folder)) == 4
    assert "Deleted" in printed
    kept = stored(folder)
    snakemake(folder, "table1", "--config", "name=mine")
    assert stored(folder) == kept


def test_a_file_name_stays_text(finished):
    assert f"'{NASTY}" in set(pd.read_csv(finished / MINE / "psnr.csv")["image"])
    assert (
        r"=a\textless{}b\textgreater{}\&\_\%1.png &" in (finished / MINE / "table.tex").read_text()
    )
    page = (finished / "results/mine/index.html").read_text()
    assert "<td>=a&lt;b&gt;&amp;_%1.png</td>" in page
    assert NASTY not in page


def test_exports_hold_what_the_table_scored(folder):
    changed = "colour=luma dual.projection=true"
    targets = [f"{MINE}/{name}" for name in ("images", "models", "psnr.csv")]
    snakemake(folder, *targets, *request(changed)[1:])
    images, scores = folder / MINE / "images/my images/x2", pd.read_csv(folder / MINE / "psnr.csv")
    original = io.imread(images / "original/b.png")
    np.testing.assert_array_equal(original, io.imread(folder / "my images/b.png"))
    assert io.imread(images / "low/b.png").shape == (48, 48, 3)
    for row in scores[scores["image"] == "b.png"].itertuples():
        estimate = io.imread(images / row.method / "b.png")
        assert np.abs(estimate - original.astype(float)).mean() < 6
        pair = [color.rgb2ycbcr(image)[5:-5, 5:-5, 0] for image in (original, estimate)]
        assert metrics.peak_signal_noise_ratio(*pair, data_range=255) == pytest.approx(
            row.psnr, abs=0.05
        )
    model = patchsr.load(folder / MINE / "models/dual.npz")
    assert (model.method.atoms, model.method.projection) == ((24, 24), True)


def test_snakemakes_own_tools(folder):
    snakemake(folder, *request(), "--report", "report.html")
    report = (folder / "report.html").read_text()
    assert all(name in report for name in ("psnr.csv", "wide.tex", "fig4.png", "comparison.pdf"))
    graph = snakemake(folder, *request(), "--dag")
    assert all(text in graph for text in ("dataset: my_images", "method: dual", "scale: 2"))
    before = stored(folder)
    snakemake(folder, *request(), "--forcerun", "train")
    redone = {
        path.name.split("-")[0] for path, time in stored(folder).items() if time != before[path]
    }
    assert redone == {"dual"}


def test_local_jobs_have_a_rate_limit_only_if_one_is_given(folder):
    again = *request(), "--verbose", "--forcerun", "page"
    assert "Submitting maximum" not in snakemake(folder, *again)
    assert "Submitting maximum 7" in snakemake(folder, *again, "--max-jobs-per-timespan", "7/1s")


def test_the_only_lint_is_the_missing_conda_environment(tmp_path):
    printed = snakemake(tmp_path, "--lint", check=False)
    assert set(re.findall(r"^ +\* (.*)", printed, re.MULTILINE)) == {
        "Specify a conda environment or container for each rule.:"
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["table1", "--config", "set=dual.sparsty=2"], "unknown key 'dual.sparsty'; did you mean"),
        (["results/paper/table1/fig1.png"], "with these settings, table1 makes only psnr.csv"),
        (
            ["results/paper/table1/fig4.png", "--config", "seed=1"],
            "name='paper' is for runs without",
        ),
        (["models", "--config", "seed=1"], "reference and models are made from the defaults"),
    ],
)
def test_a_refusal_is_short_and_starts_nothing(tmp_path, arguments, message):
    printed = snakemake(tmp_path, *arguments, check=False).splitlines()
    assert len(printed) < 5
    assert printed[-1].startswith(f"patchsr: {message}")
    assert not (tmp_path / "results").exists()


def test_names_are_taken_as_typed_and_config_files_are_read(tmp_path):
    (tmp_path / "my.yaml").write_text("dual: {patch_size: 7}\nseed: 1")
    for name in "1.10", "2027_01_02":
        assert f"results/{name}/table1/" in snakemake(
            tmp_path, "table1", "--summary", "--config", f"name={name}"
        )
    printed = snakemake(
        tmp_path, "show_config", "table1", "--configfile", "my.yaml", "--config", "seed=2"
    )
    assert all(line in printed for line in ("patch_size: 7", "seed: 2", "Nothing to be done"))


def test_a_damaged_file_in_the_store_is_named_and_made_again(folder):
    first = table(folder)
    (model,), (scores,) = (folder.glob(f"results/store/{r}/dual-*") for r in ("train", "score"))
    for path in model, scores:
        path.write_bytes(path.read_bytes()[:50])
    (folder / MINE / "psnr.csv").unlink()
    printed = snakemake(folder, *request())
    assert all(f"{path.name} was damaged" in printed for path in (model, scores))
    assert table(folder) == first

    content = bytearray(model.read_bytes())
    content[len(content) // 2] ^= 255
    model.write_bytes(content)
    assert f"{model.name} was damaged" in snakemake(folder, *request(), "-R", "infer", check=False)
    assert not model.exists()


def test_a_training_image_saved_in_another_format_is_refused_and_nothing_is_lost(folder):
    first = table(folder)
    Image.open(folder / "training/a.png").save(folder / "my images/copy.bmp")
    assert "has the pixels of the test image copy.bmp" in snakemake(folder, *request(), check=False)
    assert table(folder) == first
    assert json.loads((folder / MINE / "settings.json").read_text())["choices"]


def test_the_page_leaves_out_what_is_stale_or_incomplete(tmp_path):
    root = add_images(copy_project(tmp_path))
    for name in "abc":
        write_experiment(root, name, f"title: Study {name}\ntest: training\nmethods: bicubic\n")

    def shown():
        return re.findall(r">Study (\w)</h2>", (root / "results/paper/index.html").read_text())

    snakemake(root, "a", "b", root=root)
    snakemake(root, "c", root=root)
    assert shown() == ["a", "b", "c"]
    (root / "results/paper/a/comparison.png").unlink()
    write_experiment(root, "b", "title: Study b\ntest: training\nmethods: spline\n")
    snakemake(root, "c", root=root)
    assert shown() == ["c"]
    assert "out of date or incomplete: a, b." in (root / "results/paper/index.html").read_text()


def test_killed_runs_end_in_the_same_table(finished, tmp_path):
    add_images(tmp_path)
    for sign in "store/logs/fetch/*", "store/logs/train/dual-*", "mine/table1/fig3.png":
        process = subprocess.Popen(
            snakemake_command(*request()),
            cwd=tmp_path,
            start_new_session=True,
            stderr=subprocess.DEVNULL,
        )
        while not any(tmp_path.glob(f"results/{sign}")):
            assert process.poll() is None
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        snakemake(tmp_path, *request(), "--unlock")
    snakemake(tmp_path, *request())
    assert table(tmp_path) == table(finished)
