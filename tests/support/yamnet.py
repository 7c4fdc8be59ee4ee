"""YAMNet, the detector's rival: it hears a sound once, and then gives its episodes at any threshold."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from laughline.audio import SAMPLE_RATE, Samples

Spans = list[tuple[float, float]]
Hearing = Callable[[float], Spans]


class Yamnet:
    name = "YAMNet"
    _WINDOW, _HOP, _LAUGHTER = 15_600, 7680, slice(13, 19)

    def __init__(self, shared: Path | str) -> None:
        from ai_edge_litert.interpreter import Interpreter

        self._model = Interpreter(f"{shared}/peers/yamnet.tflite", num_threads=1)
        self._model.allocate_tensors()
        self._input = self._model.get_input_details()[0]["index"]
        self._output = self._model.get_output_details()[0]["index"]

    def hear(self, samples: Samples) -> Hearing:
        """Score each hop by the window around it, and join hits that are under 0.8 s apart."""
        padded = np.pad(samples, ((self._WINDOW - self._HOP) // 2, self._WINDOW))
        scores = np.array(
            [self._score(padded[at : at + self._WINDOW]) for at in range(0, len(samples), self._HOP)]
        )
        hop_s = self._HOP / SAMPLE_RATE

        def episodes(threshold: float) -> Spans:
            hits = np.flatnonzero(scores >= threshold)
            runs = np.split(hits, np.flatnonzero((np.diff(hits) - 1) * hop_s >= 0.8) + 1)
            return [(run[0] * hop_s, (run[-1] + 1) * hop_s) for run in runs if len(run)]

        return episodes

    def _score(self, window: Samples) -> float:
        self._model.set_tensor(self._input, window)
        self._model.invoke()
        return float(self._model.get_tensor(self._output).ravel()[self._LAUGHTER].max())
