"""Books the listener's time, and what it heard in that time, in the tally that waits to be written."""

from msgspec.structs import replace

from laughline.data.period import local_day
from laughline.data.records import Coverage, EventCount, Reason, SeriesKey
from laughline.data.scores import Observation
from laughline.data.voices import MISMATCH
from laughline.device.clock import Now
from laughline.device.listener.writer import Writer
from laughline.host.settings import Settings
from laughline.pipeline import Pipeline


class Bookkeeper:
    def __init__(self, settings: Settings, writer: Writer, pipeline: Pipeline) -> None:
        self._zone, self._writer, self._pipeline = settings.zone, writer, pipeline
        self._broadcast_s = pipeline.detector.broadcast_seconds
        self._evidence_booked: tuple[int, str] | None = None

    def add_time(
        self, now: Now, seconds: float, reason: Reason, microphone: str, *, ago_s: float = 0
    ) -> None:
        """Book the `seconds` that ended `ago_s` before now."""
        tally, row = self._writer.tally, self._book_time(now, seconds, reason, microphone, ago_s)
        if reason == "overrun":
            tally.add(replace(row, overruns=1))
        earlier_s, self._broadcast_s = self._broadcast_s, self._pipeline.detector.broadcast_seconds
        if reason != "listening":
            return
        if self._broadcast_s > earlier_s:
            self._add_count(row, "broadcast", "", 0, self._broadcast_s - earlier_s)
        self._add_listened_for(row, seconds)

    def correct(self, rows: list[Coverage]) -> None:
        """Move seconds from one reason to another. Those that leave a reason are negative."""
        for row in rows:
            self._writer.tally.add(row)
            if row.reason == "listening":
                self._add_listened_for(row, row.seconds)

    def add_events(self, now: Now, observations: list[Observation], microphone: str) -> None:
        tally, row = self._writer.tally, self._book_time(now, 0, "listening", microphone)
        for each in observations:
            if each.subject:
                spoken_s = each.end - each.start if each.kind == "speech" else 0
                self._add_count(row, each.kind, each.subject, 1, spoken_s)
            else:
                tally.add(replace(row, laughs=1))
            detector = self._pipeline.series_name(each.subject)
            setup = SeriesKey(source="microphone", microphone=microphone, detector=detector)
            tally.add_events([each], local_day(now.wall, self._zone), setup)

    def _add_listened_for(self, row: Coverage, seconds: float) -> None:
        """Book listening time for each resident: their laugh rate's denominator.

        A speech row of zero says that talk was listened for, and none was heard.
        """
        if (residents := self._pipeline.residents) is None:
            return
        model = residents.encoder.model
        # A report says how often a print errs. Once an hour will do, and spares the SD card.
        if self._evidence_booked != (booked := (row.hour, model.id)):
            self._writer.tally.models[model.id], self._evidence_booked = model.evidence, booked
        for subject in residents.laughing:
            self._add_count(row, "laugh", subject, 0, seconds)
        for subject in residents.talking:
            self._add_count(row, "speech", subject, 0, 0)
        for each in self._pipeline.prints:
            if each.mismatched or each.model != model.id:
                self._add_count(row, MISMATCH, each.pseudonym, 0, seconds)

    def _add_count(self, row: Coverage, kind: str, subject: str, n: int, seconds: float) -> None:
        detector = self._pipeline.series_name(subject)
        self._writer.tally.add(EventCount(row.hour, kind, subject, row.microphone, detector, n, seconds))

    def _book_time(
        self, now: Now, seconds: float, reason: Reason, microphone: str, ago_s: float = 0
    ) -> Coverage:
        names = microphone, self._pipeline.series_name()
        tally = self._writer.tally
        return tally.add_time(now.wall - ago_s, seconds, reason, *names, clock_trusted=now.trusted)
