"""Cuts talk into stretches of one voice. It holds step numbers and embeddings, and no sound of its own."""

from collections import deque
from collections.abc import Callable
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from laughline.audio import Samples
from laughline.detect import SLOTS_PER_STEP, STEP_SAMPLES
from laughline.detect.bouts import Span
from laughline.detect.network import FRAMES_PER_STEP, HEADS, WINDOW_STEPS
from laughline.detect.segmenter import Segmenter
from laughline.detect.speaker import Embedding, VoiceEncoder, combined, direction, nearness

_SPEECH, _LAUGH = HEADS.index("speech"), HEADS.index("laugh")
STRETCH_WINDOWS = 4  # 7.7 s of talk, without its pauses
_MIN_WINDOW_STEPS = WINDOW_STEPS // 2  # under a second says too little of a voice
_PAUSE_STEPS = 20  # after 1.6 s, anyone may speak next
_MAX_STEPS = 160  # with the pauses; well within the segmenter's memory


class Stretch(NamedTuple):
    span: Span  # in slots
    embedding: Embedding  # of the last STRETCH_WINDOWS of its turn, so that a turn's end is judged as well
    own: Embedding  # of its own windows alone
    steps: list[int]  # those of the span that are talk
    nearness: float

    def talk(self, segmenter: Segmenter) -> Samples:
        """Return its samples without the pauses."""
        by_step = segmenter.samples(self.span).reshape(-1, STEP_SAMPLES)
        return by_step[np.subtract(self.steps, self.span.start // SLOTS_PER_STEP)].ravel()


def is_talk(segmenter: Segmenter, start: int, stop: int) -> NDArray[np.bool_]:
    """Mark the steps of the latest block that are talk."""
    if (logits := segmenter.outputs(start, stop)) is None:
        return np.zeros(stop - start, bool)
    return (logits[:, _SPEECH] > 0) & (logits[:, _LAUGH] < 0)


class TalkFinder:
    """Finds stretches of talk, and calls `on_stretch` while the segmenter still holds their samples."""

    def __init__(
        self, segmenter: Segmenter, encoder: VoiceEncoder, on_stretch: Callable[[Stretch], None]
    ) -> None:
        self._segmenter, self._encoder, self._on_stretch = segmenter, encoder, on_stretch
        self.reset()

    def reset(self) -> None:
        self._steps: list[int] = []  # of talk that is in no window yet
        self._turn: deque[Embedding] = deque(maxlen=STRETCH_WINDOWS)
        self._windows: list[list[int]] = []  # the steps of each one in the open stretch
        self._nearness: list[float] = []  # of each
        self._start = self._stop = self._last_talk = 0

    def add(self, start: int, stop: int, is_last: bool) -> None:
        """Take in the steps that the segmenter has just analysed."""
        for step in (start + np.flatnonzero(is_talk(self._segmenter, start, stop))).tolist():
            self._end_if_over(step)
            if not (self._steps or self._turn):
                self._start = step
            self._steps.append(step)
            self._last_talk = step
            if len(self._steps) == WINDOW_STEPS:
                self._add_window()
        self._end_if_over(stop + _MAX_STEPS if is_last else stop)

    def _end_turn(self) -> None:
        if len(self._steps) >= _MIN_WINDOW_STEPS:
            self._add_window()
        self._end_stretch()
        self.reset()

    def _end_if_over(self, step: int) -> None:
        is_over = step - self._last_talk > _PAUSE_STEPS or step - self._start > _MAX_STEPS
        if is_over and (self._steps or self._turn):
            self._end_turn()

    def _add_window(self) -> None:
        steps, self._steps = self._steps, []
        first, stop = steps[0], steps[-1] + 1
        mel = self._segmenter.mel(Span(first * SLOTS_PER_STEP, stop * SLOTS_PER_STEP))
        talk = mel.reshape(stop - first, FRAMES_PER_STEP, -1)[np.subtract(steps, first)]
        talk = talk.reshape(-1, mel.shape[1])
        embedding = self._encoder.embed_talk(talk)
        if self._turn and embedding @ direction(self._turn) < self._encoder.settings.turn_threshold:
            self._end_stretch()
            self._turn.clear()
            self._start = first
        self._turn.append(embedding)
        self._windows.append(steps)
        self._nearness.append(nearness(talk))
        self._stop = stop
        if len(self._windows) == STRETCH_WINDOWS:
            self._end_stretch()

    def _end_stretch(self) -> None:
        if self._windows:
            span = Span(self._start * SLOTS_PER_STEP, self._stop * SLOTS_PER_STEP)
            own = direction(list(self._turn)[-len(self._windows) :])
            steps = [step for window in self._windows for step in window]
            self._on_stretch(Stretch(span, combined(self._turn), own, steps, fmean(self._nearness)))
        self._windows, self._nearness, self._start = [], [], self._stop
