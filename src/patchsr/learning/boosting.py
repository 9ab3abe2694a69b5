"""Discrete AdaBoost with stumps on small integer features (section 2.2 of the AdaBoost paper)."""

from typing import NamedTuple

import numpy as np

from patchsr.arrays import Array, Indices
from patchsr.compute.compiling import inlined, kernel
from patchsr.compute.simd import at
from patchsr.learning.grouping import group

SMALLEST_ERROR = 1e-10
"""A perfect stump is weighted as if it had this error, which keeps its alpha finite."""
TIE = 1e-11
"""Weighted errors closer than this are equal; the lowest feature, then threshold, wins."""
_RECOUNT_EVERY, _MOST_DRIFT = 1024, 8.0
"""To shed rounding error, the histograms are recounted after this many rounds, and when a
multiplier has moved by this factor."""
_NEGLIGIBLE = 1e-17
"""A change of this share of the total is lost in rounding. In late rounds, many changes are."""


class Stumps(NamedTuple):
    """Round s votes `alphas[s]` if `x[features[s]] > thresholds[s]`, and the opposite if not."""

    features: Indices
    thresholds: Indices
    alphas: Array

    def steps(self, features: int, values: Array) -> Array:
        """Collapse the stumps into one step function per feature, at the ascending `values`."""
        jumps = np.zeros((features, len(values) + 1))
        np.add.at(jumps[:, 0], self.features, -self.alphas)
        above = np.searchsorted(values, self.thresholds, side="right")
        np.add.at(jumps, (self.features, above), 2 * self.alphas)
        return jumps.cumsum(axis=1)[:, :-1]

    def error_curve(self, samples: Array, labels: Array) -> Array:
        """The share of `samples` that is misclassified after each round."""
        columns = np.ascontiguousarray(samples.T, np.int8)
        return _error_curve(columns, labels > 0, self.features, self.thresholds, self.alphas)


def boost(samples: Array, labels: Array, rounds: int) -> Stumps:
    """Train on (count, features) int8 `samples` with `labels` of +1 and -1.

    The result is that of an exhaustive search in every round. Each class keeps a histogram of its
    weights and one common multiplier, so a round touches only the stump's smaller side.
    """
    lowest = int(samples.min())
    levels = np.ascontiguousarray(samples.astype(np.int64) - lowest)
    count = int(levels.max()) + 1
    classes = (labels > 0).astype(np.int64)
    # For each feature, the samples sorted by class and then by level.
    members, bounds = zip(
        *(group(classes * count + column, 2 * count) for column in levels.T), strict=True
    )
    stumps = Stumps(np.zeros(rounds, np.int64), np.zeros(rounds, np.int64), np.zeros(rounds))
    _boost(
        levels.astype(np.uint8),
        classes,
        np.stack(members).astype(np.int32),
        np.stack(bounds),
        *stumps,
    )
    return stumps._replace(thresholds=stumps.thresholds + lowest)


@inlined
def _add_weight(histogram: Array, sample_levels: Array, sample: int, weight: float) -> None:
    features = sample_levels.shape[1]
    for feature in range(features):
        level = at(sample_levels, sample * features + feature)
        histogram[np.uint64(level * features + feature)] += weight


@inlined
def _best_stump(
    histograms: Array, multipliers: Array, balance: float, edges: Array, best: Array
) -> tuple[int, int, float]:
    """The feature, level and edge (1 - 2 error) of the best stump, which may vote either way."""
    features = len(best)
    negative, positive = 2 * multipliers[0], 2 * multipliers[1]
    for feature in range(features):
        edges[0, feature], best[feature] = balance, 0
    for level in range(len(edges) - 1):
        for feature in range(features):
            cell = level * features + feature
            edge = at(edges, cell) + negative * at(histograms, cell)
            edge -= positive * at(histograms, histograms.shape[1] + cell)
            edges[level + 1, feature] = edge
            best[feature] = abs(edge) if abs(edge) > best[feature] else best[feature]
    enough = 0.0
    for feature in range(features):
        enough = max(enough, best[feature] - 2 * TIE)
    feature = level = 0
    while best[feature] < enough:
        feature += 1
    while abs(edges[level + 1, feature]) < enough:
        level += 1
    return feature, level, edges[level + 1, feature]


@kernel
def _boost(
    sample_levels: Array,
    classes: Indices,
    members: Array,
    bounds: Indices,
    features: Indices,
    thresholds: Indices,
    alphas: Array,
) -> None:
    samples, width = sample_levels.shape
    levels = bounds.shape[1] // 2
    # A sample's true weight is weights[sample] * multipliers[its class].
    weights, multipliers, totals = np.full(samples, 1 / samples), np.ones(2), np.zeros(2)
    histograms = np.empty((2, levels * width))
    edges, best = np.empty((levels + 1, width)), np.empty(width)
    for step in range(len(alphas)):
        drift = max(multipliers[0], multipliers[1], 1 / multipliers[0], 1 / multipliers[1])
        if step % _RECOUNT_EVERY == 0 or drift > _MOST_DRIFT:
            histograms[:], totals[:] = 0, 0
            for sample in range(samples):
                weights[sample] *= multipliers[classes[sample]]
                totals[classes[sample]] += weights[sample]
                _add_weight(histograms[classes[sample]], sample_levels, sample, weights[sample])
            multipliers[:] = 1
        norm = totals[0] * multipliers[0] + totals[1] * multipliers[1]
        multipliers[0], multipliers[1] = multipliers[0] / norm, multipliers[1] / norm
        balance = totals[1] * multipliers[1] - totals[0] * multipliers[0]
        feature, level, edge = _best_stump(histograms, multipliers, balance, edges, best)
        error = min(max((1 - edge) / 2, SMALLEST_ERROR), 1 - SMALLEST_ERROR)
        alpha = 0.5 * np.log((1 - error) / error)
        features[step], thresholds[step], alphas[step] = feature, level, alpha
        for label in range(2):
            first, end = bounds[feature, label * levels], bounds[feature, (label + 1) * levels]
            split = bounds[feature, label * levels + level + 1]
            factor = np.exp(-alpha if label else alpha)  # of the samples above the threshold
            if split - first < end - split:
                end, factor = split, 1 / factor
            else:
                first = split
            multipliers[label] /= factor
            histogram, total, least = histograms[label], 0.0, _NEGLIGIBLE * totals[label]
            for place in range(first, end):
                sample = at(members, feature * samples + place)
                change = weights[sample] * (factor * factor - 1)
                weights[sample] *= factor * factor
                total += change
                if abs(change) > least:
                    _add_weight(histogram, sample_levels, sample, change)
            totals[label] += total


@kernel
def _error_curve(
    columns: Array, positive: Array, features: Indices, thresholds: Indices, alphas: Array
) -> Array:
    errors, votes = np.zeros(len(alphas)), np.zeros(len(positive))
    for first in range(0, len(positive), 2048):
        some, truth = votes[first : first + 2048], positive[first : first + 2048]
        for step in range(len(alphas)):
            column, alpha = columns[features[step], first : first + 2048], alphas[step]
            threshold, wrong = thresholds[step], 0
            for sample in range(len(some)):
                some[sample] += alpha if at(column, sample) > threshold else -alpha
                wrong += (some[sample] > 0) != truth[sample]
            errors[step] += wrong
    return errors / len(positive)
