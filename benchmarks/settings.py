"""Settings that nobody tuned for, beside the floor: `benchmarks/run settings`.

The floor of an upscale is the time that its dense products would take at the rate of one large
BLAS product, plus the time to copy the tables that it reads. Both rates are measured here.
"""

import math
import sys
from typing import Any

import numpy as np
from skimage import data
from threadpoolctl import threadpool_limits
from timing import best_time, row

import patchsr
from patchsr.compute.threads import parallel_map

SETTINGS: list[tuple[str, dict[str, Any]]] = [
    *(("dual", s) for s in ({}, {"sparsity": 1}, {"sparsity": 8}, {"atoms": [2048, 2048]})),
    *(("dual", s) for s in ({"patch_size": 5}, {"patch_size": 13}, {"scale": 3}, {"scale": 4})),
    ("dual", {"copies": 10, "max_patches": 10**6}),
    *(("adaboost", s) for s in ({}, {"orientations": 4}, {"orientations": 12})),
    *(("adaboost", s) for s in ({"patch_size": 5}, {"patch_size": 13}, {"scale": 3}, {"b": 1.1})),
    ("adaboost", {"samples": 50000, "orientations": 2}),
    *((name, {}) for name in ("nearest", "ridge")),
    *(("cascade-fast", {"scale": scale, "samples": 1_200_000}) for scale in (2, 3, 4)),
]


def rates() -> tuple[float, float]:
    """Multiply-adds a second in BLAS, and bytes a second read from the second-level cache."""
    square, block = np.ones((1500, 1500), np.float32), np.ones((512, 256), np.float32)
    with threadpool_limits(2):
        products = square.size * len(square) / best_time(lambda: square @ square)[0]

    def read(_: int) -> None:
        np.broadcast_to(block, (2000, *block.shape)) @ block[0]

    with patchsr.use_threads(2):
        return products, 4000 * block.nbytes / best_time(lambda: parallel_map(read, range(2)))[0]


def work_per_patch(model: patchsr.Model) -> tuple[int, int]:
    """The multiply-adds with shared matrices, and the bytes of tables, that one patch needs."""
    method, products, table_bytes = model.method, 0, 0
    for name, array in model.arrays.items():
        if (
            name.startswith(("features", "low_dictionary", "low_axes", "axes"))
            or name == "regressor"
        ):
            products += np.count_nonzero(array) if array.dtype.kind == "f" else 0
        if name.startswith("low_dictionary"):  # rows of the Gram matrix
            table_bytes += 4 * len(array) * (method.sparsity - 1)
        if name.startswith(("anchors", "regressors")):
            table_bytes += 4 * array[0].size
        if name == "keys":
            products, table_bytes = (
                (products + array.size, 0) if array.ndim == 2 else (products, 2 * array.size)
            )
    return products, table_bytes


product_rate, read_rate = rates()
print(f"{product_rate:.2g} multiply-adds and {read_rate:.2g} bytes read a second", file=sys.stderr)
row("Method", "Setting", "Training s", "To 512x512 s", "Over the floor", "2 threads over 1")
for name, setting in SETTINGS:
    values = dict(setting)
    images = [data.astronaut()] * values.pop("copies", 1)
    with patchsr.use_threads(2):
        training, model = best_time(
            lambda n=name, i=images, v=values: patchsr.train(n, i, **v), 1.5
        )
    low = model.degradation.apply(data.camera(), np.random.default_rng(0))
    seconds = {}
    for threads in 1, 2:
        with patchsr.use_threads(threads):
            model.restore(low[:8, :8])
            seconds[threads] = best_time(lambda m=model, x=low: m.restore(x), 0.5)[0]
    patches = math.prod(model.method.grid(model.degradation).counts((512, 512)))
    products, table_bytes = work_per_patch(model)
    floor = patches * (products / product_rate + table_bytes / read_rate)
    label = " ".join(f"{key}={value}" for key, value in setting.items()) or "default"
    row(name, label, training, seconds[2], seconds[2] / floor, seconds[1] / seconds[2])
