"""The one place that imports onnxruntime. Import it from here, or it sends telemetry."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from laughline.host.memory import release_free_memory

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, at import; no API call has the same effect

_FATAL_ONLY = 4


class Session:
    """An ONNX graph with one input, on one thread: the default pool spins between calls."""

    def __init__(self, graph: bytes | Path) -> None:
        import onnxruntime  # a vowel is measured without it

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # With these on, it keeps a plan for each length of sound, and the memory of the longest.
        options.enable_mem_pattern = options.enable_cpu_mem_arena = False
        options.log_severity_level = _FATAL_ONLY
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._session.disable_fallback()
        release_free_memory()  # parsing a forest takes ten times its size
        self._input = self._session.get_inputs()[0].name
        self.outputs: list[str] = [each.name for each in self._session.get_outputs()]

    def run(self, batch: NDArray[np.floating], name: str | None = None) -> NDArray[np.float32]:
        """Return the named output, or else the last: for a classifier, (rows, classes) probabilities."""
        batch = np.asarray(batch, np.float32)
        if not np.isfinite(batch).all():  # a forest would give a plausible answer
            raise ValueError("a model's input must be finite")
        output: NDArray[np.float32] = self._session.run([name or self.outputs[-1]], {self._input: batch})[0]
        return output
