"""The preset `fast` of the cascade."""

from patchsr.methods.cascade import Branches, Cascade, Contrasts, Stages, Views
from patchsr.parameters import parameters


@parameters
class CascadeFast(Cascade):
    """One stage, small enough to stay in the processor's cache."""

    stages: Stages = 1
    branches: Branches = (32, 32)
    contrasts: Contrasts = 1
    views: Views = 1

    title = "Cascade, fast"
