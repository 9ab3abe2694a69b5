import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import orthogonal_mp

from patchsr import InputError
from patchsr.compute.aligned import pad_rows
from patchsr.learning.ksvd import ksvd
from patchsr.learning.omp import SparseCoder


def unit_rows(rng, *shape):
    rows = rng.normal(size=shape)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@given(st.integers(9, 130), st.integers(9, 50), st.integers(1, 8), st.integers(2, 40))
def test_omp_agrees_with_scikit_learn(atoms, dimensions, sparsity, count):
    rng = np.random.default_rng(atoms)
    dictionary, signals = unit_rows(rng, atoms, dimensions), rng.normal(size=(count, dimensions))
    codes = SparseCoder(dictionary, sparsity)(signals)
    expected = orthogonal_mp(dictionary.T, signals.T, n_nonzero_coefs=sparsity).T
    np.testing.assert_allclose(
        codes.combine(pad_rows(np.eye(atoms)))[:, :atoms], expected, atol=2e-3
    )


def test_duplicate_atoms_and_zero_signals_are_coded_exactly(rng):
    dictionary = np.repeat(unit_rows(rng, 2, 6), 3, axis=0)
    signals = np.array([np.zeros(6), 5 * dictionary[0], 2 * dictionary[0] - dictionary[3]])
    codes = SparseCoder(dictionary, 4)(signals)
    np.testing.assert_allclose(codes.combine(pad_rows(dictionary))[:, :6], signals, atol=1e-5)
    assert np.abs(codes.weights).max() < 5.001


def test_ksvd_recovers_a_planted_dictionary(rng):
    planted = unit_rows(rng, 50, 20)
    used = rng.random((4000, 50)).argsort(axis=1)[:, :3]
    signals = np.einsum("ij,ijk->ik", rng.normal(size=(4000, 3)), planted[used])
    learnt = ksvd(signals, 50, 3, 60, rng)
    np.testing.assert_allclose(np.linalg.norm(learnt, axis=1), 1, 1e-5)
    assert np.mean(np.abs(planted @ learnt.T).max(axis=1) > 0.99) >= 0.9


def test_ksvd_copes_with_repeated_signals(rng):
    signals = np.repeat(unit_rows(rng, 3, 8), 20, axis=0)
    learnt = ksvd(signals, 10, 2, 5, rng)
    np.testing.assert_allclose(np.abs(signals @ learnt.T).max(axis=1), 1, 1e-4)


def test_ksvd_refuses_too_few_signals(rng):
    with pytest.raises(InputError, match="too few training patches: 5 with any detail for 6"):
        ksvd(np.vstack([np.eye(5), np.zeros((20, 5))]), 6, 1, 1, rng)
