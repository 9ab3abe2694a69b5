"""The workflow on a cluster, from Python, as a module, and in the manual's examples."""

import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import yaml
from helpers import ROOT, copy_project, image_folder, snakemake
from PIL import Image
from skimage import data

API = """
import sys
from pathlib import Path
from snakemake.api import SnakemakeApi
from snakemake.settings.types import ConfigSettings, DAGSettings, ResourceSettings

config = {"test": "images", "methods": ["bicubic"], "degradation": {"scale": 3}, "name": "api"}
with SnakemakeApi() as api:
    workflow = api.workflow(ResourceSettings(), ConfigSettings(config), snakefile=Path(sys.argv[1]))
    workflow.dag(DAGSettings(targets={"results/api/table1/psnr.csv"})).execute_workflow()
"""
MODULE = """
module sr:
    snakefile: "{root}/Snakefile"
    config: {{"set": "test=images methods=spline report=plain", "name": "outer"}}

use rule * from sr as sr_*

rule mine:
    input: rules.sr_table1.input
    default_target: True
"""


def write_files_of(page, root):
    text = (ROOT / "docs" / page).read_text()
    for name, content in re.findall(
        r"`([\w/.]+)`:\n\n```(?:python|yaml)\n(.*?)```", text, re.DOTALL
    ):
        (root / name).write_text(content)
    return text


def test_the_python_api(tmp_path):
    image_folder(tmp_path / "images")
    subprocess.run([sys.executable, "-c", API, ROOT / "Snakefile"], cwd=tmp_path, check=True)
    assert pd.read_csv(tmp_path / "results/api/table1/psnr.csv")["scale"].tolist() == [3, 3]


def test_as_a_module(tmp_path):
    image_folder(tmp_path / "images")
    (tmp_path / "Snakefile").write_text(MODULE.format(root=ROOT))
    snakemake(tmp_path, "--cores", "2", root=tmp_path)
    assert set(pd.read_csv(tmp_path / "results/outer/psnr.csv")["method"]) == {"spline"}


def test_on_a_cluster_jobs_get_their_threads_are_retried_and_survive_edits(tmp_path):
    root = copy_project(tmp_path)
    image_folder(root / "training")
    (root / "large").mkdir()
    Image.fromarray(np.tile(data.camera(), (4, 4))).save(root / "large/a.png")
    # The Slurm profile, with a scheduler that loses the first inference job.
    profile = yaml.safe_load((root / "profiles/slurm/config.yaml").read_text())
    profile |= {
        "executor": "cluster-generic",
        "cluster-generic-submit-cmd": f"{root}/submit {{rule}} {{threads}} {{resources.mem_mb}}",
        "seconds-between-status-checks": 1,
    }
    (root / "profiles/slurm/config.yaml").write_text(yaml.safe_dump(profile))
    (root / "submit").write_text(
        "#!/bin/sh\necho 'broken: [' > config/experiment/table1.yaml\n"
        "if [ $1 = infer ] && ! grep -q infer submitted; then "
        'sed -i "s/ -m snakemake / -m lost /" $4; fi\n'
        'echo $1 $2 $3 >> submitted\nsh "$4" >> cluster.log 2>&1 &\necho $!\n'
    )
    (root / "submit").chmod(0o755)
    overrides = "set=train=training test='large' methods=dual dual.atoms=[24]"
    target = "results/mine/table1/psnr.csv"
    snakemake(root, target, "--profile", "profiles/slurm", "--config", overrides, root=root)

    submitted = [line.split() for line in (root / "submitted").read_text().splitlines()]
    threads = {rule: count for rule, count, _ in submitted}
    assert threads == {"degrade": "1", "train": "1", "infer": "8", "score": "8"}
    first, second = (int(memory) for rule, _, memory in submitted if rule == "infer")
    assert second == 2 * first
    assert pd.read_csv(root / target)["psnr"].item() > 25


def test_following_the_page_on_a_study_of_your_own(tmp_path):
    root = copy_project(tmp_path)
    page = write_files_of("experiments.md", root)
    assert len((root / "config/experiment/mine.yaml").read_text().splitlines()) < 15
    # Small folders take the place of the public datasets, which would have to be fetched.
    for k, name in enumerate(("t91", "set5", "set14")):
        image_folder(root / "local" / name, left=100 * k, picture=data.astronaut)
        (root / f"config/dataset/{name}.yaml").write_text(f"source: local/{name}")
    image_folder(root / "my_photos")
    (root / "config/method/dual.yaml").write_text("atoms: [24, 24]")
    assert "./run snakemake mine\n" in page
    snakemake(root, "mine", root=root)
    scores = pd.read_csv(root / "results/paper/mine/psnr.csv")
    means = scores.groupby(["dataset", "scale", "method"])["psnr"].mean()
    assert len(means) == 3 * 3 * 2
    wide = (root / "results/paper/mine/wide.md").read_text()
    assert all(f"{mean:.2f}" in wide for mean in means)
    assert "patch_size: 7" in (root / "results/paper/index.html").read_text()


def test_following_the_page_on_adding_a_method_and_a_dataset(tmp_path):
    root = copy_project(tmp_path, source=True)
    page = write_files_of("extending.md", root)
    image_folder(root / "scans", ["page1.png", "page2.png", "cover.png"])
    overrides = re.search(r'--config set="(.*?)" name=sharpen', page)[1]
    snakemake(root, "results/sharpen/table1/psnr.csv", "--config", f"set={overrides}", root=root)
    scores = pd.read_csv(root / "results/sharpen/table1/psnr.csv").groupby("method")["psnr"]
    assert scores.size().tolist() == [2, 2]
    assert scores.mean()["sharpen"] > scores.mean()["bicubic"] + 1

    shutil.copytree(ROOT / "tests", root / "tests")
    contract = "-m", "pytest", "-q", "tests/methods/test_contract.py", "-k", "sharpen"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(["src", "tests"])}
    subprocess.run([sys.executable, *contract], cwd=root, env=environment, check=True)
