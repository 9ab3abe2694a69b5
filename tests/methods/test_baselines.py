"""The standard baselines against the values of their authors' own dictionaries."""

import numpy as np
import pytest
from helpers import dataset_images, measure
from scipy.io import loadmat

from patchsr import Degradation, Model
from patchsr.datasets.fetching import fetch
from patchsr.datasets.sources import source
from patchsr.imaging.degradation import round_to_8_bits
from patchsr.imaging.features import filter_matrix
from patchsr.methods import method_class
from patchsr.report.published import STANDARD


def load(file):
    return loadmat(fetch(source("baselines"), file), simplify_cells=True)


def by_row(side):
    """MATLAB flattens a patch column by column."""
    return np.arange(side**2).reshape(side, side).T.ravel()


def standard_psnr(model, dataset):
    images = dataset_images(dataset, "luma").values()
    return measure(
        lambda low: round_to_8_bits(model.restore(low)), model.degradation, images, model.scale
    ).mean()


def authors_model(name, scale):
    side, degradation = 3 * scale, Degradation(scale=scale, kernel="bicubic")
    theirs = load(f"conf_Zeyde_1024_finalx{scale}.mat")["conf"]
    pca = theirs["V_pca"].reshape(4, side**2, -1)[:, by_row(side)].reshape(4 * side**2, -1)
    arrays = {
        "features0": filter_matrix(side, scale) @ pca,
        "low_dictionary0": theirs["dict_lores"].T,
        "high_dictionary0": theirs["dict_hires"][by_row(side)].T,
    }
    if name == "aplus":
        regressors = load("Aplus_x2_1024atoms2048nn_5mil.mat")["Aplus_PPs"]
        arrays["regressors"] = np.stack([matrix[by_row(side)].T for matrix in regressors])
    zeyde = method_class("gr")().base(degradation)
    method = zeyde if name == "zeyde" else method_class(name)(cover_borders=False)
    return Model(method, degradation, arrays)


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        *(
            (name, scale)
            for name in ("zeyde", "gr", "anr", "ne-ls", "ne-nnls", "ne-lle")
            for scale in (2, 3, 4)
        ),
        ("aplus", 2),
    ],
)
def test_the_authors_dictionaries_give_their_values(mirror, name, scale):
    model = authors_model(name, scale)
    for dataset in STANDARD[name].means.keys() & {"set5", "set14"}:
        expected = STANDARD[name].means[dataset][scale - 2]
        assert standard_psnr(model, dataset) == pytest.approx(expected, abs=0.03)


def test_yangs_dictionary_gives_at_least_the_published_value(mirror):
    theirs = load("D_1024_0.15_5.mat")
    low = theirs["Dl"].reshape(4, 25, -1)[:, by_row(5)].reshape(100, -1)
    arrays = {"low_dictionary": low.T, "high_dictionary": theirs["Dh"][by_row(5)].T}
    model = Model(method_class("scsr")(), Degradation(kernel="bicubic"), arrays)
    assert standard_psnr(model, "set5") >= STANDARD["scsr"].means["set5"][0]


def test_from_scratch_at_x4(mirror):
    images, degradation = (
        dataset_images("t91", "luma").values(),
        Degradation(scale=4, kernel="bicubic"),
    )
    zeyde = Model.train(method_class("gr")().base(degradation), images, degradation, 0)
    for name in "gr", "anr", "ne-ls", "ne-nnls", "ne-lle", "aplus":
        model = Model.train(method_class(name)(), images, degradation, 0, zeyde)
        assert standard_psnr(model, "set5") >= STANDARD[name].means["set5"][2] - 0.08
