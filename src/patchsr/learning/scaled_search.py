"""The exact argmax of eq. 2 when each candidate scales the query by a factor of its own."""

import numpy as np

from patchsr.arrays import Array, Indices
from patchsr.compute.compiling import kernel
from patchsr.compute.threads import parallel_map, spans

_GROUP = 64


class ScaledSearch:
    """Finds the c that maximises `bias[c] + sum(votes[f, level(f, c)] for f in features)`.

    With m the middle level, `level(f, c)` is `factors[c] * (query[f] - m) - centre[f] + m`,
    rounded and clipped. As the factor grows, each level moves one way, so the sum changes only at
    a few places along the candidates sorted by their factor. In a group of candidates without such
    a place, only the one with the highest bias can win.
    """

    def __init__(self, votes: Array, centre: Array, factors: Array, bias: Array) -> None:
        if len(votes) != len(centre) or len(factors) != len(bias):
            raise ValueError("each feature needs a centre, and each candidate a factor and a bias")
        self._order = np.argsort(factors, kind="stable")
        arrays = votes, centre, factors[self._order], bias[self._order]
        self._model = [np.ascontiguousarray(array, np.float64) for array in arrays]
        groups = spans(len(bias), _GROUP)
        self._leaders = np.array([some.start + bias[self._order[some]].argmax() for some in groups])

    def __call__(self, queries: Array) -> Indices:
        """The best candidate for each row of `queries`."""
        votes, centre, factors, bias = self._model
        queries = np.ascontiguousarray(queries[:, np.arange(len(centre))], np.float64)
        best = np.empty(len(queries), np.int64)

        def search(some: slice) -> None:
            _search(queries[some], votes, centre, factors, bias, self._leaders, best[some])

        parallel_map(search, spans(len(queries), 256))
        return self._order[best]


@kernel
def _search(
    queries: Array,
    votes: Array,
    centre: Array,
    factors: Array,
    bias: Array,
    leaders: Indices,
    best: Indices,
) -> None:
    middle, jumps = votes.shape[1] // 2, np.zeros(len(factors) + 1)
    has_jump = np.zeros(len(leaders) + 1, np.bool_)
    for row in range(len(queries)):
        for feature in range(len(centre)):
            slope = queries[row, feature] - middle
            first = int(min(max(np.rint(factors[0] * slope - centre[feature]), -middle), middle))
            last = int(min(max(np.rint(factors[-1] * slope - centre[feature]), -middle), middle))
            step = 1 if last > first else -1
            for level in range(first, last, step):
                jump = votes[feature, middle + level + step] - votes[feature, middle + level]
                if jump:
                    place = np.searchsorted(factors, (level + step / 2 + centre[feature]) / slope)
                    jumps[place] += jump
                    has_jump[place // _GROUP] = True
        # The votes at the least factor count for every candidate alike, and so are left out.
        total, highest = 0.0, -np.inf
        best[row] = 0
        for group, leader in enumerate(leaders):
            start, stop = leader, leader + 1
            if has_jump[group]:
                start, stop = group * _GROUP, min((group + 1) * _GROUP, len(factors))
                has_jump[group] = False
            for candidate in range(start, stop):
                total += jumps[candidate]
                jumps[candidate] = 0
                if total + bias[candidate] > highest:
                    best[row], highest = candidate, total + bias[candidate]
