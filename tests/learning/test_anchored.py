import numpy as np

from patchsr.compute.aligned import pad_rows
from patchsr.learning.anchored import AnchorTree, contrast_thresholds, learn_anchors
from patchsr.learning.normal_equations import CrossProducts, NormalEquations


def test_routing_equals_a_plain_descent(rng):
    signals = rng.normal(size=(3000, 7)).astype(np.float32)
    tree = AnchorTree(contrast_thresholds(signals, 3), learn_anchors(signals, [5, 18], rng))
    nodes = np.zeros(len(signals), int)
    for level in tree.levels:
        nodes = nodes * level.shape[2] + np.abs(
            np.einsum("ij,ijk->ik", signals, level[nodes])
        ).argmax(axis=1)
    classes = np.searchsorted(tree.thresholds, np.linalg.norm(signals, axis=1))
    np.testing.assert_array_equal(tree(pad_rows(signals)), nodes * 3 + classes)
    np.testing.assert_allclose(np.bincount(classes), 1000, atol=1)


def test_streamed_equations_equal_least_squares_and_empty_leaves_inherit(rng):
    signals, leaves = rng.normal(size=(3000, 5)), rng.integers(3, size=3000)
    targets = np.einsum("ij,ijk->ik", signals, rng.normal(size=(3, 5, 19))[leaves]) + rng.normal(
        size=(3000, 19)
    )
    equations = NormalEquations([2, 2], 5, 19)
    for part in slice(1000), slice(1000, None):
        equations.add(pad_rows(signals[part]), targets[part].astype(np.float32), leaves[part])
    regressors = equations.solve(1e-6)
    for leaf, taught_by in enumerate([0, 1, 2, 2]):
        expected = np.linalg.lstsq(signals[leaves == taught_by], targets[leaves == taught_by])[0]
        np.testing.assert_allclose(regressors[leaf], expected, atol=1e-4)
    np.testing.assert_allclose(equations.solve(1e9)[0], equations.solve(1e9)[3], atol=1e-4)


def test_other_cross_products_solve_a_ridge_regression_on_other_targets(rng):
    signals, targets = rng.normal(size=(500, 5)) * [9, 3, 1, 1, 0.1], rng.normal(size=(500, 3))
    leaves, other = np.zeros(500, int), CrossProducts(1, 5, 3)
    equations = NormalEquations([1], 5, 3)
    equations.add(pad_rows(signals), np.ones((500, 3)), leaves)
    for _ in range(3):
        other.add(pad_rows(signals), pad_rows(targets), leaves)
    power = np.mean(signals**2, axis=0)
    gram, ridge = signals.T @ signals, 40 * np.diag(power + 0.5 * power.mean())
    root = np.linalg.solve(gram + ridge, signals.T @ targets)
    leaf = np.linalg.solve(gram + ridge, signals.T @ targets + ridge @ root)
    np.testing.assert_allclose(equations.solve(40, 0, 0.5, other)[0], leaf, atol=1e-5)
