"""The kernel cache, as separate processes meet it."""

import os
import subprocess
import sys

import pytest

KERNELS = """
import constants
from constants import DIRECT
from helper import shifted
from patchsr.compute.compiling import kernel

@kernel
def total(x):
    return shifted(x) + DIRECT + constants.DOTTED
"""
HELPER = """
from constants import NESTED
from patchsr.compute.compiling import inlined

@inlined
def shifted(x):
    return x + NESTED
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "kernels.py").write_text(KERNELS)
    (tmp_path / "helper.py").write_text(HELPER)

    def run(direct=0, dotted=0, nested=0, before="pass"):
        """The kernel's result, and whether it came from the cache."""
        (tmp_path / "constants.py").write_text(f"DIRECT, DOTTED, NESTED = {direct, dotted, nested}")
        script = (
            f"{before}; from kernels import total; print(total(0), len(total.stats.cache_hits))"
        )
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", script]
        return tuple(
            map(int, subprocess.check_output(command, cwd=tmp_path, env=environment).split())
        )

    return run


def test_a_constant_from_another_file_recompiles_its_kernel(run):
    assert [run(), run(), run(1), run(1, 2), run(1, 2, 4)] == [
        (0, 0),
        (0, 1),
        (1, 0),
        (3, 0),
        (7, 0),
    ]


@pytest.mark.parametrize("kind", ["nbi", "nbc"])
def test_a_truncated_file_is_replaced(run, tmp_path, kind):
    run(5)
    (file,) = tmp_path.rglob(f"*.{kind}")
    file.write_bytes(file.read_bytes()[:100])
    assert [run(5), run(5)] == [(5, 0), (5, 1)]


def test_a_full_disk_only_loses_the_cache(run):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
    assert [run(5, before=full), run(5), run(5)] == [(5, 0), (5, 0), (5, 1)]
