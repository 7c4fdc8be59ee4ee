"""A patient's treatment events, and the days on which their baselines start afresh."""

from datetime import date, timedelta

from sqlalchemy import Connection, select

from laughline.data.errors import InputError
from laughline.data.patients import MAX_TEXT
from laughline.data.period import ALL_TIME, today
from laughline.data.treatments import TREATMENT_KINDS, Treatment
from laughline.data.wording import day_name
from laughline_clinic.db.schema import treatments
from laughline_clinic.db.staleness import mark_changed
from laughline_clinic.register.changes import LogEntry, Register
from laughline_clinic.register.patients import require_patient
from laughline_clinic.register.stays import devices_of


def read_treatments(connection: Connection, code: str) -> list[Treatment]:
    query = select(treatments).filter_by(patient=code).order_by(*treatments.primary_key)
    return [
        Treatment(date.fromisoformat(row.day), row.kind, row.note, row.starts_baseline)
        for row in connection.execute(query)
    ]


def record_treatment(register: Register, code: str, treatment: Treatment, *, corrects: bool = False) -> str:
    """Record an event. Return what was done, in words.

    It is added to any of the same day and kind, unless it `corrects` that one.
    """
    code = require_patient(register.connection, code).code
    if treatment.kind not in TREATMENT_KINDS:
        raise InputError(f"an event's kind is one of {', '.join(TREATMENT_KINDS)}")
    if not ALL_TIME.first < treatment.day <= today() + timedelta(1):  # their time zone may be a day ahead
        raise InputError(f"{treatment.day} is not between 1970 and today")
    stored = register.stored(treatments, {"patient": code, "day": str(treatment.day), "kind": treatment.kind})
    if stored and not corrects:
        notes = dict.fromkeys(filter(None, [*stored["note"].split("; "), treatment.note]))
        starts_baseline = treatment.starts_baseline or stored["starts_baseline"]
        treatment = treatment._replace(note="; ".join(notes), starts_baseline=starts_baseline)
    if len(treatment.note) > MAX_TEXT or "\0" in treatment.note:
        raise InputError(f"a note is text of at most {MAX_TEXT:,} characters")
    register.put(treatments, **treatment._asdict() | {"patient": code, "day": str(treatment.day)})
    said = f"{treatment.label} on {day_name(treatment.day)}"
    if treatment.starts_baseline:
        said += ", which starts a new baseline"
    _record(register, code, "recorded an event", said)
    return f"Recorded for {code}: {said}."


def remove_treatment(register: Register, code: str, day: date, kind: str) -> str:
    code = require_patient(register.connection, code).code
    if (stored := register.stored(treatments, {"patient": code, "day": str(day), "kind": kind})) is None:
        raise InputError(f"{code} has no such event on {day}")
    register.delete(treatments, **stored)
    said = f"{TREATMENT_KINDS[kind]} on {day_name(day)}"
    _record(register, code, "removed an event", said)
    return f"Removed from {code}: {said}."


def _record(register: Register, code: str, action: str, detail: str) -> None:
    register.record(LogEntry(action, code, detail=detail))
    mark_changed(register.connection, devices_of(register.connection, code), [code])
