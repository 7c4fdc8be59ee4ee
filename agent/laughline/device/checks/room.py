"""The start of every check: how loud the room is by itself."""

import numpy as np

from laughline.audio import Samples
from laughline.detect import SLOT_S
from laughline.device.checks.task import ROOM_S, Context, GuidedTask
from laughline.device.checks.view import View

LOUD_ROOM_DB = -50.0  # 15 dB, the least that a score needs, under ordinary talk at a metre
_LOUD_PERCENTILE = 75  # talk and television count, though they pause; one knock does not
_PEAK_PERCENTILE = 90
_INSTRUCTION_S = 4  # a page that speaks has asked for quiet by then


class RoomTask(GuidedTask):
    waiting_stages = ("room_loud",)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._levels_db: list[float] = []
        self._length_s = ROOM_S + _INSTRUCTION_S if context.visitor.is_spoken else ROOM_S
        self.enter("room")

    def act(self, action: str) -> None:
        match self.stage, action:
            case "room_loud", "measure_room":
                self.enter("room")
            case "room_loud", "accept_room":
                self.is_over = True

    def hear(self, samples: Samples, levels_db: list[float]) -> None:
        if self.stage != "room":
            return
        self._levels_db += levels_db
        if len(self._levels_db) * SLOT_S >= self._length_s:
            quiet, self._levels_db = self._levels_db[-round(ROOM_S / SLOT_S) :], []
            self.context.room_db, loud_db = np.percentile(quiet, [50, _LOUD_PERCENTILE]).tolist()
            self.is_over = loud_db <= LOUD_ROOM_DB
            self.enter("room_loud")
            self.context.room_peak_db = float(np.percentile(quiet, _PEAK_PERCENTILE))

    def view(self) -> View:
        return self.showing(len(self._levels_db) * SLOT_S, self._length_s)
