"""The register's patients: their details and their ratings."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import asdict, replace
from sqlalchemy import Connection, select

from laughline.data.codes import new_code
from laughline.data.errors import InputError
from laughline.data.patients import Patient, Rating, checked_patient, checked_rating, folded_code
from laughline_clinic.db.schema import patients, ratings
from laughline_clinic.db.staleness import mark_changed
from laughline_clinic.register.changes import LogEntry, Register, Row
from laughline_clinic.register.stays import devices_of

MAX_NEW_CODES = 10_000  # of 90,000
_NEW_ROW = {"withdrawn_at": 0, "stopped_at": 0, "former_codes": "[]"}


class Departure(NamedTuple):
    """A patient's leaving: a withdrawal, or a stop, which leaves what they gave."""

    at: int
    keeps_data: bool

    def covers(self, moment: float) -> bool:
        """Whether a row of this moment is refused."""
        return not self.keeps_data or moment > self.at


def departures(connection: Connection) -> dict[str, Departure]:
    """Return who has left, by code."""
    query = select(patients).where((patients.c.withdrawn_at > 0) | (patients.c.stopped_at > 0))
    return {
        row.code: Departure(row.withdrawn_at or row.stopped_at, keeps_data=not row.withdrawn_at)
        for row in connection.execute(query)
    }


def find_patient(connection: Connection, code: str) -> Patient | None:
    """Look a code up in any letter case. That of a patient who withdrew is refused."""
    row = _stored(connection, code)
    return _patient(row) if row else None


def require_patient(connection: Connection, code: str) -> Patient:
    if (patient := find_patient(connection, code)) is not None:
        return patient
    query = select(*patients.c["code", "former_codes"]).filter_by(withdrawn_at=0)
    for row in connection.execute(query.where(patients.c.former_codes != "[]")):
        if folded_code(code) in map(folded_code, msgspec.json.decode(row.former_codes)):
            raise InputError(f"the code {code} was corrected, and is now {row.code}")
    raise InputError(f"the register has no patient {code!r}; enrol them first")


def list_patients(connection: Connection) -> list[Patient]:
    query = select(*patients.c[Patient.__struct_fields__]).filter_by(withdrawn_at=0).order_by(patients.c.code)
    return [Patient(*row) for row in connection.execute(query)]


def read_ratings(connection: Connection, **where: str) -> dict[str, list[Rating]]:
    """Return every patient's ratings, or one `patient`'s, by code and then by day."""
    found = defaultdict(list)
    for row in connection.execute(select(ratings).filter_by(**where).order_by(*ratings.primary_key)):
        found[row.patient].append(
            Rating(date.fromisoformat(row.day), row.updrs, row.scale, row.part, row.state)
        )
    return found


def enrol(register: Register, code: str, **details: Any) -> Patient:
    """Add a patient, or correct one. A detail that is None stays, and an empty one is cleared."""
    before = _stored(register.connection, code)
    given = {name: None if value == "" else value for name, value in details.items() if value is not None}
    patient = checked_patient(replace(_patient(before) if before else Patient(code), **given))
    after = _row(patient, before)
    register.put_all(patients, [(before, after)])
    if register.record(_enrolment(before, after)):
        mark_changed(register.connection, devices_of(register.connection, patient.code), [patient.code])
    return patient


def issue_codes(register: Register, n: int) -> list[str]:
    """Enrol new patients, under codes that a walk-up kiosk can check."""
    taken, codes = set(register.connection.scalars(select(patients.c.code))), set[str]()
    if len(taken) + n > MAX_NEW_CODES:
        raise InputError(f"codes are issued up to a register of {MAX_NEW_CODES:,}")
    while len(codes) < n:
        codes |= {new_code()} - taken
    import_patients(register, [Patient(code) for code in sorted(codes)], {})
    return sorted(codes)


def rate(register: Register, code: str, rating: Rating) -> None:
    """Record a rating, in place of any of the same day and label."""
    code = require_patient(register.connection, code).code
    after = _rating_row(code, checked_rating(rating))
    before = register.stored(ratings, after)
    register.put_all(ratings, [(before, after)])
    register.record(_rated(code, rating, before, after))


def remove_rating(register: Register, code: str, rating: Rating) -> None:
    """Remove the rating that has this one's day and label."""
    code = require_patient(register.connection, code).code
    if (before := register.stored(ratings, _rating_row(code, rating))) is None:
        raise InputError(f"{code} has no {rating.label} score of {rating.day}")
    register.delete(ratings, **before)
    register.record(_rated(code, rating, before, None))


def import_patients(
    register: Register, listed: Sequence[Patient], scores: Mapping[str, list[Rating]]
) -> None:
    """Enrol or correct a spreadsheet's patients, as one change. What it leaves empty stays."""
    connection = register.connection
    known = {row["folded"]: dict(row) for row in connection.execute(select(patients)).mappings()}
    known_ratings = {
        _rating_key(dict(row)): dict(row) for row in connection.execute(select(ratings)).mappings()
    }
    patient_rows, rating_rows, entries = [], [], []
    for given in listed:
        before = _refusing_withdrawn(known.get(folded_code(given.code)))
        stated = {
            name: value for name, value in asdict(given).items() if value is not None and name != "code"
        }
        after = _row(replace(_patient(before), **stated) if before else given, before)
        if after != before:
            patient_rows.append((before, after))
            entries.append(_enrolment(before, after))
        for rating in scores.get(given.code, ()):
            new = _rating_row(after["code"], rating)
            if new != (old := known_ratings.get(_rating_key(new))):
                rating_rows.append((old, new))
                entries.append(_rated(after["code"], rating, old, new))
    register.put_all(patients, patient_rows)
    register.put_all(ratings, rating_rows)
    register.record(*entries)
    for before, after in patient_rows:
        if before and before["diagnosis"] != after["diagnosis"]:  # the only detail that flags rest on
            mark_changed(connection, devices_of(connection, after["code"]), [after["code"]])


def _stored(connection: Connection, code: str) -> Row | None:
    if not " ".join(code.split()).isprintable():
        return None
    row = connection.execute(select(patients).filter_by(folded=folded_code(code))).mappings().first()
    return _refusing_withdrawn(dict(row) if row else None)


def _refusing_withdrawn(row: Row | None) -> Row | None:
    if row and row["withdrawn_at"]:
        raise InputError(
            f"{row['code']} withdrew, and the code is closed; to take them back, enrol a new code"
        )
    return row


def _patient(row: Row) -> Patient:
    return Patient(*(row[name] for name in Patient.__struct_fields__))


def _row(patient: Patient, before: Row | None) -> Row:
    return (before or _NEW_ROW) | asdict(patient) | {"folded": folded_code(patient.code)}


def _enrolment(before: Row | None, after: Row) -> LogEntry:
    """Describe a change of details. A note's words stay out of the log, since they may name someone else."""
    old = before or dict.fromkeys(after)
    moved = [
        f"{name}: {old[name] or 'none'} → {after[name] or 'none'}"
        for name in ("birth_year", "sex", "diagnosis")
        if old[name] != after[name]
    ]
    if old["note"] != after["note"]:
        moved.append("the note")
    return LogEntry("corrected" if before else "enrolled", after["code"], detail="; ".join(moved))


def _rating_row(code: str, rating: Rating) -> Row:
    return {"patient": code, **rating._asdict(), "day": str(rating.day)}


def _rating_key(row: Row) -> tuple[str, ...]:
    return row["patient"], row["day"], row["scale"], row["part"], row["state"]


def _rated(code: str, rating: Rating, before: Row | None, after: Row | None) -> LogEntry:
    old, new = (f"{row['updrs']:g}" if row else "none" for row in (before, after))
    return LogEntry("rated", code, detail=f"{rating.label} of {rating.day}: {old} → {new}")
