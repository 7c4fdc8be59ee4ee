"""Deletes a visit, a person or a home's days from the clinic's tables."""

from collections.abc import Collection
from itertools import product
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Table, delete, or_, select, update

from laughline.data.period import Period, zone_named
from laughline_clinic.db.connection import put
from laughline_clinic.db.schema import (
    DEVICE_TABLES,
    audit,
    checks,
    discards,
    flags,
    links,
    overviews,
    stores,
    study_events,
)
from laughline_clinic.db.staleness import PATIENT, mark_changed
from laughline_clinic.register.archive import Archive
from laughline_clinic.register.copies import copies_of, unclaimed
from laughline_clinic.register.placement import Store


def erase_visit(connection: Connection, visit: str) -> None:
    own = select(checks.c.id).filter_by(visit=visit)
    connection.execute(delete(study_events).where(study_events.c.check_id.in_(own)))
    connection.execute(delete(checks).filter_by(visit=visit))
    put(connection, discards, visit=visit)


def erase_people(connection: Connection, pseudonyms: Collection[str], store_ids: Collection[int]) -> None:
    """On a copied card the same pseudonym may be someone else by now, so only what it repeats goes."""
    copy, repeated = stores.alias(), checks.alias()
    is_copy = copy.c.store_id.startswith(stores.c.store_id) & (copy.c.id > stores.c.id)
    on_copied_cards = select(checks.c.visit).where(
        checks.c.pseudonym.in_(pseudonyms), checks.c.store.in_(store_ids), checks.c.store == stores.c.id,
        is_copy, repeated.c.store == copy.c.id, repeated.c.id == checks.c.id,
    )  # fmt: skip
    for visit in set(connection.scalars(on_copied_cards)):
        erase_visit(connection, visit)
    for table in DEVICE_TABLES.values():
        if (whose := _whose(table)) is not None:
            connection.execute(delete(table).where(whose.in_(pseudonyms), table.c.store.in_(store_ids)))
    devices = select(stores.c.device).where(stores.c.id.in_(store_ids))
    for pseudonym in pseudonyms:
        naming = (flags.c.subject == pseudonym) | flags.c.reason.contains(pseudonym, autoescape=True)
        erase_flags(connection, naming & flags.c.device.in_(devices))
        naming = audit.c.device.in_(devices) & (audit.c.detail == f"person {pseudonym}")
        connection.execute(update(audit).where(naming).values(detail=None))


def erase_from_copies(connection: Connection, original: Store, pseudonym: str) -> set[str]:
    """Delete a person's everyday sounds from the days that a card's copies repeat. Return their devices.

    A withdrawal on a copy may be another home's doing, so it reaches no earlier store and no patient's days.
    """
    copies = [each for each in copies_of(connection, original) if each.store.id > original.id]
    tables = [table for table in DEVICE_TABLES.values() if "subject" in table.c]
    for device, store, shared in copies:
        for table, days in product(tables, unclaimed(connection, device, shared, "")):
            rows = delete(table).filter_by(store=store.id, subject=pseudonym)
            connection.execute(rows.where(_during(table, days, store)))
    return {each.device for each in copies}


def erase_home(connection: Connection, archive: Archive, name: str, code: str) -> set[str]:
    """Delete a patient's days on a device, and on the copies of its card. Return the copies' devices."""
    periods = [each.period for each in archive.assignments(name) if each.patient == code]
    own = archive.accepted(name) if name in archive.stores else []
    copied = [
        (copy.device, copy.store, days)
        for store, period in product(own, periods)
        for copy in copies_of(connection, store)
        for days in unclaimed(connection, copy.device, period.overlap(copy.shared), code)
    ]
    for device, store, period in (*product([name], own, periods), *copied):
        _erase_days(connection, store, period, spared=other_patients(device, code))
    for device, period in (*product([name], periods), *((device, days) for device, _, days in copied)):
        during = (flags.c.onset <= str(period.last)) & (flags.c.last_seen >= str(period.first))
        erase_flags(connection, (flags.c.owner == device) & during)
    return {device for device, _, _ in copied}


def other_patients(device: str, code: str) -> Select[Any]:
    """Select the pseudonyms of those on a device who are known to be another patient."""
    return select(links.c.pseudonym).where(links.c.device == device, links.c.patient.not_in(["", code]))


def erase_flags(connection: Connection, condition: ColumnElement[bool]) -> None:
    """A reviewer's notes go with them."""
    noted = audit.c.flag.in_(select(flags.c.id).where(condition))
    connection.execute(update(audit).where(noted).values(detail=None))
    connection.execute(delete(flags).where(condition))


def forget_verdicts(connection: Connection, devices: Collection[str], codes: Collection[str]) -> None:
    names = [*devices, *(PATIENT + code for code in codes)]
    connection.execute(update(overviews).where(overviews.c.name.in_(names)).values(overview=None))
    mark_changed(connection, devices, codes)


def _erase_days(connection: Connection, store: Store, period: Period, *, spared: Select[Any]) -> None:
    """The room goes with its patient, and so does anyone in it who is not `spared`."""
    for table in DEVICE_TABLES.values():
        if table.name != "models":  # which belong to no day
            rows = delete(table).filter_by(store=store.id).where(_during(table, period, store))
            if (whose := _whose(table)) is not None:
                rows = rows.where(or_(whose.is_(None), whose.not_in(spared)))
            connection.execute(rows)


def _whose(table: Table) -> ColumnElement[Any] | None:
    return table.c.get("pseudonym", table.c.get("subject"))


def _during(table: Table, period: Period, store: Store) -> ColumnElement[bool]:
    if "day" in table.c:
        return table.c.day.between(str(period.first), str(period.last))
    start, end = period.span(zone_named(store.heartbeat.time_zone))
    return table.c["hour" if "hour" in table.c else "at"].between(start, end - 1)
