"""Bicubic interpolation, the baseline of the dual-dictionary paper."""

from patchsr.imaging.degradation import Degradation
from patchsr.methods._base import Arrays, Method, Restore
from patchsr.parameters import parameters


@parameters
class Bicubic(Method):
    """The Keys kernel on the degradation's own grid."""

    learns = False

    def restorer(self, arrays: Arrays, degradation: Degradation) -> Restore:
        return lambda low: degradation.bicubic(low).clip(0, 255)
