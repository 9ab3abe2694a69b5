"""The `kernel` decorator: Numba functions that release the GIL and are compiled once a machine."""

import contextlib
import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from numba.core.caching import FunctionCache
from numba.core.codegen import get_host_cpu_features
from numba.core.dispatcher import Dispatcher
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

CPU_FEATURES: str = (
    get_host_cpu_features() if numba.config.CPU_FEATURES is None else numba.config.CPU_FEATURES
)


def _machine() -> bytes:
    # Concurrent writers of one index can mix up entries for different processors.
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.CPU_NAME} {CPU_FEATURES}".encode())
    for helper in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(helper.read_bytes())
    return digest.digest()


_MACHINE = _machine()
_FINGERPRINTS: dict[Any, str] = {}


def _fingerprint(function: Any) -> str:
    """Numba freezes the constants and helpers that a kernel imports, but watches only its file."""
    digest = hashlib.sha256(_MACHINE + Path(function.__code__.co_filename).read_bytes())
    values = dict(function.__globals__)
    for module in [value for value in values.values() if isinstance(value, ModuleType)]:
        names = vars(module).keys() & function.__code__.co_names
        values |= {f"{module.__name__}.{name}": vars(module)[name] for name in names}
    for name, value in sorted(values.items()):
        if isinstance(value, Dispatcher):
            digest.update(_FINGERPRINTS.get(value, "").encode())
        elif isinstance(value, np.ndarray):
            digest.update(name.encode() + value.tobytes())
        elif isinstance(value, int | float | tuple | np.generic):
            digest.update(f"{name}={value}".encode())
    return digest.hexdigest()[:16]


class _ForgivingCache(FunctionCache):
    """A damaged entry is compiled again, and a full disk only costs the next start some time."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # Numba would first import all that it can compile, which takes 0.2 s.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:  # A file that is cut short fails in many ways.
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(signature, compiled)


def kernel(function: Function) -> Function:
    """Compile on first use. Callers pass one set of argument types and check all bounds."""
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(function)
    users_folder = numba.config.CACHE_DIR
    # With no source file, or no writable folder at all, compile every time.
    with contextlib.suppress(OSError, RuntimeError):
        _FINGERPRINTS[compiled] = _fingerprint(function)
        root = users_folder or platformdirs.user_cache_dir("patchsr")
        numba.config.CACHE_DIR = os.path.join(root, "kernels", _FINGERPRINTS[compiled])
        compiled._cache = _ForgivingCache(function)
    numba.config.CACHE_DIR = users_folder
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Mark a helper of kernels."""
    helper = numba.njit(inline="always", error_model="numpy")(function)
    with contextlib.suppress(OSError):
        _FINGERPRINTS[helper] = _fingerprint(function)
    return cast(Function, helper)
