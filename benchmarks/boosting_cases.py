"""Boosting and the dictionary search at the AdaBoost paper's sizes."""

import functools
from collections.abc import Iterator
from typing import Any
from unittest import mock

import lightgbm
import numba
import numpy as np
import xgboost
from skimage import data
from sklearn.ensemble import AdaBoostClassifier
from timing import Comparison, best_time

import patchsr
from patchsr.arrays import Array
from patchsr.compute.threads import parallel_map
from patchsr.learning.boosting import Stumps, boost
from patchsr.learning.pair_search import PairSearch
from patchsr.methods import adaboost

FACES = patchsr.Degradation(size=3, sigma=0.6, order="decimate-first", rounding=True)
ROUNDS = 20000


@functools.cache
def _trained() -> tuple[patchsr.Model, Any, Any]:
    """A model, with the training and test samples of its first orientation."""
    watch = mock.patch.object(Stumps, "error_curve", autospec=True, side_effect=Stumps.error_curve)
    with watch as calls, patchsr.use_threads(1):
        model = patchsr.train("adaboost", [data.astronaut()], degradation=FACES)
    return model, *(call.args[1:] for call in calls.call_args_list[:2])


def boosting(threads: int) -> Iterator[Comparison]:
    """One orientation per thread, of 10000 samples and 48 features; seconds per 20000 rounds.

    Side by side is also the peers' best use of the threads. They run fewer rounds, scaled up.
    """
    _, (samples, labels), (test, test_labels) = _trained()
    seconds, (stumps, *_) = best_time(
        lambda: parallel_map(lambda _: boost(samples, labels, ROUNDS), range(threads))
    )
    curve = stumps.error_curve(test, test_labels)
    options = {"max_depth": 1, "learning_rate": 0.5, "n_jobs": 1}
    peers = {
        "LightGBM": (
            4000,
            lambda n: lightgbm.LGBMClassifier(n_estimators=n, num_leaves=2, verbose=-1, **options),
        ),
        "XGBoost": (4000, lambda n: xgboost.XGBClassifier(n_estimators=n, **options)),
        "scikit-learn": (200, lambda n: AdaBoostClassifier(n_estimators=n)),
    }
    for peer, (rounds, make) in peers.items():
        learners = [make(rounds) for _ in range(threads)]
        peer_seconds, _ = best_time(
            lambda some=learners: parallel_map(lambda one: one.fit(samples, labels > 0), some)
        )
        ours, theirs = curve[rounds - 1], np.mean(learners[0].predict(test) != (test_labels > 0))
        evidence = f"test error after {rounds} rounds {ours:.2%}, theirs {theirs:.2%}"
        yield Comparison(
            peer, seconds, peer_seconds * ROUNDS / rounds, abs(ours - theirs) < 0.01, evidence, True
        )


@numba.njit(parallel=True)
def _plain_search(tables: Array, queries: Array, candidates: Array) -> Array:
    best = np.empty(len(queries), np.int64)
    for query in numba.prange(len(queries)):
        record = -np.inf
        for candidate in range(len(candidates)):
            score = 0.0
            for f in range(len(tables)):
                score += tables[f, queries[query, f], candidates[candidate, f]]
            if score > record:
                best[query], record = candidate, score
    return best


def pair_search(threads: int) -> Iterator[Comparison]:
    """The patches of one face-sized image against 5000 entries, in 8 orientations."""
    model, grid = _trained()[0], _trained()[0].method.grid(FACES)
    padded = grid.pad(FACES.spline(FACES.reduce(FACES.crop(data.camera()[90:202, 190:282]))))
    low = model.method.normalise(grid.patches(padded, grid.corners(padded)))[0]
    queries = (model.method.queries(model.arrays, low) + adaboost.LIMIT).astype(np.uint8, order="C")
    with mock.patch.object(adaboost, "PairSearch", side_effect=PairSearch) as made:
        searches = [model.method.search(model.arrays, k) for k in range(8)]
    problems = [
        (np.ascontiguousarray(tables), keys.astype(np.uint8))
        for (tables, keys), _ in made.call_args_list
    ]
    numba.set_num_threads(threads)

    def plain() -> list[Array]:
        return [
            _plain_search(tables, own, keys)
            for own, (tables, keys) in zip(queries, problems, strict=True)
        ]

    plain()
    seconds, ours = best_time(lambda: parallel_map(lambda k: searches[k](queries[k]), range(8)))
    peer_seconds, theirs = best_time(plain)
    same = np.mean(np.equal(ours, theirs))
    yield Comparison(
        "plain look-up", seconds, peer_seconds, same == 1, f"{same:.2%} of the entries agree"
    )
