"""Every way of giving a setting either takes effect or is refused."""

import pytest
import yaml
from helpers import ROOT, image_folder, kinds, outputs, plans, runs, write_experiment
from hypothesis import given, settings
from hypothesis import strategies as st

from patchsr import InputError
from patchsr.experiment import overrides
from patchsr.experiment.configs import option_names
from patchsr.experiment.request import Request

pytestmark = pytest.mark.usefixtures("elsewhere")


def values(key, found):
    return [run["settings"].get(key) for run in found]


def append(path, text):
    with path.open("a") as file:
        file.write(text)


def test_every_file_of_the_project_plans():
    request = Request(ROOT)
    for target in option_names(ROOT / "config/experiment"):
        for experiment in request.add_target(target):
            assert request.plan("paper", experiment).record["runs"]


def test_each_layer_wins_over_the_one_before(project):
    def patch_size(*layers, **command_line):
        (run,) = runs("mine", *layers, root=project, **command_line)
        return run["settings"]["dual.patch_size"]

    write_experiment(project, "mine", "methods: [dual]")
    (project / "config/method/dual.yaml").write_text("patch_size: 4")
    assert patch_size() == 4
    append(project / "config/config.yaml", "dual: {patch_size: 5}")
    assert patch_size() == 5
    write_experiment(project, "mine", "methods: [dual]\ndual: {patch_size: 6}")
    assert patch_size() == 6
    assert patch_size({"dual": {"patch_size": 7}}) == 7
    assert patch_size({"dual": {"patch_size": 7}}, set="dual.patch_size=8") == 8
    assert patch_size({"set": "dual.patch_size=7"}, set="seed=1") == 7


def test_shared_keys_take_effect_or_are_said_to_yield(project):
    shared = "methods: [spline]\nborder: 3\ndegradation: {sigma: 1.5, noise: 1}\n"
    append(project / "config/config.yaml", shared)
    write_experiment(project, "mine", "title: Mine")
    (run,) = runs("mine", root=project)
    assert (run["label"], run["settings"]["border"]) == ("spline", 3)
    assert run["settings"]["degradation.sigma"] == 1.5
    assert set(values("degradation.noise", runs("faces", root=project))) == {1}
    notices = " ".join(Request(project).notices("faces"))
    assert all(f"its own {key}," in notices for key in ("methods", "border", "degradation.sigma"))
    assert not list(Request(project).notices("mine"))


@pytest.mark.parametrize(
    "layer",
    [
        {"set": ["dual.patch_size=7", "seed=1,2"]},
        {"set": ["dual.patch_size=7", "seed=1", "2"]},
        {"dual": {"patch_size": 7}, "sweep": {"seed": [1, 2]}},
        {"dual": {"patch_size": "7"}, "seed": "1,2"},
        {"dual.patch_size": 7, "set": "seed=1,2"},
    ],
)
def test_all_spellings_give_the_same_run_under_the_same_name(layer):
    text = {"set": "dual.patch_size=7 seed=1,2"}
    assert plans("table1", layer)["table1"].key == plans("table1", text)["table1"].key
    assert Request(ROOT, [layer]).name == Request(ROOT, [text]).name == "dual.patch_size-7_seed-1-2"


def test_a_sweep_trains_only_what_is_new():
    new = outputs(set="dual.sparsity=2,3,4") - outputs(set="dual.sparsity=3")
    assert [kind for kind in kinds(new) if kind.startswith("train")] == ["train/dual-hr049-x2"] * 2


def test_beta_and_b_do_not_retrain_and_seeds_do_not_redo_bicubic():
    changed = outputs("faces", set="adaboost.beta=1.2 adaboost.b=2") - outputs("faces")
    assert {kind.partition("-")[0] for kind in kinds(changed)} == {
        "infer/adaboost",
        "score/adaboost",
    }
    reseeded = kinds(outputs(set="seed=11") - outputs(set="seed=12"))
    assert {kind.split("/")[1].partition("-")[0] for kind in reseeded} == {"dual", "zeyde"}


def test_an_override_reaches_only_the_paper_that_uses_it():
    found = plans("all", set="adaboost.rounds=10,20")
    assert [plan.record["report"] for plan in found.values()] == ["table1", "plain"]
    assert [plan.record["overrides"] for plan in found.values()] == ["", "adaboost.rounds=10,20"]


def test_a_row_that_fixes_a_key_is_run_once_and_says_its_value():
    found = runs("faces", set="methods=[adaboost,adaboost-b1.1] test=umist-unseen adaboost.b=0,5")
    labelled = zip((run["label"] for run in found), values("adaboost.b", found), strict=True)
    assert sorted(labelled) == [("adaboost", 0), ("adaboost", 5), ("adaboost-b1.1", 1.1)]


def test_train_reaches_rows_that_have_their_own_data():
    assert set(values("train", runs("beyond"))) == {None, "hr049", "t91", "umist-seen"}
    assert set(values("train", runs("beyond", set="train=demo-train"))) == {None, "demo-train"}


def test_an_override_replaces_the_files_sweep_and_interpolations_follow():
    found = runs("standard", set="degradation.scale=3 methods=dual test=set5")
    assert values("dual.patch_size", found) == [9]


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("table1", {"set": "dual.sparsty=2"}, "did you mean 'dual.sparsity'"),
        ("table1", {"set": "dual.sparsity=abc"}, "dual.sparsity='abc': should be a valid integer"),
        ("table1", {"set": "dual.sparsity=true"}, "should be a valid integer"),
        ("table1", {"set": "dual.sparsity=3,0"}, "dual.sparsity=0: should be greater"),
        ("table1", {"set": "dual.atoms=[2] dual.sparsity=3"}, "more than the 2 atoms"),
        ("table1", {"set": "dual.atoms=500"}, "should be a list"),
        ("table1", {"set": "dual.stride=32"}, "leaves gaps"),
        ("table1", {"set": "methods=cascade cascade.branches=[99,99,99]"}, "limit of 2 GiB"),
        ("table1", {"set": "degradation.size=4"}, "should be odd"),
        ("table1", {"set": "test_degradation.kernel=area"}, "another pixel grid"),
        ("table1", {"set": "test_degradation.scale=3"}, "unknown key"),
        ("table1", {"set": "adaboost.rounds=5"}, "table1 does not use adaboost.rounds"),
        ("table1", {"set": "methods=dual zeyde.sparsity=2"}, "does not use zeyde.sparsity; did"),
        ("table1", {"set": "degradation=bicubic degradation.sigma=2"}, "not use degradation.sigma"),
        ("table1", {"set": "dataset=orl"}, "does not use dataset"),
        ("table1", {"set": "labels.duel=Ours"}, "does not use labels.duel"),
        ("faces", {"set": "dataset=orl train=hr049 test=set5 seen=[]"}, "does not use dataset"),
        ("faces", {"set": "adaboost-literal.pairs=3"}, "does not use adaboost-literal.pairs"),
        ("faces", {"set": "methods=[adaboost-b1.1] adaboost.b=0,5"}, "does not use adaboost.b"),
        ("faces", {"set": "train=umist-unseen"}, "is also in train=umist-unseen"),
        ("table1", {"set": "train=t91 test=t91-validation"}, "declare it with seen=t91-validation"),
        ("table1", {"set": "methods=[duel]"}, "did you mean 'dual'"),
        ("table1", {"set": "methods=[xyz]"}, "choose from .*bicubic, "),
        ("table1", {"set": "test=set55"}, "did you mean 'set5'"),
        ("table1", {"set": "metrics=[psnr,sim]"}, "did you mean 'ssim'"),
        ("table1", {"set": "crops=[Lenna]"}, "did you mean 'Lena'"),
        ("table1", {"set": "crops=[{image:Lena,left:3}]"}, "both left and top"),
        ("table1", {"set": "title=a,b"}, "cannot be swept"),
        ("table1", {"set": "+dual.new=1"}, "not added"),
        ("table1", {"set": "seed=1 seed=2"}, "set twice"),
        ("table1", {"set": "seed=1", "seed": 2}, "set twice"),
        ("table1", {"set": "seed=${oc.env:HOME}"}, "not allowed"),
        ("table1", {"set": "seed=range(1000000000000)"}, "limit of 1000 points"),
        ("table1", {"set": "seed=range(40) dual.iterations=range(1,40)"}, "limit of 1000 points"),
        ("table1", {"sweep": {"seed": 3}}, "a sweep needs a list"),
        ("table1", {"sets": "seed=1"}, "unknown key 'sets'"),
        ("table1", {"name": "../out"}, "use up to 100 letters"),
        ("table1", {"name": "Reference"}, "reserved"),
        ("table1", {"name": 1.1}, "put it in quotes"),
        ("table1", {"name": "paper", "set": "seed=1"}, "without overrides"),
        ("table1", {"preset": "dual-atoms"}, "only for the target ablations"),
        ("ablations", {"preset": "dual-atom"}, "did you mean 'dual-atoms'"),
    ],
)
def test_a_bad_request_is_refused_in_one_line(target, options, message):
    with pytest.raises(InputError, match=message) as refusal:
        plans(target, **options)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("method/dual", "iteration: 3", r"did you mean 'dual\.iterations'"),
        ("method/duel", "iterations: 3", "did you mean 'dual'"),
        ("config", "boarder: 3", "did you mean 'border'"),
        ("config", "degradation: bicubic", "override /degradation: bicubic"),
        ("ablation/old", "title: Old", "is not read"),
        ("experiment/mine", "degradation: bicubic", "override /degradation: bicubic"),
        ("experiment/mine", "zeyde: {sparsity: 2}", "no row uses zeyde.sparsity"),
        ("experiment/mine", "sweep: {zeyde.sparsity: [1, 2]}", "no row uses zeyde.sparsity"),
        ("experiment/mine", "sweep: {dual.sparsty: [1, 2]}", "did you mean"),
        ("experiment/mine", "dual: 3", "dual"),
        ("experiment/mine", "title: [", "mine.yaml: while parsing"),
        ("experiment/mine", "defaults: [missing]", "missing"),
        ("experiment/mine", "train: ${nothing}", "nothing"),
        ("experiment/mine", "experiments: [mine]", "lists itself"),
        ("experiment/mine", "experiments: [table1]\nseed: 1", "unknown key"),
        (
            "experiment/mine",
            "methods: [a]\nvariants: [{name: a, method: dual, set: zeyde.sparsity=1}]",
            "the row a",
        ),
    ],
)
def test_a_mistake_in_a_file_is_refused_in_one_line(project, file, text, message):
    write_experiment(project, "mine", "")
    (project / "config" / file).parent.mkdir(exist_ok=True)
    append(project / f"config/{file}.yaml", text)
    with pytest.raises(InputError, match=message) as refusal:
        plans("mine", root=project)
    assert "\n" not in str(refusal.value)


def test_an_overlap_is_found_under_any_name_and_can_be_declared(tmp_path):
    image_folder(tmp_path / "first", ["a.png"])
    image_folder(tmp_path / "second", ["renamed.png", "b.png"])
    with pytest.raises(InputError, match=r"renamed\.png of test=second is also in train=first"):
        plans(set="train=first test=second")
    assert all(run["seen"] for run in runs(set="train=first test=second seen=second"))


def test_hydras_grammar():
    assert overrides.read("a=[1, 2],[3]  b=range(0,3) c='x y' d=1, 2,1 e='é','1'") == {
        "a": [[1, 2], [3]],
        "b": [0, 1, 2],
        "c": ["x y"],
        "d": [1, 2],
        "e": ["é", "1"],
    }
    assert overrides.derived_name("a=[1,2]") != overrides.derived_name("a=1,2")


def test_the_resolved_config_shows_overrides():
    request = Request(ROOT, [{"set": "dataset=orl seed=1,2"}])
    request.add_target("faces")
    (tree,) = yaml.safe_load(request.describe())["faces"]
    assert (tree["train"], tree["sweep"]) == ("orl-seen", {"seed": [1, 2]})


KEYS = [
    *("seed", "dual.atoms", "dual.sparsity", "dual", "methods", "test", "border", "degradation"),
    *("degradation.kernel", "test_degradation.noise", "crops", "variants", "labels", "metrics"),
    *("~seed", "a@b", ""),
]
PIECES = [
    *"[]{}(),:'\" =\\$*.-",
    *("1", "0", "1e999", "nan", "null", "???", "dual", "range(", "range(2)", "choice(", "glob(*)"),
    *("interval(1,2)", "[1]", "{a:1}", "é"),
]


@settings(max_examples=120)
@given(st.sampled_from(KEYS), st.lists(st.sampled_from(PIECES), max_size=4))
def test_any_text_gives_a_plan_or_a_clear_error(key, pieces):
    try:
        planned = outputs(set=f"{key}={''.join(pieces)}")
    except InputError as error:
        assert "\n" not in str(error)  # noqa: PT017
    else:
        assert all(path.startswith("results/store/") and "/../" not in path for path in planned)
