"""Removes the constant offset that some converters add to a signal."""

import numpy as np

from laughline.audio import Samples

_MIN_SAMPLES = 1000  # fewer hold too few cycles of a low voice to show an offset
_STANDARD_ERRORS = 4  # a mean nearer to zero than this is chance


class OffsetRemover:
    """Follows the offset from chunk to chunk. Unlike a filter, it leaves a signal that has none as it is."""

    def __init__(self) -> None:
        self._offset: float | None = None

    def remove(self, samples: Samples) -> Samples:
        if self._offset:
            samples = samples - np.float32(self._offset)
        if len(samples) < _MIN_SAMPLES:
            return samples
        is_first, self._offset = self._offset is None, self._offset or 0.0
        mean, power = float(np.einsum("i->", samples)) / len(samples), float(samples @ samples) / len(samples)
        if mean**2 * len(samples) <= _STANDARD_ERRORS**2 * power:
            return samples
        self._offset += mean
        if is_first:
            return samples - np.float32(mean)
        return samples - np.linspace(0, mean, len(samples), dtype=np.float32)  # a step would be a click
