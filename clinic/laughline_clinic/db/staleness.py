"""Counts the changes to each device and patient, so that only their flags are worked out again."""

import hashlib
from collections.abc import Iterable

from sqlalchemy import Connection

from laughline_clinic.db.bulk import upsert_many
from laughline_clinic.db.connection import upsert
from laughline_clinic.db.schema import overviews

PATIENT = "patient/"  # before a code. No device's name holds a slash


def mark_changed(connection: Connection, devices: Iterable[str], patients: Iterable[str] = ()) -> None:
    statement = upsert(connection, overviews).on_conflict_do_update(
        index_elements=overviews.primary_key, set_={"changes": overviews.c.changes + 1}
    )
    names = {*devices, *(PATIENT + code for code in patients if code)}
    upsert_many(connection, statement, [{"name": name, "changes": 1} for name in sorted(names)])


def flag_id(owner: str, kind: str, subject: str, series: str) -> str:
    """Return an id that is the same for as long as the same thing is flagged."""
    return hashlib.sha256(f"{owner}\n{kind}/{subject}/{series}".encode()).hexdigest()[:12]
