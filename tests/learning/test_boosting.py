import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from patchsr.learning.boosting import TIE, boost
from patchsr.learning.pair_search import PairSearch
from patchsr.learning.subspaces import canonical_axes, whitening_axes


def plain_adaboost(samples, labels, rounds):
    """Section 2.2, trying every stump in every round."""
    stumps = [
        (f, t) for f in range(samples.shape[1]) for t in range(samples.min(), samples.max() + 1)
    ]
    votes = np.array([np.where(samples[:, f] > t, 1, -1) for f, t in stumps])
    weights = np.full(len(labels), 1 / len(labels))
    for _ in range(rounds):
        errors = (votes != labels) @ weights
        best = np.argmax(np.abs(errors - 0.5) >= np.abs(errors - 0.5).max() - TIE)
        alpha = 0.5 * np.log((1 - errors[best]) / errors[best])
        weights = weights * np.exp(-alpha * labels * votes[best])
        weights /= weights.sum()
        yield *stumps[best], alpha


def problem(seed, count, features):
    rng = np.random.default_rng(seed)
    samples = rng.normal(0, 6, (count, features)).round().astype(np.int8)
    return samples, np.where(
        np.abs(samples).sum(axis=1) + rng.normal(0, 4, count) > 5 * features, 1, -1
    )


@given(st.integers(0, 1000), st.integers(60, 400), st.integers(2, 9))
def test_the_fast_trainer_equals_exhaustive_adaboost(seed, count, features):
    samples, labels = problem(seed, count, features)
    ours, plain = boost(samples, labels, 300), np.array(list(plain_adaboost(samples, labels, 300)))
    np.testing.assert_array_equal(np.c_[ours.features, ours.thresholds], plain[:, :2])
    np.testing.assert_allclose(ours.alphas, plain[:, 2], atol=1e-8)


@given(st.integers(0, 1000))
def test_features_that_rounded_weights_cannot_tell_apart_are_searched_exactly(seed):
    samples, labels = problem(seed, 300, 2)
    samples, rng = np.repeat(samples, 6, axis=1), np.random.default_rng(seed)
    samples[rng.integers(300, size=24), np.arange(24) % 12] = rng.integers(-15, 15, 24)
    ours, plain = boost(samples, labels, 100), np.array(list(plain_adaboost(samples, labels, 100)))
    np.testing.assert_array_equal(np.c_[ours.features, ours.thresholds], plain[:, :2])


def test_rounding_error_does_not_build_up_over_thousands_of_rounds():
    samples, labels = problem(0, 400, 6)
    plain = np.array(list(plain_adaboost(samples, labels, 5000)))
    # Some errors now differ by just TIE, and then either stump may win.
    np.testing.assert_allclose(abs(boost(samples, labels, 5000).alphas), abs(plain[:, 2]), 0, 1e-9)


def test_steps_and_error_curve_follow_the_votes():
    stumps, (samples, labels) = boost(*problem(0, 300, 4), 80), problem(1, 2500, 4)
    samples[0, :2] = -128, 127
    votes = np.cumsum(
        np.where(samples[:, stumps.features] > stumps.thresholds, 1, -1) * stumps.alphas, axis=1
    )
    steps = stumps.steps(4, np.arange(-128, 128))
    np.testing.assert_allclose(
        steps[np.arange(4), samples + np.int64(128)].sum(axis=1), votes[:, -1]
    )
    np.testing.assert_allclose(
        stumps.error_curve(samples, labels), np.mean((votes > 0) != (labels[:, None] > 0), axis=0)
    )


def test_separable_data_stays_finite_for_20000_rounds():
    samples, _ = problem(0, 200, 3)
    for positive in samples[:, 1] > 2, np.abs(samples[:, 1]) > 4:
        labels = np.where(positive, 1, -1)
        stumps = boost(samples, labels, 20000)
        assert np.isfinite(stumps.alphas).all()
        assert stumps.error_curve(samples, labels)[-1] == 0


@given(
    st.integers(1, 30),
    st.integers(1, 700),
    st.sampled_from(["plain", "ties", "near ties", "additive"]),
)
def test_the_fast_search_equals_brute_force(features, count, kind):
    rng = np.random.default_rng(count)
    tables = rng.normal(size=(features, 11, 11))
    if kind == "additive":
        tables[::2] = tables[::2, :, :1] + tables[::2, :1]
    elif kind != "plain":
        tables = tables.round() + (kind == "near ties") * 1e-7 * rng.random(tables.shape)
    queries, candidates = (
        rng.integers(11, size=(50, features)),
        rng.integers(11, size=(count, features)),
    )
    scores = tables[np.arange(features), queries[:, None], candidates].sum(axis=2)
    np.testing.assert_array_equal(PairSearch(tables, candidates)(queries), scores.argmax(axis=1))


def test_canonical_coordinates_are_white_and_correlate_in_pairs(rng):
    first = rng.normal(size=(2000, 8)) @ rng.normal(size=(8, 8))
    second = first[:, :2] @ rng.normal(size=(2, 6)) + 0.1 * rng.normal(size=(2000, 6))
    axes = canonical_axes(
        first, whitening_axes(first, 8, 0), second, whitening_axes(second, 6, 0), 4
    )
    u, v = first @ axes[0], second @ axes[1]
    cross = u.T @ v / 2000
    np.testing.assert_allclose(u.T @ u / 2000, np.eye(4), atol=1e-6)
    np.testing.assert_allclose(cross, np.diag(np.diag(cross)), atol=1e-6)
    assert cross[1, 1] > 0.95 > 0.2 > cross[2, 2]
