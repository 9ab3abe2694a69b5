"""`snakemake demo` with no data at hand, and its page in a real browser."""

import os
import re
import shutil
import subprocess

import pandas as pd
import pytest
from helpers import snakemake

from patchsr.report.scores import PSNR_COLUMNS

PROBE = """<script>addEventListener("load", () => {
  const input = document.querySelector(".slider input");
  input.value = 20; input.dispatchEvent(new Event("input"));
  document.title = [
    [...document.images].every(image => image.naturalWidth > 0),
    getComputedStyle(document.querySelector(".after")).clipPath,
    document.documentElement.scrollWidth <= innerWidth,
    document.querySelectorAll("td.best").length > 0,
  ].join(" | ");
})</script>"""


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    printed = snakemake(folder, "demo", PATCHSR_MIRROR="", PATCHSR_CACHE=str(folder / "cache"))
    assert len(printed[: printed.index("Dual-dictionary learning")].splitlines()) < 25
    assert printed.endswith("The page: results/paper/demo/index.html\n")
    assert not (folder / "cache").exists()
    return folder / "results/paper/demo"


def test_it_covers_the_papers_methods_and_says_that_it_is_a_demo(demo):
    assert set(pd.read_csv(demo / "psnr.csv")["method"]) >= {
        "bicubic",
        "spline",
        "deconvolution",
        "zeyde",
        "dual",
        "adaboost",
        "adaboost-literal",
        "nearest",
        "ridge",
        "cascade",
        "cascade-fast",
    }
    assert list(pd.read_csv(demo / "table1/psnr.csv")) == PSNR_COLUMNS
    assert list(pd.read_csv(demo / "faces/error_curve.csv")) == [
        "method",
        "orientation",
        "round",
        "train_error",
        "test_error",
    ]
    figures = (
        "table1/fig3 table1/fig4 table1/atoms table1/layers faces/fig1 faces/fig1_all faces/fig2 "
        "faces/fig3 beyond/psnr_time sweep/sweep table1/comparison sweep/comparison"
    )
    for figure in figures.split():
        assert (demo / f"{figure}.png").exists()
        assert (demo / f"{figure}.pdf").exists()
    for path in [*demo.rglob("*.md"), *demo.rglob("*.tex"), demo / "index.html"]:
        assert "stand-in images" in path.read_text()
    assert pd.read_csv(demo / "psnr.csv")["published_psnr"].isna().all()
    assert pd.read_csv(demo / "claims.csv").empty


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_the_page_works_alone_in_a_browser(demo, tmp_path):
    page = (demo / "index.html").read_text()
    assert not re.findall(r'(?:src|href)="(?!data:|#)', page)
    (tmp_path / "page.html").write_text(page + PROBE)
    flags = (
        "headless disable-gpu no-first-run disable-background-networking disable-component-update "
        "disable-sync dump-dom"
    )
    flags = [f"--{flag}" for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0)]
    command = [
        "chromium",
        *flags,
        f"--user-data-dir={tmp_path / 'profile'}",
        (tmp_path / "page.html").as_uri(),
    ]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    assert (
        re.search("<title>(.*)</title>", shown)[1] == "true | inset(0px 0px 0px 20%) | true | true"
    )
