"""What a check asks of each of its tasks, and what it gives them."""

import math
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from laughline.audio import Samples
from laughline.data.errors import ModelError
from laughline.data.scores import Observation
from laughline.data.voices import Voice
from laughline.detect import SLOT_S
from laughline.detect.levels import SILENCE_DB
from laughline.device.checks.saving import Visitor
from laughline.device.checks.view import View
from laughline.host.logs import log
from laughline.host.settings import Settings
from laughline.models.card import Kind
from laughline.pipeline import Pipeline
from laughline.screening.screener import Screener, find_screener

if TYPE_CHECKING:  # with no voice print, the listener never loads this
    from laughline.detect.enrolment import Enroller

ROOM_S = 3
_ABOVE_ROOM_DB = 6.0  # steady noise strays less than this above its median
_INAUDIBLE_DB = -80.0


@dataclass
class Context:
    visitor: Visitor
    settings: Settings
    pipeline: Pipeline
    room_db: float = SILENCE_DB  # once the room has been heard
    room_peak_db: float = SILENCE_DB  # what its loudest moments reached then

    def enroller(self, takes: Literal["speech", "laugh"]) -> "Enroller | None":
        """Return what learns a voice from one attempt, for a person who has agreed to a voice print."""
        if not self.visitor.agreed_to_print:
            return None
        try:
            enroller = self.pipeline.enroller()
        except ModelError as error:
            log.error("a voice print cannot be refreshed: %s", error)
            return None
        enroller.takes = takes
        return enroller


class GuidedTask:
    """One part of a check. Each stage names a screen, in kiosk/templates/check/."""

    kind = ""  # of its result: a key of `data.sounds.TASKS`
    language = ""  # of its result, if that is speech
    text = ""  # the name of what it asks the person to read
    waiting_stages: tuple[str, ...] = ()  # those that wait for an answer. The task starts at the first

    def __init__(self, context: Context) -> None:
        self.context = context
        self.observations: list[Observation] = []  # what is kept, even if the check ends now
        self.voice: Voice | None = None  # heard in those observations, for a voice print
        self.is_over = False
        self.is_abandoned = False  # the person has gone, so the check must end
        self.is_vouched_for = False  # the person has said, during this task, that the check is still theirs
        self.recent_db: deque[float] = deque(maxlen=round(ROOM_S / SLOT_S))
        self.enter(self.waiting_stages[0])

    def enter(self, stage: str, retry: str | None = None) -> None:
        self.stage, self.retry = stage, retry

    def notice_quieter_room(self) -> None:
        """Lower the room's levels if a radio has been turned off since they were measured."""
        if len(self.recent_db) == self.recent_db.maxlen:
            median_db, peak_db = np.percentile(self.recent_db, [50, 90]).tolist()
            if peak_db < self.context.room_db:
                self.context.room_db, self.context.room_peak_db = median_db, peak_db

    def act(self, action: str) -> None:
        """Carry out a tap. One that does not belong to the stage is a second or late one, so ignore it."""
        raise NotImplementedError

    def hear(self, samples: Samples, levels_db: list[float]) -> None:
        """Take the next whole slots of 16 kHz audio, with the level of each."""
        raise NotImplementedError

    def tick(self) -> None:
        """Do what needs no audio. This is called many times a second."""

    def skip_gap(self) -> None:
        """Allow for a moment of audio that was lost."""

    def suspend(self) -> None:
        """Give up the attempt under way, since the person has stopped for a while."""

    def close(self) -> None:
        """Let go of any process."""

    def view(self) -> View:
        return self.showing()

    def showing(self, elapsed_s: float = 0, length_s: float = 0, **fields: Any) -> View:
        return View(
            stage=self.stage,
            waits=self.stage in self.waiting_stages,
            retry=self.retry,
            progress=round(min(1, elapsed_s / length_s), 3) if length_s else 0,
            seconds_left=math.ceil(round(length_s - elapsed_s, 2)),
            **fields,
        )


def stands_out(level_db: float, room_db: float) -> bool:
    return level_db > max(room_db + _ABOVE_ROOM_DB, _INAUDIBLE_DB)


def check_screener(kind: Kind, state_dir: Path) -> Screener:
    """Return the screener of a kind. A model that is unsound costs the score, and not the measures."""
    try:
        return find_screener(kind, state_dir)
    except ModelError:
        return Screener(absence="refused_model")
