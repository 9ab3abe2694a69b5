"""Lanczos interpolation, which is what most programs offer as their best."""

from patchsr.imaging.degradation import Degradation
from patchsr.methods._base import Arrays, Method, Restore
from patchsr.parameters import parameters


@parameters
class Lanczos(Method):
    """The three-lobed kernel on the degradation's own grid."""

    learns = False

    def restorer(self, arrays: Arrays, degradation: Degradation) -> Restore:
        return lambda low: degradation.lanczos(low).clip(0, 255)
