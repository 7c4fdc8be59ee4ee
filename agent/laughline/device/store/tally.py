"""Aggregates in memory, waiting to be written. An event is folded in as it ends, and is then gone."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from msgspec.structs import replace

from laughline.data.records import (
    HOUR_S,
    Abstention,
    Coverage,
    DailyStats,
    EventCount,
    Reason,
    Replay,
    ReplayedFile,
    SeriesKey,
    key_fields,
)
from laughline.data.scores import ModelEvidence, Observation
from laughline.data.sounds import SCORE, SOUND_KINDS
from laughline.data.tables import TABLES

# Over a year of a disk that takes no writes, in about 10 MB. Past it, the oldest entries go.
_MAX_ENTRIES = 20_000

Aggregate = Coverage | EventCount | DailyStats | Abstention | Replay


@dataclass
class Tally:
    records: dict[tuple[object, ...], Any] = field(default_factory=dict)
    models: dict[str, ModelEvidence] = field(default_factory=dict)
    files: list[ReplayedFile] = field(default_factory=list)
    first_heard: float | None = None
    last_heard: float | None = None

    def add(self, record: Aggregate) -> None:
        key = type(record), *(getattr(record, name) for name in TABLES[type(record)].key)
        self.records[key] = self.records[key].merge(record) if key in self.records else record
        if len(self.records) > _MAX_ENTRIES:
            del self.records[next(iter(self.records))]

    def add_time(
        self,
        end: float,
        seconds: float,
        reason: Reason,
        microphone: str,
        detector: str,
        *,
        clock_trusted: bool,
    ) -> Coverage:
        """Book the `seconds` before `end`, split at each hour. Return an empty row of the last, to add to."""
        start = end - seconds
        self.first_heard, self.last_heard = min(start, self.first_heard or start), end
        while True:
            hour = max(0, int(start // HOUR_S)) * HOUR_S
            row = Coverage(hour, reason, microphone, detector, 0.0, clock_trusted=clock_trusted)
            self.add(replace(row, seconds=min(end, hour + HOUR_S) - start))
            if (start := hour + HOUR_S) >= end:
                return row

    def add_events(self, observations: Iterable[Observation], day: date, setup: SeriesKey) -> None:
        """Fold observations into the day's statistics. `setup` has their source, microphone and detector."""
        for observation in observations:
            key, score = replace(setup, kind=observation.kind, subject=observation.subject), observation.score
            for name, measure in SOUND_KINDS[observation.kind].measures.items():
                if (value := observation.measures.get(name)) is not None:
                    self.add(DailyStats.of(key, day, name, float(value), measure.edges))
            if score.model is None:
                continue
            self.models[score.model.id], key = score.model, replace(key, model=score.model.id)
            if score.value is None:
                self.add(Abstention(**key_fields(key), day=day, reason=str(score.abstained), n=1))
            else:
                self.add(DailyStats.of(key, day, SCORE.name, score.value, SCORE.edges))
