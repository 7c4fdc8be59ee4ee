"""A few laughs: at the site's videos, or else posed."""

from typing import TYPE_CHECKING

from laughline.audio import SAMPLE_RATE, Samples
from laughline.data.scores import Observation
from laughline.device.checks.task import Context, GuidedTask
from laughline.device.checks.view import View
from laughline.features.settings import BANKS, CepstralSettings
from laughline.pipeline import Pipeline

if TYPE_CHECKING:  # with no voice print, the listener never loads this
    from laughline.detect.enrolment import Enroller

ASK_EVERY_S = 90  # whether the person is still there
ANSWER_S = 45


class LaughsTask(GuidedTask):
    """Gathers laughs. Nobody touches the screen while they laugh, so they may have left it to someone else.

    Laughs are kept only once the person has said that they are still there. In a home, posing needs no
    such answer, and a tap on Finish is one.
    """

    waiting_stages = ("laugh_ready",)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._kiosk = context.settings.kiosk
        self._pipeline: Pipeline | None = None  # its own, so that a person's laughs and the room's never meet
        self._enroller: Enroller | None = None
        self._unconfirmed: list[Observation] = []
        self._posed = self._is_ending = False
        self._seconds = self._untouched_s = 0.0

    def act(self, action: str) -> None:
        match self.stage, action:
            case "laugh_ready", "watch" | "pose":
                self._begin(posed=action == "pose")
            case "laughing", "pose" if not self._posed:  # no video would play
                self._begin(posed=True)
            case "laugh_ready", "end_laughs":
                self.is_over = True
            case "laughing", "end_laughs":
                self._flush()
                self._end(is_present=not self._kiosk.walk_up)
            case "still_there", "present":
                self.is_vouched_for = True
                self._confirm()

    def hear(self, samples: Samples, levels_db: list[float]) -> None:
        seconds = len(samples) / SAMPLE_RATE
        self._untouched_s += seconds
        if self.stage == "still_there":
            self.is_abandoned = self._untouched_s >= ANSWER_S
        elif self.stage == "laughing" and self._pipeline is not None:
            self._seconds += seconds
            self._unconfirmed += self._pipeline.push(samples)
            if self._enroller is not None:
                self._enroller.push(samples)
            self._end_if_due()

    def skip_gap(self) -> None:
        """Drop a laugh that the gap cut in two."""
        if self._pipeline is not None:
            self._pipeline.reset()

    suspend = skip_gap

    def view(self) -> View:
        timing = self._seconds, self._kiosk.laugh_seconds
        return self.showing(*timing, count=self._count, wanted=self._kiosk.laughs_wanted, posed=self._posed)

    @property
    def _count(self) -> int:
        return len(self.observations) + len(self._unconfirmed)

    def _begin(self, *, posed: bool) -> None:
        self._posed, self.kind = posed, "posed_laugh" if posed else "spontaneous_laugh"
        cepstral = [CepstralSettings(bank) for bank in BANKS] if self.context.visitor.study_tasks else []
        self._pipeline = self.context.pipeline.fork(cepstral)
        self._enroller = self.context.enroller("laugh")
        self.observations, self._unconfirmed, self.voice = [], [], None
        self._seconds = self._untouched_s = 0.0
        self.enter("laughing")

    def _end_if_due(self) -> None:
        is_present = self._posed and not self._kiosk.walk_up
        if is_present:  # so they are kept even if the check is cut short
            self.observations, self._unconfirmed = self.observations + self._unconfirmed, []
        if self._count >= self._kiosk.laughs_wanted:
            self.skip_gap()  # the next laugh may have begun
            self._end(is_present=is_present)
        elif self._seconds >= self._kiosk.laugh_seconds:
            self._flush()
            if self._count:
                self._end(is_present=is_present)
            else:
                self.enter("laugh_ready", "no_laughs")
        elif self._untouched_s >= ASK_EVERY_S and not is_present:
            self._flush()
            self._ask()

    def _flush(self) -> None:
        self._unconfirmed += self._pipeline.flush() if self._pipeline else []

    def _end(self, *, is_present: bool) -> None:
        self._is_ending = True
        if is_present or not self._unconfirmed:
            self._confirm()
        else:
            self._ask()

    def _ask(self) -> None:
        self._untouched_s = 0
        self.enter("still_there")

    def _confirm(self) -> None:
        self.observations += self._unconfirmed
        if self._enroller is not None:
            self._enroller.flush()
            self.voice = self._enroller.voice()
        self._unconfirmed, self._untouched_s, self.is_over = [], 0, self._is_ending
        self.enter("laughing")
