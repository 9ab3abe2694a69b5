"""Multinomial logistic regression: the probability of each class, from a row of numbers."""

import numpy as np

from patchsr.arrays import Array, Indices

_WHITENING_FLOOR = 0.01
"""Directions with less than this share of a feature's variance are not blown up."""
_ITERATIONS = 300


def fit_logistic(samples: Array, labels: Indices, classes: int, ridge: float) -> Array:
    """The (features + 1, classes) weights whose last row is the bias.

    They minimise the mean of -log p(label), plus `ridge` / 2 times the squared weights of the
    whitened features.
    """
    from scipy import optimize  # Only training pays for this import.

    mean, deviation = samples.mean(axis=0, dtype=np.float64), samples.std(axis=0) + 1e-3
    standard = (samples - mean) / deviation
    variances, axes = np.linalg.eigh(standard.T @ standard / len(samples))
    whitening = axes / np.sqrt(variances + _WHITENING_FLOOR)
    rows, wanted = np.c_[standard @ whitening, np.ones(len(samples))], np.eye(classes)[labels]

    def loss_and_gradient(flat: Array) -> tuple[float, Array]:
        found = softmax(rows @ flat.reshape(-1, classes))
        loss = -np.log(np.sum(found * wanted, axis=1) + 1e-300).mean()
        gradient = (rows.T @ (found - wanted)).ravel() / len(rows)
        return loss + ridge / 2 * flat @ flat, gradient + ridge * flat

    start, options = np.zeros(rows.shape[1] * classes), {"maxiter": _ITERATIONS}
    best = optimize.minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options)
    whitened = best.x.reshape(-1, classes)
    weights = whitening @ whitened[:-1] / deviation[:, None]
    return np.vstack([weights, whitened[-1] - mean @ weights])


def softmax(scores: Array) -> Array:
    """Probabilities in proportion to `exp(scores)`, along the last axis."""
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))
