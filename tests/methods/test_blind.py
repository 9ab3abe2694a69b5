"""Judging a picture and blending the experts. test_shipped.py holds what that gains."""

import io

import numpy as np
import pytest
from helpers import SMALL, small_model, training_images
from PIL import Image, ImageDraw, ImageFilter
from skimage import data

import patchsr
from patchsr.imaging.metrics import psnr

GREY = data.astronaut()[..., 1]


def noisy(image, deviation):
    noise = np.random.default_rng(0).normal(0, deviation, image.shape)
    return np.rint(image + noise).clip(0, 255).astype(np.uint8)


def compressed(image, quality):
    Image.fromarray(image).save(file := io.BytesIO(), "JPEG", quality=quality)
    return np.array(Image.open(file))


def halved(image, kernel=Image.Resampling.BICUBIC):
    return np.array(Image.fromarray(image).resize(np.array(image.shape[1::-1]) // 2, kernel))


def resized(image, kernel):
    return np.array(Image.fromarray(image).resize(2 * np.array(image.shape[1::-1]), kernel))


def number_in(finding, words):
    assert finding.startswith(words)
    return float(finding.removeprefix(words))


@pytest.mark.parametrize("deviation", [5, 8, 15, 22])
def test_it_says_how_much_noise_there_is(deviation):
    found = number_in(patchsr.judge(noisy(halved(GREY), deviation)), "noise about")
    assert found == pytest.approx(deviation, rel=0.3)


@pytest.mark.parametrize("quality", [45, 75])
@pytest.mark.parametrize("cut", [0, 3])
def test_it_says_how_a_jpeg_was_compressed_even_after_cropping(quality, cut):
    finding = patchsr.judge(compressed(halved(GREY), quality)[cut:, cut:])
    assert number_in(finding, "JPEG of quality about") == pytest.approx(quality, abs=10)


def test_it_tells_the_other_kinds_and_admits_when_it_cannot():
    low = halved(GREY)
    assert patchsr.judge(low) == "clean"
    assert patchsr.judge(GREY[::2, ::2]) == "aliased"
    sharpened = Image.fromarray(low).filter(ImageFilter.UnsharpMask(1, 150, 0))
    assert patchsr.judge(sharpened) == "sharpened"
    assert patchsr.judge(noisy(low, 20)[:20, :20]) == "too little to judge"


@pytest.mark.parametrize("deviation", [5, 10, 20])
def test_noise_on_a_bare_ground_is_found(deviation):
    found = number_in(patchsr.judge(noisy(np.full((96, 96), 128), deviation)), "noise about")
    assert found == pytest.approx(deviation, rel=0.4)


def test_print_in_step_with_jpegs_grid_is_not_taken_for_a_jpeg():
    page = Image.new("L", (300, 120), 255)
    for top in range(2, 110, 16):
        ImageDraw.Draw(page).text((3, top), 5 * "Small text, 0123 "[top % 7 :], 0, font_size=11)
    assert patchsr.judge(page) in ("clean", "aliased")


def test_a_frame_and_hidden_pixels_have_no_say():
    low = halved(GREY)
    assert patchsr.judge(np.pad(noisy(low, 12), 200, constant_values=255)).startswith("noise")
    hidden = np.dstack([np.hstack([low, noisy(low, 30)]), np.hstack([low | 255, low * 0])])
    assert patchsr.judge(hidden) == "clean"


def test_assuming_clean_keeps_the_grain():
    grainy = noisy(np.full((96, 96), 128), 10)
    assert patchsr.upscale(grainy, assume="clean").std() > 9
    assert patchsr.upscale(grainy, assume="noise=10").std() < 5
    assert patchsr.upscale(grainy).std() < 5


def test_a_blend_of_one_stage_is_the_mean_of_its_experts():
    settings = SMALL["blind"] | {"contrasts": 1}  # Then all experts choose the same leaves.
    model, image = (
        patchsr.train("blind", training_images(), **settings),
        GREY[:60, :80] / 510 + 0.25,
    )
    clean, noise, between = (
        model.upscale(image, assume=kind) for kind in ("clean", "noise=10", "noise=2.5")
    )
    assert np.abs(clean - noise).max() > 1e-2
    np.testing.assert_allclose(between, 0.75 * clean + 0.25 * noise, atol=1e-4)


def test_a_picture_that_is_half_noisy_gets_one_judgement():
    image = np.hstack([GREY[:128, :128], noisy(GREY[:128, 128:256], 20)])
    model = patchsr.enlarging.shipped(2)
    np.testing.assert_array_equal(model.upscale(image, tile=64), model.upscale(image))


def coloured_text(ink, paper):
    picture = Image.new("RGB", (240, 36), paper)
    ImageDraw.Draw(picture).text((6, 4), "Small text 0123", ink, font_size=22)
    return np.array(picture)


@pytest.mark.parametrize(("ink", "paper"), [("red", "blue"), ("red", "#008200")])
def test_edges_in_colour_alone_are_restored(ink, paper):
    high = coloured_text(ink, paper)
    low = halved(high)
    lanczos = resized(low, Image.Resampling.LANCZOS)
    assert psnr(high, patchsr.upscale(low)) > psnr(high, lanczos) + 1.5


def test_the_colour_blocks_of_a_jpeg_are_only_interpolated():
    low = compressed(data.chelsea()[:160, 100:260], 20) / 510 + 0.25
    big, bicubic = patchsr.upscale(low), patchsr.train("bicubic", []).upscale(low)
    np.testing.assert_allclose(np.diff(big, axis=2), np.diff(bicubic, axis=2), atol=1e-5)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: patchsr.upscale(GREY, assume="grainy"), "should be clean, aliased"),
        (lambda: patchsr.upscale(GREY, assume="noise=-1"), "should be clean, aliased"),
        (lambda: patchsr.upscale(GREY, assume="noise=²"), "should be clean, aliased"),
        (lambda: patchsr.upscale(GREY, assume="noise=90"), "knows noise from 0 to 34"),
        (lambda: patchsr.upscale(GREY, assume="jpeg=101"), "knows jpeg from 22 to 100"),
        (lambda: small_model("ridge").upscale(GREY, assume="clean"), "makes no judgement"),
        (lambda: patchsr.judge(GREY, model=small_model("ridge")), "makes no judgement"),
        (lambda: patchsr.train("blind", [GREY], projection=True), "does not know a kernel"),
        (
            lambda: patchsr.train("blind", [GREY], degradation=patchsr.Degradation(noise=2)),
            "set noise_levels",
        ),
    ],
)
def test_misuse_names_its_cause(call, cause):
    with pytest.raises(patchsr.InputError, match=cause):
        call()
