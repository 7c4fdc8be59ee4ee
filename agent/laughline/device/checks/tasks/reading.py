"""A short passage read aloud, measured as `laughline speech` measures it."""

from laughline.audio import Samples
from laughline.data.scores import Observation
from laughline.data.speech import KIOSK_TEXT
from laughline.detect import SLOT_S
from laughline.device.checks.task import Context, stands_out
from laughline.device.checks.tasks.spoken import SpokenAttempt, SpokenTask

# The screen asks whether the reader has finished after this long, or after a pause. It listens on meanwhile.
READING_S = 75  # a passage takes about 30 s, and twice that for a slow reader
_EARLY_PAUSE_S, _PAUSE_S = 12, 5  # before the passage can have been read, and after
_GONE_S = 35  # a silence this long, with no answer, ends the reading
_LIMIT_S = 180  # for a room in which the sound never stops
_SHORTEST_PASSAGE_S = 16
_WORD_SLOTS = 5  # a shorter sound is a click
_MIN_SYLLABLES = 45  # the story has about 100 or more in each language, of which the unstressed are missed


class _Attempt(SpokenAttempt):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.enroller = context.enroller("speech")
        self._room_db, self._room_peak_db, self._loud_slots = context.room_db, context.room_peak_db, 0
        self._first_word_s: float | None = None
        self._last_word_s = 0.0

    @property
    def may_be_finished(self) -> bool:
        read_s = 0 if self._first_word_s is None else self._last_word_s - self._first_word_s
        pause_s = _PAUSE_S if read_s >= _SHORTEST_PASSAGE_S else _EARLY_PAUSE_S
        return self.seconds >= READING_S or self.seconds - self._last_word_s >= pause_s

    @property
    def is_finished(self) -> bool:
        return self.seconds >= _LIMIT_S or self.seconds - self._last_word_s >= _GONE_S

    def problem(self, reading: Observation) -> str | None:
        """Return why what was heard is not this person's reading of the story, if it is not."""
        if problem := super().problem(reading):
            return problem
        syllables = (reading.measures["speech_s"] or 0) * (reading.measures["speech_rate_hz"] or 0)
        return "too_short" if syllables < _MIN_SYLLABLES else None

    def hear(self, samples: Samples, levels_db: list[float]) -> None:
        self.meter.push(samples)
        if self.enroller is not None:
            self.enroller.push(samples)
        for level_db in levels_db:
            self.seconds += SLOT_S
            if stands_out(level_db, self._room_peak_db):
                self.own_s += SLOT_S
            self._loud_slots = self._loud_slots + 1 if stands_out(level_db, self._room_db) else 0
            if self._loud_slots >= _WORD_SLOTS:
                self._first_word_s, self._last_word_s = self._first_word_s or self.seconds, self.seconds


class ReadingTask(SpokenTask[_Attempt]):
    kind = "reading"
    text = KIOSK_TEXT
    waiting_stages = ("reading_ready",)

    def act(self, action: str) -> None:
        match self.stage, action:
            case "reading_ready", "read":
                self.notice_quieter_room()
                self._attempt = _Attempt(self.context)
                self.enter("reading")
            case "reading_ready", "skip_reading":
                self.is_over = True
            case "reading" | "reading_paused", "end_reading" if self._attempt:
                self._measure(self._attempt)

    def hear(self, samples: Samples, levels_db: list[float]) -> None:
        if self._attempt is not None:
            self._attempt.hear(samples, levels_db)
            self.enter("reading_paused" if self._attempt.may_be_finished else "reading")
            if self._attempt.is_finished:
                self._measure(self._attempt)

    def _keep(self, speech: Observation, attempt: _Attempt) -> None:
        super()._keep(speech, attempt)
        if attempt.enroller is not None:
            attempt.enroller.flush()
            self.voice = attempt.enroller.voice()
