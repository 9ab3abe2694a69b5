"""Anchored regression: a tree of anchors sends each signal to one of many linear regressors."""

from collections.abc import Sequence

import numpy as np

from patchsr.arrays import Array, Floats, Indices, as_floats
from patchsr.compute.compiling import kernel
from patchsr.compute.products import multiply_chosen, multiply_into, strongest
from patchsr.compute.simd import (
    LANES,
    aligned_empty,
    at,
    fma,
    lane_sum,
    load,
    load_first,
    pad_rows,
    padded_width,
    require_padded,
    splat,
    store,
)
from patchsr.compute.threads import parallel_map, spans
from patchsr.learning.grouping import group
from patchsr.learning.ksvd import SILENT, ksvd

_CLUSTERING_ITERATIONS = 10
_GATHERED = 96
"""Samples whose products are summed in float32 before they join the float64 totals."""


class AnchorTree:
    """Routes a signal by its norm, then level by level to the most correlated anchor.

    Parameters
    ----------
    thresholds : (classes - 1,)
        The norms that part the contrast classes, ascending.
    levels : one (nodes, dimensions, branches) array per level
    """

    def __init__(self, thresholds: Array, levels: Sequence[Array]) -> None:
        self.thresholds, self.levels = thresholds, list(levels)
        self._padded = [pad_rows(level) for level in levels]

    @classmethod
    def learn(
        cls, signals: Floats, classes: int, branches: Sequence[int], rng: np.random.Generator
    ) -> "AnchorTree":
        """Cluster directions, up to sign, within each node: K-SVD with one atom per signal."""
        norms = np.linalg.norm(signals, axis=1)
        tree = cls(as_floats(np.quantile(norms, np.arange(1, classes) / classes)), [])
        signals, norms = signals[norms > SILENT], norms[norms > SILENT]
        nodes = 1
        for count in branches:
            members, bounds = group(tree.directions(signals), nodes)

            def cluster(task: tuple[Indices, np.random.Generator], count: int = count) -> Array:
                rows, node_rng = task
                if len(rows) < count:  # Too few to split: all go down the first branch.
                    return np.zeros((signals.shape[1], count), np.float32)
                units = signals[rows] / norms[rows, None]
                return ksvd(units, count, 1, _CLUSTERING_ITERATIONS, node_rng).T

            tasks = zip(np.split(members, bounds[1:-1]), rng.spawn(nodes), strict=True)
            tree = cls(tree.thresholds, [*tree.levels, np.stack(parallel_map(cluster, tasks))])
            nodes *= count
        return tree

    def directions(self, signals: Floats) -> Indices:
        """The anchor that each signal reaches on the last level."""
        nodes = np.zeros(len(signals), np.int64)
        for level, padded in zip(self.levels, self._padded, strict=True):
            _descend(multiply_chosen(signals, nodes, padded), level.shape[2], nodes)
        return nodes

    def __call__(self, signals: Floats) -> Indices:
        """The leaf of each signal. Signals that are mere rounding error are set to zero."""
        leaves = self.directions(signals)
        _split_by_contrast(require_padded(signals), as_floats(self.thresholds), leaves)
        return leaves


@kernel
def _split_by_contrast(signals: Floats, thresholds: Floats, nodes: Indices) -> None:
    width = signals.shape[1]
    for row in range(len(nodes)):
        squares = splat(0)
        for k in range(row * width, (row + 1) * width, LANES):
            squares = fma(load(signals, k), load(signals, k), squares)
        norm, leaf = np.sqrt(lane_sum(squares)), nodes[row] * (len(thresholds) + 1)
        for threshold in thresholds:
            leaf += norm > threshold
        nodes[row] = leaf
        if norm < SILENT:  # A regressor would amplify it, and a flat image would not stay flat.
            signals[row] = 0


@kernel
def _descend(correlations: Floats, branches: int, nodes: Indices) -> None:
    width = correlations.shape[1]
    for row in range(len(nodes)):
        branch = min(strongest(correlations, row * width, width), branches - 1)
        nodes[row] = nodes[row] * branches + branch


class NormalEquations:
    """Running sums of x'[x y] for every leaf, so that memory does not grow with the samples.

    `shape` is the tree's number of children at each level.
    """

    def __init__(self, shape: Sequence[int], inputs: int, outputs: int) -> None:
        self._shape, self._inputs, self._outputs = tuple(shape), inputs, outputs
        width = padded_width(inputs) + padded_width(outputs)
        self._sums = np.zeros((np.prod(shape), inputs, width))
        self._counts = np.zeros(len(self._sums))

    def add(self, signals: Floats, targets: Floats, leaves: Indices) -> None:
        """Take in samples; `signals` are padded to whole registers."""
        signals, targets = require_padded(signals), as_floats(targets)
        wanted = (len(leaves), padded_width(self._inputs)), (len(leaves), self._outputs)
        if (signals.shape, targets.shape) != wanted:
            raise ValueError(f"signals and targets should have the shapes {wanted}")
        members, bounds = group(leaves, len(self._sums))
        self._counts += np.diff(bounds)

        def add_leaves(some: slice) -> None:
            block = aligned_empty((_GATHERED, self._sums.shape[2]))
            products = aligned_empty(self._sums.shape[1:])
            own = bounds[some.start : some.stop + 1]
            _accumulate(signals, targets, members, own, block, products, self._sums[some])

        parallel_map(add_leaves, spans(len(self._sums), -(-len(self._sums) // 32)))

    def solve(self, shrinkage: float, floor: float = 0.0) -> Floats:
        """Return (leaves, inputs, outputs) regressors, each shrunk toward its parent's.

        The parent's regressor counts for as much as `shrinkage` samples of the node's own.
        `floor` is added to the mean square of every input, so that a direction which holds only
        rounding error gets no weight.
        """
        inputs, first_output = self._inputs, padded_width(self._inputs)
        regressors = np.zeros((1, inputs, self._outputs), np.float32)
        for depth in range(len(self._shape) + 1):
            nodes = int(np.prod(self._shape[:depth]))
            sums = self._sums.reshape(nodes, -1, *self._sums.shape[1:])
            counts = np.maximum(self._counts.reshape(nodes, -1).sum(axis=1), 1)
            priors = np.repeat(regressors, nodes // len(regressors), axis=0)

            def refine(
                some: slice, sums: Array = sums, counts: Array = counts, priors: Array = priors
            ) -> Array:
                total = sums[some].sum(axis=1)
                gram, cross = total[..., :inputs], total[..., first_output:][..., : self._outputs]
                power = np.einsum("nii->ni", gram) / counts[some, None]
                ridge = shrinkage * power + floor * counts[some, None] + 1e-3
                ridge = ridge[:, :, None] * np.eye(inputs)
                step = np.linalg.solve(gram + ridge, cross - gram @ priors[some])
                return as_floats(priors[some] + step)

            regressors = np.concatenate(parallel_map(refine, spans(nodes, 64)))
        return regressors


@kernel
def _accumulate(
    signals: Floats,
    targets: Floats,
    members: Indices,
    bounds: Indices,
    block: Floats,
    products: Floats,
    sums: Array,
) -> None:
    inputs, outputs, width = signals.shape[1], targets.shape[1], block.shape[1]
    columns, rows = np.arange(len(products)), np.arange(len(block)) * width
    for leaf in range(len(sums)):
        for first in range(bounds[leaf], bounds[leaf + 1], len(block)):
            count = min(len(block), bounds[leaf + 1] - first)
            for row in range(count):
                sample = at(members, first + row)
                for k in range(0, inputs, LANES):
                    store(block, row * width + k, load(signals, sample * inputs + k))
                for k in range(0, width - inputs, LANES):
                    target = load_first(targets, sample * outputs + k, outputs - k)
                    store(block, row * width + inputs + k, target)
            multiply_into(block, columns, rows[:count], block, products)
            for i in range(len(products)):
                for k in range(width):
                    sums[leaf, i, k] += products[i, k]
