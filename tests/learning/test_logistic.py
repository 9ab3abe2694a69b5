import numpy as np
from sklearn.linear_model import LogisticRegression

from patchsr.learning.logistic import fit_logistic, softmax


def test_without_a_ridge_it_equals_scikit_learn(rng):
    labels = rng.integers(3, size=600)
    samples = (rng.normal(size=(600, 4)) + np.eye(3, 4)[labels]) * [1, 30, 0.2, 5] + 100
    weights = fit_logistic(samples, labels, 3, ridge=0)
    centred = samples - 100
    theirs = LogisticRegression(C=1e9, tol=1e-9, max_iter=5000).fit(centred, labels)
    np.testing.assert_allclose(
        softmax(samples @ weights[:-1] + weights[-1]), theirs.predict_proba(centred), atol=2e-3
    )
