import json
from pathlib import Path

import numpy as np
import pytest
from helpers import small_model
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage import data

import patchsr

NAMES = st.sampled_from(["dual", "adaboost", "cascade", "nearest", "ridge", "blind"])
IMAGE = data.text()[:12, :15]


def contents(name, path):
    small_model(name).save(path)
    with np.load(path) as file:
        return json.loads(str(file["header"])), {key: file[key] for key in file if key != "header"}


def loaded_or_refused(path):
    try:
        return patchsr.load(path)
    except patchsr.InputError as error:
        assert str(error).startswith(str(path))  # noqa: PT017
        assert "\n" not in str(error)  # noqa: PT017
        return None


def test_a_newer_format_and_a_pickle_are_refused(tmp_path):
    path = tmp_path / "m.npz"
    header, arrays = contents("dual", path)
    np.savez(path, header=json.dumps(header | {"format": 2}), **arrays)
    with pytest.raises(patchsr.InputError, match="needs a newer patchsr"):
        patchsr.load(path)
    np.savez(path, header=json.dumps(header), **arrays | {"features0": np.array([{}])})
    with pytest.raises(patchsr.InputError, match="allow_pickle=False"):
        patchsr.load(path)


@settings(max_examples=150)
@given(NAMES, st.floats(0, 1) | st.floats(0.995, 1), st.integers(0, 255), st.booleans())
def test_damaged_bytes_never_give_other_pixels(tmp_path, name, where, value, cut):
    path = tmp_path / "m.npz"
    small_model(name).save(path)
    raw = bytearray(path.read_bytes())
    place = int(where * (len(raw) - 1))
    raw[place] = value
    path.write_bytes(raw[:place] if cut else raw)
    if model := loaded_or_refused(path):
        np.testing.assert_array_equal(model.upscale(IMAGE), small_model(name).upscale(IMAGE))


@settings(max_examples=200)
@given(NAMES, st.data())
def test_altered_contents_give_an_image_or_a_clear_error(tmp_path, name, draws):
    path = tmp_path / "m.npz"
    header, arrays = contents(name, path)
    place = draws.draw(
        st.sampled_from([header, header["parameters"], header["degradation"], arrays, arrays])
    )
    key = draws.draw(st.sampled_from(sorted(place)))
    if place is arrays:
        a = arrays[key]
        values = [
            a[1:],
            a[..., :0],
            a.T,
            a.ravel(),
            a[0],
            a + np.nan,
            a * 0,
            -a,
            a + 300.0,
            a.astype(int),
            a.astype(">f8"),
            a.astype(str),
        ]
    else:
        values = [None, -1, 0, 1, 3, 4, 7, 10**9, 0.5, "x", "zeyde", [], [2], {}]
    place[key] = values[draws.draw(st.integers(0, len(values) - 1))]
    if draws.draw(st.integers(0, 9)) == 9:
        del place[key]
    np.savez(path, header=json.dumps(header), **arrays)
    if model := loaded_or_refused(path):
        assert np.isfinite(model.upscale(IMAGE / 255)).all()


@pytest.mark.parametrize(
    "name",
    [
        "dual",
        "adaboost",
        "adaboost-literal",
        "nearest",
        "ridge",
        "cascade",
        "cascade-hints",
        "blind",
    ],
)
def test_files_of_format_1_keep_their_meaning(name):
    # These files stand for users' own. Never write them again: migrate them.
    folder = Path(__file__).parent / "format1"
    ours = patchsr.load(folder / f"{name}.npz").upscale(data.camera()[130:154, 250:274])
    with np.load(folder / "outputs.npz") as outputs:
        assert np.abs(ours.astype(int) - outputs[name]).mean() < 0.05


def test_numpy_numbers_serve_as_parameters(tmp_path):
    values = {"atoms": np.array([8, 9]), "sparsity": np.int64(2), "pca_energy": np.float32(0.5)}
    model = patchsr.train("dual", [data.text()], scale=np.int8(3), projection=np.True_, **values)
    model.save(tmp_path / "m.npz")
    loaded = patchsr.load(tmp_path / "m.npz")
    assert (loaded.scale, loaded.method.atoms, loaded.method.pca_energy) == (3, (8, 9), 0.5)
