"""A study's dated recordings, as the guided checks that they would have been."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import get_args

from msgspec.structs import replace

from laughline.data.period import ALL_TIME, UNNAMED_ZONE, midnight, today, zone_named
from laughline.data.records import HOUR_S
from laughline.data.scores import Observation
from laughline.data.visits import FILES_MICROPHONE, Medication, Visit
from laughline.data.wording import MEDICATION
from laughline.spreadsheets.dates import read_dates
from laughline.spreadsheets.reading import Table
from laughline_export.screening.measurement import Measured

_STATES: dict[str, Medication] = {
    **{MEDICATION[code]: code for code in get_args(Medication)},
    **{code: code for code in get_args(Medication)},
    "1-3 h": "1_to_3h",
    "3-6 h": "3_to_6h",
}
_NOON_S = 12 * HOUR_S  # which is the same day in every time zone that a reader is likely to be in


def read_states(table: Table) -> dict[int, Medication | None]:
    """Return each row's medication state, by the row's number."""
    return dict(zip(table.rows, table.choices("medication", _STATES, optional=True), strict=True))


def read_days(table: Table) -> tuple[dict[int, date], list[str]]:
    """Return each row's date by the row's number, and any note on how the dates were read."""
    days, notes = read_dates(table, "date")
    faults = [day is None or not ALL_TIME.first < day <= today() for day in days]
    table.refuse("date", table.text("date", optional=True), faults, "must be the day of the recording")
    return {row: day for row, day in zip(table.rows, days, strict=True) if day}, notes


def past_visits(
    measured: Sequence[Measured], days: dict[int, date], states: dict[int, Medication | None]
) -> list[Visit]:
    """Return a visit for each person, day and medication state that has a usable recording.

    Its `code` is the subject. A result's id is the same at each run with the same rows.
    """
    tasks: dict[tuple[str, date, Medication | None], dict[tuple[str, str, str], list[Measured]]] = {}
    distinct = {each.recording.identity: each for each in measured}  # a file that is listed twice counts once
    for each in distinct.values():
        if _usable([each]):
            listed = each.recording
            occasion = listed.subject, days[listed.row], states[listed.row]
            spoken = _task(each), listed.language or "", each.row["text"] or ""
            tasks.setdefault(occasion, defaultdict(list))[spoken].append(each)
    visits = []
    for (subject, day, state), by_task in tasks.items():
        visit = Visit(
            id=_short_hash(subject.casefold(), day, state),
            pseudonym=None,
            code=subject,
            at=midnight(day, zone_named(UNNAMED_ZONE)) + _NOON_S,
            clock_trusted=True,
            microphone=FILES_MICROPHONE,
            medication=state,
        )
        for (task, language, text), recordings in by_task.items():
            result = visit.add(task, _usable(recordings), language=language, text=text)
            files = sorted(each.recording.identity for each in recordings)
            visit.results[-1] = replace(result, id=_short_hash(visit.id, task, language, text, *files))
        visits.append(visit)
    return visits


def _usable(recordings: Sequence[Measured]) -> list[Observation]:
    return [heard for each in recordings for heard in each.observations if heard.problem is None]


def _task(measured: Measured) -> str:
    if measured.kind == "laugh":
        return f"{measured.recording.elicitation or 'posed'}_laugh"
    return (measured.recording.task or "reading") if measured.kind == "speech" else measured.kind


def _short_hash(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
