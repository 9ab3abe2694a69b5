"""The AdaBoost paper as printed. docs/departures.md shows why it gains nothing."""

from patchsr.methods._examples import Blend, Offset
from patchsr.methods.adaboost import AdaBoost, Bands, Coordinates, LowPart, Norm, Tolerance
from patchsr.parameters import Flag, parameters


@parameters
class AdaBoostLiteral(AdaBoost):
    """Pyramid parts, unit-norm samples, separate SVDs, concatenation, and eq. 8 with b above 1."""

    bands: Bands = "pyramid"
    low_part: LowPart = "pyramid"
    norm: Norm = "joint"
    coordinates: Coordinates = "concatenated"
    remove_mean: Flag = False
    norm_offset: Offset = 0.0
    flat_guard: Offset = 0.0
    beta: Blend = 1.0
    b: Tolerance = 1.1

    title = "AdaBoost, as printed"
