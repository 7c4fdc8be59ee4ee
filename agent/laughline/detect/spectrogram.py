"""The stream's spectra, computed once and only when a stage asks for them."""

import numpy as np
from numpy.typing import NDArray

from laughline.detect import HOP_SAMPLES
from laughline.detect.history import History
from laughline.features.banks import hz_from_mel, mel, triangles
from laughline.features.settings import Framing
from laughline.features.spectra import BIN_HZ, FRAME_SAMPLES, Spectra, band_energies, power_spectra

FRAMING = Framing(hop_samples=HOP_SAMPLES)
MEL_BANDS = 64
# Frame i starts this many hops before hop i, so that it is complete as soon as that hop is.
LOOK_BACK_FRAMES = 2

_POINTS_HZ = hz_from_mel(np.linspace(mel(60), mel(7600), MEL_BANDS + 2))
MEL_BANK = triangles(_POINTS_HZ[:-2], _POINTS_HZ[1:-1], _POINTS_HZ[2:]).astype(np.float32)


class Spectrogram:
    """Power spectra and mel energies of `audio`. Spans must first be asked for in the order of time."""

    def __init__(self, audio: History, capacity_frames: int) -> None:
        self._audio = audio
        self._power = History(capacity_frames, len(BIN_HZ))
        self._mel = History(capacity_frames, MEL_BANDS)
        self._computed = 0

    def clear(self) -> None:
        self._power.clear()
        self._mel.clear()
        self._computed = 0

    def extend(self, start: int, stop: int) -> None:
        """Make room for new frames. Quiet ones are never computed, yet must displace the last sound's."""
        self._power.erase(start, stop)
        self._mel.erase(start, stop)

    def power(self, start: int, stop: int) -> Spectra:
        self._compute(start, stop)
        return self._power.read(start, stop)

    def mel(self, start: int, stop: int) -> NDArray[np.float32]:
        self._compute(start, stop)
        return self._mel.read(start, stop)

    def _compute(self, start: int, stop: int) -> None:
        start = max(start, self._computed)
        if start >= stop:
            return
        first = (start - LOOK_BACK_FRAMES) * HOP_SAMPLES
        samples = self._audio.read(first - 1, first + (stop - start - 1) * HOP_SAMPLES + FRAME_SAMPLES)
        power = power_spectra(samples[1:], FRAMING, previous=float(samples[0]))
        self._power.write(start, power)
        self._mel.write(start, band_energies(power, MEL_BANK))
        self._computed = stop
