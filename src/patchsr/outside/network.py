"""A network in an ONNX file, which maps grey or RGB pixels from 0 to 1 to larger ones."""

import numpy as np

from patchsr.arrays import Array, Floats, as_floats
from patchsr.compute.threads import thread_count
from patchsr.errors import InputError, first_line


class Network:
    """Its one input has the shape (1, channels, height, width), or has the channels last."""

    def __init__(self, path: str) -> None:
        try:
            import onnxruntime
        except ImportError:
            raise InputError(f'{path}: ONNX needs an extra: pip install ".[onnx]"') from None
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = thread_count(), 4
        # Threads that spin while they wait would count as processor time.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        except Exception as error:  # Its errors have no common class.
            raise InputError(f"{path}: damaged, or not a network ({first_line(error)})") from None
        self._path, (self._input, *others) = path, self._session.get_inputs()
        shape = self._input.shape
        axes = [axis for axis in (1, 3) if len(shape) == 4 and shape[axis] in (1, 3)]
        if others or not axes:
            raise InputError(
                f"{path}: should have one input of shape (1, 1 or 3, height, width), not {shape}"
            )
        self._axis, self.channels = axes[0], shape[axes[0]]

    def __call__(self, low: Array) -> Floats:
        """From and to (height, width, channels) on the 0-255 scale."""
        dtype = np.float16 if self._input.type == "tensor(float16)" else np.float32
        batch = np.moveaxis(low[None] / 255, 3, self._axis).astype(dtype, order="C")
        try:
            high = self._session.run(None, {self._input.name: batch})[0]
        except Exception as error:
            raise InputError(
                f"{self._path}: cannot run ({' '.join(str(error).split())[:300]})"
            ) from None
        if high.ndim != 4 or high.shape[self._axis] != self.channels or not np.isfinite(high).all():
            raise InputError(
                f"{self._path}: its output of shape {high.shape} is no image like its input"
            )
        if np.abs(high).mean() > 4:
            raise InputError(
                f"{self._path}: its output should run from 0 to 1, but reaches {high.max():g}"
            )
        return 255 * as_floats(np.moveaxis(high, self._axis, 3)[0])
