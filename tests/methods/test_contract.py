"""What every method must do. A new method is covered as soon as its file exists."""

import contextlib
import copy
import pickle
import sys

import numpy as np
import pytest
from helpers import SMALL, measure, small_model, training_images
from hypothesis import given, settings
from hypothesis import strategies as st
from numba.core.dispatcher import Dispatcher
from scipy import ndimage
from skimage import data

import patchsr
from patchsr.methods import method_class, method_names

pytestmark = pytest.mark.parametrize("name", method_names())
CANNOT_WORK = {"adaboost-literal"}
SAMPLES_AT_RANDOM = {
    "adaboost",
    "adaboost-literal",
    "nearest",
    "ridge",
    "dual",
    "zeyde",
    "gr",
    "anr",
    "aplus",
    "ne-ls",
    "ne-nnls",
    "ne-lle",
    "scsr",
    "cascade",
    "cascade-fast",
    "blind",
}
QUICK = {"cascade": {"samples": 100_000, "stages": 3}, "scsr": {"iterations": 5}}
QUICK["blind"] = {"samples": 20_000, "stages": 1, "judged": 24}
"""Where the defaults would take long even on one small image."""
GRIDS = [(2, "gaussian"), (3, "bicubic"), (4, "gaussian")]


def gain_over_bicubic(model, image):
    both = model.restore, model.degradation.bicubic
    ours, bicubic = (measure(restore, model.degradation, [image], 4) for restore in both)
    return ours - bicubic


@pytest.mark.parametrize(("scale", "kernel"), GRIDS)
def test_it_is_no_worse_than_bicubic_and_learning_helps(name, scale, kernel):
    model = small_model(name, scale, kernel)
    least = 0.1 if model.method.learns and name not in CANNOT_WORK else -0.2
    assert gain_over_bicubic(model, data.camera()[60:300, 150:390]) > least


@settings(max_examples=20)
@given(
    st.integers(1, 24),
    st.integers(1, 24),
    st.sampled_from([(), (1,), (2,), (3,), (4,)]),
    st.sampled_from(["u1", "u2", ">u2", "f2", "f4", "f8"]),
    st.sampled_from(GRIDS),
)
def test_any_shape_and_dtype_is_kept_and_flat_stays_flat(
    name, height, width, channels, dtype, grid
):
    model, rng = small_model(name, *grid), np.random.default_rng(height)
    full = 1 if "f" in dtype else np.iinfo(dtype).max
    image = (full * rng.random((height, width, *channels))).astype(dtype)
    image.flags.writeable = False
    big = model.upscale(image[::-1])
    assert (big.shape, big.dtype) == (
        (model.scale * height, model.scale * width, *channels),
        image.dtype,
    )
    assert 0 <= big.min() <= big.max() <= full
    if name not in CANNOT_WORK:
        flat = model.upscale(np.broadcast_to(image[0, 0], image.shape))
        np.testing.assert_allclose(
            flat, np.broadcast_to(image[0, 0], flat.shape), atol=1e-3 * (full == 1)
        )


@pytest.mark.parametrize(("scale", "kernel"), GRIDS)
def test_tiles_leave_no_seams(name, scale, kernel):
    model, image = small_model(name, scale, kernel), data.chelsea()[:130, 100:251]
    assert np.abs(model.upscale(image, tile=45).astype(int) - model.upscale(image)).max() <= 1


def test_a_saved_model_gives_the_same_pixels(name, tmp_path):
    model, image = small_model(name), data.text()[:40, :50]
    model.save(tmp_path / "model.npz")
    loaded = patchsr.load(tmp_path / "model.npz")
    assert (loaded.method, loaded.degradation) == (model.method, model.degradation)
    np.testing.assert_array_equal(loaded.upscale(image), model.upscale(image))


def test_the_seed_decides_the_result_and_the_threads_do_not(name):
    def result(threads, seed):
        with patchsr.use_threads(threads):
            model = patchsr.train(name, training_images(), seed=seed, **SMALL.get(name, {}))
            return model.restore(data.camera()[:150, :200].astype(np.float32))

    first = result(1, 0)
    np.testing.assert_array_equal(first, result(2, 0))
    if name in SAMPLES_AT_RANDOM or not method_class(name).learns:
        assert np.array_equal(first, result(2, 1)) != method_class(name).learns


@pytest.mark.parametrize(
    "images", [[], [np.zeros((1, 1))], [np.eye(6)], [np.full((150, 150), 0.5)]]
)
def test_poor_training_data_gives_an_error_or_a_harmless_model(name, images):
    try:
        model = patchsr.train(name, images, **SMALL.get(name, {}))
    except patchsr.InputError as error:
        assert "too few training patches" in str(error)  # noqa: PT017
    else:
        assert gain_over_bicubic(model, data.camera()[60:160, 150:250]) > -0.5


@settings(max_examples=12)
@given(st.data())
def test_any_parameters_give_a_model_or_a_clear_error(name, draws):
    values = dict(SMALL.get(name, {}))
    odd = st.sampled_from(
        [-1, 0, 1, 2, 3, 5, 13, 0.5, 1.0, True, None, "x", [], [1], [3, 17], float("nan")]
    )
    for key in draws.draw(st.permutations(list(vars(method_class(name)()))))[:2]:
        values[key] = draws.draw(odd, label=key)
    try:
        model = patchsr.train(
            name, training_images()[:1], scale=draws.draw(st.integers(2, 4)), **values
        )
    except patchsr.InputError as error:
        assert "\n" not in str(error)  # noqa: PT017
    else:
        assert np.isfinite(model.restore(data.text()[:21, :30].astype(np.float32))).all()


def test_each_kernel_is_compiled_for_one_signature(name):
    # Concurrent jobs can then only ever write the same entry into the compile cache.
    small_model(name).upscale(data.chelsea()[:9, :1])
    modules = [module for key, module in sys.modules.items() if key.startswith("patchsr.")]
    kernels = [
        value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, Dispatcher)
    ]
    assert kernels
    assert [kernel for kernel in kernels if len(kernel.signatures) > 1] == []


@pytest.mark.parametrize("side", [56, 80, 110])
def test_one_small_image_at_default_settings_does_no_harm(name, side):
    try:
        model = patchsr.train(
            name, [data.astronaut()[100 : 100 + side, 200 : 200 + side]], **QUICK.get(name, {})
        )
    except patchsr.InputError as error:
        assert "too few training patches" in str(error)  # noqa: PT017
    else:
        assert gain_over_bicubic(model, data.camera()[60:200, 150:290]) > -0.3


def test_smooth_training_data_gives_finite_pixels(name):
    smooth = ndimage.gaussian_filter(data.camera()[:200, 100:300], 4)
    with contextlib.suppress(patchsr.InputError):
        model = patchsr.train(name, [smooth], **SMALL.get(name, {}))
        assert np.isfinite(model.restore(data.camera()[60:160, 150:250])).all()


def test_a_used_model_can_go_to_another_process(name):
    model, image = small_model(name), data.text()[:20, :30]
    expected = model.upscale(image)
    np.testing.assert_array_equal(copy.deepcopy(model).upscale(image), expected)
    assert pickle.dumps(model)
