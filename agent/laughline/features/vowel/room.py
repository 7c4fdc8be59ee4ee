"""What a room does to a vowel besides its steady noise: echo, and thumps and clatter. Both read as roughness.

The limits were set on half of the people in two sets of vowels, without regard to diagnosis.
"""

import numpy as np

from laughline.audio import SAMPLE_RATE
from laughline.data.problems import RoomFault
from laughline.features.beeps import without_beeps
from laughline.features.signals import HOP_SAMPLES, TINY, band_pass, decibels, frame_means, moving_mean
from laughline.features.vowel.formants import median_change
from laughline.features.vowel.harmonicity import excitation
from laughline.features.vowel.noise import withheld
from laughline.features.vowel.phonation import BIN_HZ, SPECTRUM_FRAMES, Phonation, Take
from laughline.features.vowel.track import PitchTrack

_PULSE_BAND_HZ, _PULSE_SAMPLES = 3500, 400  # 50 ms of every second sample
_HARMONICS_HZ, _FEWEST_HARMONICS = 1600, 5
_WANDER_SPECTRA = 3  # 60 ms
_HARMLESS_WANDER = 0.4  # 99% of the echoes that move shimmer by 30% give more
_DEEP_TREMOR_DB = 4  # echo seldom moves the level so far in that time
_LEAST_DRIFT = 0.03  # in semitones
_MAX_ECHO_INDEX = 0.6  # of 106 undisturbed vowels, only one with a deep tremor has more

_LOBE_HZ = 45  # the window spreads a harmonic this far
_MAX_UNDER_SHIMMER_DB = -3.5  # undisturbed vowels reach −4.5
_LEAST_SHIMMER_PERCENT = 1  # no real voice is steadier
_LOUD_BEFORE_DB, _AUDIBLE_BEFORE_DB, _AGREEMENT_DB = -25, -33, 12  # a breath may be audible, but ends
_SPOKEN_DB, _CONSONANT_FRAMES, _FEWEST_BEFORE_FRAMES = -12, 15, 30
_FAINTEST_BEEP_DB, _BEEP_SAMPLES = -20, 1600

# By the start of their names: the measures whose median each shifts by over 0.4 of the SD between people.
_MOVED_BY_BOTH = ("shimmer", "hnr", "cpps", "envelope", "mfcc", "delta")
SPOILED_MEASURES: dict[RoomFault, tuple[str, ...]] = {
    "echo": (*_MOVED_BY_BOTH, "amplitude_tremor", "ppe"),
    "clatter": (*_MOVED_BY_BOTH, "jitter", "rpde"),
}


def room_faults(take: Take, shimmer_percent: float | None) -> list[RoomFault]:
    """Return what spoils a take that has no problem."""
    if take.phonation is None or shimmer_percent is None:
        return []
    is_noisy = "shimmer_local_percent" in withheld(take.snr_db, is_lossy=False)  # between any clatter too
    found: dict[RoomFault, bool] = {
        "echo": _has_echo(take.phonation),
        "clatter": not is_noisy
        and (_has_clatter(take.phonation, take.track, shimmer_percent) or _has_beeps(take, take.phonation)),
    }
    return [fault for fault, is_found in found.items() if is_found]


def _has_echo(phonation: Phonation) -> bool:
    """Whether the harmonics slip out of step as the pitch drifts, and the pulses are smeared.

    The vocal folds drive all harmonics together, but a room delays each frequency by a time of its own.
    """
    track, frames, wander = phonation.track, _WANDER_SPECTRA * SPECTRUM_FRAMES, _phase_wander(phonation)
    if wander < _HARMLESS_WANDER or median_change(track.level_db[:, None], frames=frames) > _DEEP_TREMOR_DB:
        return False
    drift = median_change(track.semitones[:, None], frames=frames)
    return bool(wander > _MAX_ECHO_INDEX * _pulse_kurtosis(phonation) * np.sqrt(max(drift, _LEAST_DRIFT)))


def _pulse_kurtosis(phonation: Phonation) -> float:
    """Return how sharp the glottal pulses are. Noise has 3, and so has a vowel across a room."""
    pulses = excitation(band_pass(phonation.signal, 0, _PULSE_BAND_HZ)[::2])
    squares = pulses[: len(pulses) // _PULSE_SAMPLES * _PULSE_SAMPLES].reshape(-1, _PULSE_SAMPLES) ** 2
    return float(np.median((squares**2).mean(axis=1) / (squares.mean(axis=1) ** 2 + TINY**2)))


def _phase_wander(phonation: Phonation) -> float:
    """Return the usual change in 60 ms, in radians, of a harmonic's phase against its two neighbours'."""
    f0_hz = phonation.track.f0_hz[::SPECTRUM_FRAMES]
    numbers = np.arange(max(_FEWEST_HARMONICS, _HARMONICS_HZ // phonation.f0_hz)) + 1
    bins = np.rint(np.outer(f0_hz[f0_hz > 0], numbers) / BIN_HZ[1]).astype(int)
    harmonics = phonation.complex_spectra[np.flatnonzero(f0_hz)[:, None], np.minimum(bins, len(BIN_HZ) - 1)]
    # The second difference does not depend on where in a period the frame lies, or on a tremor of the pitch.
    phases = np.diff(np.angle(harmonics), 2)
    changes = np.angle(np.exp(1j * (phases[_WANDER_SPECTRA:] - phases[:-_WANDER_SPECTRA])))
    amplitudes = np.abs(harmonics).mean(axis=0)
    weights = np.cbrt(amplitudes[:-2] * amplitudes[1:-1] * amplitudes[2:])
    return float(np.average(np.median(np.abs(changes), axis=0), weights=weights))


def _has_clatter(phonation: Phonation, take_track: PitchTrack, shimmer_percent: float) -> bool:
    """Whether sounds that come and go lie under the vowel, though the room is quiet between them."""
    under_db, before_db = _under_pitch_db(phonation), _before_db(phonation, take_track)
    shimmer_db = 20 * np.log10(max(shimmer_percent, _LEAST_SHIMMER_PERCENT) / 100)
    accounts_for_shimmer = under_db > shimmer_db + _MAX_UNDER_SHIMMER_DB
    was_loud_before = before_db > _LOUD_BEFORE_DB
    goes_on = _AUDIBLE_BEFORE_DB < before_db < under_db + _AGREEMENT_DB
    return bool(accounts_for_shimmer or was_loud_before or goes_on)


def _has_beeps(take: Take, phonation: Phonation) -> bool:
    """Whether something beeps before or after the vowel. Under it, a beep would pass for a harmonic."""
    start, stop = phonation.frames.start * HOP_SAMPLES, phonation.frames.stop * HOP_SAMPLES
    around = np.delete(take.signal, slice(start, stop))
    beeps = around - without_beeps(around, SAMPLE_RATE)
    loudest = frame_means(beeps**2, _BEEP_SAMPLES).max(initial=0)
    return bool(loudest > phonation.signal.var() * 10 ** (_FAINTEST_BEEP_DB / 10))


def _under_pitch_db(phonation: Phonation) -> float:
    """Return the level beneath the vowel's pitch, where a voice has little, against the vowel's."""
    f0_hz = phonation.track.f0_hz[::SPECTRUM_FRAMES]
    spectra, top_hz = phonation.spectra[f0_hz > 0], np.minimum(f0_hz[f0_hz > 0], phonation.f0_hz) - _LOBE_HZ
    shares = spectra.sum(axis=1, where=top_hz[:, None] > BIN_HZ) / (spectra.sum(axis=1) + TINY)
    return float(decibels(np.asarray(np.sqrt(shares).mean() ** 2)))


def _before_db(phonation: Phonation, take_track: PitchTrack) -> float:
    """Return the room's usual level before the vowel, against the vowel's, or −∞ if it was not heard."""
    levels_db = take_track.level_db - np.percentile(phonation.track.level_db, 75)
    is_spoken = take_track.voiced & (levels_db > _SPOKEN_DB)
    is_room = moving_mean(is_spoken.astype(float), 2 * _CONSONANT_FRAMES + 1) == 0
    is_room[phonation.frames.start :] = False
    return float(np.median(levels_db[is_room])) if is_room.sum() >= _FEWEST_BEFORE_FRAMES else -np.inf
