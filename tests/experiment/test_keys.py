"""A key changes with all that can change a result, and with nothing else."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, image_folder, kinds, outputs
from PIL import Image

from patchsr.store.keys import imported

LIST_OUTPUTS = """
import pathlib, sys
from patchsr.experiment.request import Request
request = Request(pathlib.Path.cwd(), [{"set": sys.argv[1], "name": "x"}])
plans = [request.plan("x", name) for name in request.add_target("all")]
print(*(file for plan in plans for run in plan.record["runs"] for file in run["files"].values()))
"""


def python(*arguments, path="src"):
    environment = os.environ | {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.check_output([sys.executable, "-c", *arguments], env=environment, text=True)


def edit(path, old, new):
    assert old in Path(path).read_text()
    Path(path).write_text(Path(path).read_text().replace(old, new))


def retrained(before, after):
    return {
        kind[6:].split("-hr049")[0].split("-umist")[0]
        for kind in kinds(after - before)
        if kind[:5] == "train"
    }


@pytest.mark.usefixtures("elsewhere")
def test_a_folder_is_keyed_by_its_content(tmp_path):
    image_folder(tmp_path / "here/my é")
    before = outputs(set="test='here/my é'")
    (tmp_path / "here").rename("there")
    assert outputs(set="test='there/my é'") == before
    Image.new("L", (40, 40)).save("there/my é/b.png")
    changed = kinds(outputs(set="test='there/my é'") - before)
    assert {kind.split("/")[0] for kind in changed} == {"fetch", "degrade", "infer", "score"}


@pytest.mark.usefixtures("project")
def test_an_edit_changes_the_keys_of_exactly_what_depends_on_it():
    before = set(python(LIST_OUTPUTS, "").split())
    for file, old, new, methods in [
        ("methods/dual.py", '"""The image synthesis', '# why\n        """Synthesis', set()),
        ("learning/ksvd.py", "_RARE_USES = 3", "_RARE_USES = 4", {"dual", "zeyde"}),
        ("imaging/bands.py", "_MARGIN = 16", "_MARGIN = 18", {"adaboost", "adaboost-literal"}),
    ]:
        edit(f"src/patchsr/{file}", old, new)
        after = set(python(LIST_OUTPUTS, "").split())
        assert retrained(before, after) == methods
        assert (after == before) == (not methods)
        before = after


def test_keys_follow_library_versions_and_a_users_own_package(project):
    site = project / "site-packages"
    for path, text in {
        "site-packages/scipy-1.dist-info/METADATA": "Name: scipy\nVersion: 1\n",
        "site-packages/their_tools-1.dist-info/METADATA": "Name: their-tools\nVersion: 1\n",
        "site-packages/their_tools-1.dist-info/RECORD": "theirs.py,,\n",
        "site-packages/theirs.py": "",
        "own/mine/__init__.py": "",
        "own/mine/front.py": "from .deep import GAIN\n",
        "own/mine/deep.py": "GAIN = 1\n",
    }.items():
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        (project / path).write_text(text)
    edit(
        "src/patchsr/methods/zeyde.py",
        "from patchsr.parameters",
        "import mine.front, theirs\nfrom patchsr.parameters",
    )

    def planned():
        return set(python(LIST_OUTPUTS, "methods=[zeyde,dual]", path=f"src:own:{site}").split())

    before = planned()
    for path, methods in [
        ("own/mine/deep.py", {"zeyde"}),
        (site / "their_tools-1.dist-info/METADATA", {"zeyde"}),
        (site / "scipy-1.dist-info/METADATA", {"zeyde", "dual"}),
    ]:
        edit(path, "1", "2")
        after = planned()
        assert retrained(before, after) == methods
        before = after


def test_the_code_key_covers_every_module_that_a_job_loads():
    script = ROOT / "workflow/scripts/train.py"
    imports = [line for line in script.read_text().splitlines() if line.startswith("from")]
    listing = "print(*(m.__file__ for n, m in sys.modules.items() if n.startswith('patchsr')))"
    loaded = python(";".join([*imports, "import sys, patchsr.methods.adaboost_literal", listing]))
    keyed, _ = imported(script, "patchsr.methods.adaboost_literal")
    assert {path.name for path in set(map(Path, loaded.split())) - keyed} == {
        "errors.py",
        "plugins.py",
        "progress.py",
        "running.py",
    }


def test_imports_point_one_way():
    layers = [
        "compute",
        "imaging learning",
        "methods datasets store",
        "outside",
        "experiment",
        "report",
    ]
    for height, layer in enumerate(layers):
        above = " ".join(layers[height + 1 :]).split()
        for folder in layer.split():
            reached, _ = imported(*(ROOT / "src/patchsr" / folder).glob("*.py"))
            assert not [path for path in reached if path.parent.name in above]
