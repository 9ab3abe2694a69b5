"""What similar patches nearby say about each pixel.

An edge or a pattern that repeats at another phase of the sampling grid was observed through
other samples, so its estimate holds detail that this one lacks.
"""

import functools

import numpy as np

from patchsr.arrays import Floats, Indices, Plane, as_floats
from patchsr.compute.compiling import kernel
from patchsr.compute.simd import LANES, at, fma, load_first, minus, splat, store, times
from patchsr.imaging.patch_search import PatchSearch, patch_sums

WIDTHS = 0.1, 0.4
"""A match weighs exp(-distance / h), where h is each of these shares of the patch's energy."""
ENERGY_FLOOR = 4.0
"""Squared grey levels a pixel that count as energy even in a flat patch."""


def similar_minus_own(plane: Plane, search: PatchSearch) -> list[Plane]:
    """For each of `WIDTHS`, the weighted mean of every patch and its matches, minus `plane`."""
    grid, area = search.grid, search.grid.size**2
    padded = grid.pad(plane)
    sums = patch_sums(padded, grid.size)
    numbers, distances = search(padded, sums)
    own = (slice(grid.halo, -(grid.size + grid.halo - 1), grid.stride),) * 2
    energies = patch_sums(padded**2, grid.size)[own] - sums[own] ** 2 / area + ENERGY_FLOOR * area
    moves: Indices = search.steps[:, 0] * padded.shape[1] + search.steps[:, 1]
    means = as_floats(sums / area)

    def blend(padded: Plane, corners: Indices, width: float) -> Floats:
        patches = np.divmod(corners // grid.stride, padded.shape[1])
        weights = np.exp(distances[patches] * (-1 / (width * energies[patches]))[:, None])
        starts = corners + grid.halo * (padded.shape[1] + 1)
        return _blend(padded, means, starts, moves.take(numbers[patches]), weights, grid.size)

    return [grid.average(plane, functools.partial(blend, width=width)) for width in WIDTHS]


@kernel
def _blend(
    padded: Plane, means: Plane, starts: Indices, moves: Indices, weights: Floats, side: int
) -> Floats:
    """For each patch, the weighted mean of itself and its matches, minus itself."""
    out = np.empty((len(starts), side * side + LANES), np.float32)
    width, count = padded.shape[1], moves.shape[1]
    for patch, start in enumerate(starts):
        total = brighter = np.float32(0)
        for n in range(patch * count, (patch + 1) * count):
            total += at(weights, n)
            brighter += at(weights, n) * (at(means, start + at(moves, n)) - at(means, start))
        share = splat(np.float32(1) / (np.float32(1) + total))
        for y in range(side):
            for x in range(0, side, LANES):
                place, change = start + y * width + x, splat(-brighter)
                own = load_first(padded, place, side - x)
                for n in range(patch * count, (patch + 1) * count):
                    match = load_first(padded, place + at(moves, n), side - x)
                    change = fma(splat(at(weights, n)), minus(match, own), change)
                store(out, patch * out.shape[1] + y * side + x, times(change, share))
    return out
