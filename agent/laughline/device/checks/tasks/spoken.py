"""What a reading and free talk share: one attempt at a time, through a speech meter."""

from typing import Generic, TypeVar

from laughline.data.scores import Observation
from laughline.device.checks.task import Context, GuidedTask, check_screener
from laughline.screening.speech import SpeakerMeter, scored

_MIN_OWN_S = 3  # above the room's peaks at the start, so that a radio is not taken for the person
_MAX_GAPS = 2  # a splice or two hardly moves the means of half a minute


class SpokenAttempt:
    def __init__(self) -> None:
        self.meter, self.gaps = SpeakerMeter(), 0
        self.seconds = self.own_s = 0.0

    def problem(self, speech: Observation) -> str | None:
        """Return why what was heard is not this person's usable speech, if it is not."""
        return speech.problem or ("noise" if self.own_s < _MIN_OWN_S else None)


AttemptT = TypeVar("AttemptT", bound=SpokenAttempt)


class SpokenTask(GuidedTask, Generic[AttemptT]):
    """Between attempts, it waits in the first of its `waiting_stages`."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.language = context.visitor.language
        self._attempt: AttemptT | None = None

    def skip_gap(self) -> None:
        if self._attempt is not None:
            self._attempt.gaps += 1
            if self._attempt.gaps > _MAX_GAPS:
                self._end_attempt("gap")

    def suspend(self) -> None:
        if self._attempt is not None:
            self._end_attempt()

    def _measure(self, attempt: AttemptT) -> None:
        speech = scored(attempt.meter.result(), check_screener("speech", self.context.settings.state_path))
        if (problem := attempt.problem(speech)) is None:
            self._keep(speech, attempt)
        self._end_attempt(problem)

    def _keep(self, speech: Observation, attempt: AttemptT) -> None:
        self.observations, self.is_over = [speech], True

    def _end_attempt(self, retry: str | None = None) -> None:
        self._attempt = None
        self.enter(self.waiting_stages[0], retry)
