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
_MARGIN, _SMALLEST_EDGE = 0.002, 1e-7
"""Weights are rounded so coarsely that two edges may swap if they differ by this share."""
_RECOUNT_EVERY, _MOST_DRIFT = 512, 4.0
"""The unit of that rounding is chosen anew after this many rounds, and when a multiplier has moved
by this factor."""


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

    The result is that of an exhaustive search in every round. Each class has one common multiplier,
    so a round changes only the weights on the stump's smaller side. Histograms of the rounded
    weights, which change still less often, tell which features are worth an exact search.
    """
    lowest = int(samples.min())
    levels = np.ascontiguousarray(samples.astype(np.int64) - lowest)
    count = int(levels.max()) + 1
    classes = (labels > 0).astype(np.int64)
    # For each feature, the samples sorted by class and then by level.
    cells = classes * count + levels.T
    members, bounds = zip(*(group(column, 2 * count) for column in cells), strict=True)
    stumps = Stumps(np.zeros(rounds, np.int64), np.zeros(rounds, np.int64), np.zeros(rounds))
    _boost(
        levels.astype(np.uint8),
        classes,
        cells.astype(np.uint16, order="C"),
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
def _rough_edges(histograms: Array, multipliers: Array, features: int) -> Array:
    """The largest edge (1 - 2 error) of each feature, by the rounded weights."""
    below, least, most = np.zeros(features), np.zeros(features), np.zeros(features)
    negative, positive = multipliers[0], multipliers[1]
    for row in range(0, histograms.shape[1], features):
        for feature in range(features):
            excess = below[feature] + negative * at(histograms, row + feature)
            excess -= positive * at(histograms, histograms.shape[1] + row + feature)
            below[feature] = excess
            least[feature] = excess if excess < least[feature] else least[feature]
            most[feature] = excess if excess > most[feature] else most[feature]
    for feature in range(features):
        most[feature] = max(2 * most[feature] - below[feature], below[feature] - 2 * least[feature])
    return most


@inlined
def _exact_edges(cells: Array, weights: Array, multipliers: Array, edges: Array) -> float:
    """Fill in one feature's edge at each threshold, and return the total weight."""
    levels = len(edges)
    sums = np.zeros(2 * levels)
    for sample in range(len(weights)):
        sums[at(cells, sample)] += at(weights, sample)
    below = total = 0.0
    for level in range(levels):
        negative, positive = multipliers[0] * sums[level], multipliers[1] * sums[levels + level]
        below, total = below + (negative - positive), total + (negative + positive)
        edges[level] = below
    for level in range(levels):
        edges[level] = (2 * edges[level] - below) / total
    return total


@inlined
def _best_stump(
    features: Indices, cells: Array, levels: int, weights: Array, multipliers: Array
) -> tuple[int, int, float, float]:
    """Among some features, the best one with its level and edge; and the total weight."""
    edges, largest = np.empty((len(features), levels)), 0.0
    for row, feature in enumerate(features):
        total = _exact_edges(cells[feature], weights, multipliers, edges[row])
        for level in range(levels):
            largest = max(largest, abs(edges[row, level]))  # A stump may vote either way.
    first = 0
    while abs(at(edges, first)) < largest - 2 * TIE:
        first += 1
    return features[first // levels], first % levels, at(edges, first), total


@kernel
def _boost(
    sample_levels: Array,
    classes: Indices,
    cells: Array,
    members: Array,
    bounds: Indices,
    features: Indices,
    thresholds: Indices,
    alphas: Array,
) -> None:
    samples, width = sample_levels.shape
    levels = bounds.shape[1] // 2
    # A sample's true weight is weights[sample] * multipliers[its class], in units that sum to one.
    weights, multipliers = np.ones(samples), np.full(2, 1 / samples)
    histograms, edge, unit = np.empty((2, levels * width)), 0.1, 0.0
    for step in range(len(alphas)):
        if step % _RECOUNT_EVERY == 0 or not (
            unit / _MOST_DRIFT < multipliers.min() and multipliers.max() < unit * _MOST_DRIFT
        ):
            unit = _MARGIN * min(max(abs(edge), _SMALLEST_EDGE), 0.1) / samples
            histograms[:] = 0
            for sample in range(samples):
                weights[sample] *= multipliers[classes[sample]] / unit
                rounded = np.rint(weights[sample])
                _add_weight(histograms[classes[sample]], sample_levels, sample, rounded)
            multipliers[:] = unit
        # In either of two edges, each weight is off by at most half its multiplier.
        rough = _rough_edges(histograms, multipliers, width)
        hopeful = np.flatnonzero(rough >= rough.max() - samples * multipliers.max() - 4 * TIE)
        feature, level, edge, total = _best_stump(hopeful, cells, levels, weights, multipliers)
        error = min(max((1 - edge) / 2, SMALLEST_ERROR), 1 - SMALLEST_ERROR)
        alpha = 0.5 * np.log((1 - error) / error)
        features[step], thresholds[step], alphas[step] = feature, level, alpha
        total *= (1 - edge) / 2 * np.exp(alpha) + (1 + edge) / 2 * np.exp(-alpha)
        for label in range(2):
            first, end = bounds[feature, label * levels], bounds[feature, (label + 1) * levels]
            split = bounds[feature, label * levels + level + 1]
            factor = np.exp(-alpha if label else alpha)  # of the samples above the threshold
            if split - first < end - split:
                end, factor = split, 1 / factor
            else:
                first = split
            multipliers[label] /= factor * total
            histogram = histograms[label]
            for place in range(first, end):
                sample = at(members, feature * samples + place)
                before = np.rint(weights[sample])
                weights[sample] *= factor * factor
                change = np.rint(weights[sample]) - before
                if change:
                    _add_weight(histogram, sample_levels, sample, change)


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
