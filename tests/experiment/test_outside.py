"""Anyone's method as a row: from a package, a folder, a network or a saved model."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pandas as pd
import pytest
from helpers import image_folder, kinds, outputs, plans, runs, snakemake
from PIL import Image, ImageColor
from skimage import data

import patchsr
from patchsr.cli import main
from patchsr.methods._base import Method
from patchsr.outside.matching import find_outputs
from patchsr.parameters import parameters

pytestmark = pytest.mark.usefixtures("elsewhere")
STANDARD = "test=images degradation=bicubic colour=luma round_result=true border=scale report=plain"

PROJECT = """
[build-system]
requires = []
build-backend = "hatchling.build"
[project]
name = "my-sr"
version = "1"
entry-points."patchsr.methods".brighter = "my_sr:Brighter"
entry-points."patchsr.metrics".mae = "my_sr:mae"
"""
PACKAGE = """
import operator
import numpy as np
from patchsr.imaging.metrics import metric
from patchsr.methods._base import Method
from patchsr.parameters import parameters

@parameters
class Brighter(Method):
    amount: int = 3
    learns = False

    def restorer(self, arrays, degradation):
        return lambda low: degradation.bicubic(low) + self.amount * 1

@metric("MAE", 2, merit=operator.neg)
def mae(truth, estimate):
    return np.abs(truth - estimate).mean()
"""


def network(path, channels=1, scale=2, alignment="half_pixel"):
    """Bicubic interpolation, which borders apart is our own."""
    text = f"""
    <ir_version: 8, opset_import: ["": 17]>
    enlarge (float[1, {channels}, H, W] low) => (float[1, {channels}, A, B] high) {{
        scales = Constant <value = float[4] {{1, 1, {scale}, {scale}}}> ()
        high = Resize <mode = "cubic", cubic_coeff_a = -0.5,
            coordinate_transformation_mode = "{alignment}"> (low, , scales)
    }}"""
    onnx.save(onnx.parser.parse_model(text), path)


def pillows_outputs(folder, scale=2, suffix="_x2_theirs"):
    Path(folder).mkdir(parents=True)
    for path in Path("images").iterdir():
        image = Image.open(path)
        low = image.resize((96 // scale,) * 2, Image.Resampling.BICUBIC)
        low.resize(image.size, Image.Resampling.BICUBIC).save(f"{folder}/{path.stem}{suffix}.png")


@pytest.fixture(autouse=True)
def images(tmp_path):
    return image_folder(tmp_path / "images", picture=data.chelsea)


def means(folder, column="psnr"):
    return pd.read_csv(folder / "results/x/table1/psnr.csv").groupby("method")[column].mean()


def test_a_package_adds_a_method_and_a_metric_and_an_edit_reruns_it(tmp_path):
    (tmp_path / "source/my_sr").mkdir(parents=True)
    (tmp_path / "source/pyproject.toml").write_text(PROJECT)
    (tmp_path / "source/my_sr/__init__.py").write_text(PACKAGE)
    site = tmp_path / "site-packages"
    install = (
        "install",
        "--quiet",
        "--no-index",
        "--no-build-isolation",
        "--target",
        site,
        "./source",
    )
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    overrides = (
        f"set={STANDARD} methods=[bicubic,brighter] brighter.amount=2 metrics=[psnr,bias,mae]"
    )
    request = "results/x/table1/wide.md", "--config", overrides

    snakemake(tmp_path, *request, PYTHONPATH=str(site))
    assert np.ptp(means(tmp_path, "bias")) == pytest.approx(2, abs=0.01)
    assert f"**{means(tmp_path, 'mae')['bicubic']:.2f}**" in (tmp_path / request[0]).read_text()
    (site / "my_sr/__init__.py").write_text(PACKAGE.replace("* 1", "* 3.0"))
    snakemake(tmp_path, *request, PYTHONPATH=str(site))
    assert np.ptp(means(tmp_path, "bias")) == pytest.approx(6, abs=0.01)

    def command(*words):
        script = "import sys, patchsr.cli; sys.exit(patchsr.cli.main())"
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output(
            [sys.executable, "-c", script, *words], env=environment, text=True
        )

    command("train", "brighter", "images", "-o", "m.npz")
    assert "model MAE" in command("evaluate", "images", "-m", "m.npz", "--metrics", "mae")
    with pytest.raises(patchsr.InputError, match="unknown method 'brighter'"):
        patchsr.load("m.npz")


def test_train_takes_a_method_object_that_is_registered_nowhere():
    @parameters
    class Dual(Method):
        def restorer(self, arrays, degradation):
            return lambda low: low.repeat(2, 0).repeat(2, 1)

    model = patchsr.train(Dual(), [])
    np.testing.assert_array_equal(model.upscale(data.text())[::2, 1::2], data.text())
    with pytest.raises(patchsr.InputError, match="register this one"):
        model.save("m.npz")


def test_four_ways_to_bring_bicubic_agree_with_ours(tmp_path):
    network("grey.onnx")
    network("rgb.onnx", 3)
    pillows_outputs("theirs/x2")
    patchsr.train("bicubic", []).save("bicubic.npz")
    rows = "bicubic,grey.onnx,rgb.onnx,theirs/,bicubic.npz,shipped"
    snakemake(
        tmp_path,
        "table1",
        "--config",
        f"set={STANDARD} methods=[{rows}] metrics=[psnr,time]",
        "name=x",
    )
    gains = means(tmp_path) - means(tmp_path)["bicubic"]
    assert gains.pop("shipped") > 0.1
    assert gains.pop("theirs") == pytest.approx(0, abs=0.1)  # Pillow rounds what it reduces.
    assert gains.to_dict() == pytest.approx(
        dict.fromkeys(["bicubic", "grey", "rgb", "bicubic.npz"], 0), abs=0.02
    )
    assert means(tmp_path, "time").isna().to_dict() == {
        row: row == "theirs" for row in means(tmp_path).index
    }


def test_a_folder_alone_is_plotted_though_it_has_no_time(tmp_path):
    pillows_outputs("theirs")
    request = f"set={STANDARD.replace('plain', 'benchmark')} methods=[theirs/]"
    snakemake(tmp_path, "results/x/table1/psnr_time.png", "--config", request, "name=x")
    picture = np.asarray(Image.open("results/x/table1/psnr_time.png").convert("RGB"))
    assert (picture == ImageColor.getrgb("#1f77b4")).all(axis=2).sum(axis=1).max() > 400


def test_each_kind_is_keyed_by_its_content():
    network("net.onnx")
    pillows_outputs("theirs")
    patchsr.train("bicubic", []).save("my.npz")
    request = {"set": f"{STANDARD} methods=[net.onnx,theirs/,my.npz]"}
    for row, change in [
        ("onnx_net", lambda: network("net.onnx", 3)),
        ("folder_theirs", lambda: Image.new("L", (96, 96)).save("theirs/a_x2_theirs.png")),
        ("model_my", lambda: patchsr.train("spline", []).save("my.npz")),
    ]:
        before = outputs(**request)
        change()
        assert kinds(outputs(**request) - before) == [
            f"{rule}/{row}-images-x2" for rule in ("outside", "score")
        ]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("methods=[gone/]", "gone/: no such folder"),
        ("methods=[theirs]", "for the folder, write theirs/"),
        ("methods=[part/]", "the output for b.png at x2 is missing"),
        ("methods=[theirs/] degradation.scale=2,4", "would serve two scales"),
        ("methods=[my.npz] degradation.scale=3", "my: has scale 2, not 3"),
        ("methods=[shipped] degradation.kernel=gaussian", "0.5 pixels off"),
        ("methods=[theirs/,part/../theirs/]", "would share a label"),
    ],
)
def test_what_cannot_be_scored_is_refused_before_any_job(overrides, message):
    pillows_outputs("theirs", suffix="")
    image_folder(Path("part"), ["a.png"])
    patchsr.train("bicubic", []).save("my.npz")
    with pytest.raises(patchsr.InputError, match=message):
        plans(set=f"{STANDARD} {overrides}")


def test_files_are_matched_by_name_and_scale():
    for name in "a_x2.png", "a_x4.png", "a_1_x2.png", "bx2.PNG", "c.jpg", "c.png":
        Path("out/Set5").mkdir(parents=True, exist_ok=True)
        Path("out/Set5", name).touch()
    found = find_outputs(Path("out"), "set5", 2, ["a", "a_1", "b.bmp", "c.png"])
    assert [Path(file).name for file in found.values()] == [
        "a_x2.png",
        "a_1_x2.png",
        "bx2.PNG",
        "c.png",
    ]
    with pytest.raises(patchsr.InputError, match=r"could be c\.jpg or c\.png"):
        find_outputs(Path("out"), "set5", 2, ["c"])


def test_evaluate_compares_several_and_refuses_shifts_and_wrong_sizes(capsys):
    def evaluate(*rows, code=0):
        assert main(["evaluate", "images", *(word for row in rows for word in ("-m", row))]) == code
        return "".join(capsys.readouterr())

    network("net.onnx")
    pillows_outputs("theirs")
    _, head, *_, mean, _, _, _ = evaluate("shipped", "net.onnx", "theirs").splitlines()
    assert head.split()[1:9:2] == ["bicubic", "shipped", "net", "theirs"]
    bicubic, shipped, net, theirs = map(float, mean.split()[1:5])
    assert shipped > bicubic + 0.1
    assert [net, theirs] == pytest.approx([bicubic] * 2, abs=0.1)

    network("corner.onnx", alignment="asymmetric")
    assert "corner: its outputs lie -0.5 pixels right and -0.5 down" in evaluate(
        "corner.onnx", code=1
    )
    network("x3.onnx", scale=3)
    assert "gives 144x144 pixels for images/a.png, which has 96x96" in evaluate("x3.onnx", code=1)
    Image.new("L", (100, 96)).save("theirs/b_x2_theirs.png")
    assert "gives 100x96 pixels" in evaluate("theirs", code=1)
    Path("bad.onnx").write_text("text")
    assert "not a network" in evaluate("bad.onnx", code=1)


def test_one_dictionary_serves_all_and_beyond_reuses_the_benchmark(project):
    benchmark = runs("benchmark", root=project)
    dictionaries = {run["files"]["model"] for run in benchmark if run["method"] == "zeyde"}
    assert {run["files"]["base"] for run in benchmark if "base" in run["files"]} == dictionaries
    assert outputs("standard", root=project) <= outputs("benchmark", root=project)
    assert {run["dataset"] for run in benchmark if run["method"] == "scsr"} == {"set5", "set14"}
    assert not any("b100" in kind for kind in kinds(outputs("beyond", root=project)))
