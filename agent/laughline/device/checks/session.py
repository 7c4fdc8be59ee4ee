"""One check, from the room's noise to the stored result. Nothing is stored until it ends."""

import math
from collections import deque

import numpy as np
from msgspec.structs import replace

from laughline.audio import Samples
from laughline.data.errors import LaughlineError
from laughline.data.visits import new_id
from laughline.detect import SLOT_SAMPLES
from laughline.detect.levels import levels_db
from laughline.device.checks.room import RoomTask
from laughline.device.checks.saving import Finished, save
from laughline.device.checks.task import Context, GuidedTask
from laughline.device.checks.tasks import GUIDED_TASKS
from laughline.device.checks.view import PrintNews, Stop, View
from laughline.device.checks.voice_print import refresh_print
from laughline.device.clock import Now
from laughline.host.logs import log

_METER_FLOOR_DB, _METER_RANGE_DB = -70.0, 40.0
_SAVE_TRIES, _SAVE_EVERY_S = 8, 1.0  # outlasts another program's hold on the database
_KEEPS_NOTHING = ("discarded", "erased", "not_saved")


class CheckSession:
    """Runs the site's tasks in turn. However it ends, what was finished is kept, unless it is discarded."""

    def __init__(self, context: Context) -> None:
        self.id = new_id()
        self._context = context
        self._task: GuidedTask | None = RoomTask(context)
        self._to_come = deque(context.settings.kiosk.tasks)
        self._finished: list[Finished] = []
        self._microphone = ""  # that the tasks were heard through
        self._is_stopping = False  # the person is being asked whether to stop
        self._stop: Stop | None = None
        self._is_saved = False
        self._print_news: PrintNews | None = None
        self._spare: Samples = np.empty(0, np.float32)  # less than a slot
        self._level_db = _METER_FLOOR_DB
        self._failed_saves, self._next_save = 0, -math.inf

    @property
    def is_over(self) -> bool:
        return self._task is None and (self._is_saved or not self._finished)

    def act(self, action: str) -> None:
        if self._task is None:
            return
        if self._is_stopping:
            self._is_stopping = action != "resume"
        elif action != "stop":
            self._task.act(action)
            self._advance()
        else:
            self._task.suspend()
            self._is_stopping = True

    def hear(self, samples: Samples, microphone: str) -> None:
        if self._task is None or self._is_stopping:
            return
        samples = np.concatenate([self._spare, samples])
        levels = levels_db(samples).tolist()
        samples, self._spare = np.split(samples, [len(levels) * SLOT_SAMPLES])
        self._level_db, self._microphone = max(levels, default=self._level_db), microphone
        self._task.recent_db.extend(levels)
        self._task.hear(samples, levels)
        self._advance()

    def tick(self, now: Now) -> None:
        if self._task is not None and not self._is_stopping:
            self._task.tick()
            self._advance()
        if self._task is None and not self.is_over and now.steady >= self._next_save:
            self._save(now)

    def skip_gap(self) -> None:
        """Tell the task that some audio was lost, which spoils an attempt and not the check."""
        if self._task is not None:
            self._task.skip_gap()

    def suspend(self) -> None:
        if self._task is not None:
            self._task.suspend()

    def stop(self, why: Stop) -> None:
        if self._task is not None:
            # Nobody knows when a stranger took over, so any part since the last "Yes, it's me" may be theirs.
            may_be_a_strangers = why == "someone_else" and not self._task.is_vouched_for
            self._end_task(self._task)
            self._stop = why
            if may_be_a_strangers:
                self._finished = []
        if why in _KEEPS_NOTHING and not self.is_over:
            self._finished, self._stop = [], why

    def view(self) -> View:
        if self._task is None and not self.is_over:
            view = View(stage="saving", stop=self._stop)
        elif self._task is None:
            stage, saved = "stopped" if self._stop else "done", [task.kind for task in self._finished]
            view = View(stage=stage, stop=self._stop, saved=saved, voice_print=self._print_news)
        elif self._is_stopping:
            view = View(
                stage="stopping", waits=True, can_keep=bool(self._finished or self._task.observations)
            )
        else:
            level = (self._level_db - max(self._context.room_db, _METER_FLOOR_DB)) / _METER_RANGE_DB
            view = replace(self._task.view(), level=round(min(1, max(0, level)), 2))
        return replace(view, id=self.id, pseudonym=self._context.visitor.pseudonym)

    def _advance(self) -> None:
        if self._task is not None and self._task.is_abandoned:
            self.stop("left")
        elif self._task is not None and self._task.is_over:
            self._end_task(self._task)
            if self._to_come:
                self._task = GUIDED_TASKS[self._to_come.popleft()](self._context)

    def _end_task(self, task: GuidedTask) -> None:
        task.close()
        if task.observations:
            self._finished.append(
                Finished(task.kind, task.language, task.text, task.observations, task.voice)
            )
        self._task = None

    def _save(self, now: Now) -> None:
        state_dir, visitor = self._context.settings.state_path, self._context.visitor
        try:
            save(state_dir, self.id, visitor, self._finished, now, self._microphone)
        except LaughlineError as error:
            self._failed_saves, self._next_save = self._failed_saves + 1, now.steady + _SAVE_EVERY_S
            if self._failed_saves == _SAVE_TRIES:
                log.error("a guided check could not be stored: %s", error)
                self.stop("not_saved")
            return
        self._is_saved = True
        if visitor.agreed_to_print:
            heard = [task.voice for task in self._finished if task.voice]
            self._print_news = refresh_print(state_dir, visitor.pseudonym, heard, now.wall, self.id)
