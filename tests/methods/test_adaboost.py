import numpy as np
import pytest
from helpers import ROOT, SMALL, dataset_images, measure, training_images
from hypothesis import given
from hypothesis import strategies as st
from skimage import data

import patchsr
from patchsr import Degradation, Model
from patchsr.experiment.configs import Configs
from patchsr.learning.scaled_search import ScaledSearch
from patchsr.methods import method_class
from patchsr.methods.adaboost import LIMIT, quantise
from patchsr.report.published import FACE_PROTOCOL


@pytest.mark.parametrize(
    ("name", "changed"),
    [("adaboost", {}), ("adaboost-literal", {}), ("adaboost-literal", {"norm": "low"})],
)
def test_equation_2_by_brute_force_and_without_a_joint_norm_one_entry_wins(name, changed, rng):
    model = patchsr.train(name, training_images(), **SMALL[name], **changed)
    method, arrays, grid = model.method, model.arrays, model.method.grid(model.degradation)
    padded = grid.pad(data.camera().astype(np.float32))
    natural = grid.patches(padded, rng.choice(grid.corners(padded), 40))
    lows = method.normalise(np.vstack([natural, 255 * rng.random((10, 81), np.float32)])).patches
    found = method.search(arrays, 1)(method.queries(arrays, lows)[1] + LIMIT)

    stumps, highs, best = method.stumps(arrays, 1), arrays["dictionary"][1], []
    for low, entry in zip(lows, found, strict=True):
        samples = np.hstack([np.tile(low, (len(highs), 1)), highs])
        if method.norm == "joint":
            samples /= np.linalg.norm(samples, axis=1, keepdims=True)
        coordinates = quantise((samples[:, :81] - arrays["low_mean"]) @ arrays["low_axes"][1])
        features = np.hstack(method.features(coordinates, arrays["keys"][1]))
        votes = np.where(features[:, stumps.features] > stumps.thresholds, 1, -1) @ stumps.alphas
        best.append(votes[entry] == pytest.approx(votes.max()))
    assert np.mean(best) > 0.95  # A coordinate can round the other way in float32.
    if changed:
        assert len(set(found)) == 1
    elif name == "adaboost":
        assert len(set(found)) > 15


@given(st.integers(1, 700), st.integers(1, 9), st.integers(0, 99))
def test_the_scaled_search_equals_scoring_every_candidate(count, features, seed):
    rng = np.random.default_rng(seed)
    votes, centre = rng.normal(size=(features, 21)), rng.normal(0, 20, features)
    factors = 1 - 0.7 * rng.random(count) ** 8  # As with faces, most are all but 1.
    bias, queries = rng.normal(size=count), rng.normal(10, 30, (7, features))
    levels = np.rint(factors[:, None] * (queries[:, None] - 10) - centre).clip(-10, 10).astype(int)
    scores = votes[np.arange(features), levels + 10].sum(axis=2) + bias
    np.testing.assert_array_equal(
        ScaledSearch(votes, centre, factors, bias)(queries), scores.argmax(axis=1)
    )


@pytest.mark.parametrize(
    ("family", "subjects", "images"), [("umist", 20, 565), ("orl", 40, 400), ("london", 102, 102)]
)
def test_no_subject_is_in_both_parts(family, subjects, images):
    parts = [
        Configs(ROOT / "config").dataset(f"{family}-{part}").entries()
        for part in ("seen", "unseen")
    ]
    seen, unseen = ({entry.name.split("/")[0] for entry in part} for part in parts)
    assert not seen & unseen
    assert len(seen) + len(unseen) == subjects
    assert abs(len(seen) - len(unseen)) <= subjects // 10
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
