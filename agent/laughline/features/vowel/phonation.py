"""Finds the vowel in a take, and the steady part of it."""

from functools import cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from laughline.audio import SAMPLE_RATE, Samples
from laughline.features.hum import without_hum
from laughline.features.signals import FRAME_RATE, HOP_SAMPLES, Mask, Signal, band_pass, centred_frames, runs
from laughline.features.spectra import Spectra
from laughline.features.vowel.clipping import clipped_frames
from laughline.features.vowel.harmonicity import harmonicity_db
from laughline.features.vowel.noise import WINDOW, snr_db
from laughline.features.vowel.track import PitchTrack, track_pitch

SPECTRUM_FRAMES = 2
BIN_HZ = np.fft.rfftfreq(len(WINDOW), 1 / SAMPLE_RATE)

_RUMBLE_HZ = 50
_BREAK_FRAMES = 25  # a voice may break for a quarter of a second and still be one phonation
_EDGE_FRAMES = 10  # the attack and the release
_EDGE_BELOW_VOWEL_DB = 20  # quieter than this at either end is echo or background
_HUM_ABOVE_FLOOR_DB = 4
_HUM_BELOW_VOWEL_DB = 12
_HUM_PITCH_DIFFERENCE = 0.1  # as a share of the voice's pitch
_LOUD_RANGE_DB = 6  # the frames this near the vowel's level give the voice's pitch
_HIGHEST_DRONE_HZ, _ABOVE_DRONE_HZ = 110, 150
_MIN_LOW_SHARE, _MIN_RISE = 0.2, 1.5
_FEWEST_FRAMES = 10
_FEWEST_CLEAN_FRAMES = 120


class Phonation(Struct, frozen=True, dict=True):
    """The longest voiced stretch of a take. `signal` and `track` cover its steady part."""

    frames: slice
    signal: Signal
    track: PitchTrack
    clipped: bool  # no long enough stretch was free of clipping

    @property
    def seconds(self) -> float:
        return float(self.frames.stop - self.frames.start) / FRAME_RATE

    @property
    def f0_hz(self) -> float:
        return float(np.median(self.track.f0_hz[self.track.voiced]))

    @cached_property
    def complex_spectra(self) -> NDArray[np.complex64]:
        """The value at each of BIN_HZ, in every SPECTRUM_FRAMES-th frame, with the harmonics apart."""
        frames = centred_frames(self.signal.astype(np.float32), len(WINDOW), SPECTRUM_FRAMES * HOP_SAMPLES)
        # With the frame's middle as time 0, all of a harmonic's bins have its phase.
        centred = np.fft.ifftshift(frames * WINDOW.astype(np.float32), axes=1)
        return np.asarray(np.fft.rfft(centred, norm="ortho"), np.complex64)

    @cached_property
    def spectra(self) -> Spectra:
        return np.square(np.abs(self.complex_spectra))

    @cached_property
    def hnr_db(self) -> float:
        return float(harmonicity_db(self.signal, self.track).mean())


class Take(Struct, frozen=True):
    """A whole take, without its hum and rumble."""

    signal: Signal
    track: PitchTrack
    phonation: Phonation | None
    snr_db: float  # of the phonation over the room


def analyse(samples: Samples) -> Take:
    samples = samples if len(samples) else np.zeros(1, np.float32)
    signal = without_hum(samples - samples.mean(dtype=np.float64), SAMPLE_RATE)
    signal = band_pass(signal, _RUMBLE_HZ, SAMPLE_RATE, edge_hz=40)
    track = _track_above_drone(signal)
    phonation = _find_phonation(samples, signal, track)
    return Take(
        signal,
        track,
        phonation,
        np.inf if phonation is None else snr_db(samples, signal, track, phonation.frames),
    )


def _track_above_drone(signal: Signal) -> PitchTrack:
    """Track the pitch. With a motor's low drone, a voice repeats only every second or third period.

    A voice that is truly low keeps its pitch when the drone's band is taken out, and any other one rises.
    """
    track = track_pitch(signal)
    is_loud = track.voiced & (track.level_db > np.percentile(track.level_db, 90) - _LOUD_RANGE_DB)
    is_low = is_loud & (track.f0_hz < _HIGHEST_DRONE_HZ)
    if is_low.sum() <= _MIN_LOW_SHARE * is_loud.sum():
        return track
    above_hz = track_pitch(band_pass(signal, _ABOVE_DRONE_HZ, SAMPLE_RATE)).f0_hz
    has_risen = np.median(above_hz[is_low] / track.f0_hz[is_low]) > _MIN_RISE
    return PitchTrack(above_hz, track.level_db) if has_risen else track


def _find_phonation(samples: Samples, signal: Signal, track: PitchTrack) -> Phonation | None:
    voice = track.voiced & ~_hum(track)
    stretches = runs(voice, bridge=_BREAK_FRAMES)
    if not stretches:
        return None
    # Length counts for more than loudness, so that a loud word does not beat a soft vowel.
    weight = np.where(voice, 10 ** (track.level_db / 40), 0)
    frames = _without_faint_ends(track, max(stretches, key=lambda stretch: weight[stretch].sum()))
    edge = min(_EDGE_FRAMES, (frames.stop - frames.start) // 5)
    steady = slice(frames.start + edge, frames.stop - edge)
    clean = _unclipped(samples, steady)
    steady = clean or steady
    if track.voiced[steady].sum() < _FEWEST_FRAMES:
        return None
    return Phonation(frames, signal[_in_samples(steady)], track[steady], clipped=clean is None)


def _in_samples(frames: slice) -> slice:
    return slice(frames.start * HOP_SAMPLES, frames.stop * HOP_SAMPLES)


def _unclipped(samples: Samples, frames: slice) -> slice | None:
    """Return the longest stretch of `frames` without clipping, if it is enough to stand for the whole."""
    clipped = clipped_frames(samples[_in_samples(frames)])
    if not clipped.any():
        return frames
    clean = max(runs(~clipped), key=lambda run: run.stop - run.start, default=slice(0, 0))
    if clean.stop - clean.start < max(_FEWEST_CLEAN_FRAMES, len(clipped) / 3):
        return None
    return slice(frames.start + clean.start, frames.start + clean.stop)


def _hum(track: PitchTrack) -> Mask:
    """Mark a pitched background, such as a fan: the quietest sound, at another pitch than the voice."""
    floor_db, vowel_db = np.percentile(track.level_db, [5, 90])
    loud = track.voiced & (track.level_db > vowel_db - _LOUD_RANGE_DB)
    if not loud.any() or floor_db > vowel_db - _HUM_BELOW_VOWEL_DB:
        return np.zeros(len(loud), bool)
    other_pitch = np.abs(track.f0_hz / np.median(track.f0_hz[loud]) - 1) > _HUM_PITCH_DIFFERENCE
    hum: Mask = other_pitch & (track.level_db < floor_db + _HUM_ABOVE_FLOOR_DB)
    return hum


def _without_faint_ends(track: PitchTrack, frames: slice) -> slice:
    part = track[frames]
    vowel_db = np.percentile(part.level_db[part.voiced], 75)
    strong = np.flatnonzero(part.voiced & (part.level_db > vowel_db - _EDGE_BELOW_VOWEL_DB))
    return slice(frames.start + int(strong[0]), frames.start + int(strong[-1]) + 1)
