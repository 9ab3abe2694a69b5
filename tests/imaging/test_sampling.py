import tracemalloc

import numpy as np

from patchsr.imaging import sampling


def test_a_large_set_is_sampled_evenly_in_bounded_memory(rng, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_PIXELS", 4_000_000)
    small = [np.zeros((1000, 1000), np.float32)] * 4
    assert all(kept is small[0] for kept in sampling.limited(small, rng))
    tracemalloc.start()
    tiles = sampling.limited((np.full((1000, 1000), k, np.float32) for k in range(100)), rng)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * 4 * sampling.MOST_PIXELS
    assert 0.98 < sum(tile.size for tile in tiles) / sampling.MOST_PIXELS <= 1
    assert 40 < np.mean([tile[0, 0] for tile in tiles]) < 60
