import io

import numpy as np
import pytest
from helpers import ROOT
from PIL import Image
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


@pytest.mark.parametrize(
    ("kernel", "quality", "least"),
    [
        ("BICUBIC", 0, 0.8),
        ("BOX", 0, 0.8),
        ("LANCZOS", 0, 0.8),
        ("BICUBIC", 75, 0),
        ("LANCZOS", 75, 0),
    ],
)
def test_it_beats_lanczos(kernel, quality, least):
    gains = []
    for photo in PHOTOS:
        high, low = reduced(photo, 2, kernel)
        if quality:
            low.save(file := io.BytesIO(), "JPEG", quality=quality)
            low = Image.open(file)
        lanczos = np.array(low.resize(high.shape[1::-1], Image.Resampling.LANCZOS))
        gains.append(
            psnr(to_grey(high), to_grey(patchsr.upscale(np.array(low))))
            - psnr(to_grey(high), to_grey(lanczos))
        )
    assert np.mean(gains) >= least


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


def test_they_stay_under_15_megabytes():
    sizes = [path.stat().st_size for path in (ROOT / "src/patchsr/models").glob("*.npz")]
    assert len(sizes) == 3
    assert sum(sizes) < 15e6


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: patchsr.upscale(np.zeros((4, 4), np.uint8), 5), "choose 2, 3 or 4"),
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
    for model in trained, patchsr.load(ROOT / "src/patchsr/models/x2.npz"):
        assert np.abs(model.arrays["regressors0"]).max() < 10


def test_8_bit_values_as_floats_are_not_stretched():
    dim = data.text()[:50, :60] // 4
    np.testing.assert_allclose(255 * patchsr.upscale(dim / 255), patchsr.upscale(dim), atol=0.6)
