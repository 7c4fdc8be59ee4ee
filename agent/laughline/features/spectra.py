"""Pre-emphasis, Hann frames and their power spectra."""

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from laughline.audio import SAMPLE_RATE, Samples
from laughline.features.settings import Framing
from laughline.features.signals import Signal

FRAME_SAMPLES = 400
FFT_SIZE = 512
BIN_HZ = np.fft.rfftfreq(FFT_SIZE, 1 / SAMPLE_RATE)
_HANN = np.hanning(FRAME_SAMPLES)
_BLOCK_SAMPLES = 2**15  # a block stays in the processor's cache, and its memory is used again

Spectra = NDArray[np.float32]


def power_spectra(samples: Samples, framing: Framing, *, previous: float = 0.0) -> Spectra:
    """Return the (frames, 257) power spectra of every whole frame.

    `previous` is the sample before the first.
    """
    if len(samples) < FRAME_SAMPLES:
        return np.empty((0, len(BIN_HZ)), np.float32)
    emphasised = np.empty(len(samples), np.float32)
    emphasised[0] = previous
    emphasised[1:] = samples[:-1]
    emphasised *= -framing.pre_emphasis
    emphasised += samples
    count, step = (len(samples) - FRAME_SAMPLES) // framing.hop_samples + 1, emphasised.itemsize
    frames = as_strided(emphasised, (count, FRAME_SAMPLES), (framing.hop_samples * step, step))
    return windowed_power(frames, _HANN, FFT_SIZE)


def windowed_power(frames: Signal, window: Signal, fft_size: int) -> Spectra:
    """Return the power spectrum of each row of `frames`."""
    # numpy's unscaled FFT works in double precision, which takes five times as long. So the window
    # carries a gain, and `norm="forward"` takes it out again.
    window, count = (fft_size * window).astype(np.float32), _BLOCK_SAMPLES // fft_size
    padded = np.zeros((min(count, len(frames)), fft_size), np.float32)
    spectra = np.empty((len(frames), fft_size // 2 + 1), np.float32)
    for start in range(0, len(frames), count):
        block = frames[start : start + count]
        np.multiply(block, window, out=padded[: len(block), : len(window)])
        # Real and imaginary parts alternate, so each power is the sum of two neighbouring squares.
        parts = np.fft.rfft(padded[: len(block)], norm="forward").view(np.float32)
        parts *= parts
        np.add(parts[:, 0::2], parts[:, 1::2], out=spectra[start : start + count])
    return spectra


def band_energies(spectra: Spectra, bank: NDArray[np.floating]) -> Spectra:
    """Return the (frames, bands) energies of (frames, bins) spectra in a (bins, bands) filter bank."""
    # Not `spectra @ bank`: BLAS rounds a matrix product differently for each number of threads.
    energies: Spectra = np.vecdot(spectra[:, None], np.ascontiguousarray(bank.T, spectra.dtype))
    return energies


class Framer:
    """Turns chunks of any size into the spectra that the whole signal would give."""

    def __init__(self, framing: Framing) -> None:
        self._framing = framing
        self._pending: Samples = np.empty(0, np.float32)
        self._previous = 0.0

    def push(self, samples: Samples) -> Spectra:
        pending = np.concatenate([self._pending, samples], dtype=np.float32)
        spectra = power_spectra(pending, self._framing, previous=self._previous)
        used = len(spectra) * self._framing.hop_samples
        if used:
            self._previous = float(pending[used - 1])
        self._pending = pending[used:].copy()
        return spectra
