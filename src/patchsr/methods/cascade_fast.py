"""The preset `fast` of the cascade."""

from patchsr.methods.cascade import (
    Branches,
    Cascade,
    Contrasts,
    Damping,
    Dimensions,
    Matches,
    Samples,
    Stages,
    Views,
)
from patchsr.parameters import Flag, parameters


@parameters
class CascadeFast(Cascade):
    """Two stages in one view and without hints, small enough to stay in the processor's cache."""

    stages: Stages = 2
    branches: Branches = (16, 16)
    contrasts: Contrasts = 2
    outputs: Dimensions | None = None
    views: Views = 1
    similar: Matches = 0
    last_update: Flag = False
    samples: Samples = 16_000_000
    damping: Damping = 1.0

    title = "Cascade, fast"
