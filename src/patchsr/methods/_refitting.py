"""Fitting a stage's regressors to the image that they make together.

Least squares fits each patch alone, but a pixel is the mean of all patches and views over it, and
is then projected. So the same normal equations are solved again for what that image still lacks.
All solutions so far are then mixed as is best on copies that none of them saw.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from patchsr.arrays import Array, Floats, Indices, Plane, as_floats
from patchsr.compute.aligned import pad_rows
from patchsr.compute.threads import parallel_map, spans, thread_count
from patchsr.learning.grouping import multiply_chosen
from patchsr.learning.normal_equations import CrossProducts, NormalEquations
from patchsr.methods._copies import Copy
from patchsr.methods._stage import Reading, Stage
from patchsr.progress import track

Project = Callable[[Plane, Plane], Plane]

_HOLD_OUT_EVERY, _LEAST_HELD_OUT = 16, 8
_COPIES_PER_BATCH = 48
_PATCHES_AT_ONCE = 2**15
"""Enough that a pass over all leaves' regressors and sums is worth its time."""


class StageFit:
    """`shape` is the number of children at each level of the stage's tree."""

    def __init__(
        self, stage: Stage, shape: Sequence[int], copies: list[Copy], project: Project
    ) -> None:
        self._stage, self._shape, self._copies, self._project = stage, shape, copies, project

    def refitted(self, shrinkages: Sequence[float], floor: float, isotropy: float) -> Floats:
        """The (leaves, inputs, outputs) regressors after one fit for each of `shrinkages`."""
        if len(shrinkages) == 1:
            return self._equations(self._copies).solve(shrinkages[0], floor, isotropy)
        every = min(_HOLD_OUT_EVERY, max(2, len(self._copies) // _LEAST_HELD_OUT))
        held_out = self._copies[::every]
        fitted = [copy for number, copy in enumerate(self._copies) if number % every]
        equations = self._equations(fitted)
        lacking = _flat([copy.weight * self._lacking(copy, copy.estimate) for copy in held_out])
        solutions, effects, cross = [], [], None
        for shrinkage in track(shrinkages, "fits"):
            solutions.append(equations.solve(shrinkage, floor, isotropy, cross))
            effects.append(self._effect(held_out, solutions[-1]))
            regressors = np.tensordot(as_floats(_best_mix(effects, lacking)), solutions, 1)
            if len(solutions) < len(shrinkages):
                cross = self._cross_products(fitted, regressors)
        return regressors

    def _lacking(self, copy: Copy, estimate: Plane) -> Plane:
        return as_floats(copy.high - self._project(estimate, copy.low))

    def _equations(self, copies: list[Copy]) -> NormalEquations:
        """Of one view only, since the copies are flipped and turned at random."""
        grid, upright = self._stage.grid, self._stage.readers[0]

        def examples(copy: Copy) -> tuple[Array, ...]:
            corners = grid.inner_corners(copy.estimate)
            padded, hints = grid.pad(copy.estimate), self._stage.pad(copy.hints)
            signals, leaves = upright.read(padded, hints, corners, views=1)
            errors = grid.patches(grid.pad(copy.high - copy.estimate), corners)
            return copy.weight * signals, upright.outputs(copy.weight * errors, views=1), leaves

        equations = NormalEquations(self._shape, self._stage.inputs, self._stage.outputs)
        for batch in track(spans(len(copies), _COPIES_PER_BATCH), "sums"):
            columns = zip(*parallel_map(examples, copies[batch]), strict=True)
            equations.add(*parallel_map(np.concatenate, columns))
        return equations

    def _effect(self, copies: list[Copy], regressors: Floats) -> Floats:
        """What regressors add to the copies' estimates, after the projection."""
        padded_regressors = pad_rows(regressors)

        def effect(copy: Copy) -> Plane:
            update = self._stage.update(copy.estimate, copy.hints, padded_regressors)
            return copy.weight * self._project(update, np.zeros_like(copy.low))

        return _flat(parallel_map(effect, copies))

    def _cross_products(self, copies: list[Copy], regressors: Floats) -> CrossProducts:
        """Of all views, where y is what the averaged image lacks."""
        padded_regressors, total = pad_rows(regressors), CrossProducts(*regressors.shape)

        def sum_over(batch: slice) -> CrossProducts:
            part = CrossProducts(*regressors.shape)
            for run in _runs(copies[batch], _PATCHES_AT_ONCE):
                self._add_copies(run, padded_regressors, part)
            return part

        batches = spans(len(copies), _COPIES_PER_BATCH)
        for some in spans(len(batches), thread_count()):
            for part in parallel_map(sum_over, batches[some]):
                total.sums += part.sums
                total.counts += part.counts
        return total

    def _add_copies(self, copies: list[Copy], regressors: Floats, cross: CrossProducts) -> None:
        readings = [reading for copy in copies for reading in self._read(copy)]
        signals, leaves = map(np.concatenate, zip(*readings, strict=True))
        ends = np.cumsum([len(own_leaves) for _, own_leaves in readings])
        del readings
        outputs = multiply_chosen(signals, leaves, regressors)
        pieces = iter(np.split(outputs, ends[:-1]))
        for copy in copies:
            own = {reader: next(pieces) for reader in self._stage.readers}
            patches = sum(reader.to_patches(own[reader]) for reader in own)
            targets = self._targets(copy, np.asarray(patches))
            for reader, piece in own.items():
                piece[:] = reader.outputs(targets)  # In place, to save memory.
        cross.add(signals, outputs, leaves)

    def _read(self, copy: Copy) -> list[Reading]:
        """Every patch of a copy, by each of the stage's readers."""
        padded, hints = self._stage.grid.pad(copy.estimate), self._stage.pad(copy.hints)
        corners = self._stage.grid.corners(padded)
        return [reader.read(padded, hints, corners) for reader in self._stage.readers]

    def _targets(self, copy: Copy, patches: Floats) -> Floats:
        """The patches of what a copy lacks, once the mean of `patches` is added to it."""
        grid = self._stage.grid

        def look_up(padded: Plane, corners: Indices) -> Floats:
            return patches[np.searchsorted(grid.corners(padded), corners)]

        lacking = self._lacking(copy, copy.estimate + grid.average(copy.estimate, look_up))
        padded = grid.pad(copy.weight**2 * lacking)
        return grid.patches(padded, grid.corners(padded))


def _runs(copies: list[Copy], patches: int) -> Iterator[list[Copy]]:
    """Cut a list of copies wherever it has gathered this many patches."""
    start = gathered = 0
    for end, copy in enumerate(copies, 1):
        gathered += copy.low.size
        if gathered >= patches or end == len(copies):
            yield copies[start:end]
            start, gathered = end, 0


def _flat(planes: Sequence[Plane]) -> Floats:
    return np.concatenate([plane.ravel() for plane in planes])


def _best_mix(effects: Sequence[Floats], lacking: Floats) -> Array:
    """The weights of the least-squares mix. An effect that is mere rounding error gets none."""
    columns = np.array(effects, np.float64)
    ridge = 1e-6 * len(lacking) * np.eye(len(columns))
    return np.linalg.solve(columns @ columns.T + ridge, columns @ lacking)
