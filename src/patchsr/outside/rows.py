"""The kinds of outside row, and what each makes of a test image."""

from collections.abc import Callable
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

from patchsr.arrays import Array, Plane
from patchsr.errors import InputError
from patchsr.imaging.colour import Convention, colour_differences, to_grey, with_colour
from patchsr.imaging.degradation import Degradation
from patchsr.imaging.levels import Levels
from patchsr.imaging.reading import read_picture
from patchsr.imaging.tiles import enlarge_in_tiles
from patchsr.methods._model import Model, shipped_file
from patchsr.parameters import parameters

KINDS = "folder", "onnx", "model"
_GREY_LEVELS = Levels(0, 1, 0, 255)


class Sample(NamedTuple):
    """One test image: `high` is cropped to the scale, and `colour` is its RGB, if it has any."""

    name: str
    high: Plane
    low: Plane
    colour: Array | None


@parameters
class Outside:
    """In a plan it stands where a method would. `name` is one of `KINDS`."""

    learns: ClassVar[bool] = False
    heavy: ClassVar[bool] = False
    idle: ClassVar[tuple[str, ...]] = ("name", "path", "title")

    name: str
    path: str
    title: str

    @classmethod
    def named(cls, text: str, scale: int) -> "Outside | None":
        """The row that an entry of `methods` stands for, if it is not a method's name."""
        path = Path(text).expanduser()
        if text == "shipped":
            return cls(name="model", path=str(shipped_file(scale)), title=text)
        kind = {".onnx": "onnx", ".npz": "model"}.get(path.suffix.lower()) or (
            "/" in text and "folder"
        )
        if not kind:
            return None
        if not (path.is_dir() if kind == "folder" else path.is_file()):
            raise InputError(f"{text}: no such {'folder' if kind == 'folder' else 'file'}")
        return cls(
            name=kind, path=str(path), title=path.resolve().name if kind == "folder" else path.stem
        )

    def check(self, degradation: Degradation) -> None:
        """Refuse a saved model of another scale or pixel grid."""
        if self.name != "model":
            return
        own = Model.load(self.path).degradation
        if own.scale != degradation.scale:
            raise InputError(f"{self.title}: has scale {own.scale}, not {degradation.scale}")
        if own.offset != degradation.offset:
            raise InputError(
                f"{self.title}: undoes the kernel {own.kernel}, whose pixel grid is "
                f"{abs(own.offset - degradation.offset):g} pixels off that of {degradation.kernel}"
            )

    def estimator(
        self, degradation: Degradation, convention: Convention, outputs: dict[str, str]
    ) -> Callable[[Sample], Plane]:
        """`outputs` names each image's file in a folder. The result's size is checked."""
        if self.name == "model":
            model = Model.load(self.path)
            return lambda sample: _enlarged(model, sample.low[..., None])[..., 0]
        if self.name == "onnx":
            from patchsr.outside.network import Network

            network = Network(self.path)

        def estimate(sample: Sample) -> Plane:
            # A grey image is scored as it is, even if the tool has made RGB of it.
            own: Convention = "grey" if sample.colour is None else convention
            if self.name == "folder":
                origin = str(Path(self.path, outputs[sample.name]))
                pixels = read_picture(Path(origin)).pixels
                plane = to_grey(pixels, own, Levels.of_type(pixels.dtype))
            else:
                origin, low = self.path, sample.low[..., None]
                if network.channels == 3:
                    low = _low_in_colour(sample, degradation, convention)
                plane = to_grey(network(low), own, _GREY_LEVELS)
            if plane.shape != sample.high.shape:
                found, wanted = (
                    f"{width}x{height}" for height, width in (plane.shape, sample.high.shape)
                )
                raise InputError(
                    f"{origin}: gives {found} pixels for {sample.name}, which has {wanted} when "
                    f"cropped to a multiple of {degradation.scale}"
                )
            return plane

        return estimate


def _enlarged(model: Model, low: Array) -> Array:
    return enlarge_in_tiles(low, _GREY_LEVELS, [model.prepare([low], _GREY_LEVELS)])


def _low_in_colour(sample: Sample, degradation: Degradation, convention: Convention) -> Array:
    if sample.colour is None:
        return np.repeat(sample.low[..., None], 3, axis=2)
    differences = colour_differences(
        sample.colour[: len(sample.high), : sample.high.shape[1]], convention
    )
    return with_colour(sample.low, np.stack([*map(degradation.reduce, differences)]), convention)
