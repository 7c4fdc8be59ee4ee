"""Cuts the sounds that may be a vowel out of one take, by their level."""

from collections import deque
from statistics import median

import numpy as np

from laughline.audio import Samples
from laughline.detect import SLOT_S
from laughline.device.checks.task import stands_out

COUNTDOWN_S, TAKE_S = 3, 5
PATIENCE_S = 10  # for the voice to start
_MORE_PATIENCE_S = 5  # at the least, after a sound that may have been a breath
_MAX_SOUNDS = 5


def _slots(seconds: float) -> int:
    return round(seconds / SLOT_S)


_LEAD_SLOTS = _slots(0.4)  # of the room before the voice, by which the take's noise is judged
_GAP_SLOTS = _slots(0.2)
_END_SLOTS = _slots(0.8)  # a voice may break for less than this and go on
_KNOCK_SLOTS = _slots(0.5)  # a sound that is over this soon is no attempt at a vowel
_PRELUDE_SLOTS = _slots(3)  # and one that is over this soon may be a breath, or a clearing of the throat


class TakeRecorder:
    """Takes one slot at a time, and holds under ten seconds of audio.

    Level cannot tell a breath from a short vowel, so after a short sound it listens on for another.
    """

    def __init__(self, room_db: float) -> None:
        self.is_finished = False
        self._room_db = room_db
        self._slots: deque[Samples] = deque(maxlen=_LEAD_SLOTS + _PRELUDE_SLOTS + _END_SLOTS + _slots(TAKE_S))
        self._countdown_db: list[float] = []
        self._patience, self._sounds = _slots(PATIENCE_S), 0
        self._length = self._held = self._quiet = 0  # in slots: all the sound, its vowel, and its last gap

    @property
    def countdown_s(self) -> float:
        return (_slots(COUNTDOWN_S) - len(self._countdown_db)) * SLOT_S

    @property
    def recorded_s(self) -> float:
        return self._held * SLOT_S

    def push(self, slot: Samples, level_db: float) -> Samples | None:
        """Return a sound once it has ended.

        If nothing stood out in time, return the last few seconds: they may hold a faint vowel.
        """
        self._slots.append(slot)
        if self.countdown_s:
            self._countdown_db.append(level_db)
            if not self.countdown_s:  # the room may have been made quieter since it was measured
                self._room_db = min(self._room_db, median(self._countdown_db))
            return None
        self._patience -= 1
        self._count_slot(is_loud=stands_out(level_db, self._room_db))
        if self._held >= _slots(TAKE_S) or self._quiet >= _END_SLOTS:
            return self._end_sound()
        self.is_finished = self._patience <= 0 and not self._length
        return self._last(_slots(TAKE_S)) if self.is_finished else None

    def _count_slot(self, *, is_loud: bool) -> None:
        if not (is_loud or self._length):
            return
        follows_short_sound = self._quiet >= _GAP_SLOTS and self._length - self._quiet < _PRELUDE_SLOTS // 2
        if is_loud and follows_short_sound:
            self._held = 0  # what came before must not use up the vowel's time
        self._length, self._held = self._length + 1, self._held + 1
        self._quiet = 0 if is_loud else self._quiet + 1
        was_knock = self._quiet >= _GAP_SLOTS and self._length - self._quiet < _KNOCK_SLOTS
        if was_knock:
            self._length = self._held = self._quiet = 0

    def _end_sound(self) -> Samples:
        sound = self._last(self._length)
        self._sounds += 1
        self.is_finished = self._length - self._quiet >= _PRELUDE_SLOTS or self._sounds == _MAX_SOUNDS
        self._patience = max(self._patience, _slots(_MORE_PATIENCE_S))
        self._length = self._held = self._quiet = 0
        return sound

    def _last(self, slots: int) -> Samples:
        return np.concatenate(list(self._slots)[-(_LEAD_SLOTS + slots) :])
