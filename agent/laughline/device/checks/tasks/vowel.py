"""Three sustained vowels."""

import time
from collections import deque
from concurrent.futures import Future

from laughline.audio import Samples
from laughline.data.scores import Observation
from laughline.detect import SLOT_SAMPLES
from laughline.device.checks.take import COUNTDOWN_S, TAKE_S, TakeRecorder
from laughline.device.checks.task import Context, GuidedTask
from laughline.device.checks.view import View
from laughline.device.checks.vowel_worker import VowelWorker
from laughline.host.logs import log

TAKES = 3
_MEASURING_LIMIT_S = 60.0


class VowelTask(GuidedTask):
    """Measures each sound of a take as it ends. The first that is a vowel ends the take."""

    kind = "vowel"
    waiting_stages = ("vowel_ready",)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._worker: VowelWorker | None = None
        self._recorder: TakeRecorder | None = None
        self._pending: deque[Future[Observation | None]] = deque()
        self._problem = "silence"  # of this take's sounds so far
        self._deadline = 0.0

    def act(self, action: str) -> None:
        match self.stage, action:
            case "vowel_ready", "take":
                self._begin_take()
            case "vowel_ready", "end_vowels":
                self.is_over = True

    def hear(self, samples: Samples, levels_db: list[float]) -> None:
        if self._recorder is None or self._worker is None:
            return
        for slot, level_db in zip(samples.reshape(-1, SLOT_SAMPLES), levels_db, strict=True):
            if (sound := self._recorder.push(slot, level_db)) is not None:
                self._pending.append(self._worker.submit(sound))
                self._deadline = time.monotonic() + _MEASURING_LIMIT_S
            if self._recorder.is_finished:
                self._recorder = None
                self.enter("measuring")
                return
        self.enter("countdown" if self._recorder.countdown_s else "take")

    def tick(self) -> None:
        while self._pending and self._pending[0].done():
            self._collect(self._pending.popleft().result())
        if self._pending and time.monotonic() > self._deadline:
            self._collect(None)
        elif self.stage == "measuring" and not self._pending:
            self._end_take(self._problem)

    def skip_gap(self) -> None:
        if self.stage == "take":
            self._end_take("gap")

    def suspend(self) -> None:
        if self._recorder is not None:
            self._end_take()

    def close(self) -> None:
        if self._worker is not None:
            self._worker.close()
        self._worker = None

    def view(self) -> View:
        timing: tuple[float, float] = (0, 0)
        if self._recorder is not None:
            left_s = self._recorder.countdown_s
            timing = (COUNTDOWN_S - left_s, COUNTDOWN_S) if left_s else (self._recorder.recorded_s, TAKE_S)
        # Of the measures that a clinician reads first, noise takes this one soonest after CPPS.
        was_soft = bool(self.observations) and self.observations[-1].measures.get("hnr_db") is None
        return self.showing(*timing, count=len(self.observations), wanted=TAKES, was_soft=was_soft)

    def _begin_take(self) -> None:
        state_dir = self.context.settings.state_path
        keeps_inputs = "vowel" in self.context.visitor.study_tasks
        try:
            self._worker = self._worker or VowelWorker(state_dir, keeps_inputs=keeps_inputs)
        except OSError as error:
            log.error("cannot start the process that measures a vowel: %s", error.strerror)
            self._end_take("unmeasured")
            return
        self._recorder, self._problem = TakeRecorder(self.context.room_db), "silence"
        self.enter("countdown")

    def _collect(self, sound: Observation | None) -> None:
        if sound is None:
            log.error("the process that measures a vowel failed; the device may be short of memory")
            self.close()
            self._end_take("unmeasured")
        elif sound.problem is None:
            self.observations.append(sound)
            self.is_over = len(self.observations) == TAKES
            self._end_take()
        elif self._problem == "silence" or sound.problem not in ("silence", "noise"):
            self._problem = sound.problem  # the advice is for the attempt, and not for a breath beside it

    def _end_take(self, retry: str | None = None) -> None:
        self._recorder = None
        self._pending.clear()
        self.enter("vowel_ready", retry)
