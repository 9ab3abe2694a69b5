"""OMP, K-SVD and the dual upscale at the paper's sizes, on scikit-image's pictures."""

import functools
from collections.abc import Callable, Iterator

import numpy as np
import spams
from ksvd import ApproximateKSVD
from numpy.lib.stride_tricks import sliding_window_view
from skimage import data
from sklearn.decomposition import sparse_encode
from timing import Comparison, best_time

import patchsr
from patchsr.arrays import Array
from patchsr.compute.aligned import pad_rows
from patchsr.imaging.colour import to_grey
from patchsr.imaging.metrics import psnr
from patchsr.imaging.patches import WindowFeatures
from patchsr.learning.ksvd import ksvd
from patchsr.learning.omp import SparseCoder

PAPER = patchsr.Degradation()
# Unless eps and lambda1 are given, some runs of SPAMS stop early or choose no atoms at all.
SPAMS_OMP = {"L": 3, "eps": 0.0, "lambda1": 0.0}


@functools.cache
def _model() -> patchsr.Model:
    return patchsr.train("dual", [data.astronaut()], degradation=PAPER)


def _features(image: Array) -> Array:
    grid, matrix = _model().method.grid(PAPER), _model().arrays["features0"]
    plane = PAPER.bicubic(PAPER.reduce(to_grey(image)))
    return WindowFeatures(matrix)(grid.pad(plane), grid.inner_corners(plane))[
        :, : matrix.shape[1]
    ].copy()


def _error(signals: Array, approximation: Array) -> float:
    return float(np.linalg.norm(signals - approximation) / np.linalg.norm(signals))


def _coding_error(signals: Array, dictionary: Array) -> float:
    dictionary = dictionary / np.maximum(np.linalg.norm(dictionary, axis=1, keepdims=True), 1e-12)
    approximation = SparseCoder(dictionary, 3)(signals).combine(pad_rows(dictionary))
    return _error(signals, approximation[:, : signals.shape[1]])


def omp(threads: int) -> Iterator[Comparison]:
    """63504 signals, 500 atoms, 3 non-zeros."""
    signals, dictionary = _features(data.camera()), _model().arrays["low_dictionary0"]
    seconds, _ = best_time(lambda: SparseCoder(dictionary, 3)(signals))
    ours = _coding_error(signals, dictionary)
    peers = {
        "SPAMS": lambda: spams.omp(signals.T, dictionary.T, numThreads=threads, **SPAMS_OMP).T,
        "scikit-learn": lambda: sparse_encode(
            signals, dictionary, algorithm="omp", n_nonzero_coefs=3, n_jobs=threads
        ),
    }
    for peer, code in peers.items():
        peer_seconds, codes = best_time(code)
        theirs = _error(signals, codes @ dictionary)
        # SPAMS runs the order-recursive variant, which picks slightly better atoms.
        alike = abs(ours / theirs - 1) < (0.1 if peer == "SPAMS" else 1e-3)
        yield Comparison(
            peer, seconds, peer_seconds, alike, f"error {ours:.4f}, theirs {theirs:.4f}"
        )


def dictionary_learning(threads: int) -> Iterator[Comparison]:
    """15876 signals, 500 atoms, 3 non-zeros. Ours is timed to each peer's error or lower."""
    signals = _features(data.astronaut())[::4].copy()
    start = signals[
        np.random.default_rng(0).choice(
            np.flatnonzero(signals.std(axis=1) > 0.1), 500, replace=False
        )
    ]
    start /= np.linalg.norm(start, axis=1, keepdims=True)

    def package() -> Array:
        np.random.seed(0)  # noqa: NPY002
        return (
            ApproximateKSVD(500, max_iter=20, transform_n_nonzero_coefs=3)
            .fit(signals.astype(float))
            .components_
        )

    def ours(iterations: int) -> Array:
        with patchsr.use_threads(threads):
            return ksvd(signals, 500, 3, iterations, np.random.default_rng(0))

    def online(batches: int) -> Array:
        options = {
            "mode": 3,
            "lambda1": 3,
            "batchsize": 512,
            "verbose": False,
            "numThreads": threads,
        }
        return spams.trainDL(signals.T, D=start.T, iter=batches, **options).T

    def until(
        error: float, learn: Callable[[int], Array], efforts: list[int]
    ) -> tuple[float, float]:
        """The time and error of the first effort that reaches `error`, or else of the last."""
        for effort in efforts:
            reached = _coding_error(signals, learn(effort))
            if reached <= error:
                break
        return best_time(lambda: learn(effort))[0], reached

    seconds, target = until(0, ours, [20])
    peer_seconds, dictionary = best_time(package)
    theirs = _coding_error(signals, dictionary)
    yield Comparison(
        "ksvd",
        seconds,
        peer_seconds,
        target <= theirs,
        f"20 iterations each; error {target:.4f}, theirs {theirs:.4f}",
    )
    peer_seconds, theirs = until(target, online, [round(25 * 1.4**k) for k in range(12)])
    seconds, reached = until(max(theirs, target), ours, list(range(1, 21)))
    evidence = f"error {reached:.4f}, theirs {theirs:.4f}"
    is_as_good = reached <= max(theirs, target)
    yield Comparison("SPAMS trainDL", seconds, peer_seconds, is_as_good, evidence)


def dual_upscale(threads: int) -> Iterator[Comparison]:
    """256x256 to 512x512. The plain pipeline gets our folded features and our bicubic."""
    model, high = _model(), to_grey(data.camera())
    low, arrays = PAPER.reduce(high), model.arrays

    def plain() -> Array:
        estimate = PAPER.bicubic(low)
        for stage in range(2):
            windows = sliding_window_view(np.pad(estimate, (10, 9), "symmetric"), (13, 13))[
                ::2, ::2
            ]
            side = len(windows)
            features = windows.reshape(-1, 169) @ arrays[f"features{stage}"]
            codes = spams.omp(
                features.T, arrays[f"low_dictionary{stage}"].T, numThreads=threads, **SPAMS_OMP
            )
            patches = (codes.T @ arrays[f"high_dictionary{stage}"]).reshape(side, side, 9, 9)
            sums, counts = np.zeros((2, 2 * side + 8, 2 * side + 8), np.float32)
            for y, x in np.ndindex(9, 9):
                sums[y : y + 2 * side : 2, x : x + 2 * side : 2] += patches[:, :, y, x]
                counts[y : y + 2 * side : 2, x : x + 2 * side : 2] += 1
            estimate = (estimate + sums[8:520, 8:520] / counts[8:520, 8:520]).clip(0, 255)
        return estimate

    (seconds, ours) = best_time(lambda: model.restore(low))
    (peer_seconds, theirs) = best_time(plain)
    ours, theirs = psnr(high, ours), psnr(high, theirs)
    yield Comparison(
        "NumPy + SPAMS",
        seconds,
        peer_seconds,
        abs(ours - theirs) < 0.1,
        f"{ours:.2f} dB, theirs {theirs:.2f} dB",
    )
