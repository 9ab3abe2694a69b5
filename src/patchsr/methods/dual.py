"""Zhang, Zhao, Xiong, Ma and Zhao, "Image Super-Resolution via Dual-Dictionary Learning and
Sparse Representation", ISCAS 2012.

| Paper | Here |
|---|---|
| H_ORG | `original` |
| H_LF, and H_TMP for the residual dictionary | `estimate` |
| H_HF, and H_RHF | `missing` |
| p_l, p_h | `features`, `details` |
| LMD, HMD, and LRD, HRD | `low_dictionary`, `high_dictionary` of stage 0, and of stage 1 |
| Section 2.1 | `Dual.fit` |
| Eq. 2 | `ksvd` |
| Eqs. 3 and 4 | `least_squares` |
| Section 2.2 | `Dual.restorer` |
| Eqs. 5 and 6 | `Stage.add_detail` |
"""

import itertools
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from patchsr.arrays import Array, Floats, Indices, Plane, as_floats
from patchsr.compute.aligned import pad_rows
from patchsr.compute.threads import parallel_map
from patchsr.errors import InputError
from patchsr.imaging.degradation import Degradation
from patchsr.imaging.features import FILTER_HALO, principal_features
from patchsr.imaging.patches import PatchGrid, WindowFeatures
from patchsr.learning.ksvd import ksvd
from patchsr.learning.omp import Codes, SparseCoder
from patchsr.methods._base import Arrays, Method, Restore, Shapes
from patchsr.methods._sampling import count_patches, gather, locate, training_pairs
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
    when_absent = (("rank_floor", 0.0),)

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
        originals, estimates = training_pairs(images, degradation, degradation.bicubic, rng)
        arrays: Arrays = {}
        for number, atoms in enumerate(track(self.atoms, "stages")):
            if number > 0:  # The residual dictionary learns what the main one misses.
                before = Stage(self, arrays, number - 1, degradation)
                estimates = parallel_map(before.add_detail, estimates)
            learnt = self._learn_stage(originals, estimates, atoms, self.grid(degradation), rng)
            arrays |= {f"{name}{number}": array for name, array in learnt.items()}
        return arrays

    def _learn_stage(
        self,
        originals: list[Plane],
        estimates: list[Plane],
        atoms: int,
        grid: PatchGrid,
        rng: np.random.Generator,
    ) -> Arrays:
        """One pair of coupled dictionaries, and the map from a window to its features."""
        chosen = rng.permutation(count_patches(grid, estimates, atoms))[: self.max_patches]
        corners = locate(grid, estimates, chosen)

        # p_l: four high-pass filters and then PCA, which together are one matrix.
        windows = gather(grid.windows, map(grid.pad, estimates), corners)
        to_features, energy = principal_features(windows, self.filter_spacing)
        to_features = to_features[:, : np.searchsorted(energy, self.pca_energy) + 1]
        features = (windows - windows[:, :1]) @ to_features

        # p_h: what the estimate lacks at the same places.
        missing = map(np.subtract, originals, estimates)
        details = gather(grid.patches, map(grid.pad, missing), corners)

        low_dictionary = ksvd(features, atoms, self.sparsity, self.iterations, rng)  # eq. 2
        codes = SparseCoder(low_dictionary, self.sparsity)(features)
        high_dictionary = least_squares(codes, atoms, details, self.rank_floor)  # eq. 4
        return {
            "features": as_floats(to_features),
            "low_dictionary": low_dictionary,
            "high_dictionary": high_dictionary,
        }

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
                estimate = stage.add_detail(estimate)
            return degradation.project(estimate, low).clip(0, 255) if self.projection else estimate

        return restore

    def layers(self, arrays: Arrays, degradation: Degradation, low: Plane) -> list[Plane]:
        """The bicubic image, then the detail that each stage adds: main, residual, and so on."""
        estimates = [degradation.bicubic(low)]
        for stage in self._stages(arrays, degradation):
            estimates.append(stage.add_detail(estimates[-1]))
        return [estimates[0], *(after - before for before, after in itertools.pairwise(estimates))]

    def check(self, degradation: Degradation) -> None:
        if self.grid(degradation).stride > self.patch_size:
            raise InputError(f"patch_size={self.patch_size}: less than the stride, so leaves gaps")

    def reach(self, degradation: Degradation) -> int:
        beyond = max(16, degradation.projection_reach) if self.projection else 16
        return beyond + len(self.atoms) * self.grid(degradation).window // degradation.scale

    def _stages(self, arrays: Arrays, degradation: Degradation) -> list["Stage"]:
        return [Stage(self, arrays, number, degradation) for number in range(len(self.atoms))]


class Stage:
    """One pair of trained dictionaries, ready to be applied."""

    def __init__(self, method: Dual, arrays: Arrays, number: int, degradation: Degradation) -> None:
        self.grid = method.grid(degradation)
        self.features = WindowFeatures(arrays[f"features{number}"])
        self.omp = SparseCoder(arrays[f"low_dictionary{number}"], method.sparsity)
        self.high_dictionary = pad_rows(arrays[f"high_dictionary{number}"])

    def predict(self, padded: Plane, corners: Indices) -> Floats:
        """The detail of some patches: their sparse codes q, applied to the high dictionary."""
        codes = self.omp(self.features(padded, corners))
        return codes.combine(self.high_dictionary)

    def add_detail(self, estimate: Plane) -> Plane:
        """Add the average of the overlapping predictions (eq. 6)."""
        return self.grid.add_average(estimate, self.predict)


def least_squares(codes: Codes, atoms: int, details: Floats, floor: float) -> Floats:
    """Eq. 4, which needs Q of full row rank. A ridge makes up for too few patches."""
    q = codes.matrix(atoms)
    gram = (q.T @ q).toarray()
    lacking = floor * gram.trace() / len(details) - np.linalg.eigvalsh(gram)[0]
    ridge = max(lacking, 1e-9 * gram.trace() / atoms)
    return as_floats(np.linalg.solve(gram + ridge * np.eye(atoms), q.T @ details))
