"""The library's front door."""

import dataclasses
import os
from collections.abc import Iterable
from typing import Any

import numpy as np

from patchsr.arrays import Array
from patchsr.compute.threads import use_threads
from patchsr.enlarging import Enlarger, Size, shipped
from patchsr.errors import InputError
from patchsr.imaging.colour import check_image, to_grey, without_alpha
from patchsr.imaging.degradation import Degradation
from patchsr.imaging.levels import Levels
from patchsr.imaging.tiles import enlarge_in_tiles
from patchsr.methods import method_class
from patchsr.methods._base import Method
from patchsr.methods._model import Model
from patchsr.parameters import build, defaults, refuse_idle
from patchsr.progress import shown

__all__ = ["Degradation", "InputError", "Model", "judge", "load", "train", "upscale", "use_threads"]

_CLEAN = {"kernel": "bicubic", "rounding": True}
"""Its centred grid suits real pictures; the papers' does not."""
_ORDINARY = {"kernel": "mixed", "noise": 3, "jpeg": 0.3}
"""A model that has seen these faults does not amplify them."""


def upscale(
    image: Array,
    scale: float | None = None,
    *,
    width: int | None = None,
    height: int | None = None,
    model: Model | None = None,
    assume: str | None = None,
    any_range: bool = False,
) -> Array:
    """Enlarge an image, keeping its dtype and channels.

    Parameters
    ----------
    image : (height, width) or (height, width, channels) of uint8, uint16, int16, or float in 0-1
        The channels are grey, grey and alpha, RGB or RGBA. A Pillow image serves too.
    scale
        From 1 to 8, or to the scale of `model`. The default is the scale of `model`, or else 2.
    width, height
        Instead of `scale`, one side of the result in pixels. The other keeps the proportions.
    model
        From `train` or `load`. The default is the shipped models, which `judge` the image.
    assume
        Overrules that: "clean", "aliased", "sharpened", or as in "noise=8" and "jpeg=60".
    any_range
        Take floats outside 0 to 1, such as counts or heights.

    Examples
    --------
    >>> from skimage import data
    >>> big = upscale(data.chelsea(), scale=2)
    >>> big.shape, big.dtype
    ((600, 902, 3), dtype('uint8'))
    """
    enlarger = Enlarger(
        build(Size, {"scale": scale, "width": width, "height": height}), model, assume
    )
    enlarger.check()
    image = check_image(image, any_range)
    pixels = np.atleast_3d(image)
    levels = Levels.of(without_alpha(pixels))
    passes, shape = enlarger.prepare([pixels], levels), enlarger.shape(*image.shape[:2])
    out = enlarge_in_tiles(pixels, levels, passes, shape)
    return out[..., 0] if image.ndim == 2 else out


def judge(image: Array, *, model: Model | None = None, any_range: bool = False) -> str:
    """Say what a `blind` model, by default the shipped one of scale 2, takes an image for.

    Examples
    --------
    >>> from skimage import data, util
    >>> judge(util.random_noise(data.chelsea()[..., 1], var=0.001, rng=0))
    'noise about 8'
    """
    model, pixels = model or shipped(2), np.atleast_3d(check_image(image, any_range))
    if not model.method.judges:
        raise InputError(f"{model.method.name} makes no judgement")
    return model.prepare([pixels], Levels.of(without_alpha(pixels))).finding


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
        How low-resolution images arise. The default is safe on ordinary pictures: a mix of
        reductions, with mild noise and some JPEG. For `blind` it is a clean bicubic reduction.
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
        chosen = training_method(method, parameters, is_ordinary=degradation is None)
    elif isinstance(method, Method):
        chosen = (
            build(type(method), dataclasses.asdict(method) | parameters) if parameters else method
        )
    else:
        raise InputError(f"method should be a name or a method object, not {method!r}")
    refuse_idle(chosen, parameters)
    if degradation is None:
        degradation = training_degradation(chosen, {} if scale is None else {"scale": scale})
    usual = defaults(Degradation).items()
    refuse_idle(degradation, [k for k, v in usual if getattr(degradation, k) != v], "degradation.")
    if scale not in (None, degradation.scale):
        raise InputError(f"scale={scale}, but the degradation has scale {degradation.scale}")
    if isinstance(images, np.ndarray) and images.ndim < 4 and images.shape[2:] <= (4,):
        raise InputError("images is one image; pass a list of them, as in [image]")
    with shown():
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


def training_method(name: str, given: dict[str, Any], is_ordinary: bool) -> Method:
    """With `is_ordinary`, the defaults are those that suit the default degradation."""
    kind = method_class(name)
    return build(kind, dict(kind.when_noisy if is_ordinary else ()) | given)


def training_degradation(method: Method, given: dict[str, Any], prefix: str = "") -> Degradation:
    """The default, or with more `given` than the scale, a clean reduction with those changes."""
    is_default = given.keys() <= {"scale"} and not method.judges
    return build(Degradation, _CLEAN | (_ORDINARY if is_default else {}) | given, prefix)
