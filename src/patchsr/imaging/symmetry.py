"""Flips and turns of a patch, done on its features so that no image has to be turned.

If every feature is even or odd under both flips, a flip only changes signs. The eight views of a
patch then need two sets of features, upright and transposed, in place of eight.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from patchsr.arrays import Array, Floats
from patchsr.compute.aligned import scratch
from patchsr.compute.compiling import kernel
from patchsr.compute.simd import LANES, fma, load, splat, store, times
from patchsr.imaging.patches import turn


def turn_basis(basis: Array, view: int) -> Array:
    """The basis that reads from a square what `basis` reads from that view of it.

    A basis has the shape (planes, pixels, columns).
    """
    side = math.isqrt(basis.shape[1])
    seen_at = turn(np.arange(side**2).reshape(side, side), view).ravel()
    return basis[:, np.argsort(seen_at)]


def even_or_odd_axes(samples: Array) -> Array:
    """Uncentred PCA of (count, planes, pixels) squares in all their views, strongest axis first."""
    flat = samples.reshape(len(samples), -1)
    identity = np.eye(flat.shape[1]).reshape(*samples.shape[1:], -1)
    turns = [turn_basis(identity, view).reshape(flat.shape[1], -1) for view in range(8)]
    upright = flat.T @ flat
    moments = np.sum([turned @ upright @ turned.T for turned in turns], axis=0)
    # Transposed twins have equal energy, so any mix of them is an axis. A slight preference for
    # what the flips leave unchanged picks the even and odd ones.
    preference = 1e-8 * (np.trace(moments) + 1) * (turns[1] + 2 * turns[2])
    axes = np.linalg.eigh(moments + preference)[1][:, ::-1]
    return axes.reshape(identity.shape)


class Orientation(NamedTuple):
    """Views that share their bases but for signs."""

    bases: list[Array]
    signs: list[Array]
    """For each basis, a (views, columns) array of 1 and -1."""


def orientations(bases: Sequence[Array], views: int) -> list[Orientation]:
    """Sort the first `views` flips and turns of some bases into as few orientations as can be."""
    found: list[Orientation] = []
    for view in range(views):
        turned = [turn_basis(basis, view) for basis in bases]
        for orientation in found:
            signs = list(map(_signs_between, orientation.bases, turned))
            if all(sign.all() for sign in signs):
                orientation.signs[:] = map(np.vstack, zip(orientation.signs, signs, strict=True))
                break
        else:
            found.append(Orientation(turned, [np.ones((1, basis.shape[2])) for basis in bases]))
    return found


def _signs_between(basis: Array, other: Array) -> Array:
    """For each column, 1 if it is the same in both, -1 if it is negated, and else 0."""
    same, negated = (
        np.isclose(basis, sign * other, atol=1e-5).all(axis=(0, 1)) for sign in (1, -1)
    )
    return np.where(same, 1, -1 * negated)


@kernel
def in_each_view(rows: Floats, signs: Floats) -> Floats:
    """Return `rows[i] * signs[view]` as row `i * len(signs) + view`. The first signs are all 1."""
    views, width = signs.shape
    if views == 1:
        return rows
    out = scratch(len(rows) * views, width)
    for row in range(len(rows)):
        for view in range(views):
            for k in range(0, width, LANES):
                signed = times(load(rows, row * width + k), load(signs, view * width + k))
                store(out, (row * views + view) * width + k, signed)
    return out


@kernel
def sum_of_views(rows: Floats, signs: Floats) -> Floats:
    """The transpose of `in_each_view`: undo each view's signs, and add the views up."""
    views, width = signs.shape
    if views == 1:
        return rows
    out = scratch(len(rows) // views, width)
    for row in range(len(out)):
        for k in range(0, width, LANES):
            total = splat(0)
            for view in range(views):
                seen = load(rows, (row * views + view) * width + k)
                total = fma(seen, load(signs, view * width + k), total)
            store(out, row * width + k, total)
    return out
