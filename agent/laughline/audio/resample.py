"""Brings a stream of any rate and channel count to 16 kHz mono."""

import numpy as np
import soxr

from laughline.audio import SAMPLE_RATE, Samples


class Resampler:
    """Takes (frames,) or (frames, channels) chunks, and returns mono chunks of varying length."""

    def __init__(self, rate: float) -> None:
        self._stream = None if rate == SAMPLE_RATE else soxr.ResampleStream(rate, SAMPLE_RATE, 1)

    def push(self, chunk: Samples, *, last: bool = False) -> Samples:
        if chunk.ndim == 2:
            chunk = chunk[:, 0] if chunk.shape[1] == 1 else chunk.mean(axis=1, dtype=np.float32)
        mono: Samples = np.ascontiguousarray(chunk, dtype=np.float32)
        if self._stream is not None:
            mono = self._stream.resample_chunk(mono, last=last)
        return mono

    def flush(self) -> Samples:
        """Return what the filter still holds, at the end of the stream."""
        return self.push(np.empty(0, np.float32), last=True)
