import numpy as np
import pytest
from helpers import dataset_images, measure
from scipy.io import loadmat

from patchsr import Degradation, Model
from patchsr.datasets.fetching import fetch
from patchsr.datasets.sources import source
from patchsr.imaging.features import filter_matrix
from patchsr.methods import method_class
from patchsr.report.published import TABLE1, TABLE1_METHODS


@pytest.fixture(scope="module")
def images(mirror):
    return dataset_images("table1")


def paper(images, method):
    return np.array([TABLE1[name][TABLE1_METHODS.index(method)] for name in images])


def test_the_authors_dictionaries_give_the_papers_column(images):
    by_row, arrays = np.arange(81).reshape(9, 9).T.ravel(), {}
    for stage, file in enumerate(["Main_Dic.mat", "Residual_Dic.mat"]):
        theirs = loadmat(fetch(source("dualdic"), file), simplify_cells=True)
        theirs = next((value for value in theirs.values() if isinstance(value, dict)), theirs)
        pca = theirs["B"].reshape(4, 81, -1)[:, by_row].reshape(324, -1)
        arrays[f"features{stage}"] = filter_matrix(9) @ pca
        arrays[f"low_dictionary{stage}"] = theirs["Al"].T
        arrays[f"high_dictionary{stage}"] = theirs["Ah"][by_row].T
    model = Model(method_class("dual")(), Degradation(), arrays)
    ours = measure(model.restore, Degradation(), images.values(), 5)
    np.testing.assert_allclose(ours, paper(images, "dual"), atol=0.06)


def test_table_1_from_scratch(images):
    training, ours = list(dataset_images("hr049").values()), {}
    for name in TABLE1_METHODS:
        model = Model.train(method_class(name)(), training, Degradation(), 0)
        ours[name] = measure(model.restore, Degradation(), images.values(), 5)
    np.testing.assert_allclose(ours["bicubic"], paper(images, "bicubic"), atol=0.01)
    for name in "zeyde", "dual":
        differences = ours[name] - paper(images, name)
        assert abs(differences.mean()) <= 0.1
        assert differences.min() >= -0.1
    gains = ours["dual"] - ours["zeyde"]
    assert gains.min() > 0
    assert gains.mean() >= 0.4
