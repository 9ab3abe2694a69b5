"""The library's front door."""

import dataclasses
import functools
import os
from collections.abc import Iterable
from typing import Any

import numpy as np

from patchsr.arrays import Array
from patchsr.compute.threads import use_threads
from patchsr.errors import InputError
from patchsr.imaging.colour import to_grey
from patchsr.imaging.degradation import Degradation
from patchsr.methods import method_class
from patchsr.methods._base import Method
from patchsr.methods._model import Model, shipped_file
from patchsr.parameters import build, defaults, refuse_idle

__all__ = ["Degradation", "InputError", "Model", "load", "train", "upscale", "use_threads"]

PHOTO_DEGRADATION = {"kernel": "bicubic", "rounding": True}
"""What `train` assumes by default. Its centred grid suits real pictures; the papers' does not."""


def upscale(
    image: Array, scale: int | None = None, *, model: Model | None = None, any_range: bool = False
) -> Array:
    """Enlarge an image, keeping its dtype and channels.

    Parameters
    ----------
    image : (height, width) or (height, width, channels) of uint8, uint16, int16, or float in 0-1
        The channels are grey, grey and alpha, RGB or RGBA. A Pillow image serves too.
    scale
        2, 3 or 4. The default is the scale of `model`, or else 2.
    model
        From `train` or `load`. The default is the shipped model for `scale`.
    any_range
        Take floats outside 0 to 1, such as counts or heights.

    Examples
    --------
    >>> from skimage import data
    >>> big = upscale(data.chelsea(), scale=2)
    >>> big.shape, big.dtype
    ((600, 902, 3), dtype('uint8'))
    """
    return choose_model(scale, model).upscale(image, any_range=any_range)


def train(
    method: str | Method,
    images: Iterable[Array],
    *,
    scale: int | None = None,
    degradation: Degradation | None = None,
    seed: int = 0,
    **parameters: Any,
) -> Model:
    """Train a model on high-resolution images.

    Parameters
    ----------
    method
        A name such as "dual", "aplus" or "cascade", or a method object, which may be your own.
    images
        Each as for `upscale`. Training uses their grey values, and a sample of 48 megapixels if
        there are more. A generator keeps the rest out of memory.
    scale
        2, 3 or 4. The default is the scale of `degradation`, or else 2.
    degradation
        How low-resolution images arise. The default is bicubic reduction, rounded to 8 bits.
    seed
        The same seed gives the same model on any number of threads.
    **parameters
        The method's own, as listed in docs/configuration.md.

    Examples
    --------
    >>> from skimage import data
    >>> model = train("dual", [data.camera()], atoms=[64, 64], max_patches=5000)
    >>> model.upscale(data.text()).shape
    (344, 896)
    """
    if isinstance(method, str):
        chosen = build(method_class(method), parameters)
    elif isinstance(method, Method):
        chosen = (
            build(type(method), dataclasses.asdict(method) | parameters) if parameters else method
        )
    else:
        raise InputError(f"method should be a name or a method object, not {method!r}")
    refuse_idle(chosen, parameters)
    if degradation is None:
        degradation = build(
            Degradation, {**PHOTO_DEGRADATION, "scale": 2 if scale is None else scale}
        )
    usual = defaults(Degradation).items()
    refuse_idle(degradation, [k for k, v in usual if getattr(degradation, k) != v], "degradation.")
    if scale not in (None, degradation.scale):
        raise InputError(f"scale={scale}, but the degradation has scale {degradation.scale}")
    if isinstance(images, np.ndarray) and images.ndim < 4 and images.shape[2:] <= (4,):
        raise InputError("images is one image; pass a list of them, as in [image]")
    return Model.train(chosen, map(to_grey, images), degradation, seed)


def load(path: str | os.PathLike[str]) -> Model:
    """Read a model that `Model.save` wrote. Nothing in the file is executed.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     train("bicubic", [], scale=3).save(f"{folder}/model.npz")
    ...     load(f"{folder}/model.npz").scale
    3
    """
    return Model.load(path)


def choose_model(scale: int | None, model: Model | None) -> Model:
    """`model` if it has the wanted scale, or without one the shipped model of that scale."""
    if model is None:
        if scale not in (None, 2, 3, 4):
            raise InputError(f"no shipped model has scale {scale!r}; choose 2, 3 or 4")
        return _shipped(int(scale or 2))
    if scale not in (None, model.scale):
        raise InputError(f"the model has scale {model.scale}, not {scale}")
    return model


@functools.cache
def _shipped(scale: int) -> Model:
    return Model.load(shipped_file(scale))
