"""The workflow as users run it, on a folder of two small images."""

import os
import re
import shutil
import signal
import subprocess
import time

import pandas as pd
import pytest
from helpers import ROOT, copy_project, image_folder, snakemake, snakemake_command

NASTY = "=a<b>&_%1.png"
TINY = "train='my images' test='my images' methods=[bicubic,dual] dual.atoms=[24,24]"


def request(extra="", name="mine"):
    return "table1", "--config", f"set={TINY} {extra}", f"name={name}"


def table(folder, name="mine"):
    return (folder / "results" / name / "table1/psnr.csv").read_text()


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    image_folder(folder / "my images", [NASTY, "b.png"])
    snakemake(folder, *request())
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def test_a_second_run_does_nothing_unless_a_result_is_gone(folder):
    assert "Nothing to be done" in snakemake(folder, *request())
    (folder / "results/mine/table1/fig4.pdf").unlink()
    assert "train dual" not in snakemake(folder, *request())
    assert (folder / "results/mine/table1/fig4.pdf").exists()


def test_a_then_b_then_a_gives_a(folder):
    first, results = table(folder), folder / "results/mine/table1"
    (results / "notes.txt").write_text("mine")
    snakemake(folder, *request("dual.sparsity=1,3"))
    assert set(pd.read_csv(results / "psnr.csv")["dual.sparsity"]) == {1, 3}
    assert not (results / "fig4.png").exists()
    shutil.rmtree(folder / ".snakemake")
    assert "train dual" not in snakemake(folder, *request())
    assert table(folder) == first
    assert not (results / "sweep.png").exists()
    assert (results / "notes.txt").read_text() == "mine"


def test_a_file_name_stays_text(finished):
    results = finished / "results/mine"
    assert f"'{NASTY}" in set(pd.read_csv(results / "table1/psnr.csv")["image"])
    assert (
        r"=a\textless{}b\textgreater{}\&\_\%1.png &" in (results / "table1/table.tex").read_text()
    )
    page = (results / "index.html").read_text()
    assert "<td>=a&lt;b&gt;&amp;_%1.png</td>" in page
    assert NASTY not in page


def test_snakemakes_own_report(folder):
    snakemake(folder, *request(), "--report", "report.html")
    assert "psnr.csv" in (folder / "report.html").read_text()


def test_a_refusal_is_short_and_starts_nothing(tmp_path):
    printed = snakemake(tmp_path, "table1", "--config", "set=dual.sparsty=2", check=False)
    assert printed.splitlines()[1:] == [
        "patchsr: unknown key 'dual.sparsty'; did you mean 'dual.sparsity'?"
    ]
    assert not (tmp_path / "results").exists()


def test_killed_runs_end_in_the_same_table(finished, tmp_path):
    shutil.copytree(finished / "my images", tmp_path / "my images")
    for sign in "store/logs/fetch/*", "store/logs/train/dual-*", "mine/table1/.partial/fig3.png":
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


def test_a_sweep_runs_on_a_cluster_while_the_config_is_edited(folder, tmp_path):
    root = copy_project(tmp_path / "project")
    submit = tmp_path / "submit"
    submit.write_text(
        f'#!/bin/sh\necho "broken: [" > {root}/config/method/dual.yaml\n'
        'sh "$1" >> cluster.log 2>&1 &\necho $!\n'
    )
    submit.chmod(0o755)
    cluster = (
        "--executor",
        "cluster-generic",
        "--cluster-generic-submit-cmd",
        submit,
        "--jobs",
        "2",
        "--seconds-between-status-checks",
        "1",
    )
    snakemake(
        folder,
        *request("dual.sparsity=2,3", "swept"),
        *cluster,
        root=root,
        PYTHONPATH=str(ROOT / "src"),
    )
    assert "train dual" in (folder / "cluster.log").read_text()
    swept, single = (
        pd.read_csv(folder / f"results/{name}/table1/psnr.csv") for name in ("swept", "mine")
    )
    assert swept[swept["dual.sparsity"] == 3]["psnr"].tolist() == single["psnr"].tolist()
    assert swept["psnr"].nunique() == 6


def test_following_the_page_on_adding_a_method_and_a_dataset(tmp_path):
    root, page = copy_project(tmp_path), (ROOT / "docs/extending.md").read_text()
    for name, text in re.findall(r"`([\w/.]+)`:\n\n```(?:python|yaml)\n(.*?)```", page, re.DOTALL):
        (root / name).write_text(text)
    image_folder(root / "scans", ["page1.png", "page2.png", "cover.png"])
    overrides = re.search(r'--config set="(.*?)" name=sharpen', page)[1]
    snakemake(root, "table1", "--config", f"set={overrides}", "name=sharpen", root=root)
    means = (
        pd.read_csv(root / "results/sharpen/table1/psnr.csv")
        .groupby("method")["psnr"]
        .agg(["mean", "size"])
    )
    assert means["size"].tolist() == [2, 2]
    assert means["mean"]["sharpen"] > means["mean"]["bicubic"] + 1
