"""A minute of free talk, measured as `laughline speech --task talk` measures it."""

from laughline.audio import SAMPLE_RATE, Samples
from laughline.detect import SLOT_S
from laughline.device.checks.task import Context, GuidedTask, check_screener, stands_out
from laughline.device.checks.view import View
from laughline.features.speech.meter import SpeechMeter
from laughline.screening.speech import scored

TALK_S = 60
_MIN_OWN_S = 3  # above the room's peaks at the start, so that a radio is not taken for the person
_MAX_GAPS = 2  # a splice or two hardly moves the means of a minute


class _Talk:
    def __init__(self) -> None:
        self.meter, self.gaps = SpeechMeter(), 0
        self.seconds = self.own_s = 0.0


class TalkTask(GuidedTask):
    kind = "talk"
    waiting_stages = ("talk_ready",)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.language = context.visitor.language
        self._attempt: _Talk | None = None

    def act(self, action: str) -> None:
        match self.stage, action:
            case "talk_ready", "talk":
                self._attempt = _Talk()
                self.enter("talk")
            case "talk_ready", "skip_talk":
                self.is_over = True
            case "talk", "end_talk" if self._attempt:
                self._measure(self._attempt)

    def hear(self, samples: Samples, levels_db: list[float]) -> None:
        if (attempt := self._attempt) is None:
            return
        attempt.meter.push(samples)
        attempt.seconds += len(samples) / SAMPLE_RATE
        attempt.own_s += SLOT_S * sum(stands_out(level, self.context.room_peak_db) for level in levels_db)
        if attempt.seconds >= TALK_S:
            self._measure(attempt)

    def skip_gap(self) -> None:
        if self._attempt is not None:
            self._attempt.gaps += 1
            if self._attempt.gaps > _MAX_GAPS:
                self._end_attempt("gap")

    def suspend(self) -> None:
        if self._attempt is not None:
            self._end_attempt()

    def view(self) -> View:
        return self.showing(self._attempt.seconds, TALK_S) if self._attempt else self.showing()

    def _measure(self, attempt: _Talk) -> None:
        talk = scored(attempt.meter.result(), check_screener("speech", self.context.settings.state_path))
        problem = talk.problem or ("noise" if attempt.own_s < _MIN_OWN_S else None)
        if problem is None:
            self.observations, self.is_over = [talk], True
        self._end_attempt(problem)

    def _end_attempt(self, retry: str | None = None) -> None:
        self._attempt = None
        self.enter("talk_ready", retry)
