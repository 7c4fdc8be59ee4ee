"""Every measure of one phonation: the paper's 44, and those that clinicians read."""

import numpy as np

from laughline.data.measures import CEPSTRAL_NAMES, HNR_BANDS_HZ, MEASURE_NAMES
from laughline.features.cepstra import cepstra, deltas
from laughline.features.settings import CepstralSettings
from laughline.features.signals import Signal, band_passes
from laughline.features.spectra import power_spectra
from laughline.features.vowel.cycles import perturbation
from laughline.features.vowel.harmonicity import (
    NARROW_BAND_HZ,
    cepstral_peak_prominence_db,
    envelope_correlation,
    harmonicity_db,
)
from laughline.features.vowel.nonlinear import fluctuation_exponent, pitch_entropy, recurrence_entropy
from laughline.features.vowel.phonation import Phonation
from laughline.features.vowel.tremor import steady_semitones, tremor

Measures = dict[str, float | None]

_NAMES = [name for name in MEASURE_NAMES if name != "snr_db"]  # which takes the room around the phonation


def measure(phonation: Phonation | None) -> Measures:
    """Return every measure of the voice, with None for what cannot be measured. None depends on gain."""
    values = {} if phonation is None else plain_measures(phonation) | _cepstral(phonation.signal)
    return {name: values[name] if np.isfinite(values.get(name, np.nan)) else None for name in _NAMES}


def plain_measures(phonation: Phonation) -> dict[str, float]:
    """Return all but the cepstral measures. One that cannot be measured is NaN, or is left out."""
    signal, track = phonation.signal / phonation.signal.std(), phonation.track
    bands = band_passes(
        signal.astype(np.float32), [(0, hz) for hz in (NARROW_BAND_HZ, *HNR_BANDS_HZ.values())]
    )
    narrow, semitones = next(bands)[::2], steady_semitones(track)
    return {
        "phonation_s": phonation.seconds,
        "f0_hz": phonation.f0_hz,
        "f0_sd_semitones": float(semitones.std()),
        **perturbation(signal, track),
        "hnr_db": phonation.hnr_db,
        **{
            name: float(harmonicity_db(band, track).mean())
            for name, band in zip(HNR_BANDS_HZ, bands, strict=True)
        },
        "envelope_correlation": envelope_correlation(narrow),
        "cpps_db": float(cepstral_peak_prominence_db(narrow).mean()),
        "rpde": recurrence_entropy(signal),
        "dfa": fluctuation_exponent(signal),
        "ppe": pitch_entropy(semitones),
        **tremor(track),
    }


def _cepstral(signal: Signal) -> dict[str, float]:
    """Return each MFCC's mean and each delta's SD. The mean delta of a steady vowel is zero for everyone."""
    settings = CepstralSettings()
    track = cepstra(power_spectra((signal / signal.std()).astype(np.float32), settings.framing), settings)
    values = np.concatenate([track.mean(axis=0), deltas(track).std(axis=0)])
    return dict(zip(CEPSTRAL_NAMES, values.tolist(), strict=True))
