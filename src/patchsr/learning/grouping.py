"""Sorting samples by a small integer label, in linear time."""

import numpy as np

from patchsr.arrays import Indices, as_indices
from patchsr.compute.compiling import kernel


def group(labels: Indices, count: int) -> tuple[Indices, Indices]:
    """Return `members, bounds`: label k is at `members[bounds[k] : bounds[k + 1]]`."""
    return _group(as_indices(labels, count), count)


@kernel
def _group(labels: Indices, count: int) -> tuple[Indices, Indices]:
    bounds = np.zeros(count + 2, np.int64)
    for label in labels:
        bounds[label + 2] += 1
    for label in range(count):
        bounds[label + 2] += bounds[label + 1]
    members = np.empty(len(labels), np.int64)
    for position, label in enumerate(labels):
        members[bounds[label + 1]] = position
        bounds[label + 1] += 1
    return members, bounds[:-1]
