"""Anchored regression: a tree of anchors sends each signal to one of many linear regressors."""

from collections.abc import Sequence

import numpy as np

from patchsr.arrays import Array, Floats, Indices, as_floats
from patchsr.compute.aligned import pad_rows, scratch
from patchsr.compute.compiling import kernel
from patchsr.compute.products import multiply_chosen_into, multiply_into, strongest
from patchsr.compute.simd import LANES, at, fma, lane_sum, load_first, splat
from patchsr.compute.threads import parallel_starmap
from patchsr.learning.grouping import group
from patchsr.learning.ksvd import SILENT, ksvd

PackedTree = tuple[Floats, Indices, Floats]
"""The anchors of all nodes, the branches at each level, and the thresholds of contrast."""

_CLUSTERING_ITERATIONS = 10


class AnchorTree:
    """Routes a signal by its norm, then level by level to the most correlated anchor.

    Only the first `dimensions` values of a signal count.

    Parameters
    ----------
    thresholds : (classes - 1,)
        The norms that part the contrast classes, ascending.
    levels : one (nodes, dimensions, branches) array per level
    """

    def __init__(self, thresholds: Array, levels: Sequence[Array]) -> None:
        self.thresholds, self.levels = thresholds, list(levels)
        branches = np.array([level.shape[2] for level in levels], np.int64)
        self.leaves = int(branches.prod()) * (len(thresholds) + 1)
        widened = [
            np.pad(each, [(0, 0), (0, 0), (0, branches.max() - each.shape[2])]) for each in levels
        ]
        self.packed = pad_rows(np.concatenate(widened)), branches, as_floats(thresholds)

    def __call__(self, signals: Floats) -> Indices:
        """The leaf of each signal. Signals that are mere rounding error are set to zero."""
        if signals.shape[1] < self.levels[0].shape[1]:
            raise ValueError(f"signals of {signals.shape[1]} values are too short for this tree")
        return route(as_floats(signals), self.packed)


def contrast_thresholds(signals: Floats, classes: int) -> Floats:
    """The norms that part signals into classes of equal size."""
    return as_floats(np.quantile(np.linalg.norm(signals, axis=1), np.arange(1, classes) / classes))


def learn_anchors(
    signals: Floats, branches: Sequence[int], rng: np.random.Generator
) -> list[Array]:
    """The levels of a tree. Each node clusters directions, up to sign: K-SVD with one atom each."""
    norms = np.linalg.norm(signals, axis=1)
    signals, norms = signals[norms > SILENT], norms[norms > SILENT]

    def cluster(rows: Indices, count: int, node_rng: np.random.Generator) -> Array:
        if len(rows) < count:  # Too few to split: all go down the first branch.
            return np.zeros((signals.shape[1], count), np.float32)
        units = signals[rows] / norms[rows, None]
        return ksvd(units, count, 1, _CLUSTERING_ITERATIONS, node_rng).T

    levels: list[Array] = []
    nodes, reached = 1, np.zeros(len(signals), np.int64)
    for count in branches:
        members, bounds = group(reached, nodes)
        rows = np.split(members, bounds[1:-1])
        levels.append(np.stack(parallel_starmap(cluster, rows, [count] * nodes, rng.spawn(nodes))))
        nodes, reached = nodes * count, AnchorTree(np.empty(0), levels)(signals)
    return levels


@kernel
def route(signals: Floats, tree: PackedTree) -> Indices:
    """`AnchorTree.__call__` for other kernels."""
    anchors, branches, thresholds = tree
    (_, dimensions, width), rows = anchors.shape, len(signals)
    nodes, correlations = np.zeros(rows, np.int64), scratch(rows, width)
    first, count = 0, 1
    for branch_count in branches:
        if count == 1:  # Rows that share a matrix multiply faster.
            starts, offsets = np.arange(0, signals.size, signals.shape[1]), np.arange(dimensions)
            multiply_into(signals, starts, offsets, anchors[first], correlations)
        else:
            multiply_chosen_into(signals, nodes, anchors[first:], correlations, np.arange(rows))
        for row in range(rows):
            branch = min(strongest(correlations, row * width, width), branch_count - 1)
            nodes[row] = nodes[row] * branch_count + branch
        first, count = first + count, count * branch_count

    for row in range(rows):
        squares = splat(0)
        for k in range(0, dimensions, LANES):
            values = load_first(signals, row * signals.shape[1] + k, dimensions - k)
            squares = fma(values, values, squares)
        energy, leaf = lane_sum(squares), nodes[row] * (len(thresholds) + 1)
        for k in range(len(thresholds)):
            leaf += energy > at(thresholds, k) * at(thresholds, k)
        nodes[row] = leaf
        if energy < SILENT**2:  # A regressor would amplify it, and flat would not stay flat.
            for k in range(signals.shape[1]):
                signals[row, k] = 0
    return nodes
