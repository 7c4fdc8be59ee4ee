"""Corrects a mistyped study code, wherever it stands."""

import msgspec
from sqlalchemy import select, update

from laughline.data.errors import InputError
from laughline.data.patients import Patient, checked_patient, folded_code
from laughline_clinic.db.schema import audit, expected, flags, links, patients, ratings, stays, treatments
from laughline_clinic.db.staleness import PATIENT, flag_id, mark_changed
from laughline_clinic.register.changes import LogEntry, Register, recode_changes
from laughline_clinic.register.patients import find_patient, require_patient
from laughline_clinic.register.stays import devices_of


def recode(register: Register, code: str, new_code: str) -> str:
    """Give a patient another code, and return it. The old one is kept, so that FHIR can retract it."""
    connection = register.connection
    old, new = require_patient(connection, code).code, checked_patient(Patient(new_code)).code
    if new == old:
        return new
    if folded_code(new) != folded_code(old) and find_patient(connection, new):
        raise InputError(f"{new} is in the register already")
    stored = connection.execute(select(patients.c.former_codes).filter_by(code=old)).scalar_one()
    former = sorted({*msgspec.json.decode(stored), old} - {new})
    values = {"code": new, "folded": folded_code(new), "former_codes": msgspec.json.encode(former).decode()}
    connection.execute(update(patients).filter_by(code=old).values(values))
    for table in (ratings, treatments, stays, links, expected, audit, flags):
        connection.execute(update(table).filter_by(patient=old).values(patient=new))
    connection.execute(update(stays).filter_by(ended_for=old).values(ended_for=new))
    _move_flags(register, old, new)
    recode_changes(connection, old, new)
    register.record(LogEntry("corrected", new, detail=f"code: {old} → {new}"), codes=(old, new))
    mark_changed(connection, devices_of(connection, new), [old, new])
    return new


def _move_flags(register: Register, old: str, new: str) -> None:
    """Keep each flag's review and notes. Its id is made from its patient's code."""
    connection = register.connection
    for row in connection.execute(select(flags).filter_by(owner=PATIENT + old)).all():
        subject, series, key = new if row.subject == old else row.subject, None, row.id
        if row.series is not None:  # format 2 did not keep it
            series = f"/{row.series}/".replace(f"/{old}/", f"/{new}/")[1:-1]
            key = flag_id(PATIENT + new, row.kind, subject, series)
        values = {"id": key, "owner": PATIENT + new, "subject": subject, "series": series}
        connection.execute(update(flags).filter_by(id=row.id).values(values))
        connection.execute(update(audit).filter_by(flag=row.id).values(flag=key))
