import os
import subprocess
import sys

import numpy as np
import pytest
from helpers import image_folder
from PIL import Image, ImageOps
from skimage import data

import patchsr
from patchsr.cli import main
from patchsr.imaging.folders import find_images
from patchsr.imaging.reading import read_picture


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in a folder that holds in/a.png and in/b.png."""
    monkeypatch.chdir(tmp_path)
    image_folder(tmp_path / "in")

    def command(*words, code=0):
        assert main([str(word) for word in words]) == code
        printed = capsys.readouterr()
        return printed.err.splitlines() if code else printed.out

    return command


def test_help_loads_nothing_heavy():
    script = "import sys, patchsr.cli as c; c.make_parser().format_help(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "numba", "pydantic"} & set(loaded)


def test_parallel_first_runs_leave_a_sound_compile_cache(run, tmp_path):
    def start(name):
        script = "import sys, patchsr.cli; sys.exit(patchsr.cli.main())"
        command = [sys.executable, "-c", script, "upscale", "in/a.png", "-o", f"{name}.png"]
        cache = {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "NUMBA_DEBUG_CACHE": "1"}
        return subprocess.Popen(command, env=os.environ | cache, stdout=subprocess.PIPE, text=True)

    racing = [start(name) for name in "abc"]
    assert "data saved" in "".join(process.communicate()[0] for process in racing)
    assert "data saved" not in start("d").communicate()[0]
    assert len({(tmp_path / f"{name}.png").read_bytes() for name in "abcd"}) == 1


def test_a_file_gives_what_the_library_gives(run, tmp_path):
    run("upscale", "in/a.png", "-o", "big.png", "--scale", 3)
    expected = patchsr.upscale(np.array(Image.open("in/a.png")), 3)
    np.testing.assert_array_equal(np.array(Image.open("big.png")), expected)
    run("upscale", "in/a.png")
    run("upscale", "in", "--format", "jpg")
    assert (tmp_path / "in/a_x2.png").exists()
    assert Image.open("in_x2/b.jpg").size == (192, 192)


def test_a_batch_goes_on_and_lists_the_bad_files(run, tmp_path):
    image_folder(tmp_path / "in/sub", ["Été 1.JPG", "still.gif"])
    (tmp_path / "in/0.png").write_text("not an image")
    (tmp_path / "in/.DS_Store").write_text("stray")
    for extra in [], ["--force"]:
        errors = run("upscale", "in", "gone.png", "-o", "in/out", *extra, code=1)
        assert [error.split(": ")[1] for error in errors] == ["in/0.png", "gone.png"]
        assert [path.name for path in find_images(tmp_path / "in/out")] == [
            "a.png",
            "b.png",
            "still.png",
            "Été 1.JPG",
        ]


def test_nothing_is_overwritten_by_accident(run, tmp_path):
    original = (tmp_path / "in/a.png").read_bytes()
    os.link("in/a.png", "hard.png")
    os.symlink("in", "linked")
    for output in "in/a.png", "hard.png", "linked/a.png", "in":
        assert "never overwritten" in run("upscale", "in/a.png", "-o", output, "--force", code=1)[0]
    assert "--force" in run("upscale", "in/b.png", "-o", "in/a.png", code=1)[0]
    image_folder(tmp_path / "other", ["A.png"])
    assert "both be written" in run("upscale", "in", "other", "-o", "out", code=1)[0]
    assert not (tmp_path / "out").exists()
    assert (tmp_path / "in/a.png").read_bytes() == original
    run("upscale", "in/b.png", "-o", "in/a.png", "--force")
    assert Image.open("in/a.png").size == (192, 192)


def test_a_failed_write_keeps_the_old_output(run, tmp_path, monkeypatch):
    def disk_full(image, path, *_, **__):
        path.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    (tmp_path / "old.jpg").write_text("old")
    monkeypatch.setattr(Image.Image, "save", disk_full)
    assert "No space left" in run("upscale", "in/a.png", "-o", "old.jpg", "-f", code=1)[0]
    assert {path.name: path.read_text() for path in tmp_path.iterdir() if path.is_file()} == {
        "old.jpg": "old"
    }


def test_train_then_upscale_then_evaluate(run):
    run(
        "train",
        "dual",
        "in",
        "-o",
        "m.npz",
        "--scale",
        3,
        "--set",
        "atoms=[20,20]",
        "dual.sparsity=2",
        "degradation.noise=1",
    )
    model = patchsr.load("m.npz")
    assert (model.method.atoms, model.method.sparsity, model.degradation.noise) == ((20, 20), 2, 1)
    run("upscale", "in/a.png", "-m", "m.npz", "-o", "big.tif")
    assert Image.open("big.tif").size == (288, 288)
    assert run("upscale", "in", "-m", "m.npz", "-s", 4, code=1) == [
        "patchsr: m.npz: the model has scale 3, not 4"
    ]
    for picture in "comparison.png", "comparison1.png":
        mean = run("evaluate", "in", "--model", "m.npz").splitlines()[-4].split()
        assert mean[0] == "mean"
        assert float(mean[2]) - float(mean[1]) == pytest.approx(float(mean[3]), abs=0.011)
        assert float(mean[3]) > 0.5
        assert Image.open(picture).width > 800


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("upscale in/a.png -m in/b.png", "in/b.png: damaged, or not a model"),
        ("upscale in/a.png -s 9", "scale=9.0: should be less than or equal to 8"),
        ("upscale in/a.png --width 50", "in/a.png: the result's width=50: should be from 96"),
        ("upscale in/a.png -s 8 --max-megapixels 0.01", "the result's 768x768 pixels is over"),
        ("upscale in --assume grain", "should be clean, aliased"),
        ("evaluate in -s 8", "choose 2, 3 or 4"),
        ("upscale in/a.png --max-megapixels 0.001", "in/a.png: 96x96 pixels is over the limit"),
        ("upscale in -o one.png", "several inputs need a folder"),
        ("upscale in/a.png -o in/b.png/c.png", "cannot be written"),
        ("train dual nowhere -o m.npz", "nowhere: no such folder"),
        ("train dual in -o m.npz --set sparsity=abc", "sparsity='abc': should be a valid integer"),
        ("train dual in -o m.npz --set degradation.sigma=2", "sigma: makes no difference"),
        ("train adaboost-literal in -o m.npz --set pairs=2", "pairs: makes no difference"),
        ("train dual in -o m.npz -s 3 --set degradation.scale=2", "scale is set twice"),
        ("train adaboost in -o m.npz", "too few training patches"),
        ("train dual in -o in/a.png -f", "never overwritten"),
    ],
)
def test_bad_input_gets_one_line(run, words, cause):
    (line,) = run(*words.split(), code=1)
    assert cause in line


def test_evaluate_gives_the_published_bicubic_and_names_its_protocol(run, mirror):
    lines = run("evaluate", mirror / "set5", "-s", 4).splitlines()
    assert lines[0].startswith("Standard protocol at x4")
    assert lines[-4].split()[:2] == ["mean", "28.42"]


def test_evaluate_leaves_a_flat_image_out_of_the_mean(run):
    before = run("evaluate", "in", "--protocol", "model").splitlines()
    Image.new("L", (40, 40), 77).save("in/flat.png")
    after = run("evaluate", "in", "--protocol", "model").splitlines()
    assert after[0].startswith("The model's own protocol")
    assert after[-4].split()[-5:] == before[-4].split()[-5:]


def test_every_public_sample_keeps_its_size_depth_and_orientation(run, formats, tmp_path):
    run("upscale", formats, "-o", "out")
    for path in find_images(formats):
        output = tmp_path / "out" / path.relative_to(formats)
        big = read_picture(output.with_suffix(".png") if path.suffix == ".gif" else output)
        with Image.open(path) as image:
            upright = ImageOps.exif_transpose(image)
            assert big.profile == (None if image.mode == "CMYK" else image.info.get("icc_profile"))
            assert image.has_transparency_data == (big.pixels.shape[2:] in [(2,), (4,)])
        assert big.pixels.shape[:2] == (2 * upright.height, 2 * upright.width)
        assert big.pixels.dtype == (np.uint16 if "16" in path.name else np.uint8)
        if upright.mode == "RGB" and upright.width >= 32 and not upright.has_transparency_data:
            back = big.pixels.reshape(upright.height, 2, upright.width, 2, 3).mean(axis=(1, 3))
            assert (
                np.abs(back * 255 / np.iinfo(big.pixels.dtype).max - np.array(upright)).mean() < 8
            )


def test_upscale_says_what_it_found_and_can_be_overruled(run):
    grainy = np.random.default_rng(0).normal(128, 12, (96, 96)).astype(np.uint8)
    Image.fromarray(grainy).save("grainy.png")
    assert run("upscale", "grainy.png").startswith("grainy.png: noise about 1")
    assert run("upscale", "grainy.png", "--assume", "clean", "-o", "kept.png") == "wrote kept.png\n"
    assert np.std(Image.open("kept.png")) > 2 * np.std(Image.open("grainy_x2.png"))


def test_outputs_are_named_after_their_size(run):
    os.rename("in/b.png", "bare")
    for source, option, number, name, side in [
        ("in/a.png", "--scale", 1.5, "in/a_x1.5.png", 144),
        ("bare", "--scale", 1.5, "bare_x1.5.png", 144),
        ("in/a.png", "--width", 500, "in/a_w500.png", 500),
        ("in/a.png", "--height", 97, "in/a_h97.png", 97),
    ]:
        run("upscale", source, option, number)
        assert Image.open(name).size == (side, side)


def test_training_is_safe_by_default_and_evaluate_shows_it(run, tmp_path):
    image_folder(tmp_path / "unseen", picture=data.astronaut)
    small = "branches=[4,4]", "samples=60000", "refits=0"

    def gains(*settings):
        run("train", "cascade-fast", "in", "-fo", "m.npz", "--set", *small, *settings)
        *_, clean, jpeg, noise, _ = run("evaluate", "unseen", "-m", "m.npz").splitlines()
        assert (jpeg[:12], noise[:12]) == ("with JPEG 75", "with noise 5")
        return [float(line.split()[-3]) for line in (clean, jpeg, noise)]

    assert min(gains()) > 0
    assert run("upscale", "in/a.png", "-m", "m.npz").splitlines()[0] == (
        "m.npz undoes bicubic, area or Lanczos reduction by 2; noise of 3; "
        "JPEG of quality 65 to 95 in 30% of images"
    )
    assert gains("degradation.kernel=bicubic")[2] < 0


def test_scsr_does_not_put_the_noise_back_by_default():
    small = {"atoms": 8, "samples": 500, "iterations": 1}
    assert patchsr.train("scsr", [data.text()], **small).method.back_projections == 0
    known = {"degradation": patchsr.Degradation(), **small}
    assert patchsr.train("scsr", [data.text()], **known).method.back_projections == 20


def test_training_shows_its_progress(monkeypatch):
    labels = []
    monkeypatch.setattr("tqdm.tqdm", lambda items, label, *_, **__: labels.append(label) or items)
    patchsr.train("cascade-fast", [data.text()], branches=[2], samples=5000)
    assert {"stages", "fits"} <= set(labels)
    labels.clear()
    patchsr.upscale(data.text())
    assert labels == []
