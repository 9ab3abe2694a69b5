import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import fft
from skimage import data

from patchsr.imaging import symptoms


def windows_of(plane):
    return symptoms.sample_windows([np.float32(plane)[..., None]])[0]


@given(st.integers(1, 40), st.integers(1, 40), st.sampled_from([0, 1, 255]))
def test_any_picture_has_finite_symptoms(height, width, contrast):
    plane = contrast * np.random.default_rng(0).integers(2, size=(height, width))
    found = symptoms.symptoms(symptoms.telling(windows_of(plane)))
    assert found.shape == (symptoms.COUNT,)
    assert np.isfinite(found).all()


def test_the_sample_is_bounded_on_the_grid_and_from_all_images():
    places = np.dstack(np.mgrid[:700, :900])
    rows, columns = symptoms.sample_windows([places, places + 8000])[:, :, 0, 0]
    assert len({*zip(rows, columns, strict=True)}) == len(rows) == 4096
    assert not (rows % 8).any()
    assert not (columns % 8).any()
    assert np.mean(rows >= 8000) == pytest.approx(0.5, abs=0.03)


def test_fine_detail_equals_scipy(rng):
    windows = 255 * rng.random((5, 16, 16), np.float32)
    energies = fft.dctn(windows[:, 4:12, 4:12], axes=(1, 2), norm="ortho") ** 2
    energies[:, :4, :4] = 0
    np.testing.assert_allclose(symptoms.fine_detail(windows), energies.mean(axis=(1, 2)), 1e-3)


@pytest.mark.parametrize("cut", range(8))
def test_the_grid_of_a_cropped_jpeg_is_found(cut):
    Image.fromarray(data.camera()).save(file := io.BytesIO(), "JPEG", quality=50)
    windows = windows_of(np.array(Image.open(file))[:, cut:])
    assert symptoms._grid_phase(np.diff(windows, axis=2)) == -cut % 8
