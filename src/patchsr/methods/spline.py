"""Cubic spline interpolation, the baseline of the AdaBoost paper."""

from patchsr.imaging.degradation import Degradation
from patchsr.methods._base import Arrays, Method, Restore
from patchsr.parameters import parameters


@parameters
class Spline(Method):
    """The interpolating cubic spline on the degradation's own grid."""

    learns = False

    def restorer(self, arrays: Arrays, degradation: Degradation) -> Restore:
        return lambda low: degradation.spline(low).clip(0, 255)
