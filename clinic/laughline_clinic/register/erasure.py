"""Deletes a visit, a person or a stay from the clinic's tables."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, delete, or_, select, update

from laughline.data.period import days_between
from laughline.data.tables import from_rows, to_row
from laughline.data.visits import Discard, TaskResult
from laughline_clinic.db.connection import put
from laughline_clinic.db.schema import (
    DEVICE_TABLES,
    audit,
    checks,
    discards,
    flags,
    overviews,
    study_events,
)
from laughline_clinic.db.staleness import PATIENT, mark_changed
from laughline_clinic.register.moving import unsettle_flags
from laughline_clinic.register.stays import Stay, Store

_UNDATED_TABLES = ("models", "discards")  # they say nothing of a home


def erase_visit(connection: Connection, store: Store, visit: str) -> None:
    """Delete a visit, and keep its discard. Its person's flags then stand only if they are found again."""
    own = {"store": store.id, "visit": visit}
    results = from_rows(
        TaskResult, connection.execute(select(*checks.c[TaskResult.__struct_fields__]).filter_by(**own))
    )
    if not results:
        return
    ids = [result.id for result in results]
    connection.execute(delete(study_events).filter_by(store=store.id).where(study_events.c.check_id.in_(ids)))
    connection.execute(delete(checks).filter_by(**own))
    put(connection, discards, store=store.id, **to_row(Discard.of(visit, results)))
    pseudonym = results[0].pseudonym or ""
    patient = store.stay_at(results[0].at).owner(pseudonym)
    if pseudonym:
        unsettle_flags(connection, store.device, patient, pseudonym, "")
    mark_changed(connection, [store.device], [patient])


def erase_people(connection: Connection, store: Store, stay: Stay, pseudonyms: Collection[str]) -> None:
    """Delete some people's rows of a stay, and the flags and log entries that name them."""
    for table in DEVICE_TABLES.values():
        if (whose := _person_column(table)) is not None:
            connection.execute(delete(table).where(_during(table, store, stay), whose.in_(pseudonyms)))
    for pseudonym in pseudonyms:
        naming = (flags.c.subject == pseudonym) | flags.c.reason.contains(pseudonym, autoescape=True)
        erase_flags(connection, naming & (flags.c.device == store.device))
        connection.execute(
            update(audit).filter_by(device=store.device, detail=f"person {pseudonym}").values(detail=None)
        )


def erase_room(connection: Connection, store: Store, stay: Stay) -> None:
    """Delete the rows of a stay that are no person's."""
    for table in DEVICE_TABLES.values():
        if table.name in _UNDATED_TABLES:
            continue
        rows = delete(table).where(_during(table, store, stay))
        if (whose := _person_column(table)) is not None:
            rows = rows.where(or_(whose.is_(None), whose == ""))
        connection.execute(rows)
    # What was flagged of the room before the stay was anyone's.
    is_past = ~flags.c.active & ~flags.c.stands & (flags.c.onset <= str(store.days_of(stay).last))
    erase_flags(connection, (flags.c.owner == store.device) & (flags.c.subject == "") & is_past)


def erase_span(connection: Connection, store: Store, times: range) -> int:
    """Delete everyone's rows of some Unix times, and return how many. Consents may be in force, so stay."""
    span = Stay(store.id, times.start, times.stop)
    return sum(
        connection.execute(delete(table).where(_during(table, store, span))).rowcount
        for table in DEVICE_TABLES.values()
        if table.name not in (*_UNDATED_TABLES, "consents")
    )


def erase_flags(connection: Connection, condition: ColumnElement[bool]) -> None:
    """Delete flags, and their reviewers' notes."""
    noted = audit.c.flag.in_(select(flags.c.id).where(condition))
    connection.execute(update(audit).where(noted).values(detail=None))
    connection.execute(delete(flags).where(condition))


def forget_overviews(connection: Connection, devices: Collection[str], codes: Collection[str]) -> None:
    """Delete what was worked out of some devices and patients, and have it worked out again."""
    names = [*devices, *(PATIENT + code for code in codes)]
    connection.execute(update(overviews).where(overviews.c.name.in_(names)).values(overview=None))
    mark_changed(connection, devices, codes)


def _person_column(table: Table) -> ColumnElement[Any] | None:
    return table.c.get("pseudonym", table.c.get("subject"))


def _during(table: Table, store: Store, stay: Stay) -> ColumnElement[bool]:
    if "day" in table.c:
        days = days_between(stay.since, stay.until, store.zone)
        is_during = table.c.day.between(str(days.first), str(days.last))
    else:
        is_during = table.c["hour" if "hour" in table.c else "at"].between(stay.since, stay.until - 1)
    return (table.c.store == store.id) & is_during
