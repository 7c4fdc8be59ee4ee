"""Measures a stream of speech of any length, in constant memory."""

from collections import Counter
from collections.abc import Callable

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from laughline.audio import SAMPLE_RATE, Samples
from laughline.data.speech import SPEECH_MEASURES, SpeechProblem
from laughline.features.signals import FRAME_RATE, Mask, Signal
from laughline.features.speech.frames import CEILING_HZ, FLOOR_HZ, ROWS, SpeechFramer
from laughline.features.speech.passage import BREATHLESS_FRAMES, Passage

MIN_SPEECH_S = 10
_PASSAGE_FRAMES = 30 * FRAME_RATE  # the last takes up to half as many again, so that none is a scrap
_PUSH_SAMPLES = 10 * SAMPLE_RATE
# A shorter gap is a consonant, or is filled by echo. A longer one is a turn or an interruption.
_MIN_PAUSE_FRAMES, _MAX_PAUSE_FRAMES = 30, 200
SLIP_SEMITONES = 9  # further than this from the median, the voice has creaked or the tracker has slipped
_PITCH_EDGES = np.arange(12 * np.log2(FLOOR_HZ) - 1, 12 * np.log2(CEILING_HZ) + 1, 0.05)
_PITCH_CENTRES = (_PITCH_EDGES[1:] + _PITCH_EDGES[:-1]) / 2

_NEED_PAUSES = ("pause_percent", "pause_mean_s", "speech_rate_hz")

# With a smaller fall of level when a sound stops, these measures lose their rank among people.
_MIN_FALL_DB = {"loudness_sd_db": 13, "articulation_rate_hz": 13, "rate_change_percent": 20}

# Two voices show as two groups of phrases, far apart in pitch for the spread within each.
_PHRASE_FRAMES = 60  # voiced ones
_IS_ADULT_PITCH = (12 * np.log2(80) < _PITCH_CENTRES) & (12 * np.log2(290) > _PITCH_CENTRES)  # or else a slip
_MIN_VOICE_SHARE, _MIN_VOICE_PHRASES = 0.2, 4
_MIN_VOICE_GAP_SEMITONES, _MIN_VOICE_GAP_SDS = 6.5, 3.5  # at 6 and 3, a lively reader is refused


class SpeechResult(Struct, frozen=True):
    measures: dict[str, float | None]  # every name of SPEECH_MEASURES; None where it is unknown or withheld
    problem: SpeechProblem | None


def _nobody_else(start: int, stop: int) -> Mask:
    return np.zeros(stop - start, bool)


class SpeechMeter:
    """Measures speech. Push chunks of any size, then call `result` once.

    It holds under six seconds of audio, and 45 s of levels. Given a start and a stop, counted in frames from
    the start of the stream, `others` marks those that lie in someone else's turn.
    """

    def __init__(self, others: Callable[[int, int], Mask] = _nobody_else) -> None:
        self._others, self._start = others, 0
        self._framer = SpeechFramer()
        self._frames = np.empty((ROWS, 3 * _PASSAGE_FRAMES // 2))
        self._filled = 0
        self._heard: Counter[SpeechProblem | None] = Counter()  # sounding frames, by what they were
        self._pitches, self._phrases = np.zeros((2, len(_PITCH_CENTRES)), int)
        self._last_stop = -np.inf  # of sound, in frames from the start of the next passage
        self._speech_frames = self._pause_frames = self._pauses = self._syllables = 0
        self._syllable_times = self._loudness_squares = self._falls_db = 0.0
        self._are_pauses_cut = True  # until a passage shows otherwise

    def push(self, samples: Samples) -> None:
        for start in range(0, len(samples), _PUSH_SAMPLES):
            self._append(self._framer.push(samples[start : start + _PUSH_SAMPLES]))

    def result(self) -> SpeechResult:
        """End the stream, and return its measures."""
        self._append(self._framer.push(np.empty(0, np.float32), last=True))
        if self._filled:
            self._add(self._filled)
        measures: dict[str, float | None] = dict.fromkeys(measure.name for measure in SPEECH_MEASURES)
        if not self._heard:
            return SpeechResult(measures, "silence")
        [(commonest, _)] = self._heard.most_common(1)
        if commonest is not None:
            return SpeechResult(measures, commonest)
        if _has_two_voices(self._phrases):
            return SpeechResult(measures, "several_voices")
        if self._speech_frames:
            measures |= self._measures()
        if self._speech_frames < MIN_SPEECH_S * FRAME_RATE:
            return SpeechResult(measures, "too_short")
        if self._are_pauses_cut and self._speech_frames >= BREATHLESS_FRAMES:
            return SpeechResult(measures | dict.fromkeys(_NEED_PAUSES), "no_pauses")
        return SpeechResult(measures, None)

    def _append(self, frames: Signal) -> None:
        while frames.size:
            fitting, frames = np.hsplit(frames, [self._frames.shape[1] - self._filled])
            self._frames[:, self._filled : self._filled + fitting.shape[1]] = fitting
            self._filled += fitting.shape[1]
            if self._filled == self._frames.shape[1]:
                self._add(_PASSAGE_FRAMES)

    def _add(self, count: int) -> None:
        """Fold the oldest `count` frames into the totals."""
        passage = Passage(self._frames[:, :count], self._others(self._start, self._start + count))
        if (problem := passage.problem) != "silence":
            # Steady noise between two stretches of speech is the room, and does not outvote them.
            self._heard[problem] += 1 if problem == "noise" else int(passage.sounding.sum())
        if problem is None:
            self._add_timing(passage.sounds, passage.syllables)
            self._are_pauses_cut &= passage.has_cut_pauses
            self._loudness_squares += passage.loudness_db.var() * passage.sounding.sum()
            self._falls_db += passage.fall_db * passage.sounding.sum()
            self._pitches += np.histogram(passage.semitones, _PITCH_EDGES)[0]
            self._phrases += np.histogram(_phrase_pitches(passage.nearby_semitones), _PITCH_EDGES)[0]
        self._start += count
        self._last_stop -= count
        self._frames, self._filled = np.roll(self._frames, -count, axis=1), self._filled - count

    def _add_timing(self, sounds: NDArray[np.intp], syllables: Signal) -> None:
        """Count pauses and syllables, on a clock that stops during a gap too long to be a pause."""
        if not len(sounds):
            return
        starts, stops = sounds.T
        gaps = starts - np.append(self._last_stop, stops[:-1])
        gaps = np.where(gaps > _MAX_PAUSE_FRAMES, 0, gaps).astype(int)
        pauses = gaps[gaps >= _MIN_PAUSE_FRAMES]
        clock = self._speech_frames + np.cumsum(np.column_stack([gaps, stops - starts]))
        self._syllable_times += np.interp(syllables, sounds.ravel(), clock).sum()
        self._syllables += len(syllables)
        self._pauses += len(pauses)
        self._pause_frames += int(pauses.sum())
        self._speech_frames, self._last_stop = int(clock[-1]), stops[-1]

    def _measures(self) -> dict[str, float | None]:
        frames, sounding = self._speech_frames, self._heard[None]
        median = _PITCH_CENTRES[np.searchsorted(self._pitches.cumsum(), self._pitches.sum() / 2)]
        in_register = np.where(np.abs(_PITCH_CENTRES - median) < SLIP_SEMITONES, self._pitches, 0)
        values = {
            "speech_s": frames / FRAME_RATE,
            "f0_hz": 2 ** (median / 12),
            "f0_sd_semitones": np.sqrt(np.cov(_PITCH_CENTRES, fweights=in_register, ddof=0)),
            "loudness_sd_db": np.sqrt(self._loudness_squares / sounding),
            "pause_percent": 100 * self._pause_frames / frames,
            # Speech with no pause lies next to speech whose pauses are all of the shortest.
            "pause_mean_s": max(self._pause_frames / max(self._pauses, 1), _MIN_PAUSE_FRAMES) / FRAME_RATE,
            "speech_rate_hz": FRAME_RATE * self._syllables / frames,
            "articulation_rate_hz": FRAME_RATE * self._syllables / (frames - self._pause_frames),
            # A rate that rises evenly by b of its mean puts the mean syllable b/12 past the middle.
            "rate_change_percent": 1200 * (self._syllable_times / max(self._syllables, 1) / frames - 0.5),
        }
        withheld = [name for name, limit in _MIN_FALL_DB.items() if self._falls_db / sounding < limit]
        return {name: float(value) for name, value in values.items() if name not in withheld}


def _phrase_pitches(semitones: Signal) -> Signal:
    """Return the median pitch of each phrase that keeps to one register, as a creaking one does not."""
    phrases = semitones[: len(semitones) // _PHRASE_FRAMES * _PHRASE_FRAMES].reshape(-1, _PHRASE_FRAMES)
    low, median, high = np.sort(phrases)[:, np.array([1, 5, 9]) * _PHRASE_FRAMES // 10].T
    pitches: Signal = median[high - low < SLIP_SEMITONES]
    return pitches


def _has_two_voices(phrase_counts: NDArray[np.intp]) -> bool:
    """Whether any split of the phrases by pitch leaves two distinct groups."""
    used = _IS_ADULT_PITCH & (phrase_counts > 0)
    pitches, counts = _PITCH_CENTRES[used], phrase_counts[used]
    total = counts.sum()
    if len(counts) < 2:
        return False
    # For each split: the phrases under it, the gap between the two means, and the variance within the groups.
    lower, lower_sum = counts.cumsum()[:-1], (counts * pitches).cumsum()[:-1]
    gap = (counts @ pitches - lower_sum) / (total - lower) - lower_sum / lower
    within = np.cov(pitches, fweights=counts, ddof=0) - gap**2 * lower * (total - lower) / total**2
    are_large = np.minimum(lower, total - lower) >= max(_MIN_VOICE_SHARE * total, _MIN_VOICE_PHRASES)
    are_apart = (gap >= _MIN_VOICE_GAP_SEMITONES) & (gap**2 >= _MIN_VOICE_GAP_SDS**2 * within)
    return bool(np.any(are_large & are_apart))
