"""Any scale, width or height."""

import numpy as np
import pytest
from helpers import small_model
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from skimage import data

import patchsr
from patchsr.enlarging import Enlarger, Size
from patchsr.imaging.levels import Levels
from patchsr.imaging.metrics import psnr
from patchsr.imaging.tiles import enlarge_in_tiles

PHOTO = data.chelsea()[60:160, 120:250]
scales = st.floats(1, 8) | st.integers(1, 8)


@settings(max_examples=40)
@given(scales, st.integers(1, 20), st.integers(1, 20), st.sampled_from([(), (2,), (3,)]))
def test_the_size_is_exact_and_flat_stays_flat(scale, height, width, channels):
    flat = np.full((height, width, *channels), 77, np.uint8)
    big = patchsr.upscale(flat, scale)
    assert np.abs(big.shape[:2] - scale * np.array([height, width])).max() <= 0.5
    assert (big.shape[2:], big.dtype, set(big.flat)) == (channels, np.uint8, {77})
    assert patchsr.upscale(flat, width=big.shape[1]).shape[1] == big.shape[1]
    assert patchsr.upscale(flat, height=big.shape[0]).shape[0] == big.shape[0]


@settings(max_examples=10)
@given(scales, st.integers(20, 60))
def test_tiles_leave_no_seams(scale, tile):
    enlarger, levels = Enlarger(Size(scale=scale), None, None), Levels.of(PHOTO)
    work = PHOTO, levels, enlarger.prepare([PHOTO], levels), enlarger.shape(100, 130)
    tiled, whole = (enlarge_in_tiles(*work, tile=side).astype(int) for side in (tile, 9999))
    assert np.abs(tiled - whole).max() <= 1


def test_a_scale_in_between_is_pillows_reduction_of_the_next():
    grey = np.float32(PHOTO[..., 1] / 510 + 0.25)
    expected = Image.fromarray(patchsr.upscale(grey, 3)).resize(
        (325, 250), Image.Resampling.LANCZOS
    )
    np.testing.assert_allclose(patchsr.upscale(grey, 2.5), expected, atol=1e-5)


@pytest.mark.parametrize("scale", [1.5, 2.5, 5, 6, 8])
def test_every_scale_beats_lanczos(scale):
    high = Image.fromarray(data.astronaut()[:480, :480, 1])
    low = high.resize((round(480 / scale),) * 2, Image.Resampling.BICUBIC)
    lanczos = np.array(low.resize(high.size, Image.Resampling.LANCZOS))
    assert psnr(np.array(high), patchsr.upscale(low, scale)) > psnr(np.array(high), lanczos) + 0.5


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"scale": 8.5}, "less than or equal to 8"),
        ({"scale": 0}, "greater than or equal to 1"),
        ({"scale": float("nan")}, "finite"),
        ({"scale": 2, "width": 300}, "only one of scale and width"),
        ({"width": 100}, "width=100: should be from 130 to 1040"),
        ({"height": 801}, "height=801: should be from 100 to 800"),
    ],
)
def test_other_sizes_are_refused(options, cause):
    with pytest.raises(patchsr.InputError, match=cause):
        patchsr.upscale(PHOTO, **options)


def test_an_own_model_runs_once():
    model = small_model("ridge")
    assert patchsr.upscale(PHOTO, 1.5, model=model).shape == (150, 195, 3)
    for options, cause in ({"scale": 3}, "has scale 2, not 3"), ({"width": 261}, "130 to 260"):
        with pytest.raises(patchsr.InputError, match=cause):
            patchsr.upscale(PHOTO, model=model, **options)
