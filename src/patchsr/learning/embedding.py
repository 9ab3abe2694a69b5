"""Small linear systems over each signal's own few atoms, for neighbour embedding."""

import numpy as np
from numpy.typing import ArrayLike

from patchsr.arrays import Floats, Indices, as_floats, as_indices
from patchsr.compute.compiling import kernel
from patchsr.compute.simd import LANES, at, fma, load, store, times


def solve_among(
    gram: Floats, atoms: Indices, shifts: ArrayLike, ridges: ArrayLike, sides: ArrayLike
) -> Floats:
    """For each row, solve `(gram[atoms][:, atoms] + shifts[:, None] + shifts + ridge I) w = side`.

    `ridges` has one value per row, and the others have the shape (rows, atoms of a row).
    """
    shifts, sides = (as_floats(np.broadcast_to(values, atoms.shape)) for values in (shifts, sides))
    ridges, weights = as_floats(np.broadcast_to(ridges, len(atoms))), np.empty_like(sides)
    _solve_among(
        as_floats(gram), as_indices(atoms, min(gram.shape)), shifts, ridges, sides, weights
    )
    return weights


@kernel
def _solve_among(
    gram: Floats, atoms: Indices, shifts: Floats, ridges: Floats, sides: Floats, weights: Floats
) -> None:
    # Each lane of a register holds another row's system, so all steps run on whole registers.
    # Gaussian elimination of the lower triangle, with the right side as a last row.
    size = atoms.shape[1]
    system = np.empty((size + 1, size, LANES), np.float32)
    inverses = np.empty((size, LANES), np.float32)
    down = size * LANES
    for first in range(0, len(atoms), LANES):
        for lane in range(LANES):
            row = min(first + lane, len(atoms) - 1)
            for i in range(size):
                products = at(atoms, row * size + i) * gram.shape[1]
                for j in range(i + 1):
                    shift = at(shifts, row * size + i) + at(shifts, row * size + j)
                    system[i, j, lane] = at(gram, products + at(atoms, row * size + j)) + shift
                system[i, i, lane] += ridges[row]
                system[size, i, lane] = sides[row, i]
        for pivot in range(size):
            for lane in range(LANES):
                inverses[pivot, lane] = -1 / system[pivot, pivot, lane]
            for j in range(pivot + 1, size):
                factor = times(
                    load(system, j * down + pivot * LANES), load(inverses, pivot * LANES)
                )
                for start in range(j * down, (size + 1) * down, down):
                    entry = load(system, start + j * LANES)
                    store(
                        system,
                        start + j * LANES,
                        fma(factor, load(system, start + pivot * LANES), entry),
                    )
        for i in range(size - 1, -1, -1):  # The last row becomes minus the solution.
            rest = load(system, size * down + i * LANES)
            for later in range(i + 1, size):
                rest = fma(
                    load(system, later * down + i * LANES),
                    load(system, size * down + later * LANES),
                    rest,
                )
            store(system, size * down + i * LANES, times(rest, load(inverses, i * LANES)))
            for lane in range(min(LANES, len(atoms) - first)):
                weights[first + lane, i] = -system[size, i, lane]
