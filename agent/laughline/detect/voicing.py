"""How much of a laugh is voice and not breath, measured so that a room changes it little."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from laughline.audio import SAMPLE_RATE, Samples
from laughline.detect import FRAMES_PER_SLOT, SLOT_SAMPLES
from laughline.features.pitch import PitchTracker

# These values kept the share steadiest between close laughs and the same ones across rooms.
_TRACKER = PitchTracker(75, 1100, window_samples=3 * SLOT_SAMPLES)
_BIN_HZ = np.fft.rfftfreq(_TRACKER.fft_size, 1 / SAMPLE_RATE)
_LOW_PASS = 1 / (1 + (_BIN_HZ / 2000) ** 6)  # echo smears the higher harmonics first
_ENVELOPE_BINS = int(500 / _BIN_HZ[1])
_WHITENING = 0.6  # so that one formant, or one resonance of the room, is not taken for a pitch
_SHORTEST_LAG = 40  # a higher voice repeats at a multiple of its period too
_BREATH_AND_VOICE = (0.33, 0.53)  # periodicities; white noise stays under 0.3
_BLOCK_SLOTS = 16  # so that a long laugh takes no more memory than a short one


def voiced_share(samples: Samples, onsets: NDArray[np.float64]) -> float:
    """Return the voiced share of the bursts' openings, where the direct sound outweighs the echo."""
    frames = sliding_window_view(np.pad(samples, SLOT_SAMPLES), len(_TRACKER.window))[::SLOT_SAMPLES]
    blocks = np.split(frames, range(_BLOCK_SLOTS, len(frames), _BLOCK_SLOTS))
    voicing = np.interp(np.concatenate([_periodicity(block) for block in blocks]), _BREATH_AND_VOICE, (0, 1))
    by_slot = onsets[: len(frames) * FRAMES_PER_SLOT].reshape(-1, FRAMES_PER_SLOT).sum(axis=1)
    weights = np.convolve(by_slot, [1, 1])[:-1]  # each onset, and the slot after it
    return float(np.average(voicing, weights=weights) if weights.any() else voicing.mean())


def _periodicity(frames: Samples) -> NDArray[np.floating]:
    """Return the highest normalised autocorrelation of each frame, once its spectrum is partly whitened."""
    spectra = _TRACKER.spectra(frames - frames.mean(axis=1, keepdims=True))
    kernel = np.ones(_ENVELOPE_BINS)
    envelopes = np.array([np.convolve(spectrum, kernel, "same") for spectrum in spectra])
    correlation, _ = _TRACKER.autocorrelation(spectra * _LOW_PASS / (envelopes + 1e-20) ** _WHITENING)
    return np.asarray(correlation[:, _SHORTEST_LAG:].max(axis=1))
