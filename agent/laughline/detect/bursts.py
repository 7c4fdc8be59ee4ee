"""Finds a laugh's bursts, the "ha"s, by their onsets.

A room's echo fills the dips between bursts, but each new burst still raises some bands above the last one.
"""

import numpy as np
from numpy.typing import NDArray

from laughline.audio import SAMPLE_RATE, Samples
from laughline.detect import HOP_SAMPLES
from laughline.detect.levels import Levels, sounding
from laughline.detect.spectrogram import LOOK_BACK_FRAMES, MEL_BANK
from laughline.features.settings import Framing
from laughline.features.spectra import Framer, band_energies

# These values kept the count and the rate steadiest between close laughs and the same ones across rooms.
_BANK = MEL_BANK[:, 3:56]  # about 150 to 5,500 Hz
_FLOOR = 10 ** (-18 / 10)  # of the loudest frame; fainter detail would not survive a room's noise
_COMPRESSION = 0.3  # as loudness grows with power
_RISE_FRAMES = 4
_SMOOTHING = np.hanning(9) / np.hanning(9).sum()
_ONSET_PROMINENCE = 0.1  # of the strongest onset
_MIN_GAP_FRAMES = 9  # nobody laughs faster than 11 bursts a second

_LEVEL_PROMINENCE_DB = 5.0


def onset_strength(samples: Samples) -> NDArray[np.float64]:
    """Return the spectral flux of each whole 10 ms: how far its mel bands have just risen."""
    framer = Framer(Framing(HOP_SAMPLES, pre_emphasis=0))
    framer.push(np.zeros(LOOK_BACK_FRAMES * HOP_SAMPLES, np.float32))
    seconds = np.split(samples, range(SAMPLE_RATE, len(samples), SAMPLE_RATE))  # to keep memory small
    mel = np.concatenate([band_energies(framer.push(second), _BANK) for second in seconds])
    mel += np.float32(1e-20)
    # Half of the long-term spectrum is taken out, since the room and the microphone colour it.
    mel /= np.sqrt(np.maximum(mel.mean(axis=0), mel.mean() / 10))
    loudness = (mel + _FLOOR * mel.mean(axis=1).max()) ** _COMPRESSION
    earlier = loudness[np.maximum(np.arange(len(loudness)) - _RISE_FRAMES, 0)]
    flux = np.maximum(loudness - earlier, 0).sum(axis=1, dtype=np.float64)
    return np.convolve(np.pad(flux, len(_SMOOTHING) // 2), _SMOOTHING, "valid")


def burst_frames(onsets: NDArray[np.float64]) -> list[int]:
    """Return the frame at which each burst begins, given the onset strength."""
    kept: list[int] = []
    peaks = _peaks(onsets, _ONSET_PROMINENCE * float(onsets.max()))
    for frame in sorted(peaks, key=lambda frame: -onsets[frame]):
        if all(abs(frame - stronger) >= _MIN_GAP_FRAMES for stronger in kept):
            kept.append(frame)
    return sorted(kept)


def level_peaks(levels: Levels) -> list[int]:
    """Return the slots at which the level peaks. Close by, these are the bursts."""
    is_sounding = sounding(levels)
    return [slot for slot in _peaks(levels, _LEVEL_PROMINENCE_DB) if is_sounding[slot]]


def _peaks(track: NDArray[np.floating], prominence: float) -> list[int]:
    """Return the index of each peak that stands that far above the dips beside it."""
    peaks: list[int] = []
    rising, extreme, extreme_index = True, -np.inf, 0
    for index, value in enumerate([*track.tolist(), -np.inf]):
        if (value > extreme) == rising:
            extreme, extreme_index = value, index
        elif abs(value - extreme) >= prominence:
            if rising:
                peaks.append(extreme_index)
            rising, extreme, extreme_index = not rising, value, index
    return peaks
