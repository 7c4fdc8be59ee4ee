"""What disturbs a vowel from within, where the quiet around it cannot show: another voice, and lost samples.

The limits lie just beyond 131 undisturbed vowels, and were set without regard to diagnosis.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from laughline.audio import SAMPLE_RATE
from laughline.features.pitch import PitchTracker, best_path
from laughline.features.signals import FRAME_RATE, HOP_SAMPLES, Signal, centred_frames, decibels, run_edges
from laughline.features.vowel.harmonicity import excitation
from laughline.features.vowel.track import PitchTrack

_STEP = 2  # half the sample rate is enough for a talker's pitch
_TALK = PitchTracker(65, 300, window_samples=369, rate=SAMPLE_RATE // _STEP)
_CANDIDATES = 3
_CLARITY_MARGIN = 0.15  # over the usual voicing threshold, which a rough voice's own residue passes
_HARMLESS_BELOW_DB = 25
_RELATED_PITCH_SHARE = 0.04  # this near a harmonic or a subharmonic, a pitch is the vowel's own
_SYLLABLE_FRAMES = 5
_MAX_OTHER_SHARE, _MAX_OTHER_FRAMES = 0.05, 15

_CLICK_RATIO = 3  # over the glottal pulses nearby
_NEARBY_FRAMES = 9
_MAX_CLICKS_PER_S, _MAX_CLICKS = 1.4, 3


def has_other_voice(signal: Signal, track: PitchTrack) -> bool:
    """Whether talk or music is left, at a pitch of its own, once each period is subtracted from the next."""
    times = np.arange(len(signal))
    own_hz = np.interp(
        times[::HOP_SAMPLES], np.flatnonzero(track.voiced) * HOP_SAMPLES, track.f0_hz[track.voiced]
    )
    periods = np.interp(times[::_STEP], times[::HOP_SAMPLES], SAMPLE_RATE / own_hz)
    residue = signal[::_STEP] - np.interp(times[::_STEP] - periods, times, signal)
    frames = centred_frames(residue.astype(np.float32), len(_TALK.window), HOP_SAMPLES // _STEP)
    correlation, power = _TALK.autocorrelation(_TALK.spectra(frames))
    candidates_hz, strength = _TALK.candidates(correlation, _CANDIDATES)
    other_hz = best_path(candidates_hz, strength - _CLARITY_MARGIN)
    half_ratio = 2 * np.maximum(other_hz / own_hz, own_hz / np.maximum(other_hz, 1))
    is_unrelated = np.abs(half_ratio - np.round(half_ratio)) > _RELATED_PITCH_SHARE * half_ratio
    is_audible = decibels(power) > track.level_db - _HARMLESS_BELOW_DB
    lengths = np.diff(run_edges(track.voiced & (other_hz > 0) & is_unrelated & is_audible))
    other_frames = lengths[lengths >= _SYLLABLE_FRAMES].sum()
    return bool(other_frames > max(_MAX_OTHER_SHARE * len(own_hz), _MAX_OTHER_FRAMES))


def has_splices(signal: Signal) -> bool:
    """Whether the waveform often jumps, as it does where a recorder has lost samples."""
    pulses = np.abs(excitation(signal))
    peaks = np.maximum.reduceat(pulses, np.arange(0, len(pulses), HOP_SAMPLES))
    two_frame_peaks = np.maximum(peaks, np.roll(peaks, 1))  # a low voice has no pulse in some frames
    nearby = sliding_window_view(np.pad(two_frame_peaks, _NEARBY_FRAMES // 2, "symmetric"), _NEARBY_FRAMES)
    clicks = len(run_edges(peaks > _CLICK_RATIO * np.median(nearby, axis=1)))
    return clicks > max(_MAX_CLICKS_PER_S * len(peaks) / FRAME_RATE, _MAX_CLICKS)
