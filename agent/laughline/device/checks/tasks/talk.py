"""A minute of free talk, measured as `laughline speech --task talk` measures it."""

from laughline.audio import SAMPLE_RATE, Samples
from laughline.detect import SLOT_S
from laughline.device.checks.task import stands_out
from laughline.device.checks.tasks.spoken import SpokenAttempt, SpokenTask
from laughline.device.checks.view import View

TALK_S = 60


class TalkTask(SpokenTask[SpokenAttempt]):
    kind = "talk"
    waiting_stages = ("talk_ready",)

    def act(self, action: str) -> None:
        match self.stage, action:
            case "talk_ready", "talk":
                self.notice_quieter_room()
                self._attempt = SpokenAttempt()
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

    def view(self) -> View:
        return self.showing(self._attempt.seconds, TALK_S) if self._attempt else self.showing()
