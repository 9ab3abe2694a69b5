import subprocess
import sys

import pytest
import yaml
from helpers import ROOT, copy_project, image_folder
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from patchsr import InputError
from patchsr.experiment import overrides
from patchsr.experiment.keys import imported_closure
from patchsr.experiment.plan import TARGETS, Plan
from patchsr.methods import method_names


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def outputs(target="table1", stage="", root=ROOT, **options):
    jobs = Plan(root, options, [target]).graph.jobs.values()
    return {job.output for job in jobs if job.module.endswith(stage)}


def kinds(paths):
    """Stage and method of each job in the store."""
    return sorted(
        path.removeprefix("results/store/").rpartition("-")[0]
        for path in paths
        if "/store/" in path
    )


@pytest.mark.parametrize("target", TARGETS)
def test_every_target_plans(target):
    assert outputs(target, "train")


def test_a_sweep_trains_only_what_is_new_and_leaves_paper_alone():
    swept = outputs(set="dual.sparsity=2,3,4")
    assert (
        kinds(outputs(stage="train", set="dual.sparsity=2,3,4") - outputs()) == ["train/dual"] * 2
    )
    assert {path.split("/")[1] for path in swept} == {"store", "dual.sparsity-2-3-4"}


def test_beta_and_b_do_not_retrain_and_seeds_do_not_redo_bicubic():
    changed = outputs("faces", set="adaboost.beta=1.2 adaboost.b=2") - outputs("faces")
    assert set(kinds(changed)) == {"infer/adaboost", "score/adaboost"}
    assert {kind.split("/")[1] for kind in kinds(outputs(set="seed=1") - outputs())} == {
        "dual",
        "zeyde",
    }


def test_an_override_reaches_only_the_paper_that_uses_it():
    studies = Plan(ROOT, {"set": "adaboost.rounds=10,20"}, []).studies
    assert (studies["table1"].is_swept, studies["faces"].is_swept) == (False, True)


def test_a_folder_is_keyed_by_its_content(tmp_path):
    image_folder(tmp_path / "my é")
    before = outputs(set="test='my é'")
    (tmp_path / "my é").rename("moved")
    assert kinds(outputs(set="test=moved") - before) == []
    Image.new("L", (40, 40)).save("moved/b.png")
    assert {kind.split("/")[0] for kind in kinds(outputs(set="test=moved") - before)} == {
        "fetch",
        "degrade",
        "infer",
        "score",
    }


def test_an_edit_changes_the_keys_of_exactly_what_depends_on_it(tmp_path):
    root = copy_project(tmp_path / "copy")
    script = (
        "import pathlib; from patchsr.experiment.plan import Plan; print(*(j.output for j in "
        "Plan(pathlib.Path(), {}, []).graph.jobs.values()))"
    )

    def planned():
        return set(
            subprocess.check_output(
                [sys.executable, "-c", script], cwd=root, env={"PYTHONPATH": "src"}, text=True
            ).split()
        )

    before = planned()
    for file, old, new, methods in [
        (
            "src/patchsr/methods/dual.py",
            '"""The image synthesis',
            '# why\n        """Synthesis',
            set(),
        ),
        ("src/patchsr/learning/ksvd.py", "_RARE_USES = 3", "_RARE_USES = 4", {"dual", "zeyde"}),
        (
            "src/patchsr/imaging/bands.py",
            "_MARGIN = 16",
            "_MARGIN = 18",
            {"adaboost", "adaboost-literal"},
        ),
        ("config/method/zeyde.yaml", "iterations: 20", "iterations: 21", {"zeyde"}),
    ]:
        assert old in (root / file).read_text()
        (root / file).write_text((root / file).read_text().replace(old, new))
        after = planned()
        assert set(kinds(after - before)) == {
            f"{s}/{m}" for s in ("train", "infer", "score") for m in methods
        }
        before = after


def test_the_code_key_covers_every_module_that_a_job_loads():
    modules = ["patchsr.experiment.stages.train", "patchsr.methods.adaboost_literal"]
    script = (
        f"import sys, {', '.join(modules)}; print(*(m for m in sys.modules if "
        "m.startswith('patchsr')))"
    )
    assert set(
        subprocess.check_output([sys.executable, "-c", script], text=True).split()
    ) == imported_closure(*modules)


def test_imports_point_one_way():
    layers = ["compute", "imaging learning", "methods datasets", "experiment", "report"]
    for height, layer in enumerate(layers):
        above = " ".join(layers[height + 1 :]).split()
        for folder in layer.split():
            files = (ROOT / "src/patchsr" / folder).glob("*.py")
            reached = imported_closure(*(f"patchsr.{folder}.{file.stem}" for file in files))
            assert not [module for module in reached if (*module.split("."), "")[1] in above]


def test_every_method_has_a_config():
    assert sorted(path.stem for path in (ROOT / "config/method").iterdir()) == sorted(
        method_names()
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"set": "dual.sparsty=2"}, "did you mean 'dual.sparsity'"),
        ({"set": "dual.sparsity=abc"}, "dual.sparsity='abc': should be a valid integer"),
        ({"set": "dual.sparsity=true"}, "should be a valid integer"),
        ({"set": "dual.sparsity=3,0"}, "dual.sparsity=0: should be greater"),
        ({"set": "dual.atoms=[2]"}, "dual.sparsity=3: more than the 2 atoms"),
        ({"set": "dual.atoms=500"}, "should be a list"),
        ({"set": "dual.stride=12"}, "leaves gaps"),
        ({"set": "methods=cascade cascade.branches=[99,99,99]"}, "limit of 2 GiB"),
        ({"set": "degradation.size=4"}, "should be odd"),
        ({"set": "test_degradation.kernel=area"}, "another pixel grid"),
        ({"set": "adaboost.rounds=5"}, "table1 does not use adaboost.rounds"),
        (
            {"set": "methods=dual zeyde.sparsity=2"},
            "does not use zeyde.sparsity; did you mean 'dual.sparsity'",
        ),
        ({"set": "degradation=bicubic degradation.sigma=2"}, "does not use degradation.sigma"),
        ({"set": "methods=[duel]"}, "did you mean 'dual'"),
        ({"set": "test=set55"}, "did you mean 'set5'"),
        ({"set": "+dual.new=1"}, "not added"),
        ({"set": "seed=1 seed=2"}, "set twice"),
        ({"set": "seed=${oc.env:HOME}"}, "not allowed"),
        ({"set": "seed=range(1000000000000)"}, "limit of 1000 points"),
        ({"set": "seed=range(40) dual.iterations=range(1,40)"}, "limit of 1000 points"),
        ({"sets": "seed=1"}, "unknown --config key"),
        ({"name": "../out"}, "use up to 100 letters"),
        ({"name": "reference"}, "reserved"),
        ({"name": "paper", "set": "seed=1"}, "without overrides"),
        ({"preset": "dual-atoms"}, "only for the target ablations"),
    ],
)
def test_a_bad_request_is_refused_in_one_line(options, message):
    with pytest.raises(InputError, match=message) as refusal:
        outputs(**options)
    assert "\n" not in str(refusal.value)


def test_a_typo_inside_a_config_file_is_refused(tmp_path):
    root = copy_project(tmp_path / "copy")
    with (root / "config/method/dual.yaml").open("a") as file:
        file.write("iteration: 3\n")
    with pytest.raises(InputError, match=r"did you mean 'dual\.iterations'"):
        outputs(root=root)


def test_hydras_grammar():
    assert overrides.parse("a=[1, 2],[3]  b=range(0,3) c='x y' d=1, 2,1") == {
        "a": [[1, 2], [3]],
        "b": [0, 1, 2],
        "c": ["x y"],
        "d": [1, 2],
    }
    assert overrides.derived_name("a=[1,2]") != overrides.derived_name("a=1,2")


def test_the_resolved_config_shows_overrides():
    (tree,) = yaml.safe_load(
        Plan(ROOT, {"set": "dataset=orl seed=1,2"}, ["show_config", "faces"]).describe()
    )["faces"]
    assert (tree["train"], tree["sweep"], tree["degradation"]["sigma"]) == (
        "orl-seen",
        {"seed": [1, 2]},
        0.6,
    )


KEYS = [
    "seed",
    "dual.atoms",
    "dual.sparsity",
    "dual",
    "methods",
    "test",
    "border",
    "degradation",
    "degradation.kernel",
    "test_degradation.noise",
    "variants",
    "~seed",
    "a@b",
    "",
]
PIECES = [
    *"[]{}(),:'\" =\\$*.-",
    "1",
    "0",
    "1e999",
    "nan",
    "null",
    "dual",
    "range(",
    "range(2)",
    "choice(",
    "glob(*)",
    "interval(1,2)",
    "[1]",
    "{a:1}",
    "é",
]


@settings(max_examples=120)
@given(st.sampled_from(KEYS), st.lists(st.sampled_from(PIECES), max_size=4))
def test_any_text_gives_a_plan_or_a_clear_error(key, pieces):
    try:
        planned = outputs(set=f"{key}={''.join(pieces)}")
    except InputError as error:
        assert "\n" not in str(error)  # noqa: PT017
    else:
        assert all(path.startswith("results/") and "/../" not in path for path in planned)
