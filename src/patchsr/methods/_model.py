"""A trained model: a method, the degradation that it undoes, and arrays."""

import dataclasses
import functools
import json
import os
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from patchsr.arrays import Array, Floats, Plane, as_floats
from patchsr.compute.threads import thread_count, use_threads
from patchsr.errors import InputError, first_line
from patchsr.imaging.colour import (
    BLEED_REACH,
    check_image,
    enlarge_channels,
    has_alpha,
    without_alpha,
)
from patchsr.imaging.degradation import Degradation
from patchsr.imaging.levels import Levels
from patchsr.imaging.sampling import limited
from patchsr.imaging.symptoms import sample_windows
from patchsr.imaging.tiles import TILE, Pass, enlarge_in_tiles
from patchsr.methods import method_class, method_names
from patchsr.methods._base import Arrays, Method, Restore, Treatment
from patchsr.parameters import build
from patchsr.storage import write_arrays

FORMAT_VERSION = 1
_LARGEST_FILE = 4 * 2**30
_LARGEST_VALUE = 1e12


@dataclasses.dataclass(frozen=True, eq=False)
class Model:
    """What `patchsr.train` and `patchsr.load` return."""

    method: Method
    degradation: Degradation
    arrays: Arrays = dataclasses.field(repr=False)

    def __post_init__(self) -> None:
        # The kernels do not check bounds, so nothing of another shape may reach them.
        self.method.check(self.degradation)
        shapes, lengths = self.method.shapes(self.degradation), dict[str, int]()
        if odd := sorted(shapes.keys() ^ self.arrays.keys()):
            raise InputError(
                f"the array {odd[0]!r} is {'missing' if odd[0] in shapes else 'unknown'}"
            )
        for name, shape in shapes.items():
            array = self.arrays[name]
            pairs = zip(shape, array.shape, strict=False)
            wanted = tuple(
                lengths.setdefault(n, max(m, 1)) if isinstance(n, str) else n for n, m in pairs
            )
            if array.ndim != len(shape) or array.shape != wanted:
                raise InputError(f"the array {name!r} has shape {array.shape}, not {shape}")
            if array.dtype.kind not in "if" or not _is_moderate(array):
                raise InputError(f"the array {name!r} does not hold finite numbers")
        self.method.check_arrays(self.arrays)

    @classmethod
    def train(
        cls,
        method: Method,
        images: Iterable[Array],
        degradation: Degradation,
        seed: int,
        base: "Model | None" = None,
    ) -> "Model":
        """Fit `method` to grey high-resolution images on the 0-255 scale.

        `base` is the model of `method.base`, if that has been trained already.
        """
        method.check(degradation)
        if seed < 0:
            raise InputError(f"seed={seed}: should be at least 0")
        usable = (image for image in images if min(image.shape) >= degradation.scale)
        images = limited(usable, np.random.default_rng([seed, 2]))
        noise = np.max(degradation.noise)
        if method.learns and noise and images and all(image.std() <= noise for image in images):
            raise InputError(  # The model would learn to erase every detail.
                f"too few training patches: no image has more contrast than the noise of {noise:g}"
            )
        if not base and (first := method.base(degradation)):
            base = cls.train(first, images, degradation, seed)
        rng = np.random.default_rng(seed)
        with use_threads(thread_count()):
            arrays = method.fit_on(base.arrays if base else {}, images, degradation, rng)
        return cls(method, degradation, arrays)

    @property
    def scale(self) -> int:
        """How many times wider and taller the output is."""
        return self.degradation.scale

    @functools.cached_property
    def restore(self) -> Restore:
        """The bare method: from one float32 plane on the 0-255 scale to its unrounded estimate."""
        restore, scale = self.method.restorer(self.arrays, self.degradation), self.scale

        def checked(low: Plane) -> Plane:
            high = as_floats(restore(as_floats(low)))
            if high.shape != (scale * low.shape[0], scale * low.shape[1]):
                raise ValueError(f"{self.method.name} made shape {high.shape} of {low.shape}")
            return high

        return checked

    def __getstate__(self) -> dict[str, object]:
        # Process pools pickle their arguments, and `restore` is a closure.
        return {name: value for name, value in vars(self).items() if name != "restore"}

    def upscale(
        self, image: Array, tile: int = TILE, *, any_range: bool = False, assume: str | None = None
    ) -> Array:
        """Enlarge an image, keeping its dtype and channels.

        Parameters
        ----------
        image : (height, width) or (height, width, channels) of uint8, (u)int16, or float in 0-1
            The channels are grey, grey and alpha, RGB or RGBA. A Pillow image serves too.
        tile
            The side, in input pixels, of the pieces that are worked on at a time.
        any_range
            Take floats outside 0 to 1, such as counts or heights.
        assume
            What a `blind` model takes the image for, as in `patchsr.upscale`.
        """
        if tile < 1:
            raise InputError(f"tile={tile}: should be at least 1")
        image = check_image(image, any_range)
        pixels = np.atleast_3d(image)
        levels = Levels.of(without_alpha(pixels))
        out = enlarge_in_tiles(pixels, levels, [self.prepare([pixels], levels, assume)], tile=tile)
        return out[..., 0] if image.ndim == 2 else out

    def prepare(self, images: Sequence[Array], levels: Levels, assume: str | None = None) -> Pass:
        """The work on each tile of (height, width, channels) images that belong together."""
        brightness, colour, finding = self._treatment(images, levels, assume)

        def enlarge(planes: Floats) -> list[Plane]:
            return enlarge_channels(planes, brightness, colour, self.degradation.bicubic)

        margin = self.method.reach(self.degradation) + BLEED_REACH * has_alpha(images[0])
        return Pass(enlarge, self.scale, margin, self.method.period(), finding)

    def _treatment(self, images: Sequence[Array], levels: Levels, assume: str | None) -> Treatment:
        if not self.method.judges:
            if assume is not None:
                raise InputError(f"assume={assume!r}: {self.method.name} makes no judgement")
            return Treatment(self.restore, self.degradation.bicubic)
        sampled = sample_windows(images)
        windows = levels.to_grey_levels(sampled[: without_alpha(images[0]).shape[2]])
        if has_alpha(images[0]):  # What cannot be seen has no say.
            windows *= (sampled[-1] > Levels.of_type(sampled.dtype).least).all(
                (1, 2), keepdims=True
            )
        return self.method.treatment(self.arrays, self.degradation, windows, assume)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a pickle-free .npz file, atomically. docs/library.md gives the format."""
        if self.method.name not in method_names() or method_class(self.method.name) is not type(
            self.method
        ):
            raise InputError(
                f"{type(self.method).__name__}: a model file names its method, so register this "
                "one under the entry point patchsr.methods first"
            )
        header = {
            "format": FORMAT_VERSION,
            "method": self.method.name,
            "parameters": dataclasses.asdict(self.method),
            "degradation": dataclasses.asdict(self.degradation),
        }
        write_arrays(Path(path), [("header", np.array(json.dumps(header))), *self.arrays.items()])

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Model":
        """Read a file that `save` wrote, or raise `InputError` with the file and the cause."""
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > _LARGEST_FILE:
                    raise InputError("unpacks to more than 4 GiB")
            with np.load(path, allow_pickle=False) as file:
                header = json.loads(str(file["header"]))
                if header["format"] != FORMAT_VERSION:
                    raise InputError(
                        f"has model format {header['format']!r} and this release reads format "
                        f"{FORMAT_VERSION}; a newer format needs a newer patchsr"
                    )
                kind = method_class(header["method"])
                method = build(kind, dict(kind.when_absent) | header["parameters"])
                degradation = build(Degradation, header["degradation"])
                return cls(method, degradation, {n: file[n] for n in file.files if n != "header"})
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except Exception as error:  # Zip, NumPy and JSON each report damage in their own ways.
            cause = "cannot be read" if getattr(error, "errno", None) else "damaged, or not a model"
            raise InputError(f"{path}: {cause} ({first_line(error)})") from None


def shipped_file(scale: int) -> Path:
    """The model for ordinary pictures that comes in the package."""
    return Path(__file__).parents[1] / "models" / f"x{scale}.npz"


def _is_moderate(array: Array) -> bool:
    if array.dtype == np.float16:  # Its min and max are slow, and it cannot be too large.
        return bool(np.isfinite(array).all())
    return -_LARGEST_VALUE < array.min(initial=0) <= array.max(initial=0) < _LARGEST_VALUE
