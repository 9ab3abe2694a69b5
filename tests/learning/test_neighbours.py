import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, optimize
from scipy.spatial.distance import cdist
from sklearn.decomposition import sparse_encode

from patchsr.compute.aligned import pad_rows
from patchsr.compute.products import filter_chosen
from patchsr.learning.embedding import solve_among
from patchsr.learning.lasso import Lasso, learn_dictionary, non_negative
from patchsr.learning.nearest_samples import nearest_samples
from patchsr.learning.neighbours import Neighbours
from patchsr.learning.strongest_atom import StrongestAtom
from patchsr.methods.raisr import gradient_statistics

counts = st.integers(1, 40)


def units(count, dimensions, seed=0):
    rows = np.random.default_rng([count, dimensions, seed]).normal(size=(count, dimensions))
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)


@given(counts, st.integers(3, 70), st.integers(2, 35), st.integers(1, 3))
def test_neighbours_are_the_most_correlated(signals, atoms, dimensions, count):
    dictionary, signals = units(atoms, dimensions), units(signals, dimensions, 1)
    found, correlations = Neighbours(dictionary, count)(signals)
    products = signals @ dictionary.T
    np.testing.assert_allclose(
        np.abs(correlations), -np.sort(-np.abs(products))[:, :count], atol=1e-5
    )
    np.testing.assert_allclose(np.take_along_axis(products, found, 1), correlations, atol=1e-5)


@given(
    st.integers(1, 200),
    st.integers(1, 300),
    st.sampled_from([1, 2, 7, 27, 32, 35, 400]),
    st.sampled_from([1e-6, 1, 1e4]),
    st.sampled_from(["spread", "clustered", "on the axes", "flat"]),
)
def test_the_strongest_atom_equals_brute_force(signals, atoms, dimensions, norm, kind):
    rows = units(atoms + signals, dimensions)
    if kind == "clustered":  # Bytes cannot tell these apart.
        rows = rows[0] + 0.01 * rows
    elif kind == "on the axes":  # These have the largest single products.
        rows = np.sign(rows) * (np.arange(dimensions) < 2) + 0.05 * rows
    elif kind == "flat":  # These have the largest scores.
        rows = np.sign(rows[::-1, :1]) + 0.1 * rows
    dictionary, signals = np.split(rows / np.linalg.norm(rows, axis=1, keepdims=True), [atoms])
    signals[3::5] = 0
    products = np.abs(signals.astype(float) @ dictionary.T)
    found = products[np.arange(len(signals)), StrongestAtom(dictionary)(pad_rows(norm * signals))]
    np.testing.assert_allclose(found, products.max(axis=1), rtol=0, atol=1e-6)


@given(counts, st.integers(1, 1500), st.integers(1, 50))
def test_nearest_samples_equal_a_full_sort(atoms, samples, count):
    atoms, samples = (
        units(atoms, 7),
        units(samples, 7, 1) * np.linspace(0.1, 1, samples, dtype="f4")[:, None],
    )
    distances = cdist(atoms, samples)
    found = np.take_along_axis(distances, nearest_samples(atoms, samples, count), 1)
    np.testing.assert_allclose(np.sort(found), np.sort(distances)[:, :count], atol=1e-4)


@given(counts, st.integers(1, 24))
def test_small_systems_equal_numpys(rows, size):
    dictionary, rng = units(50, 60), np.random.default_rng(size)
    gram, atoms = (
        dictionary @ dictionary.T,
        np.array([rng.permutation(50)[:size] for _ in range(rows)]),
    )
    shifts, ridges, sides = (
        0.01 * rng.random((rows, size)),
        0.1 + rng.random(rows),
        rng.random((rows, size)),
    )
    systems = gram[atoms[:, :, None], atoms[:, None]] + shifts[:, None] + shifts[..., None]
    expected = np.linalg.solve(systems + ridges[:, None, None] * np.eye(size), sides[..., None])
    np.testing.assert_allclose(
        solve_among(gram, atoms, shifts, ridges, sides), expected[..., 0], atol=1e-4
    )


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@given(counts, st.integers(1, 150), st.integers(2, 30), st.sampled_from([0.01, 0.2, 0.9]))
def test_the_lasso_reaches_scikit_learns_optimum(signals, atoms, dimensions, penalty):
    dictionary, signals = units(atoms, dimensions), units(signals, dimensions, 1)
    dictionary[-1] = dictionary[0]

    def objective(codes):
        error = np.square(signals - codes @ dictionary).sum(axis=1)
        return error / 2 + penalty * np.abs(codes).sum(axis=1)

    ours = Lasso(dictionary, penalty)(signals).matrix(atoms).toarray()
    theirs = sparse_encode(
        signals.astype(float), dictionary.astype(float), algorithm="lasso_lars", alpha=penalty
    )
    assert (objective(ours) <= objective(theirs) + 1e-4).all()
    assert np.abs((signals - ours @ dictionary) @ dictionary.T).max() <= penalty + 1e-3


@given(counts, st.integers(1, 24), st.integers(2, 30))
def test_non_negative_least_squares_equal_scipys(signals, size, dimensions):
    dictionary, signals = units(40, dimensions), units(signals, dimensions, 1)
    atoms, correlations = Neighbours(dictionary, size)(signals)
    codes = non_negative(dictionary @ dictionary.T, atoms, correlations)
    assert codes.weights.min() >= 0
    errors = np.linalg.norm(signals - codes.matrix(40) @ dictionary, axis=1)
    expected = [
        optimize.nnls(dictionary[own].T, x)[1] for own, x in zip(atoms, signals, strict=True)
    ]
    np.testing.assert_allclose(errors, expected, atol=2e-3)


def test_learning_recovers_a_planted_dictionary(rng):
    planted = units(12, 20)
    signals = planted[rng.integers(12, size=2000)] + 0.4 * planted[rng.integers(12, size=2000)]
    learnt = learn_dictionary(
        signals / np.linalg.norm(signals, axis=1, keepdims=True), 24, 0.1, 30, rng
    )
    assert np.abs(planted @ learnt.T).max(axis=1).min() > 0.93


@given(counts, counts, st.sampled_from([3, 11, 15]))
def test_each_pixel_gets_its_own_filter(height, width, side):
    plane, filters = units(height, width), units(3 * side, side).reshape(3, side, side)
    choices = np.random.default_rng(0).integers(3, size=plane.shape)
    ours = filter_chosen(np.pad(plane, side // 2), choices, pad_rows(filters))
    expected = np.choose(choices, [ndimage.correlate(plane, f, mode="constant") for f in filters])
    np.testing.assert_allclose(ours, expected, atol=1e-4)


@pytest.mark.parametrize("angle", [-1.2, 0.0, 0.4])
def test_a_ramp_has_its_own_angle_and_slope_and_full_coherence(angle):
    y, x = np.mgrid[:20, :20]
    ramp = np.float32(3 * (x * np.cos(angle) + y * np.sin(angle)))
    found = [plane[10, 10] for plane in gradient_statistics(ramp)]
    np.testing.assert_allclose(found, [angle, 3, 1], atol=0.005)
