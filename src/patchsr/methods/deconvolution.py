"""A linear control that learns nothing: how much of a gain is mere deblurring?"""

from patchsr.imaging.degradation import Degradation
from patchsr.methods._base import Arrays, Method, Restore
from patchsr.parameters import parameters


@parameters
class Deconvolution(Method):
    """The bicubic image, projected onto the images that explain the observation."""

    learns = False

    def reach(self, degradation: Degradation) -> int:
        return 4 + degradation.projection_reach

    def restorer(self, arrays: Arrays, degradation: Degradation) -> Restore:
        return lambda low: degradation.project(degradation.bicubic(low), low).clip(0, 255)
