"""Reads impulse responses that were measured in real rooms."""

from pathlib import Path

import numpy as np

from laughline.audio import SAMPLE_RATE, Samples
from laughline.audio.files import read_file
from laughline.data.errors import InputError

_SUFFIXES = (".wav", ".flac", ".aif", ".aiff")
_ONSET, _LEAD_SAMPLES = 0.1, 40  # of the peak, which may be a reflection; and 2.5 ms before that
_KEPT_SAMPLES = 3 * SAMPLE_RATE // 2
_EARLY_SAMPLES, _EARLY_SHARE = SAMPLE_RATE // 2, 0.9  # of the energy, with a reverberation time of 3 s


def read_responses(folder: Path) -> tuple[Samples, ...]:
    """Return each response in a folder and its subfolders, from its direct sound on."""
    files = [path for path in folder.rglob("*") if path.suffix.lower() in _SUFFIXES]
    if not (paths := sorted(path for path in files if not path.name.startswith("."))):
        raise InputError(f"{folder}: give a folder of impulse responses, as WAV, FLAC or AIFF files")
    return tuple(map(_response, paths))


def _response(path: Path) -> Samples:
    samples = read_file(path)
    start = max(0, int(np.argmax(np.abs(samples) >= _ONSET * np.abs(samples).max())) - _LEAD_SAMPLES)
    if not np.sum(samples[start : start + _EARLY_SAMPLES] ** 2) > _EARLY_SHARE * np.sum(samples**2):
        raise InputError(f"{path}: not a room's impulse response, which is one click and its dying echo")
    return samples[start : start + _KEPT_SAMPLES]
