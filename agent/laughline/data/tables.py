"""Records as the rows of SQL tables, alike on a device and at a clinic."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import starmap
from typing import Any, NamedTuple, TypeVar
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Struct

from laughline.data import records
from laughline.data.consent import Consent
from laughline.data.period import Period
from laughline.data.scores import ModelEvidence
from laughline.data.study import StudyEvent
from laughline.data.visits import Discard, TaskResult
from laughline.data.voices import VoicePrint

RecordT = TypeVar("RecordT", bound=Struct)


class TableLayout(NamedTuple):
    name: str
    key: tuple[str, ...]
    dated_by: str = ""  # the column that places a row in a period: `day`, or one of Unix seconds


_SERIES = ("day", "source", "microphone", "detector", "model", "kind", "subject")
TABLES: dict[type[Struct], TableLayout] = {
    records.Device: TableLayout("device", ()),
    records.Coverage: TableLayout("hours", ("hour", "reason", "microphone", "detector"), "hour"),
    records.EventCount: TableLayout("events", ("hour", "kind", "subject", "microphone", "detector"), "hour"),
    records.DailyStats: TableLayout("days", (*_SERIES, "measure"), "day"),
    records.Abstention: TableLayout("abstentions", (*_SERIES, "reason"), "day"),
    records.Replay: TableLayout("replays", ("day", "detector"), "day"),
    records.ReplayedFile: TableLayout("replayed_files", ("sha256",)),
    ModelEvidence: TableLayout("models", ("id",)),
    records.Person: TableLayout("people", ("pseudonym",)),
    VoicePrint: TableLayout("voices", ("pseudonym",)),
    TaskResult: TableLayout("checks", ("id",), "at"),
    StudyEvent: TableLayout("study_events", ("check_id", "number"), "at"),
    Consent: TableLayout("consents", ("pseudonym", "purpose", "at")),
    Discard: TableLayout("discards", ("visit",)),
    records.Withdrawal: TableLayout("withdrawals", ("pseudonym", "scope")),
}
_JSON_COLUMNS = {"histogram", "evaluation", "warnings", "cutoff_scope", "measures", "features"}


def period_limits(record: type[Struct], period: Period, zone: ZoneInfo) -> tuple[int, int] | tuple[str, str]:
    """Return the first value of a record's `dated_by` column that is in a period, and the last."""
    if TABLES[record].dated_by == "day":
        return period.first.isoformat(), period.last.isoformat()
    start, end = period.span(zone)
    return start, end - 1


def json_columns(record: type[Struct]) -> set[str]:
    return _JSON_COLUMNS.intersection(record.__struct_fields__)


def to_row(record: Struct) -> dict[str, Any]:
    row: dict[str, Any] = msgspec.to_builtins(record)
    return row | {name: msgspec.json.encode(row[name]).decode() for name in json_columns(type(record))}


def from_rows(record: type[RecordT], rows: Iterable[Sequence[Any]]) -> list[RecordT]:
    """Take rows in the order of the record's fields. A malformed one is left out, and holds up no other."""
    unchecked = list(starmap(_unchecked(record), rows))
    for name in json_columns(record):
        for row in unchecked:
            with suppress(msgspec.DecodeError, TypeError):
                setattr(row, name, msgspec.json.decode(getattr(row, name)))
    convert = partial(msgspec.convert, strict=False, from_attributes=True)
    with suppress(msgspec.ValidationError):
        return list(convert(unchecked, list[record]))  # type: ignore[valid-type]
    sound = []
    for row in unchecked:
        with suppress(msgspec.ValidationError):
            sound.append(convert(row, record))
    return sound


@cache
def _unchecked(record: type[Struct]) -> type[Struct]:
    """Return a record's type with unchecked fields, which is made several times faster than a dictionary."""
    return msgspec.defstruct(record.__name__, record.__struct_fields__, gc=False)
