"""The `kernel` decorator: Numba functions that release the GIL and are compiled once a machine."""

import contextlib
import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core.codegen import get_host_cpu_features

Function = TypeVar("Function", bound=Callable[..., Any])

CPU_FEATURES: str = (
    get_host_cpu_features() if numba.config.CPU_FEATURES is None else numba.config.CPU_FEATURES
)


def _cache_folder() -> str:
    # Numba watches only a kernel's own file, and concurrent writers of one index can mix up
    # entries for different processors. One folder per processor and helper code avoids both.
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.CPU_NAME} {CPU_FEATURES}".encode())
    for helper in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(helper.read_bytes())
    root = numba.config.CACHE_DIR or platformdirs.user_cache_dir("patchsr")
    return os.path.join(root, "kernels", digest.hexdigest()[:16])


_CACHE_FOLDER = _cache_folder()


def kernel(function: Function) -> Function:
    """Compile on first use. Callers pass one set of argument types and check all bounds."""
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _CACHE_FOLDER
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with contextlib.suppress(RuntimeError):  # With no writable folder at all, compile every time.
        compiled.enable_caching()
    numba.config.CACHE_DIR = users_folder
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Mark a helper of kernels. It lives in the kernel's own file or in this package."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))
