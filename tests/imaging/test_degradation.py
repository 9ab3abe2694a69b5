import numpy as np
import pytest
from helpers import dataset_images, measure
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage
from skimage import data
from skimage.metrics import structural_similarity

import patchsr
from patchsr import Degradation
from patchsr.imaging.degradation import round_to_8_bits
from patchsr.imaging.metrics import psnr, ssim
from patchsr.parameters import build
from patchsr.report.published import STANDARD

scales = st.integers(2, 4)
kernels = st.sampled_from(["gaussian", "bicubic", "area", "lanczos"])
# Either side of the length at which an axis is built by repeating its middle.
lengths = st.sampled_from([1, 2, 3, 7, 16, 33, 128, 129, 200])


def noise(*shape):
    return 255 * np.random.default_rng(shape).random(shape, np.float32)


@given(scales, lengths, lengths)
def test_gaussian_equals_scipy(scale, height, width):
    high = noise(scale * height, scale * width)
    expected = ndimage.gaussian_filter(high, 1.0, radius=2)[::scale, ::scale]
    np.testing.assert_allclose(Degradation(scale=scale).reduce(high), expected, atol=1e-3)
    expected = ndimage.gaussian_filter(high[::scale, ::scale], 0.6, radius=1, mode="nearest")
    faces = Degradation(scale=scale, size=3, sigma=0.6, order="decimate-first")
    np.testing.assert_allclose(faces.reduce(high), expected, atol=1e-3)


@pytest.mark.parametrize("scale", [2, 3, 4])
@pytest.mark.parametrize(
    ("kernel", "pillows"), [("bicubic", "BICUBIC"), ("area", "BOX"), ("lanczos", "LANCZOS")]
)
def test_centred_resampling_equals_pillow_inside(scale, kernel, pillows):
    degradation, high = Degradation(scale=scale, kernel=kernel), noise(12 * scale, 150 * scale)
    low = Image.fromarray(high).resize((150, 12), Image.Resampling[pillows])
    np.testing.assert_allclose(
        degradation.reduce(high)[3:-3, 3:-3], np.array(low)[3:-3, 3:-3], atol=1e-3
    )
    back = np.array(low.resize(high.shape[::-1], Image.Resampling.BICUBIC))
    np.testing.assert_allclose(
        degradation.bicubic(np.array(low))[8:-8, 8:-8], back[8:-8, 8:-8], atol=1e-3
    )


@pytest.mark.parametrize("scale", [2, 3])
def test_spline_equals_scipy(scale):
    low = noise(40, 140)
    places = np.mgrid[: 40 * scale, : 140 * scale] / scale
    expected = ndimage.map_coordinates(low, places, order=3, mode="reflect")
    np.testing.assert_allclose(Degradation(scale=scale).spline(low), expected, atol=2e-3)


@given(scales, kernels)
def test_a_ramp_comes_back_unshifted(scale, kernel):
    degradation = Degradation(scale=scale, kernel=kernel)
    ramp = np.add.outer(np.arange(96.0), 1.5 * np.arange(96))
    for interpolate in degradation.bicubic, degradation.spline:
        assert np.abs(interpolate(degradation.reduce(ramp)) - ramp)[30:-30, 30:-30].max() < 0.02


@given(scales, kernels, lengths, lengths)
def test_projection_explains_the_observation_and_nears_the_truth(scale, kernel, height, width):
    degradation, high = (
        Degradation(scale=scale, kernel=kernel),
        noise(scale * height, scale * width),
    )
    low = degradation.reduce(high)
    start = degradation.bicubic(low)
    projected = degradation.project(start, low)
    np.testing.assert_allclose(degradation.reduce(projected), low, atol=0.01)
    moved, left = (np.sum(np.square(x, dtype=float)) for x in (projected - start, high - projected))
    assert moved + left == pytest.approx(np.sum(np.square(high - start, dtype=float)), rel=1e-3)


@pytest.mark.parametrize(("name", "pillows"), [("bilinear", "BILINEAR"), ("lanczos", "LANCZOS")])
def test_other_interpolations_equal_pillow_inside(name, pillows):
    low, degradation = noise(20, 140), Degradation(scale=3, kernel="bicubic")
    expected = np.array(Image.fromarray(low).resize((420, 60), Image.Resampling[pillows]))
    np.testing.assert_allclose(
        getattr(degradation, name)(low)[9:-9, 9:-9], expected[9:-9, 9:-9], atol=1e-3
    )


def test_noise_has_the_stated_deviation(rng):
    low = Degradation(noise=5.0).apply(np.full((401, 401), 100.0), rng)
    assert low.shape == (200, 200)
    assert (low.mean(), low.std()) == pytest.approx((100, 5), abs=0.1)


def test_metrics_on_worked_cases():
    flat = np.full((20, 20), 100.0)
    assert psnr(flat, flat + 25.5) == pytest.approx(20)
    assert psnr(flat, flat) == np.inf
    c1 = (0.01 * 255) ** 2
    assert ssim(flat, flat + 20) == pytest.approx((2 * 100 * 120 + c1) / (100**2 + 120**2 + c1))


@given(st.integers(11, 300), st.integers(11, 150), st.sampled_from([0.3, 5, 60]), st.booleans())
def test_ssim_equals_scikit_image(height, width, deviation, is_drawing):
    truth = data.camera()[:height, 200 : 200 + width].astype(float)
    truth = 255.0 * (truth > 128) if is_drawing else truth
    estimate = truth + np.random.default_rng(0).normal(1, deviation, truth.shape)
    options = {"gaussian_weights": True, "sigma": 1.5, "use_sample_covariance": False}
    expected = structural_similarity(truth, estimate, data_range=255, **options)
    assert ssim(truth, estimate) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("dataset", ["set5", "set14"])
def test_standard_protocol_gives_the_published_bicubic(mirror, dataset):
    images = dataset_images(dataset, "luma").values()
    for scale, published in zip((2, 3, 4), STANDARD["bicubic"].means[dataset], strict=True):
        d = Degradation(scale=scale, kernel="bicubic")
        ours = measure(lambda low, d=d: round_to_8_bits(d.bicubic(low)), d, images, scale)
        assert ours.mean() == pytest.approx(published, abs=0.02)


blurs = st.builds(
    Degradation,
    scale=scales,
    size=st.integers(0, 15).map(lambda half: 2 * half + 1),
    sigma=st.floats(0.1, 8),
    order=st.sampled_from(["blur-first", "decimate-first"]),
)


@settings(max_examples=150)
@given(blurs, lengths | st.just(301), lengths)
@example(Degradation(size=3, sigma=1.2, order="decimate-first"), 256, 200)
def test_projection_is_the_exact_map_for_every_blur_and_size(degradation, height, width):
    scale = degradation.scale
    high = np.tile(data.camera(), (3, 2))[: scale * height, : scale * width].astype(np.float32)
    low = degradation.reduce(high)
    start = degradation.bicubic(low)
    projected = degradation.project(start, low)
    np.testing.assert_allclose(degradation.reduce(projected), low, atol=0.05)

    def exact_inverse(length):
        eye = np.eye(scale * length)
        if degradation.order == "blur-first":
            matrix = ndimage.gaussian_filter1d(
                eye, degradation.sigma, 0, radius=degradation.size // 2
            )[::scale]
        else:
            matrix = ndimage.gaussian_filter1d(
                eye[::scale], degradation.sigma, 0, mode="nearest", radius=degradation.size // 2
            )
        return np.linalg.solve(matrix @ matrix.T + 1e-7 * np.eye(length), matrix).T

    mismatch = low - degradation.reduce(start)
    exact = start + exact_inverse(height) @ mismatch @ exact_inverse(width).T
    assert np.sqrt(np.mean(np.square(projected - exact))) < 0.05
    # The observation is float32, and the widest blurs amplify its rounding to 1 or 2 grey levels.
    assert np.mean(np.square(high - projected)) < np.mean(np.square(high - start)) + 2**2


def test_tiles_respect_an_inverse_that_rings_on():
    ringing = Degradation(size=3, sigma=1.2, order="decimate-first")
    model = patchsr.train("deconvolution", [], degradation=ringing)
    low = ringing.reduce(data.camera().astype(np.float32)).round().astype(np.uint8)
    np.testing.assert_array_equal(model.upscale(low, tile=60), model.upscale(low))


@pytest.mark.parametrize("scale", [2, 3, 4])
def test_without_antialiasing_it_samples_as_pillow_and_scipy_do(scale):
    high = noise(12 * scale, 150 * scale)
    nearest = Image.fromarray(high).resize((150, 12), Image.Resampling.NEAREST)
    area, cubic = (Degradation(scale=scale, kernel=k, antialias=False) for k in ("area", "bicubic"))
    np.testing.assert_array_equal(area.reduce(high), nearest)
    taps = [1] if scale == 3 else np.array([-1, 9, 9, -1]) / 16
    first = slice(scale // 2, None, scale)
    expected = ndimage.correlate(high, np.outer(taps, taps))[first, first]
    np.testing.assert_allclose(cubic.reduce(high), expected, atol=1e-3)


def test_sharpening_is_an_unsharp_mask(rng):
    sharpening, high = Degradation(sharpen=0.7, sharpen_radius=2), noise(40, 300)
    low = sharpening.reduce(high)
    expected = low + 0.7 * (low - ndimage.gaussian_filter(low, 2, radius=6))
    np.testing.assert_allclose(sharpening.apply(high, rng), expected, atol=1e-3)


def test_each_image_draws_its_own_noise_and_quality(rng):
    flat = np.full((120, 120), 100.0)
    deviations = [Degradation(noise=[2, 8]).apply(flat, rng).std() for _ in range(100)]
    assert np.quantile(deviations, [0, 0.5, 1]) == pytest.approx([2, 5, 8], abs=0.7)

    def outcomes(quality):
        jpeg = Degradation(jpeg=1, quality=quality)
        return {jpeg.apply(data.camera()[100:164, 200:264], rng).tobytes() for _ in range(20)}

    assert outcomes([30, 31]) == outcomes(30) | outcomes(31)
    assert len(outcomes([30, 31])) == 2


@pytest.mark.parametrize("value", [[5, 1], [1], [1, 2, 3], [-1, 2], "x", 101])
def test_a_bad_range_is_refused(value):
    with pytest.raises(patchsr.InputError, match=r"^noise="):
        build(Degradation, {"noise": value})
