import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from patchsr.compute.aligned import pad_rows
from patchsr.compute.products import multiply
from patchsr.compute.threads import parallel_map, thread_count, use_threads
from patchsr.learning.grouping import multiply_chosen

sizes = st.integers(1, 40)


@given(sizes, sizes, sizes)
def test_gathered_product_equals_numpy(rows, depth, width):
    rng = np.random.default_rng(rows)
    source, matrix = rng.random((20, 20), np.float32), rng.random((depth, width))
    starts, offsets = rng.integers(200, size=rows), rng.integers(200, size=depth)
    ours = multiply(source, starts, offsets, pad_rows(matrix))
    np.testing.assert_allclose(
        ours[:, :width], source.flat[starts[:, None] + offsets] @ matrix, 1e-5
    )
    assert not ours[:, width:].any()


@given(st.one_of(sizes, st.integers(0, 400)), sizes, sizes)
def test_chosen_product_equals_numpy(count, depth, width):
    rng = np.random.default_rng(count)
    rows, matrices = rng.random((count, depth)), rng.random((5, depth, width))
    choices = rng.choice([0, 1, 3], count)
    ours = multiply_chosen(pad_rows(rows), choices, pad_rows(matrices))[:, :width]
    np.testing.assert_allclose(ours, np.einsum("ij,ijk->ik", rows, matrices[choices]), 1e-5)


def test_workers_start_no_threads_of_their_own():
    outside = thread_count()
    with use_threads(3):
        assert parallel_map(lambda k: (k, thread_count()), range(5)) == [(k, 1) for k in range(5)]
    assert thread_count() == outside
