"""Up to 45 s of sound: where its voice, pauses and syllables lie, and whether it is speech at all.

Every level is relative to the passage's own speech, and none to its background, which a recording's
circumstances decide. The limits were set on readings and music in real rooms, without regard to diagnosis.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from laughline.data.speech import SpeechProblem
from laughline.features.signals import FRAME_RATE, Mask, Signal, decibels, moving_mean, run_edges
from laughline.features.speech.foreground import find_foreground
from laughline.features.speech.tracks import FLOOR_PERCENTILE, SMOOTHING_FRAMES, Tracks
from laughline.features.speech.turns import other_turn

_SHORTEST_SOUND_FRAMES = 4
_LOUDNESS_FRAMES = 50  # over a word, since echo fills the dips between syllables
_SYLLABLE_FRAMES = (7, 21)  # two moving means that pass about 3 to 8 syllables a second

_INAUDIBLE_DB = -80  # a few steps of 16-bit audio
_QUIET_ROOM_DB = -50  # with no voice in it, a passage under this is silence and not noise
_MIN_SNR_DB = 13  # with less, noise fills pauses and scatters the pitch, and a voice reads as healthier
_MIN_PITCH_SNR_DB = 14  # with less, a rumble is tracked as pitch, and may double its spread
_MIN_VOICED_SHARE = 0.5  # of the sounding frames; speech has 0.7 or more
_PITCHED_THROUGHOUT_SHARE = 0.75  # of all frames: music and vowels leave no gaps in which to hear the room
_HIGHEST_SPEECH_SEMITONES = 12 * np.log2(340)  # a child's median pitch reaches 320 Hz
_GLIDE_FRAMES, _CHANGE_FRAMES = 5, 10
_MIN_GLIDE_SEMITONES, _MAX_GLIDE_SEMITONES = 0.25, 3  # a note moves less, and a change of note more
_MAX_LEAP_SHARE = 0.35
_MAX_VOWEL_LEAP_SHARE = 0.08
_MAX_VOWEL_IQR_SEMITONES = 1.6
_FLAT_IQR_SEMITONES = 0.6  # the flattest reader has 1.3
_TREMOR_GAP_FRAMES = 30
_HELD_FRAMES, _MIN_HELD_SHARE = 200, 0.7  # speech breaks off sooner, unless echo joins its words
_MIN_PULSING_DB = 2.2  # in 100 ms: a held vowel reaches 1.9, and speech in a tiled room falls to 2.5
# Speech glides or pulses strongly, and music does little of either. A monotone still pulses.
_GLIDE_WORTH_DB, _MIN_MOVEMENT_DB = 6, 4.9

_HARMLESS_BACKGROUND_DB = -22  # a fainter one moves no measure
_SILENT_DB, _MIN_SILENT_SHARE = -40, 0.12  # with talk or music behind the speaker, less is so quiet
_CLEAR_PITCH, _MIN_PITCHED_SHARE = 0.6, 0.35  # in the pauses: noise has up to 0.23, and music over 0.44
_MAX_DOUBT = 0.22  # talk 6 dB under the speaker mostly leaves less, and talk 2 dB under more
_FEWEST_JUDGED_FRAMES = 300  # sounding ones: fewer say too little of rhythm and variety
_SPED_UP_SEMITONES = 12 * np.log2(210)
_RHYTHM_BAND_HZ, _MAX_RHYTHM_HZ = (2, 20), 5.6  # the level's mean rate of change: high voices reach 5.4
_MAX_REPEATED_IQR_SEMITONES = 2.6
_MIN_SYLLABLE_VARIETY_DB = 3  # readers have over 5 close by, and over 3.1 across a room
_PAUSE_DB, _CLEAR_PAUSE_DB = -20, -32
_FILLED_PAUSE_DB, _FILLED_PAUSE_FRAMES = -10, 100  # a radio may fill a pause, but mostly less loudly
BREATHLESS_FRAMES = 15 * FRAME_RATE  # nobody speaks for so long on one breath
_SHORTEST_PAUSE_FRAMES, _MIN_PAUSE_SHARE = 30, 0.07  # older readers have 0.11 or more
_BREATH_FRAMES = 40  # every reader's longest pause is over 0.7 s


class Passage:
    def __init__(self, frames: Signal, others: Mask) -> None:
        """Analyse what a `SpeechFramer` gave. `others` marks the frames known to be someone else's turn."""
        self._tracks = tracks = Tracks(frames)
        self.sounding, self._voiced = tracks.sounding, tracks.voiced
        self._has_loud_background = False
        self.problem = self._find_other_sound() or self._keep_foreground() or self._find_flaw()
        self.nearby_semitones = self.semitones  # with those of anyone who takes a turn
        if self.problem is None:
            self.problem = self._keep(~others) or self._keep(~other_turn(tracks.semitones, self._voiced))

    def _keep_foreground(self) -> SpeechProblem | None:
        if self._has_silent_pauses:
            return None
        foreground = find_foreground(self._tracks)
        if foreground.background_db < _HARMLESS_BACKGROUND_DB:
            return None
        self.sounding, self._voiced = foreground.sounding, foreground.voiced
        self._has_loud_background = foreground.background_db > _FILLED_PAUSE_DB
        return "background" if foreground.doubt > _MAX_DOUBT or self._is_empty else None

    def _keep(self, is_own: Mask) -> SpeechProblem | None:
        self.sounding, self._voiced = self.sounding & is_own, self._voiced & is_own
        return "silence" if self._is_empty else None

    @property
    def _has_silent_pauses(self) -> bool:
        first, last = np.flatnonzero(self.sounding)[[0, -1]]
        levels_db = self._tracks.level_db[first : last + 1] - decibels(np.asarray(self._tracks.speech))
        return bool(np.mean(levels_db < _SILENT_DB) > _MIN_SILENT_SHARE)

    @property
    def _is_empty(self) -> bool:
        return not (self._voiced.any() and len(self._changes_db))

    @property
    def semitones(self) -> Signal:
        """The pitch of each voiced frame, above 1 Hz."""
        return self._tracks.semitones[self._voiced]

    @property
    def sounds(self) -> NDArray[np.intp]:
        """The (sounds, 2) frames at which sound starts and stops."""
        edges = run_edges(self.sounding)
        return edges[edges[:, 1] - edges[:, 0] >= _SHORTEST_SOUND_FRAMES]

    @property
    def syllables(self) -> Signal:
        """The frame of each syllable: a swell of the compressed band powers that holds sound."""
        fine, coarse = _SYLLABLE_FRAMES
        envelope = moving_mean(moving_mean((self._tracks.bands[:-1] ** 0.3).sum(axis=0), fine), fine)
        swells = run_edges(envelope > moving_mean(envelope, coarse))
        sounded = np.append(0, np.cumsum(self.sounding))[swells]
        middles: Signal = swells[sounded[:, 1] > sounded[:, 0]].mean(axis=1)
        return middles

    @property
    def loudness_db(self) -> Signal:
        """The level of the speech around each sounding frame, with pauses left out."""
        power = moving_mean(np.where(self.sounding, self._tracks.power, 0), _LOUDNESS_FRAMES)[self.sounding]
        return decibels(power / moving_mean(self.sounding.astype(float), _LOUDNESS_FRAMES)[self.sounding])

    @property
    def _changes_db(self) -> Signal:
        """How the level changes in the 100 ms after each sounding frame."""
        step = _CHANGE_FRAMES
        changes: Signal = (self._tracks.level_db[step:] - self._tracks.level_db[:-step])[
            self.sounding[:-step]
        ]
        return changes

    @property
    def fall_db(self) -> float:
        """How far the level falls in 100 ms when a sound stops. Echo and noise both limit it."""
        return -float(np.percentile(self._changes_db, 3))

    @cached_property
    def _pitch_iqr(self) -> float:
        """The pitch's interquartile range in semitones. Octaves are folded away, as a rough vowel slips."""
        about = self.semitones - np.percentile(self.semitones, 50, method="lower")
        return float(np.ptp(np.percentile((about + 6) % 12, [25, 75])))

    @property
    def _is_held(self) -> bool:
        """Whether it is unbroken, or pulses with a tremor but is flatter than speech and never pauses."""
        unpaused = run_edges(self.sounding, bridge=_TREMOR_GAP_FRAMES)
        is_flat = self._pitch_iqr < _FLAT_IQR_SEMITONES
        return _mostly_over(self.sounds, _HELD_FRAMES) or (
            is_flat and _mostly_over(unpaused, 2 * _HELD_FRAMES)
        )

    @property
    def _is_long(self) -> bool:
        return bool(self.sounding.sum() >= _FEWEST_JUDGED_FRAMES)

    @property
    def _is_drowned(self) -> bool:
        return bool(self._tracks.speech < self._tracks.floor * 10 ** (_MIN_SNR_DB / 10))

    @property
    def _has_rumble(self) -> bool:
        """Whether noise is close to the lowest harmonics, beneath the band of the other levels."""
        level_db = self._tracks.voice_db
        snr_db = np.median(level_db[self.sounding]) - np.percentile(
            level_db[self._tracks.recorded], FLOOR_PERCENTILE
        )
        return bool(snr_db < _MIN_PITCH_SNR_DB)

    @property
    def _is_sped_up(self) -> bool:
        """Whether it is both higher and quicker than a voice, as a file with the wrong sample rate is."""
        if np.median(self.semitones) < _SPED_UP_SEMITONES:
            return False
        envelope = (self._tracks.bands**0.3).sum(axis=0)
        hz = np.fft.rfftfreq(len(envelope), 1 / FRAME_RATE)
        in_band = (hz > _RHYTHM_BAND_HZ[0]) & (hz < _RHYTHM_BAND_HZ[1])
        power = np.abs(np.fft.rfft(envelope)[in_band]) ** 2
        return bool(power @ hz[in_band] > _MAX_RHYTHM_HZ * power.sum())

    @property
    def _is_one_syllable(self) -> bool:
        """Whether every syllable has much the same pitch and spectrum, as in "pa-pa-pa"."""
        if self._pitch_iqr > _MAX_REPEATED_IQR_SEMITONES or not len(middles := self.syllables.astype(int)):
            return False
        spectra_db = decibels(moving_mean(self._tracks.bands.T, SMOOTHING_FRAMES)[middles])
        shapes_db = spectra_db - spectra_db.mean(axis=1, keepdims=True)
        return bool(shapes_db.std(axis=0).mean() < _MIN_SYLLABLE_VARIETY_DB)

    @property
    def _is_unbroken(self) -> bool:
        """Whether the speaker seems hardly to pause, as when a radio's talk passes for theirs."""
        sounded = np.flatnonzero(self.sounding)
        gaps, frames = np.diff(sounded) - 1, np.ptp(sounded)
        paused = gaps[gaps >= _SHORTEST_PAUSE_FRAMES].sum()
        return bool(frames >= BREATHLESS_FRAMES and paused < _MIN_PAUSE_SHARE * frames)

    @property
    def has_cut_pauses(self) -> bool:
        """Whether the room is quiet enough to show a pause for breath, and there is none."""
        voice_db = self._tracks.voice_db[self._tracks.recorded]
        is_filled = ~self.sounding if self._has_loud_background else voice_db < _FILLED_PAUSE_DB
        if np.diff(run_edges(is_filled)).max(initial=0) >= _FILLED_PAUSE_FRAMES:
            return False
        quiet_frames = np.diff(run_edges(voice_db < _PAUSE_DB)).max(initial=0)
        return bool(voice_db.min() < _CLEAR_PAUSE_DB and quiet_frames < _BREATH_FRAMES)

    @cached_property
    def _pitch_moves(self) -> Signal:
        """How many semitones the pitch moves in 50 ms, wherever both ends are voiced."""
        step = _GLIDE_FRAMES
        is_voiced = self._voiced[step:] & self._voiced[:-step]
        moves: Signal = np.abs(self._tracks.semitones[step:] - self._tracks.semitones[:-step])[is_voiced]
        return moves

    @property
    def _has_voice(self) -> bool:
        if (
            self._tracks.level_db.max() < _INAUDIBLE_DB
            or not len(self._pitch_moves)
            or not len(self._changes_db)
        ):
            return False
        return bool(self._voiced[self.sounding].mean() >= _MIN_VOICED_SHARE)

    def _find_other_sound(self) -> SpeechProblem | None:
        """Return what the passage is, if it is not speech that stands above the room."""
        if not self._has_voice:
            return "silence" if self._tracks.level_db.max() < _QUIET_ROOM_DB else "noise"
        if self._is_drowned and self._voiced.mean() < _PITCHED_THROUGHOUT_SHARE:
            return "noise"
        leaps = np.mean(self._pitch_moves > _MAX_GLIDE_SEMITONES)
        glides = np.mean(self._pitch_moves > _MIN_GLIDE_SEMITONES) - leaps
        pulsing_db = np.median(np.abs(self._changes_db))
        is_still = pulsing_db < _MIN_PULSING_DB or pulsing_db + _GLIDE_WORTH_DB * glides < _MIN_MOVEMENT_DB
        is_one_pitch = self._pitch_iqr < _MAX_VOWEL_IQR_SEMITONES
        if is_one_pitch and (self._is_held or (is_still and leaps < _MAX_VOWEL_LEAP_SHARE)):
            return "vowel"
        if is_still or leaps > _MAX_LEAP_SHARE:
            return "music"
        if self._is_long and self._is_sped_up:
            return "sped_up"
        if np.median(self.semitones) > _HIGHEST_SPEECH_SEMITONES:
            return "music"
        if self._is_drowned or self._has_rumble:
            pitched = self._tracks.strengths[0, ~self.sounding] > _CLEAR_PITCH
            return "background" if pitched.sum() > _MIN_PITCHED_SHARE * len(pitched) else "noise"
        return None

    def _find_flaw(self) -> SpeechProblem | None:
        """Return why the speaker's own frames cannot be measured, if they cannot."""
        if self._is_long and self._is_one_syllable:
            return "syllables"
        return "no_pauses" if self._is_unbroken else None


def _mostly_over(edges: NDArray[np.intp], frames: int) -> bool:
    lengths = np.diff(edges)
    return bool(lengths[lengths > frames].sum() > _MIN_HELD_SHARE * lengths.sum())
