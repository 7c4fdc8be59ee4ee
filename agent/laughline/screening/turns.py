"""Finds another person's turn in a stream of one person's speech, by the voice network."""

from collections import deque
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from laughline.audio import Samples
from laughline.detect.speaker import Embedding, VoiceEncoder, direction
from laughline.detect.spectrogram import MEL_BANDS, MEL_BANK
from laughline.features.settings import Framing
from laughline.features.signals import HOP_SAMPLES, Mask, decibels
from laughline.features.spectra import band_energies, power_spectra
from laughline.models.model import Model
from laughline.models.registry import SHIPPED

_FRAMING = Framing(hop_samples=2 * HOP_SAMPLES)  # each frame is used twice, for half the time
_BLOCK_FRAMES, _HELD_BLOCKS = 100, 30
_BATCH_BLOCKS = 10  # the network is much quicker while its weights stay in the cache
_SPEECH_RANGE_DB, _REACH_FRAMES = 16, 9  # speech lies this near the usual peaks, in level and in time
_WINDOW_FRAMES = 100  # of speech, without its pauses
_HELD_WINDOWS = 60  # a passage, what follows it in the meter, and most of the passage before
_EDGE_FRAMES = 100  # the window on either side may hold a word of the turn
_FAINT_WINDOW_DB = 11
_FEWEST_WINDOWS = 12  # fewer do not show how much one voice varies, and reveal only one turn in seven
_MIN_TURN_WINDOWS, _MAX_TURN_SHARE = 2, 0.45  # with more, either voice could be the speaker's
_MIN_VARIANCE_RATIO = 1.95  # between a turn and the rest, over that within them: few readers reach it
_MAX_COSINE = 0.55  # of the two. Nine in ten pairs of people are less alike


class _Window(NamedTuple):
    start: int  # in frames
    stop: int
    level_db: float
    embedding: Embedding


class TurnFinder:
    """Holds the embeddings of the latest speech, ten seconds of mel energies, and a second of audio."""

    def __init__(self) -> None:
        self._pending: Samples = np.empty(0, np.float32)
        self._start = 0
        self._peaks_db: deque[float] = deque(maxlen=_HELD_BLOCKS)
        self._frames = [np.empty(0, int)]  # of speech that is in no window yet
        self._mel = [np.empty((0, MEL_BANDS), np.float32)]  # of those frames
        self._windows: deque[_Window] = deque(maxlen=_HELD_WINDOWS)

    def push(self, samples: Samples) -> None:
        pending = np.concatenate([self._pending, samples], dtype=np.float32)
        size = _BLOCK_FRAMES * HOP_SAMPLES
        *blocks, rest = np.split(pending, range(size, len(pending) + 1, size))
        for block in blocks:
            self._add(block)
            self._start += _BLOCK_FRAMES
        self._pending = rest.copy()

    def others(self, start: int, stop: int) -> Mask:
        """Mark which of the stream's frames from `start` to `stop` lie in someone else's turn."""
        self._embed()
        frames, is_other = np.arange(start, stop), np.zeros(stop - start, bool)
        # Fainter windows are the room, heard while nobody spoke. They must not outvote the speaker.
        faintest_db = _usual([each.level_db for each in self._windows]) - _FAINT_WINDOW_DB
        windows = [each for each in self._windows if each.level_db > faintest_db]
        while turn := _odd_stretch(np.array([each.embedding for each in windows])):
            first, last = windows[turn.start], windows[turn.stop - 1]
            is_other |= (first.start - _EDGE_FRAMES <= frames) & (frames < last.stop + _EDGE_FRAMES)
            del windows[turn]
        return is_other

    def _add(self, block: Samples) -> None:
        mel = np.repeat(band_energies(power_spectra(block, _FRAMING), MEL_BANK), 2, axis=0)
        hops = block.reshape(_BLOCK_FRAMES, -1)[: len(mel)]
        levels_db = decibels(np.vecdot(hops, hops))
        self._peaks_db.append(np.sort(levels_db)[-_REACH_FRAMES])  # a click is shorter
        is_loud = levels_db > _usual(self._peaks_db) - _SPEECH_RANGE_DB
        speech = np.flatnonzero(np.convolve(is_loud, np.ones(_REACH_FRAMES), "same"))
        self._frames.append(self._start + speech)
        self._mel.append(mel[speech])
        if len(self._frames) >= _BATCH_BLOCKS:
            self._embed()

    def _embed(self) -> None:
        frames, mel = np.concatenate(self._frames), np.concatenate(self._mel)
        whole = len(frames) // _WINDOW_FRAMES * _WINDOW_FRAMES
        for first in range(0, whole, _WINDOW_FRAMES):
            window, stop = mel[first : first + _WINDOW_FRAMES], frames[first + _WINDOW_FRAMES - 1] + 1
            level_db = float(np.median(decibels(window.sum(axis=1))))
            self._windows.append(_Window(frames[first], stop, level_db, _encoder().embed(window)))
        self._frames, self._mel = [frames[whole:].copy()], [mel[whole:].copy()]


def _usual(levels_db: Sequence[float]) -> float:
    """Return the level that a tenth exceed: the speaker's, even if they are silent for most of the time."""
    return sorted(levels_db)[9 * len(levels_db) // 10] if levels_db else 0


@cache
def _encoder() -> VoiceEncoder:
    """Load the shipped model, whatever is installed: the limits here were set for it."""
    return VoiceEncoder(Model(SHIPPED / "voice", "voice"))


def _odd_stretch(embeddings: Embedding) -> slice | None:
    """Return the stretch that differs most from the rest, if it differs by more than one voice does."""
    count = len(embeddings)
    if count < _FEWEST_WINDOWS:
        return None
    centred = embeddings - embeddings.mean(axis=0)
    totals = np.vstack([np.zeros_like(centred[0]), centred.cumsum(axis=0)])
    starts, stops = np.triu_indices(count + 1, _MIN_TURN_WINDOWS)
    is_short = stops - starts <= _MAX_TURN_SHARE * count
    starts, stops = starts[is_short], stops[is_short]
    lengths = stops - starts
    between = ((totals[stops] - totals[starts]) ** 2).sum(axis=1) * count / (lengths * (count - lengths))
    best = between.argmax()
    within = ((centred**2).sum() - between[best]) / (count - 2)
    turn = slice(starts[best], stops[best])
    cosine = direction(embeddings[turn]) @ direction(np.delete(embeddings, turn, axis=0))
    return turn if between[best] > _MIN_VARIANCE_RATIO * within and cosine < _MAX_COSINE else None
