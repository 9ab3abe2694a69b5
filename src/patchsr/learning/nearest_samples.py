"""The training samples that lie nearest to each atom, from which A+ learns its regressors."""

import numpy as np

from patchsr.arrays import Array, Floats, Indices
from patchsr.compute.aligned import pad_rows
from patchsr.compute.products import multiply_rows
from patchsr.compute.threads import parallel_map, spans
from patchsr.learning.grouping import group


def nearest_samples(atoms: Floats, samples: Floats, count: int) -> Indices:
    """For each atom, the `count` rows of `samples` at the least distance, in any order.

    Each round looks at as many new samples as all before it, so few of them beat those kept.
    """
    columns, halves = pad_rows(atoms.T), np.einsum("ij,ij->i", samples, samples) / 2
    kept, closeness = np.empty((len(atoms), 0), np.int64), np.empty((len(atoms), 0), np.float32)
    seen = 0
    while seen < len(samples):
        new = min(max(seen, count), len(samples) - seen)
        worst = closeness.min(axis=1) if seen else np.full(len(atoms), -np.inf, np.float32)

        def closer(some: slice, seen: int = seen, worst: Array = worst) -> tuple[Array, ...]:
            rows = slice(seen + some.start, seen + some.stop)
            scores = multiply_rows(samples[rows], columns)[:, : len(atoms)]
            scores -= halves[rows, None]
            sample, atom = np.divmod(np.flatnonzero(scores > worst), len(atoms))
            return atom, sample + rows.start, scores[sample, atom]

        atom, sample, score = map(
            np.concatenate, zip(*parallel_map(closer, spans(new, 256)), strict=True)
        )
        atom = np.concatenate([np.arange(len(atoms)).repeat(kept.shape[1]), atom])
        sample = np.concatenate([kept.ravel(), sample])
        score = np.concatenate([closeness.ravel(), score])
        seen += new
        best = _highest_of_each(score, atom, len(atoms), min(count, seen))
        kept, closeness = sample[best], score[best]
    return kept


def _highest_of_each(scores: Floats, labels: Indices, groups: int, count: int) -> Indices:
    """For each label, the positions of its `count` highest scores."""
    members, bounds = group(labels, groups)
    by_label = np.split(members, bounds[1:-1])
    return np.stack([own[np.argpartition(scores[own], -count)[-count:]] for own in by_label])
