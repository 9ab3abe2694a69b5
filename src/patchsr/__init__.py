"""Classical patch-based super-resolution: `upscale`, `train` and `load`."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from patchsr.api import Degradation, InputError, Model, judge, load, train, upscale, use_threads

__version__ = "0.1.0"
__all__ = ["Degradation", "InputError", "Model", "judge", "load", "train", "upscale", "use_threads"]


def __getattr__(name: str) -> Any:
    # Importing on first use lets `patchsr --help` answer before NumPy and Numba load.
    if name in __all__:
        return getattr(importlib.import_module("patchsr.api"), name)
    raise AttributeError(f"module 'patchsr' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
