"""The sound of a recording's room and microphone, which a model can learn in place of the disease."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from laughline.audio import Samples
from laughline.features.cepstra import cepstra
from laughline.features.settings import CepstralSettings
from laughline.features.spectra import FFT_SIZE, FRAME_SAMPLES, windowed_power
from laughline_export.data import Floats

_SETTINGS = CepstralSettings()
_WINDOW = np.hanning(FRAME_SAMPLES).astype(np.float32)
_FRAMES = 10
_UNDER_PEAK = 0.1  # in power; a frame nearer the peak than this holds the voice itself


def background_of(samples: Samples) -> Floats:
    """Return the mean cepstrum of the quietest frames, or NaN if the voice never stops."""
    framing = _SETTINGS.framing
    emphasised = samples[:-1] * np.float32(-framing.pre_emphasis)
    emphasised += samples[1:]
    frames = sliding_window_view(emphasised, FRAME_SAMPLES)[:: framing.hop_samples]
    power = np.vecdot(sliding_window_view(emphasised**2, FRAME_SAMPLES)[:: framing.hop_samples], _WINDOW**2)
    quietest = np.argsort(power)[:_FRAMES]
    if power[quietest].max() > _UNDER_PEAK * power.max():
        return np.full(_SETTINGS.coefficients, np.nan)
    spectra = windowed_power(frames[quietest], _WINDOW, FFT_SIZE)
    return np.asarray(cepstra(spectra, _SETTINGS).mean(axis=0))
