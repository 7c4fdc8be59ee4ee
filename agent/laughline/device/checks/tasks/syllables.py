"""Two takes of “pa-ta-ka”, measured as `laughline speech --task syllables` measures them."""

from collections import deque

import numpy as np

from laughline.audio import Samples
from laughline.detect import SLOT_S, SLOT_SAMPLES
from laughline.device.checks.task import Context, GuidedTask, stands_out
from laughline.device.checks.view import View
from laughline.screening.syllables import observe

TAKES, TAKE_S = 2, 7
_PATIENCE_S = 10  # for the voice to start
_LEAD_S = 0.3  # of the room, from which the first syllable rises
_START_SLOTS = round(0.06 / SLOT_S)  # a shorter sound is a click


class _SyllableTake:
    """Holds the TAKE_S seconds that follow the first sound."""

    def __init__(self, room_db: float) -> None:
        self.slots: deque[Samples] = deque(maxlen=round((_LEAD_S + TAKE_S) / SLOT_S))
        self.recorded_s = self._waited_s = 0.0
        self._room_db, self._loud_slots = room_db, 0

    @property
    def is_finished(self) -> bool:
        return self.recorded_s >= TAKE_S or self._waited_s >= _PATIENCE_S

    def push(self, slot: Samples, level_db: float) -> None:
        self.slots.append(slot)
        self._loud_slots = self._loud_slots + 1 if stands_out(level_db, self._room_db) else 0
        if self.recorded_s or self._loud_slots >= _START_SLOTS:
            self.recorded_s += SLOT_S
        else:
            self._waited_s += SLOT_S


class SyllablesTask(GuidedTask):
    kind = "syllables"
    text = "pa-ta-ka"
    waiting_stages = ("syllables_ready",)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._take: _SyllableTake | None = None

    def act(self, action: str) -> None:
        match self.stage, action:
            case "syllables_ready", "repeat":
                self.notice_quieter_room()
                self._take = _SyllableTake(self.context.room_db)
                self.enter("syllables")
            case "syllables_ready", "end_syllables":
                self.is_over = True

    def hear(self, samples: Samples, levels_db: list[float]) -> None:
        if (take := self._take) is None:
            return
        for slot, level_db in zip(samples.reshape(-1, SLOT_SAMPLES), levels_db, strict=True):
            take.push(slot, level_db)
            if take.is_finished:
                self._measure(take)
                return

    def skip_gap(self) -> None:
        if self._take is not None:
            self._end_take("gap")

    def suspend(self) -> None:
        if self._take is not None:
            self._end_take()

    def view(self) -> View:
        timing = (self._take.recorded_s, TAKE_S) if self._take else (0, 0)
        return self.showing(*timing, count=len(self.observations), wanted=TAKES)

    def _measure(self, take: _SyllableTake) -> None:
        if not take.recorded_s:
            self._end_take("silence")
            return
        heard = observe(np.concatenate(take.slots))
        if heard.problem is None:
            self.observations.append(heard)
            self.is_over = len(self.observations) == TAKES
        self._end_take(heard.problem)

    def _end_take(self, retry: str | None = None) -> None:
        self._take = None
        self.enter("syllables_ready", retry)
