"""Least squares for every leaf of a tree, from samples that stream by."""

import math
from collections.abc import Sequence

import numpy as np

from patchsr.arrays import Array, Floats, Indices, as_floats
from patchsr.compute.aligned import aligned_empty, padded_width
from patchsr.compute.compiling import kernel
from patchsr.compute.products import multiply_into
from patchsr.compute.simd import LANES, at, load_first, store
from patchsr.compute.threads import parallel_map, parallel_starmap, spans
from patchsr.learning.grouping import group, read_ahead

_GATHERED = 96
"""Samples whose products are summed in float32 before they join the float64 totals."""
_SAMPLES_PER_TASK = 20_000


class CrossProducts:
    """Running `sums` of x'y and `counts` of samples for every leaf, in constant memory."""

    def __init__(self, leaves: int, inputs: int, outputs: int) -> None:
        self.sums, self.counts = np.zeros((leaves, inputs, outputs)), np.zeros(leaves)

    def add(self, signals: Floats, targets: Floats, leaves: Indices) -> None:
        """Take in samples, ignoring any padding of their rows."""
        count, inputs, outputs = self.sums.shape
        for rows, width in (signals, inputs), (targets, outputs):
            if len(rows) != len(leaves) or rows.shape[1] < width:
                raise ValueError(f"rows of shape {rows.shape} are not {len(leaves)} by {width}")
        signals, targets = as_floats(signals), as_floats(targets)
        members, bounds = group(leaves, count)
        self.counts += np.diff(bounds)

        def add_leaves(some: slice) -> None:
            block = aligned_empty((_GATHERED, padded_width(outputs)))
            products = aligned_empty((inputs, padded_width(outputs)))
            own = bounds[some.start : some.stop + 1]
            _accumulate(signals, targets, members, own, block, products, self.sums[some])

        pieces = min(32, 1 + len(leaves) // _SAMPLES_PER_TASK)
        parallel_map(add_leaves, spans(count, -(-count // pieces)))


class NormalEquations:
    """x'x and x'y for every leaf. `shape` is the tree's number of children at each level."""

    def __init__(self, shape: Sequence[int], inputs: int, outputs: int) -> None:
        self._shape = tuple(shape)
        self._gram = CrossProducts(math.prod(shape), inputs, inputs)
        self._cross = CrossProducts(math.prod(shape), inputs, outputs)

    def add(self, signals: Floats, targets: Floats, leaves: Indices) -> None:
        """Take in samples, ignoring any padding of their rows."""
        self._cross.add(signals, targets, leaves)
        self._gram.add(signals, signals, leaves)

    def solve(
        self,
        shrinkage: float,
        floor: float = 0.0,
        isotropy: float = 0.0,
        instead: CrossProducts | None = None,
    ) -> Floats:
        """Return (leaves, inputs, outputs) regressors, each shrunk toward its parent's.

        Parameters
        ----------
        shrinkage
            The parent's regressor counts for as much as this many samples of the node's own.
        floor
            Is added to the mean square of every input, so that a direction which holds only
            rounding error gets no weight.
        isotropy
            Those samples also have this share of the inputs' mean power in every direction, so
            that weak directions are shrunk more.
        instead
            Other samples' x'y, to solve for in place of the own. Each leaf's is scaled to the
            own number of samples.
        """
        cross, counts = self._cross.sums, self._gram.counts
        if instead:
            cross = instead.sums * (counts / np.maximum(instead.counts, 1))[:, None, None]
        _, inputs, outputs = cross.shape

        def regress(grams: Array, crosses: Array, counts: Array, priors: Array) -> Floats:
            """Some nodes, from the sums of each one's leaves."""
            gram, count = grams.sum(axis=1), np.maximum(counts.sum(axis=1, keepdims=True), 1)
            power = np.einsum("nii->ni", gram) / count
            power += isotropy * power.mean(axis=1, keepdims=True)
            ridge = (shrinkage * power + floor * count + 1e-3)[:, :, None] * np.eye(inputs)
            unexplained = crosses.sum(axis=1) - gram @ priors
            return as_floats(priors + np.linalg.solve(gram + ridge, unexplained))

        regressors = np.zeros((1, inputs, outputs), np.float32)
        for depth in range(len(self._shape) + 1):
            nodes = math.prod(self._shape[:depth])
            by_node = [
                sums.reshape(nodes, -1, *sums.shape[1:])
                for sums in (self._gram.sums, cross, counts)
            ]
            by_node.append(np.repeat(regressors, nodes // len(regressors), axis=0))
            pieces = [[array[some] for some in spans(nodes, 64)] for array in by_node]
            regressors = np.concatenate(parallel_starmap(regress, *pieces))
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
    (_, inputs, outputs), width = sums.shape, block.shape[1]
    columns, starts = np.arange(inputs), np.empty(len(block), np.int64)
    for leaf in range(len(sums)):
        for first in range(bounds[leaf], bounds[leaf + 1], len(block)):
            count = min(len(block), bounds[leaf + 1] - first)
            for row in range(count):
                read_ahead(signals, members, first + row)
                read_ahead(targets, members, first + row)
                sample = at(members, first + row)
                starts[row] = sample * signals.shape[1]
                for k in range(0, width, LANES):
                    target = load_first(targets, sample * targets.shape[1] + k, outputs - k)
                    store(block, row * width + k, target)
            multiply_into(signals, columns, starts[:count], block, products)
            for i in range(inputs):
                for k in range(outputs):
                    sums[leaf, i, k] += products[i, k]
