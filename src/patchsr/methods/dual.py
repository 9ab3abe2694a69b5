"""Zhang, Zhao, Xiong, Ma and Zhao, "Image Super-Resolution via Dual-Dictionary Learning and
Sparse Representation", ISCAS 2012.

Stage 0 is the paper's main dictionary and stage 1 its residual dictionary.
"""

import itertools
from collections.abc import Callable, Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from patchsr.arrays import Array, Floats, Indices, Plane, as_floats
from patchsr.compute.simd import pad_rows
from patchsr.compute.threads import parallel_map
from patchsr.errors import InputError
from patchsr.imaging.degradation import Degradation
from patchsr.imaging.features import FILTER_HALO, principal_features
from patchsr.imaging.patches import PatchGrid, WindowFeatures
from patchsr.learning.ksvd import ksvd
from patchsr.learning.omp import Codes, SparseCoder
from patchsr.methods._base import Arrays, Method, Restore, Shapes
from patchsr.methods._sampling import count_patches, gather, locate
from patchsr.parameters import Flag, Real, Whole, parameters
from patchsr.progress import track

Atoms = Annotated[
    tuple[Annotated[Whole, Field(ge=1, le=8192)], ...], Field(min_length=1, max_length=32)
]


@parameters
class Dual(Method):
    """Stages of sparse coding, each of which learns the detail that the last one missed."""

    atoms: Atoms = (500, 500)
    """The size of each stage's dictionary. The paper has two stages, main and residual."""
    patch_size: Annotated[Whole, Field(ge=2, le=33)] = 9
    """The side of a patch, in high-resolution pixels."""
    stride: Annotated[Whole, Field(ge=1)] | None = None
    """The step between patches, in high-resolution pixels; null is one low-resolution pixel."""
    filter_spacing: Annotated[Whole, Field(ge=1, le=8)] = FILTER_HALO
    """The pixels between the taps of the four high-pass filters."""
    sparsity: Annotated[Whole, Field(ge=1, le=64)] = 3
    """L in eq. 2: the most atoms that code one patch."""
    iterations: Annotated[Whole, Field(ge=1, le=1000)] = 20
    """The rounds of K-SVD."""
    pca_energy: Annotated[Real, Field(gt=0, le=1)] = 0.999
    """The share of the features' energy that their principal components keep."""
    max_patches: Annotated[Whole, Field(ge=1, le=10_000_000)] = 200_000
    """Where the images hold more patches, a random sample of this many is used."""
    rank_floor: Annotated[Real, Field(ge=0, le=1e6)] = 0.01
    """A ridge lifts the least eigenvalue of QQ' in eq. 4 to the energy of this many patches."""
    projection: Flag = False
    """Project the result onto the observation, which the paper does not."""

    inference_only = ("projection",)

    def __post_init__(self) -> None:
        if self.sparsity > min(self.atoms):
            raise InputError(f"sparsity={self.sparsity}: more than the {min(self.atoms)} atoms")
        if self.max_patches < max(self.atoms):
            raise InputError(f"max_patches={self.max_patches}: fewer than the atoms")

    def grid(self, degradation: Degradation) -> PatchGrid:
        """Patches centred on the low-resolution samples."""
        stride = self.stride or degradation.scale
        return PatchGrid(self.patch_size, stride, degradation.offset, self.filter_spacing)

    def fit(
        self, images: Sequence[Array], degradation: Degradation, rng: np.random.Generator
    ) -> Arrays:
        """The dictionary learning stage (section 2.1)."""
        grid = self.grid(degradation)
        originals = [degradation.crop(image) for image in images]
        estimates = [degradation.bicubic(degradation.apply(high, rng)) for high in originals]
        arrays: Arrays = {}
        for stage, atoms in enumerate(track(self.atoms, "stages")):
            if stage:
                estimates = parallel_map(self._stage(arrays, stage - 1, grid), estimates)
            chosen = rng.permutation(count_patches(grid, estimates, atoms))[: self.max_patches]
            corners = locate(grid, estimates, chosen)
            windows = gather(grid.windows, map(grid.pad, estimates), corners)
            missing = [high - plane for high, plane in zip(originals, estimates, strict=True)]

            matrix, energy = principal_features(windows, self.filter_spacing)
            matrix = matrix[:, : np.searchsorted(energy, self.pca_energy) + 1]
            features = (windows - windows[:, :1]) @ matrix
            low_dictionary = ksvd(features, atoms, self.sparsity, self.iterations, rng)  # eq. 2
            codes = SparseCoder(low_dictionary, self.sparsity)(features)
            details = gather(grid.patches, map(grid.pad, missing), corners)
            high_dictionary = _least_squares(codes, atoms, details, self.rank_floor)
            arrays[f"features{stage}"] = as_floats(matrix)
            arrays[f"low_dictionary{stage}"] = low_dictionary
            arrays[f"high_dictionary{stage}"] = high_dictionary
        return arrays

    def shapes(self, degradation: Degradation) -> Shapes:
        shapes: Shapes = {}
        for stage, atoms in enumerate(self.atoms):
            shapes[f"features{stage}"] = self.grid(degradation).window ** 2, f"dimensions{stage}"
            shapes[f"low_dictionary{stage}"] = atoms, f"dimensions{stage}"
            shapes[f"high_dictionary{stage}"] = atoms, self.patch_size**2
        return shapes

    def restorer(self, arrays: Arrays, degradation: Degradation) -> Restore:
        """The image synthesis stage (section 2.2)."""
        stages = self._stages(arrays, degradation)

        def restore(low: Plane) -> Plane:
            estimate = degradation.bicubic(low)
            for stage in stages:
                estimate = stage(estimate)
            return degradation.project(estimate, low).clip(0, 255) if self.projection else estimate

        return restore

    def layers(self, arrays: Arrays, degradation: Degradation, low: Plane) -> list[Plane]:
        """The bicubic image, then the detail that each stage adds: main, residual, and so on."""
        estimates = [degradation.bicubic(low)]
        for stage in self._stages(arrays, degradation):
            estimates.append(stage(estimates[-1]))
        return [estimates[0], *(after - before for before, after in itertools.pairwise(estimates))]

    def check(self, degradation: Degradation) -> None:
        if self.grid(degradation).stride > self.patch_size:
            raise InputError(f"patch_size={self.patch_size}: less than the stride, so leaves gaps")

    def reach(self, degradation: Degradation) -> int:
        beyond = max(16, degradation.projection_reach) if self.projection else 16
        return beyond + len(self.atoms) * self.grid(degradation).window // degradation.scale

    def _stages(self, arrays: Arrays, degradation: Degradation) -> list[Callable[[Plane], Plane]]:
        return [self._stage(arrays, k, self.grid(degradation)) for k in range(len(self.atoms))]

    def _stage(self, arrays: Arrays, stage: int, grid: PatchGrid) -> Callable[[Plane], Plane]:
        features = WindowFeatures(arrays[f"features{stage}"])
        coder = SparseCoder(arrays[f"low_dictionary{stage}"], self.sparsity)
        high_dictionary = pad_rows(arrays[f"high_dictionary{stage}"])

        def predict(padded: Plane, corners: Indices) -> Floats:
            return coder(features(padded, corners)).combine(high_dictionary)

        return lambda estimate: grid.add_average(estimate, predict)


def _least_squares(codes: Codes, atoms: int, details: Floats, floor: float) -> Floats:
    """Eq. 4, which needs Q of full row rank. A ridge makes up for too few patches."""
    q = codes.matrix(atoms)
    gram = (q.T @ q).toarray()
    lacking = floor * gram.trace() / len(details) - np.linalg.eigvalsh(gram)[0]
    ridge = max(lacking, 1e-9 * gram.trace() / atoms)
    return as_floats(np.linalg.solve(gram + ridge * np.eye(atoms), q.T @ details))
