"""The exact argmax over a dictionary of a score that is a sum of two-way tables (eq. 2)."""

from typing import Any

import numpy as np

from patchsr.arrays import Array, Indices
from patchsr.compute.aligned import LINE, aligned_empty
from patchsr.compute.compiling import inlined, kernel
from patchsr.compute.simd import add, at, largest, load_line, maximum, store
from patchsr.compute.threads import parallel_map, spans

_SHORTS = 2 * LINE
_TILE = 4 * _SHORTS
"""Candidates that are scored together, in four lines of int16."""


class PairSearch:
    """Finds the candidate c that maximises `sum(tables[f, query[f], c[f]] for f in features)`.

    Scores are summed as rounded int16, a tile of candidates at a time. Those that rounding could
    have kept from first place are scored again in float64, and the first of the best wins.

    Parameters
    ----------
    tables : (features, levels, levels), with at most 256 levels
    candidates : (count, features) of levels
    """

    def __init__(self, tables: Array, candidates: Array) -> None:
        # What depends on the query alone cannot change the winner, and what depends on the
        # candidate alone is summed once. Only the rest, the coupling, has to be looked up.
        coupling = tables - tables[:, :, :1] - tables[:, :1] + tables[:, :1, :1]
        coupled = np.ptp(coupling, axis=(1, 2)) > 1e-12 * np.abs(tables).max()
        self._coupled, alone = np.flatnonzero(coupled), np.flatnonzero(~coupled)
        self._bias = tables[alone, 0, candidates[:, alone]].sum(axis=1)
        self._tables = np.ascontiguousarray(tables[coupled], np.float64)
        self._candidates = np.ascontiguousarray(candidates[:, coupled], np.uint8)

        terms = self._tables - self._tables.max(axis=2, keepdims=True)
        bias = self._bias - self._bias.max()
        unit = max(-terms.min(axis=(1, 2)).sum() - bias.min(), 1e-300) / 32000
        tiles = np.resize(np.arange(len(candidates)), (-(-len(candidates) // _TILE), _TILE))
        self._tile_bias = np.rint(bias / unit).astype(np.int16)[tiles]
        self._tile_terms = aligned_empty((len(tiles), *terms.shape[:2], _TILE), np.int16)
        _tabulate(np.rint(terms / unit).astype(np.int16), self._candidates[tiles], self._tile_terms)

    def __call__(self, queries: Array) -> Indices:
        """The best candidate for each row of levels in `queries`."""
        if not len(self._coupled):
            return np.full(len(queries), self._bias.argmax())
        if queries.size and not 0 <= queries.min() <= queries.max() < self._tables.shape[1]:
            raise IndexError("a query has a level that the tables lack")
        queries = np.ascontiguousarray(queries[:, self._coupled], np.uint8)
        best = np.empty(len(queries), np.int64)
        exact, rounded = (self._tables, self._bias), (self._tile_terms, self._tile_bias)

        def search(some: slice) -> None:
            _search(queries[some], self._candidates, *exact, *rounded, best[some])

        parallel_map(search, spans(len(queries), 4096))
        return best


@kernel
def _tabulate(terms: Array, candidates: Array, out: Array) -> None:
    features, levels, _ = terms.shape
    for tile in range(len(out)):
        for feature in range(features):
            column = candidates[tile, :, feature].copy()
            for level in range(levels):
                row, target = terms[feature, level], out[tile, feature, level]
                for place in range(_TILE):
                    target[place] = at(row, at(column, place))


@inlined
def _tile_scores(terms: Array, bias: Array, tile: int, queries: Array, query: int) -> Any:
    _, features, levels, _ = terms.shape
    s0, s1 = load_line(bias, tile * _TILE), load_line(bias, tile * _TILE + _SHORTS)
    s2, s3 = (
        load_line(bias, tile * _TILE + 2 * _SHORTS),
        load_line(bias, tile * _TILE + 3 * _SHORTS),
    )
    for feature in range(features):
        level = at(queries, query * features + feature)
        row = ((tile * features + feature) * levels + level) * _TILE
        s0, s1 = add(s0, load_line(terms, row)), add(s1, load_line(terms, row + _SHORTS))
        s2, s3 = (
            add(s2, load_line(terms, row + 2 * _SHORTS)),
            add(s3, load_line(terms, row + 3 * _SHORTS)),
        )
    return s0, s1, s2, s3


@inlined
def _read_through(terms: Array) -> int:
    """Bring a tile into the cache, faster than the queries' jumps or `prefetch` would."""
    total = 0
    for line in range(0, terms.size, _SHORTS):
        total += at(terms, line)
    return total


@kernel
def _search(
    queries: Array,
    candidates: Array,
    tables: Array,
    bias: Array,
    tile_terms: Array,
    tile_bias: Array,
    best: Indices,
) -> None:
    tiles, features = tile_terms.shape[:2]
    peaks, scores = np.empty((len(queries), tiles), np.int16), np.empty(_TILE, np.int16)
    for tile in range(tiles):
        if len(queries) > tile_terms.shape[2]:
            scores[0] = _read_through(tile_terms[tile])  # Unless stored, it is optimised away.
        for query in range(len(queries)):
            s0, s1, s2, s3 = _tile_scores(tile_terms, tile_bias, tile, queries, query)
            peaks[query, tile] = largest(maximum(maximum(s0, s1), maximum(s2, s3)))
    for query in range(len(queries)):
        # Each of the features + 1 terms of either score is off by at most half a unit.
        enough, record = peaks[query].max() - features - 1, -np.inf
        for tile in range(tiles):
            if peaks[query, tile] < enough:
                continue
            for k, part in enumerate(_tile_scores(tile_terms, tile_bias, tile, queries, query)):
                store(scores, k * _SHORTS, part)
            for candidate in range(tile * _TILE, min((tile + 1) * _TILE, len(candidates))):
                if at(scores, candidate - tile * _TILE) >= enough:
                    score = bias[candidate]
                    for f in range(features):
                        score += tables[f, queries[query, f], candidates[candidate, f]]
                    if score > record:
                        best[query], record = candidate, score
