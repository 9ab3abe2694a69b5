"""The fast cascade against a forward pass of FSRCNN (d=56, s=12, m=4) with random weights."""

from collections.abc import Iterator

import cv2
import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from skimage import data
from timing import Comparison, best_time

import patchsr

_LAYERS = [(1, 56, 5), (56, 12, 1), *[(12, 12, 3)] * 4, (12, 56, 1)]


def _fsrcnn(sub_pixel: bool) -> bytes:
    """With `sub_pixel`, the final deconvolution is in its equivalent, sometimes faster, form."""
    rng, nodes, weights = np.random.default_rng(0), [], []

    def add(operator: str, *shapes: tuple[int, ...], **options: object) -> None:
        names = [f"w{len(weights) + k}" for k in range(len(shapes))]
        for name, shape in zip(names, shapes, strict=True):
            weights.append(
                numpy_helper.from_array(0.1 * rng.standard_normal(shape, np.float32), name)
            )
        nodes.append(
            helper.make_node(
                operator, [f"x{len(nodes)}", *names], [f"x{len(nodes) + 1}"], **options
            )
        )

    for inputs, outputs, side in _LAYERS:
        add("Conv", (outputs, inputs, side, side), (outputs,), pads=[side // 2] * 4)
        add("PRelu", (outputs, 1, 1))
    if sub_pixel:
        add("Conv", (4, 56, 5, 5), pads=[2] * 4)
        add("DepthToSpace", blocksize=2)
    else:
        add("ConvTranspose", (56, 1, 9, 9), strides=[2, 2], pads=[4] * 4, output_padding=[1, 1])
    low = helper.make_tensor_value_info("x0", TensorProto.FLOAT, [1, 1, 540, 960])
    high = helper.make_tensor_value_info(f"x{len(nodes)}", TensorProto.FLOAT, [1, 1, 1080, 1920])
    graph = helper.make_graph(nodes, "fsrcnn", [low], [high], weights)
    return helper.make_model(
        graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9
    ).SerializeToString()


def cascade_fast(threads: int) -> Iterator[Comparison]:
    """960x540 to 1920x1080, with our conversions from and to 8 bits.

    Each runtime gets the faster of the network's two forms.
    """
    model = patchsr.train("cascade-fast", [data.astronaut(), data.coffee(), data.chelsea()])
    picture = np.tile(data.camera(), (2, 2))[:540, :960]
    seconds, ours = best_time(lambda: model.upscale(picture))
    low = picture.astype(np.float32)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    cv2.setNumThreads(threads)

    def in_onnx_runtime(network: bytes) -> tuple[float, np.ndarray]:
        session = onnxruntime.InferenceSession(network, options)
        return best_time(lambda: session.run(None, {"x0": low[None, None]})[0])

    def in_opencv(network: bytes) -> tuple[float, np.ndarray]:
        net = cv2.dnn.readNetFromONNX(np.frombuffer(network, np.uint8))
        return best_time(lambda: net.setInput(low[None, None]) or net.forward())

    for peer, run in ("ONNX Runtime", in_onnx_runtime), ("OpenCV", in_opencv):
        peer_seconds, theirs = min(
            (run(_fsrcnn(form)) for form in (False, True)), key=lambda pair: pair[0]
        )
        alike = (
            theirs.shape[2:] == ours.shape and np.isfinite(theirs).all() and np.isfinite(ours).all()
        )
        yield Comparison(
            f"FSRCNN in {peer}",
            seconds,
            peer_seconds,
            bool(alike),
            f"both give finite {ours.shape} images",
        )
