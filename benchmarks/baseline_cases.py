"""A+ and the lasso of ScSR at their papers' sizes, on scikit-image's pictures."""

from collections.abc import Iterator

import numpy as np
import spams
from numpy.lib.stride_tricks import sliding_window_view
from skimage import data
from sklearn.decomposition import sparse_encode
from timing import Comparison, best_time

import patchsr
from patchsr.arrays import Array
from patchsr.imaging.colour import to_grey
from patchsr.imaging.metrics import psnr
from patchsr.learning.lasso import Lasso

STANDARD = patchsr.Degradation(kernel="bicubic")


def aplus_upscale(threads: int) -> Iterator[Comparison]:
    """256x256 to 512x512. The plain pipeline gets our folded features and our bicubic."""
    model = patchsr.train("aplus", [data.astronaut()], degradation=STANDARD)
    high = to_grey(data.camera())
    low, arrays = STANDARD.reduce(high), model.arrays

    def plain() -> Array:
        bicubic = STANDARD.bicubic(low)
        windows = sliding_window_view(np.pad(bicubic, 6, "symmetric"), (10, 10))[::2, ::2]
        features = windows.reshape(-1, 100) @ arrays["features0"]
        patches = np.empty((len(features), 36), np.float32)
        for start in range(0, len(features), 2048):  # Blocks stay in the cache, which is faster.
            some = features[start : start + 2048]
            correlations = some @ arrays["low_dictionary0"].T
            anchors = np.abs(correlations, out=correlations).argmax(axis=1)
            patches[start : start + 2048] = (some[:, None] @ arrays["regressors"][anchors])[:, 0]
        side = len(windows)
        sums, patches = np.zeros((2 * side + 4,) * 2, np.float32), patches.reshape(side, side, 6, 6)
        for y, x in np.ndindex(6, 6):
            sums[y : y + 2 * side : 2, x : x + 2 * side : 2] += patches[:, :, y, x]
        return (bicubic + sums[4:516, 4:516] / 9).clip(0, 255)

    (seconds, ours) = best_time(lambda: model.restore(low))
    (peer_seconds, theirs) = best_time(plain)
    ours, theirs = psnr(high, ours), psnr(high, theirs)
    evidence = f"{ours:.3f} dB, theirs {theirs:.3f} dB"
    yield Comparison("NumPy", seconds, peer_seconds, abs(ours - theirs) < 0.01, evidence)


def lasso(threads: int) -> Iterator[Comparison]:
    """20000 features of 100 dimensions and unit length, 1024 atoms, a weight of 0.2."""
    model = patchsr.train("scsr", [data.astronaut()], degradation=STANDARD, iterations=10)
    grid, plane = model.method.grid(), STANDARD.bicubic(STANDARD.reduce(to_grey(data.camera())))
    signals = model.method.features()(grid.pad(plane), grid.inner_corners(plane)[::12][:20000])[
        :, :100
    ]
    signals, dictionary = (
        rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-6)
        for rows in (signals, model.arrays["low_dictionary"])
    )

    def objective(codes: Array) -> float:
        return float(np.square(signals - codes @ dictionary).sum() / 2 + 0.2 * abs(codes).sum())

    seconds, codes = best_time(lambda: Lasso(dictionary, 0.2)(signals))
    ours = objective(codes.matrix(len(dictionary)))
    peers = {
        "SPAMS": lambda: (
            spams.lasso(signals.T, dictionary.T, lambda1=0.2, mode=2, numThreads=threads).T
        ),
        "scikit-learn": lambda: sparse_encode(
            signals, dictionary, algorithm="lasso_lars", alpha=0.2, n_jobs=threads
        ),
    }
    for peer, code in peers.items():
        peer_seconds, codes = best_time(code)
        theirs = objective(codes)
        evidence = f"objective {ours:.3f}, theirs {theirs:.3f}"
        yield Comparison(peer, seconds, peer_seconds, abs(ours / theirs - 1) < 1e-4, evidence)
