"""What `monitor` shows. It is gathered only while someone is looking, and is never stored or logged."""

from collections import deque
from collections.abc import Callable
from time import monotonic

from msgspec import Struct

from laughline.audio import Samples
from laughline.audio.microphone import Microphone
from laughline.detect.detector import Decision
from laughline.detect.levels import levels_db
from laughline.device.listener.health import SignalHealth
from laughline.pipeline import Pipeline

_ATTENTION_S = 2.0


class MonitorReading(Struct, frozen=True):
    level_db: float | None  # the loudest since the last reading
    floor_db: float
    threshold: float
    decisions: list[Decision]
    detail: str = ""  # why nothing can be heard
    microphone: str = ""
    address: str = ""  # of its sound card
    is_gated: bool = False


class LevelMonitor:
    def __init__(self, pipeline: Pipeline, seconds: Callable[[], float] = monotonic) -> None:
        self._seconds = seconds
        self._pipeline, pipeline.on_decision = pipeline, self._note
        self._level_db: float | None = None
        self._decisions: deque[Decision] = deque(maxlen=16)
        self._until = float("-inf")

    @property
    def is_watched(self) -> bool:
        return self._seconds() <= self._until

    def hear(self, samples: Samples) -> None:
        if not self.is_watched:
            self._level_db = None
            self._decisions.clear()
        elif len(levels := levels_db(samples)):
            self._level_db = max(float(levels.max()), self._level_db or float("-inf"))

    def _note(self, decision: Decision) -> None:
        if self.is_watched:
            self._decisions.append(decision)

    def reading(self, microphone: Microphone, health: SignalHealth, detail: str) -> MonitorReading:
        floor_db, threshold = self._pipeline.detector.floor_db, self._pipeline.detector.model.card.threshold
        source = microphone.name, microphone.address, health.gate.is_gated
        seen = MonitorReading(self._level_db, floor_db, threshold, list(self._decisions), detail, *source)
        self._level_db, self._until = None, self._seconds() + _ATTENTION_S
        self._decisions.clear()
        return seen
