"""What a vowel model reads: a phonation brought to the telephone's band and to one level.

Cepstral means are left out, because they describe the microphone and the room as much as the voice.
"""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from laughline.data import vowel_inputs
from laughline.data.sounds import VOWEL
from laughline.data.vowel_inputs import COEFFICIENTS, INPUT_NAMES, MOVEMENT_NAMES, SHAPE_NAMES
from laughline.features.banks import hz_from_mel, mel, triangles
from laughline.features.cepstra import dct
from laughline.features.moments import RunningMoments
from laughline.features.settings import TRACKS, Framing
from laughline.features.signals import FRAME_RATE, HOP_SAMPLES, Signal, band_pass
from laughline.features.spectra import power_spectra
from laughline.features.vowel.measures import plain_measures
from laughline.features.vowel.phonation import Phonation
from laughline.features.vowel.tremor import modulation_spectrum, steady_semitones

TELEPHONE_HZ = (200, 3700)
_LONGEST_FRAMES = 7 * FRAME_RATE  # the longest training recording
_FILTERS = 20
_POINTS_HZ = hz_from_mel(np.linspace(mel(TELEPHONE_HZ[0]), mel(TELEPHONE_HZ[1]), _FILTERS + 2))
_BANK = triangles(_POINTS_HZ[:-2], _POINTS_HZ[1:-1], _POINTS_HZ[2:])
_DCT = dct(_FILTERS, COEFFICIENTS)
_FRAMING = Framing(hop_samples=80)  # at 10 ms, the moments depend on where the first frame happens to fall
# A longer stretch drifts further, so moments are averaged over windows of the typical training take's 3 s.
_SHAPE_FRAMES, _SHAPE_WINDOWS = 600, 9
_CHANGE_FRAMES = [ms * FRAME_RATE // 1000 for ms in vowel_inputs.CHANGE_MS]
_FLOOR = 1e-4  # under any real voice's value of what is taken the logarithm of


class VowelSettings(Struct, frozen=True, forbid_unknown_fields=True):
    front_end: int = VOWEL.front_end


def model_inputs(phonation: Phonation, names: Sequence[str] = INPUT_NAMES) -> NDArray[np.float64]:
    """Return the named inputs, with NaN for any that cannot be measured."""
    signal = band_pass(phonation.signal[: _LONGEST_FRAMES * HOP_SAMPLES], *TELEPHONE_HZ)
    signal /= signal.std()
    track = phonation.track[:_LONGEST_FRAMES]
    values = _measure_inputs(replace(phonation, signal=signal, track=track))
    movement = np.concatenate([_movement(steady_semitones(track)), _movement(track.level_db)])
    values.update(zip(MOVEMENT_NAMES, movement, strict=True))
    values.update(zip(SHAPE_NAMES, _cepstral_shape(signal), strict=True))
    return np.array([values[name] for name in names], np.float64)


def _measure_inputs(phonation: Phonation) -> dict[str, float]:
    """Return every plain measure and its logarithm, by the names that a card gives them."""
    measures, values = plain_measures(phonation), {}
    for name in VOWEL.measures:
        value = measures.get("envelope_correlation" if name == "gne" else name, np.nan)
        values[name] = value if np.isfinite(value) else np.nan
        values[f"log_{name}"] = np.log(values[name] + _FLOOR) if values[name] >= 0 else np.nan
    return values


def _movement(contour: Signal) -> Signal:
    """Return how much a contour swings at each rate, and how far it typically moves in a given time."""
    hz, power = modulation_spectrum(contour)
    swings = [np.sqrt(power[(hz >= low) & (hz < high)].sum()) for low, high in vowel_inputs.SWING_BANDS_HZ]
    changes = [np.median(np.abs(contour[frames:] - contour[:-frames])) for frames in _CHANGE_FRAMES]
    movement: Signal = np.log(np.array([*swings, *changes]) + _FLOOR)
    return movement


def _cepstral_shape(signal: Signal) -> Signal:
    """Return the SD, skewness and kurtosis of each cepstral track, Δ and ΔΔ."""
    track = np.log10(power_spectra(signal.astype(np.float32), _FRAMING) @ _BANK + 1e-9) @ _DCT
    shapes = []
    for _ in TRACKS:
        starts = np.linspace(0, max(0, len(track) - _SHAPE_FRAMES), _SHAPE_WINDOWS).astype(int)
        shapes.append(np.mean([_shape(track[start:][:_SHAPE_FRAMES]) for start in np.unique(starts)], axis=0))
        track = (track[4:] - track[:-4]) / 2  # over 20 ms, as at the usual hop
    return np.concatenate(shapes)


def _shape(track: Signal) -> Signal:
    moments = RunningMoments(COEFFICIENTS)
    moments.add(track.astype(np.float64))
    _, sd, skewness, excess_kurtosis = moments.result()
    return np.concatenate([np.log(sd + _FLOOR), skewness, np.log(excess_kurtosis + 3)])
