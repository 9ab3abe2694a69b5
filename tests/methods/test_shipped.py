import io

import numpy as np
import pytest
from helpers import ROOT
from PIL import Image, ImageFilter
from skimage import data
from skimage.registration import phase_cross_correlation

import patchsr
from patchsr.imaging.colour import to_grey
from patchsr.imaging.metrics import psnr

PHOTOS = [data.astronaut(), data.chelsea(), data.coffee(), data.camera(), data.rocket()]
scales = pytest.mark.parametrize("scale", [2, 3, 4])


def reduced(photo, scale, kernel="BICUBIC"):
    high = photo[: len(photo) // 12 * 12, : photo.shape[1] // 12 * 12]
    return high, Image.fromarray(high).resize(
        (high.shape[1] // scale, len(high) // scale), Image.Resampling[kernel]
    )


def saved(form, quality):
    def save(low):
        low.save(file := io.BytesIO(), form, quality=quality)
        return Image.open(file).convert(low.mode)

    return save


def noisy(deviation):
    def add(low):
        noise = np.random.default_rng(0).normal(0, deviation, low.size[::-1])
        return Image.fromarray((np.array(low).T + noise.T).T.round().clip(0, 255).astype("u1"))

    return add


KINDS = {
    "bicubic": ("BICUBIC", Image.Image.copy, 1.1),
    "area": ("BOX", Image.Image.copy, 0.8),
    "lanczos": ("LANCZOS", Image.Image.copy, 0.8),
    "nearest": ("NEAREST", Image.Image.copy, 0.3),
    "sharpened": ("BICUBIC", lambda low: low.filter(ImageFilter.UnsharpMask(1, 100, 0)), 0.5),
    "jpeg 75": ("BICUBIC", saved("JPEG", 75), 0.5),
    "jpeg 35": ("LANCZOS", saved("JPEG", 35), 0.3),
    "noise 5": ("BICUBIC", noisy(5), 1),
    "noise 20": ("BICUBIC", noisy(20), 3),
    "webp": ("BICUBIC", saved("WEBP", 60), 0.2),
}
"""Pillow's reduction, what follows it, and the least mean gain at x2."""


@scales
@pytest.mark.parametrize("kind", KINDS)
def test_it_beats_lanczos(kind, scale):
    (kernel, then, least), gains = KINDS[kind], []
    for photo in PHOTOS:
        high, low = reduced(photo, scale, kernel)
        low = then(low)
        lanczos = np.array(low.resize(high.shape[1::-1], Image.Resampling.LANCZOS))
        gains.append(
            psnr(to_grey(high), to_grey(patchsr.upscale(np.array(low), scale)))
            - psnr(to_grey(high), to_grey(lanczos))
        )
    assert np.mean(gains) >= (least if scale == 2 else 0.1)


@scales
def test_no_shift_and_no_colour_cast(scale):
    high, low = reduced(PHOTOS[0], scale)
    big = patchsr.upscale(np.array(low), scale)
    shift = phase_cross_correlation(
        to_grey(high), to_grey(big), upsample_factor=100, normalization=None
    )[0]
    assert np.abs(shift).max() <= 0.03
    np.testing.assert_allclose(big.mean(axis=(0, 1)), high.mean(axis=(0, 1)), atol=0.2)
    grey = patchsr.upscale(np.dstack([data.text()] * 3), scale)
    assert (grey == grey[..., :1]).all()


@scales
@pytest.mark.parametrize("colour", [np.uint8([0, 255, 7]), np.uint16([65535, 65534, 60001, 3])])
def test_a_constant_image_stays_constant(scale, colour):
    assert (patchsr.upscale(np.tile(colour, (9, 5, 1)), scale) == colour).all()


@scales
def test_hidden_colour_makes_no_fringe(scale):
    image = np.tile(np.uint8([0, 255, 0, 0]), (60, 60, 1))
    image[np.hypot(*np.mgrid[-30:30, -30:30]) < 17] = 200, 30, 30, 255
    big = patchsr.upscale(image, scale).astype(int)
    assert np.abs(big[big[..., 3] > 0][:, :3] - [200, 30, 30]).max() <= 1


@scales
def test_tiles_leave_no_seams(scale, rng):
    image = np.dstack(
        [
            PHOTOS[1],
            rng.integers(2, size=(30, 46), dtype=np.uint8).repeat(10, 0).repeat(10, 1)[:, :451]
            * 255,
        ]
    )
    model = patchsr.load(ROOT / f"src/patchsr/models/x{scale}.npz")
    np.testing.assert_array_equal(model.upscale(image, tile=70), model.upscale(image))


def test_they_stay_under_24_megabytes():
    sizes = [path.stat().st_size for path in (ROOT / "src/patchsr/models").glob("*.npz")]
    assert len(sizes) == 3
    assert sum(sizes) < 24e6


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: patchsr.upscale(np.zeros((4, 4), np.uint8), 9), "less than or equal to 8"),
        (lambda: patchsr.upscale(np.zeros((4, 4), np.int64)), "uint8, uint16 or float"),
        (lambda: patchsr.upscale(np.zeros((3, 8, 8))), "has shape"),
        (lambda: patchsr.upscale(np.zeros((0, 8))), "has shape"),
        (lambda: patchsr.upscale(np.full((4, 4), 255.0)), "0 to 1"),
        (lambda: patchsr.train("dual", PHOTOS[0]), "pass a list"),
        (lambda: patchsr.train("duel", PHOTOS), "did you mean 'dual'"),
        (lambda: patchsr.train("dual", PHOTOS, atom=[5]), "did you mean 'atoms'"),
    ],
)
def test_misuse_names_its_cause(call, cause):
    with pytest.raises(patchsr.InputError, match=cause):
        call()


@pytest.mark.parametrize("mode", ["P", "PA", "1", "CMYK", "YCbCr", "HSV"])
def test_a_pillow_image_is_taken_as_it_looks(mode):
    image = Image.fromarray(PHOTOS[1][:40, :50]).convert(mode)
    looks = np.array(image.convert({"1": "L", "PA": "RGBA"}.get(mode, "RGB")))
    np.testing.assert_array_equal(patchsr.upscale(image), patchsr.upscale(looks))


@scales
def test_a_faint_smooth_bump_gets_no_ripples(scale):
    def bump(step):
        y, x = (np.mgrid[: 96 * step, : 96 * step] + 0.5) / step - 48
        return 40000 + 200 * np.exp(-(x * x + y * y) / 500)

    image = np.rint(bump(1)).astype(np.uint16)
    assert np.abs(patchsr.upscale(image, scale) - bump(scale)).max() <= 3
    image[0, 0] = 0  # Now the picture spans the whole range, and is not stretched.
    assert np.abs(patchsr.upscale(image, scale) - bump(scale))[60:, 60:].max() <= 3


def test_no_weight_lies_on_rounding_error():
    trained = patchsr.train("cascade-fast", PHOTOS[:1], branches=[4, 4], samples=40000)
    assert np.abs(trained.arrays["regressors0"]).max() < 10
    assert (
        127 * patchsr.load(ROOT / "src/patchsr/models/x2.npz").arrays["regressors0_unit"].max() < 10
    )


def test_8_bit_values_as_floats_are_not_stretched():
    dim = data.text()[:50, :60] // 4
    np.testing.assert_allclose(255 * patchsr.upscale(dim / 255), patchsr.upscale(dim), atol=0.6)
