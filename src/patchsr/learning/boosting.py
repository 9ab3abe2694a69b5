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
_MARGIN, _SMALLEST_EDGE, _LARGEST_EDGE = 0.002, 1e-7, 0.1
"""Rounding the weights may move an edge by this share of a recent best one, within these bounds."""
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
    weights, which change still less often, tell which stumps are worth an exact sum.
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


@kernel
def _hopeful_stumps(
    histograms: Array,
    features: int,
    multipliers: Array,
    balance: float,
    margin: float,
    out: Indices,
) -> int:
    """List the stumps near the best edge (1 - 2 error), as `feature * levels + level`."""
    levels = histograms.shape[1] // features
    negative, positive = 2 * multipliers[0], 2 * multipliers[1]

    def step(level: int, feature: int) -> float:
        cell = level * features + feature
        return negative * at(histograms, cell) - positive * at(histograms, levels * features + cell)

    edges, best = np.full(features, balance), np.zeros(features)
    for level in range(levels):
        for feature in range(features):
            edges[feature] += step(level, feature)
            strength = abs(edges[feature])  # A stump may vote either way.
            best[feature] = strength if strength > best[feature] else best[feature]
    enough, count = best.max() - margin, 0
    for feature in range(features):
        if best[feature] < enough:
            continue
        edge = balance
        for level in range(levels):
            edge += step(level, feature)
            if abs(edge) >= enough:
                out[count], count = feature * levels + level, count + 1
    return count


@inlined
def _weight_of(members: Array, first: int, end: int, weights: Array) -> float:
    total = 0.0
    for place in range(first, end):
        total += at(weights, at(members, place))
    return total


@kernel
def _exact_edges(
    stumps: Indices,
    members: Array,
    bounds: Indices,
    weights: Array,
    totals: Array,
    multipliers: Array,
) -> Array:
    edges, levels = np.zeros(len(stumps)), bounds.shape[1] // 2
    for label in range(2):
        last_feature, last_split, below = -1, 0, 0.0
        for k, stump in enumerate(stumps):
            feature, level = divmod(stump, levels)
            if feature != last_feature:
                last_split, below = bounds[feature, label * levels], 0.0
            split = bounds[feature, label * levels + level + 1]
            end = bounds[feature, (label + 1) * levels]
            if split - last_split <= end - split:
                below += _weight_of(members[feature], last_split, split, weights)
            else:
                below = totals[label] - _weight_of(members[feature], split, end, weights)
            edges[k] += (1 if label else -1) * multipliers[label] * (totals[label] - 2 * below)
            last_feature, last_split = feature, split
    return edges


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
    weights, multipliers, totals = np.ones(samples), np.full(2, 1 / samples), np.zeros(2)
    histograms, hopeful = np.empty((2, levels * width)), np.empty(levels * width, np.int64)
    edge, unit = _LARGEST_EDGE, 1.0
    for step in range(len(alphas)):
        drift = max(multipliers.max() / unit, unit / multipliers.min())
        if step % _RECOUNT_EVERY == 0 or drift > _MOST_DRIFT:
            unit = _MARGIN * min(max(abs(edge), _SMALLEST_EDGE), _LARGEST_EDGE) / samples
            histograms[:], totals[:] = 0, 0
            for sample in range(samples):
                label = classes[sample]
                weights[sample] *= multipliers[label] / unit
                totals[label] += weights[sample]
                _add_weight(histograms[label], sample_levels, sample, np.rint(weights[sample]))
            multipliers[:] = unit
        multipliers /= totals[0] * multipliers[0] + totals[1] * multipliers[1]
        balance = totals[1] * multipliers[1] - totals[0] * multipliers[0]
        # Rounding moves an edge by at most one multiplier for each sample.
        margin = 2 * samples * multipliers.max() + 2 * TIE
        count = _hopeful_stumps(histograms, width, multipliers, balance, margin, hopeful)
        edges = _exact_edges(hopeful[:count], members, bounds, weights, totals, multipliers)
        best = np.argmax(np.abs(edges) >= np.abs(edges).max() - 2 * TIE)
        (feature, level), edge = divmod(hopeful[best], levels), edges[best]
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
            histogram, gained = histograms[label], 0.0
            for place in range(first, end):
                sample = at(members, feature * samples + place)
                before = weights[sample]
                after = weights[sample] = before * (factor * factor)
                gained += after - before
                change = np.rint(after) - np.rint(before)
                if change:
                    _add_weight(histogram, sample_levels, sample, change)
            totals[label] += gained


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
