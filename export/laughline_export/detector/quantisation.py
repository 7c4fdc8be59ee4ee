"""Turns the two networks' weights into 8-bit integers, which are smaller and run faster."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from numpy.typing import NDArray

from laughline.models.runtime import Session  # noqa: F401  turns telemetry off before onnxruntime loads

_QUANTISED = ["Conv", "Relu", "Transpose", "Reshape", "Unsqueeze"]


class _ActivationSamples:
    """The reader that onnxruntime asks for windows."""

    def __init__(self, windows: Iterable[NDArray[np.float32]]) -> None:
        self._feeds = ({"mel": window[None]} for window in windows)

    def get_next(self) -> dict[str, NDArray[np.float32]] | None:
        return next(self._feeds, None)


def quantise(network: bytes, windows: Iterable[NDArray[np.float32]]) -> bytes:
    """Return the network in 8 bits, with each layer's range set by these windows of mel energies."""
    from onnxruntime import quantization

    with TemporaryDirectory() as folder:
        fused, quantised = Path(folder, "fused.onnx"), Path(folder, "quantised.onnx")
        fused.write_bytes(network)
        quantization.quant_pre_process(fused, fused, skip_symbolic_shape=True)
        nodes = list(onnx.load(fused).graph.node)
        # The first convolution has too few channels to gain from integers.
        in_float = nodes[: [node.op_type for node in nodes].index("Conv") + 2]
        quantization.quantize_static(
            fused,
            quantised,
            _ActivationSamples(windows),
            quant_format=quantization.QuantFormat.QOperator,
            activation_type=quantization.QuantType.QUInt8,
            op_types_to_quantize=_QUANTISED,
            nodes_to_exclude=[node.name for node in in_float],
            per_channel=True,
            reduce_range=True,  # or sums overflow on processors with AVX2 alone
        )
        return quantised.read_bytes()


def quantise_encoder(encoder: bytes) -> bytes:
    """Return the encoder with its matrix products in 8 bits. Each call sets the ranges of its own values."""
    from onnxruntime import quantization

    with TemporaryDirectory() as folder:
        quantised = Path(folder, "quantised.onnx")
        graph = onnx.load_from_string(encoder)
        quantization.quantize_dynamic(
            graph,
            quantised,
            op_types_to_quantize=["MatMul"],
            nodes_to_exclude=[node.name for node in graph.graph.node if node.name.startswith("/heads")],
            per_channel=True,
            reduce_range=True,
        )
        return quantised.read_bytes()
