"""What a picture shows of its origin: its spectrum, JPEG's grid, and the shape of its edges."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from patchsr.arrays import Array, Floats, as_floats

BLOCK = 8
"""The side of JPEG's blocks."""
SIDE = 2 * BLOCK
"""The side of a window. One that starts on a multiple of `BLOCK` holds a block in every phase."""
_MOST_WINDOWS = 4096

_WAVES = np.cos(np.outer(np.arange(BLOCK), np.arange(BLOCK) + 0.5) * np.pi / BLOCK)
_WAVES /= np.linalg.norm(_WAVES, axis=1, keepdims=True)
_DCT = as_floats(np.kron(_WAVES, _WAVES).T)
_RANK = (np.arange(BLOCK) + 1) // 2
_BAND = (BLOCK * np.maximum.outer(_RANK, _RANK) + np.minimum.outer(_RANK, _RANK)).ravel()
_IN_BAND = _BAND[:, None] == np.unique(_BAND)[1:]
_BAND_MEANS = as_floats(_IN_BAND / _IN_BAND.sum(axis=0))
"""From the 64 coefficients to 14 bands of them, without the block's mean."""

_QUANTILES = np.array([0.03, 0.15, 0.5, 0.85, 0.98])
_OFF_THE_GRID = (4, 4), (2, 6), (6, 2)
_ALONG, _ACROSS = np.arange(-1, 2), np.arange(-3, 4)
_SLOPE_BINS, _BIN_WIDTH = np.array([-0.4, -0.2, 0, 0.2, 0.45, 0.75]), 0.15
COUNT = (len(_QUANTILES) + 2) * _BAND_MEANS.shape[1]
COUNT += 4 * len(_ALONG) * len(_ACROSS) + 4 * len(_SLOPE_BINS) + 2
"""How many numbers `symptoms` returns."""


def sample_windows(images: Sequence[Array]) -> Array:
    """A fixed, even sample of windows from (height, width, channels) images of one shape.

    The result has the shape (channels, windows, SIDE, SIDE).
    """
    lacking = [(0, max(0, SIDE - length)) for length in images[0].shape[:2]]
    if np.any(lacking):
        images = [np.pad(image, [*lacking, (0, 0)], "symmetric") for image in images]
    places = len(images), *(length // BLOCK - 1 for length in images[0].shape[:2])
    count = int(np.prod(places))
    chosen = np.random.default_rng(0).choice(count, min(count, _MOST_WINDOWS), replace=False)
    numbers, rows, columns = np.unravel_index(np.sort(chosen), places)
    windows = []
    for number in np.unique(numbers):
        everywhere = sliding_window_view(images[number], (SIDE, SIDE), axis=(0, 1))
        own = numbers == number
        windows.append(everywhere[BLOCK * rows[own], BLOCK * columns[own]])
    return np.concatenate(windows).swapaxes(0, 1)


def telling(windows: Floats) -> Floats:
    """Leave out the flat ones of (count, SIDE, SIDE) windows: a frame or a burnt-out sky."""
    return windows[np.ptp(windows, axis=(1, 2)) > 0.5]


def symptoms(windows: Floats) -> Floats:
    """`COUNT` numbers that describe (count, SIDE, SIDE) windows on the 0-255 scale."""
    if not len(windows):
        return np.zeros(COUNT, np.float32)
    across, down = _slopes(windows), _slopes(windows.swapaxes(1, 2))
    top, left = _grid_phase(down), _grid_phase(across)
    on_grid = _coefficients(windows, top, left)
    off_grid = np.concatenate([_coefficients(windows, top + y, left + x) for y, x in _OFF_THE_GRID])

    # Noise lifts the weakest blocks, and a kernel shapes the strongest.
    energies = _log_energies(off_grid)
    spectrum = np.sort(energies, axis=0)[(_QUANTILES * len(energies)).astype(int)]
    # JPEG empties bands, but only in the blocks of its own grid.
    emptied = _log_energies(on_grid).mean(axis=0) - energies.mean(axis=0)
    zeroed = _share_of_zeros(on_grid) - _share_of_zeros(off_grid)
    # The slope of an ideal edge is the kernel itself, with any halo that sharpening left.
    edges = _edge_profiles(np.concatenate([across, down]))
    shapes = _mean_profiles(*edges), _slope_histograms(*edges)
    parts = spectrum, emptied, zeroed, *shapes, _plain_ground(across)
    return as_floats(np.concatenate([part.ravel() for part in parts]))


def is_drawing(windows: Floats) -> bool:
    """Whether the ground beside the edges is exactly level, which rules out noise and JPEG."""
    return bool(_plain_ground(_slopes(windows))[0] > 0.55)


def fine_detail(windows: Floats) -> Floats:
    """Each window's mean energy in the frequencies that halving its resolution would remove."""
    is_fine = np.maximum.outer(np.arange(BLOCK), np.arange(BLOCK)).ravel() >= BLOCK // 2
    return as_floats(np.sum(_coefficients(windows, 4, 4)[:, is_fine] ** 2, axis=1) / BLOCK**2)


def _slopes(windows: Floats) -> Floats:
    return np.diff(windows, axis=2)


def _grid_phase(slopes: Floats) -> int:
    """The column at which blocks start. Cropping moves it, so it is 0 unless another stands out."""
    sizes = np.abs(slopes[:, :BLOCK])
    own, neighbours = sizes[..., 3:11], sizes[..., 2:10] + sizes[..., 4:12]
    steps = np.roll(np.mean(own / (own + neighbours + 0.5), axis=(0, 1)), 4)
    steps[0] += 0.3 / np.sqrt(len(slopes))
    return int(steps.argmax())


def _coefficients(windows: Floats, top: int, left: int) -> Floats:
    blocks = windows[:, top % BLOCK :, left % BLOCK :][:, :BLOCK, :BLOCK]
    return blocks.reshape(len(blocks), BLOCK**2) @ _DCT


def _log_energies(coefficients: Floats) -> Floats:
    return as_floats(np.log(coefficients**2 @ _BAND_MEANS + 0.03))


def _share_of_zeros(coefficients: Floats) -> Floats:
    return as_floats(np.mean(np.abs(coefficients) < 1, axis=0) @ _BAND_MEANS)


def _plain_ground(slopes: Floats) -> Array:
    """How level windows are beside their strong edges."""
    level, weights = np.mean(np.abs(slopes) < 0.25, axis=(1, 2)), np.mean(slopes**2, axis=(1, 2))
    return np.array([level, level > 0.3]) @ weights / (weights.sum() + 1e-9)


def _edge_profiles(slopes: Floats) -> tuple[Floats, Floats]:
    """The slopes around each window's steepest one, as shares of it, and that one's size."""
    middle = np.abs(slopes[:, 3:11, 3:11]).reshape(len(slopes), -1)
    rows, columns = np.divmod(middle.argmax(axis=1)[:, None, None], BLOCK)
    numbers = np.arange(len(slopes))[:, None, None]
    profiles = slopes[numbers, 3 + rows + _ALONG[:, None], 3 + columns + _ACROSS]
    steepest = middle.max(axis=1)
    profiles *= (np.sign(profiles[:, 1, 3]) / (steepest + 1))[:, None, None]
    profiles.clip(-1, 1, out=profiles)

    # Mirror images count as one.
    mirrored = profiles[:, 1, 2] > profiles[:, 1, 4]
    profiles[mirrored] = profiles[mirrored, :, ::-1]
    flipped = profiles[:, 0, 3] > profiles[:, 2, 3]
    profiles[flipped] = profiles[flipped, ::-1]
    return profiles, steepest


def _mean_profiles(profiles: Floats, steepest: Floats) -> Array:
    """Those of the lone, the straight, the narrow and the strong edges."""
    clutter = np.mean(profiles[:, 1, [0, 1, 5, 6]] ** 2, axis=1) + 0.003
    bend = np.mean((profiles[:, 0] - profiles[:, 2]) ** 2, axis=1) + 0.003
    spread = np.exp(5 * profiles[:, 1, 4])
    weights = np.array([steepest / clutter**2, steepest / bend**2, steepest / spread, steepest**4])
    weights += 1e-9
    return np.asarray(weights @ profiles.reshape(len(profiles), -1) / weights.sum(axis=1)[:, None])


def _slope_histograms(profiles: Floats, steepest: Floats) -> Array:
    """Soft histograms of the two slopes on each side of the steepest, by the edges' energy."""
    beside, weights = profiles[:, 1, [1, 2, 4, 5], None], steepest**2 + 1e-9
    closeness = np.exp(-(((beside - _SLOPE_BINS) / _BIN_WIDTH) ** 2))
    return np.tensordot(weights / weights.sum(), closeness, 1)
