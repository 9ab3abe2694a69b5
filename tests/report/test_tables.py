"""Tables and verdicts from real plans, with made-up scores in place of the jobs' own."""

import json
import math
from pathlib import Path

import pandas as pd
import pytest
from helpers import ROOT

from patchsr.experiment.request import Request
from patchsr.report import published, tables
from patchsr.report.results import Results

pytestmark = pytest.mark.usefixtures("project")


def usual(run, image):
    return {"bicubic": 30, "zeyde": 33, "dual": 34}.get(run["label"], 32) + len(image) / 100


def report(experiment, overrides="", psnr=usual):
    """Write the tables, and return their folder and summary."""
    request = Request(Path.cwd(), [{"set": overrides, "name": "x"}])
    record = request.plan("x", experiment).record
    for run in record["runs"]:
        names = [
            e.name for e in request.jobs.entries(run["dataset"], run["settings"]["test_every"])
        ]
        scores = [
            {
                "image": name,
                "psnr": psnr(run, name),
                "ssim": 0.9,
                "bias": 0.0,
                "seconds": 1,
                "pixels": 4e6,
            }
            for name in names
        ]
        Path(run["files"]["scores"]).parent.mkdir(parents=True, exist_ok=True)
        Path(run["files"]["scores"]).write_text(json.dumps(scores))
    folder = Path("results/x", experiment)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "settings.json").write_text(json.dumps(record))
    tables.write(Results(folder / "settings.json"), ROOT)
    return folder, json.loads((folder / "summary.json").read_text())


def test_the_datasets_of_the_papers_are_recognised():
    assert {
        name: Request(ROOT).jobs.content(name) for name in published.CONTENT
    } == published.CONTENT


def test_two_protocols_never_share_a_column_or_a_published_value():
    def by_kernel(run, image):
        return 31 if run["settings"]["degradation.kernel"] == "gaussian" else 33

    folder, summary = report("beyond", "test=set5 methods=[bicubic] degradation.scale=2", by_kernel)
    ours, theirs = summary["tables"][0]["body"][:2]
    assert (ours[1:], theirs) == (["31.00", "33.00"], ["Bicubic (published)", "", "33.66"])
    assert "kernel=gaussian" in (folder / "table.md").read_text()
    assert {"degradation.kernel", "colour", "border"} <= set(pd.read_csv(folder / "psnr.csv"))


def test_the_wide_table_groups_its_head_and_marks_the_best():
    def psnr(run, image):
        return 30 + run["settings"].get("dual.sparsity", 0) + run["settings"]["seed"]

    overrides = "methods=[bicubic,dual] test=[set5,set14] degradation.scale=2,3 dual.sparsity=1,2"
    folder, _ = report("table1", f"{overrides} seed=0,1 labels.dual='A&B'", psnr)
    latex = (folder / "wide.tex").read_text()
    assert r"\multicolumn{4}{c}{Set5} & \multicolumn{4}{c}{Set14}" in latex
    assert r"\cmidrule(lr){2-5} \cmidrule(lr){6-9}" in latex
    assert r"A\&B, sparsity=2 & \textbf{32.50 $\pm$ 0.71} &" in latex
    assert r"A\&B, sparsity=1 & 31.50 $\pm$ 0.71 &" in latex
    assert r"\label{tab:x:table1:wide}" in latex
    assert latex.count("Bicubic &") == 1


def test_the_benchmark_sets_published_values_and_their_training_beside_ours():
    _, summary = report("benchmark", "test=b100 degradation.scale=3 methods=[aplus,lanczos]")
    (table,) = summary["tables"]
    rows = {row[0]: row[1:] for row in table["body"]}
    assert rows["A+"] == ["T91", "32.07", "28.29", "0.9000", "0.250", "T91"]
    assert rows["VDSR"] == ["", "", "28.82", "", "", "T91 and BSD200"]
    _, summary = report("benchmark", "test=b100 methods=[aplus] round_result=false")
    assert "ublished" not in summary["text"]


def test_the_face_table_gives_the_spread_of_a_gain_over_seeds():
    def psnr(run, image):
        return 30 if run["label"] == "spline" else 32 + run["settings"]["seed"] / 10

    _, summary = report("faces", "methods=[spline,ridge] test=umist-unseen seed=0,1,2", psnr)
    assert summary["tables"][0]["body"][1][2:5] == [
        "32.10 ± 0.10",
        "+2.10 [+2.10, +2.10]",
        "+2.10 ± 0.10",
    ]


def test_captions_mention_only_what_the_table_holds():
    folder, _ = report("table1", "methods=[bicubic,dual] test=set5 metrics=psnr")
    text = (folder / "table.md").read_text() + (folder / "wide.md").read_text()
    assert not any(word in text for word in ("Zeyde", "Gain", "ublished", "SSIM", "seeds"))
    folder, _ = report("faces", "methods=[ridge] test=umist-unseen")
    text = (folder / "table.md").read_text().lower()
    assert not any(word in text for word in ("adaboost", "spline", "gain"))


@pytest.mark.parametrize("exact", [math.inf, 150.0])
def test_an_exact_image_leaves_every_mean_and_is_named(exact):
    def psnr(run, image):
        if image == "1k/face/1k001":
            return exact if run["label"] == "spline" else 60
        return 30 if run["label"] == "spline" else 32

    folder, summary = report("faces", "methods=[spline,ridge] test=umist-unseen", psnr)
    assert [row[2:4] for row in summary["tables"][0]["body"]] == [
        ["30.00", ""],
        ["32.00", "+2.00 [+2.00, +2.00]"],
    ]
    assert all("left out of the means: 1k/face/1k001" in t["caption"] for t in summary["tables"])
    assert pd.read_csv(folder / "psnr.csv")["psnr"].max() == exact


@pytest.mark.parametrize(
    ("experiment", "overrides", "departure"),
    [
        ("table1", "test=set5", "test"),
        ("table1", "test_every=2", "test_every"),
        ("table1", "train=t91", "train"),
        ("table1", "train=table1 seen=table1", "train"),
        ("table1", "degradation.scale=3", "degradation.scale"),
        ("table1", "test_degradation.noise=1", "degradation.noise"),
        ("table1", "degradation.sigma=2 test_degradation.sigma=1", "degradation.sigma"),
        ("table1", "border=0", "border"),
        ("table1", "dual.projection=true", "dual.projection"),
        ("faces", "dataset=orl", "test"),
        ("faces", "test=umist-seen", "test"),
        ("faces", "degradation.order=blur-first", "degradation.order"),
        ("beyond", "train=demo-train", "train"),
    ],
)
def test_a_claim_is_judged_only_on_its_own_protocol(experiment, overrides, departure):
    _, summary = report(experiment, overrides)
    assert summary["claims"] == []
    assert departure in summary["departures"]


def test_on_their_own_protocol_claims_are_judged_at_any_seed():
    folder, summary = report("table1", "seed=3")
    assert (len(summary["claims"]), summary["departures"]) == (3, [])
    scores = pd.read_csv(folder / "psnr.csv").set_index(["method", "image"])
    assert scores["published_psnr"]["dual", "Lena"] == 34.96
    folder, _ = report("table1", "border=0")
    assert pd.read_csv(folder / "psnr.csv")["published_psnr"].isna().all()
