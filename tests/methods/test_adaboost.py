import numpy as np
import pytest
from helpers import ROOT, dataset_images, measure, small_model
from skimage import data

from patchsr import Degradation, Model
from patchsr.experiment.configs import Configs
from patchsr.methods import method_class
from patchsr.methods.adaboost import LIMIT
from patchsr.report.published import FACE_PROTOCOL


@pytest.mark.parametrize("name", ["adaboost", "adaboost-literal"])
def test_equation_2_by_brute_force_and_the_literal_reading_picks_one_entry(name, rng):
    model = small_model(name)
    method, arrays, grid = model.method, model.arrays, model.method.grid(model.degradation)
    padded = grid.pad(data.camera().astype(np.float32))
    patches = np.vstack(
        [
            grid.patches(padded, rng.choice(grid.corners(padded), 40)),
            255 * rng.random((10, 81), np.float32),
        ]
    )
    queries, keys = method.queries(arrays, method.normalise(patches)[0])[1], arrays["keys"][1]
    stumps, best = method.stumps(arrays, 1), []
    for query in queries:
        pairs = np.hstack(method.features(np.broadcast_to(query, keys.shape), keys))
        best.append(stumps.probability(pairs).argmax())
    np.testing.assert_array_equal(method.search(arrays, 1)(queries + LIMIT), best)
    assert len(np.unique(queries, axis=0)) > 40
    assert len(set(best)) == 1 if name == "adaboost-literal" else len(set(best)) > 15


@pytest.mark.parametrize(("family", "subjects", "images"), [("umist", 10, 565), ("orl", 20, 400)])
def test_no_subject_is_in_both_parts(family, subjects, images):
    parts = [
        Configs(ROOT / "config").dataset(f"{family}-{part}").entries()
        for part in ("seen", "unseen")
    ]
    seen, unseen = ({entry.name.split("/")[0] for entry in part} for part in parts)
    assert not seen & unseen
    assert len(seen) == len(unseen) == subjects
    assert len({entry.sha256 for part in parts for entry in part}) == images


def test_full_size_on_a_tenth_of_part_two(mirror):
    degradation = Degradation(**FACE_PROTOCOL.degradation)
    training, test = (
        list(dataset_images("umist-seen").values()),
        dataset_images("umist-unseen", every=10).values(),
    )
    models = {
        name: Model.train(method_class(name)(), training, degradation, 0)
        for name in ("spline", "adaboost", "nearest", "ridge")
    }
    psnr = {name: measure(model.restore, degradation, test, 0) for name, model in models.items()}
    assert (psnr["adaboost"] > psnr["spline"]).all()
    gains = {name: np.mean(psnr["adaboost"] - psnr[name]) for name in psnr}
    assert gains["spline"] >= 2.3
    assert gains["nearest"] >= 1
    assert gains["ridge"] >= -0.1
    assert abs(measure(models["adaboost"].restore, degradation, test, 0, "bias").mean()) < 0.1
    assert models["adaboost"].arrays["test_error"][0, -1] <= 0.04
