"""Figures that are made of images."""

import math
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from patchsr.arrays import Array


class Panel(NamedTuple):
    """An image on the 0-255 scale, or with `limit` a signed one whose zero is mid-grey."""

    title: str
    plane: Array
    limit: float | None = None


def panels(rows: list[list[Panel]], inches: float = 2.1) -> Figure:
    """A grid of titled images."""
    columns = max(map(len, rows))
    aspect = np.clip(
        np.median([p.plane.shape[0] / p.plane.shape[1] for row in rows for p in row]), 0.3, 1.5
    )
    figure = Figure(
        (max(4.5, inches * columns), (inches * aspect + 0.35) * len(rows) + 0.3),
        layout="constrained",
    )
    grid = figure.subplots(len(rows), columns, squeeze=False)
    for axes in grid.flat:
        axes.set_axis_off()
    for row_axes, row in zip(grid, rows, strict=True):
        for axes, panel in zip(row_axes, row, strict=False):
            least, most = (0, 255) if panel.limit is None else (-panel.limit, panel.limit)
            step = -(-max(panel.plane.shape) // 1500)
            axes.imshow(panel.plane[::step, ::step], cmap="gray", vmin=least, vmax=most)
            axes.set_title(panel.title, fontsize=9)
    return figure


def mosaic(atoms: Array, most: int = 144) -> Array:
    """Flattened square atoms as tiles, each scaled to a peak of 1."""
    atoms, side = atoms[:most], math.isqrt(atoms.shape[1])
    across = math.ceil(math.sqrt(len(atoms)))
    tiles = np.ones((across**2, side + 1, side + 1))
    peaks = np.abs(atoms).max(axis=1, keepdims=True) + 1e-12
    tiles[: len(atoms), :side, :side] = (atoms / peaks).reshape(-1, side, side)
    return (
        np.block([list(row) for row in tiles.reshape(across, across, side + 1, side + 1)])
        .repeat(4, 0)
        .repeat(4, 1)
    )
