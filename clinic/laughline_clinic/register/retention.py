"""The clinic's retention limit: erases what is older, and says from which day rows are still taken."""

from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from laughline.data.period import DAY_S, UNNAMED_ZONE, local_day, midnight, zone_named
from laughline_clinic.db import audit as log
from laughline_clinic.db.schema import (
    audit,
    changes,
    checks,
    expected,
    flags,
    patients,
    ratings,
    retention,
    treatments,
)
from laughline_clinic.register.erasure import erase_flags, erase_span, forget_overviews
from laughline_clinic.register.stays import Store, read_stores

_MAX_STEP_S = 7 * DAY_S  # so that a clock that leaps ahead cannot erase everything in one night
_FIRST_TRUE_TIME = int(datetime(2020, 1, 1, tzinfo=UTC).timestamp())


class Expired(NamedTuple):
    first_day: date  # that is kept
    rows: int


def first_kept_day(connection: Connection) -> date | None:
    day = connection.scalar(select(retention.c.first_day))
    return date.fromisoformat(day) if day else None


def expired_span(store: Store, first_day: date) -> range:
    """Return the Unix times of a store's expired rows.

    Those of a clock that was never set are taken to be as old as the store's first contact.
    """
    end = midnight(first_day, store.zone)
    return range(0 if store.first_contact < end else min(_FIRST_TRUE_TIME, end), end)


def enforce_retention(connection: Connection, days: int | None, now: float) -> Expired | None:
    """Erase what is older than the limit, if there is one."""
    last = connection.scalar(select(retention.c.enforced_at))
    connection.execute(delete(retention))
    if days is None:
        return None
    believed = int(now if last is None else min(now, last + _MAX_STEP_S))
    first_day = local_day(believed, zone_named(UNNAMED_ZONE)) - timedelta(days)
    connection.execute(insert(retention).values(first_day=str(first_day), enforced_at=believed))
    erased, stores = 0, read_stores(connection)
    for store in stores:
        if n := erase_span(connection, store, expired_span(store, first_day)):
            forget_overviews(connection, [store.device], store.patients)
            erased += n
    for table in (ratings, treatments):
        old = delete(table).where(table.c.day < str(first_day)).returning(table.c.patient)
        forget_overviews(connection, [], codes := connection.scalars(old).all())
        erased += len(codes)
    erase_flags(connection, ~flags.c.active & (flags.c.last_seen < str(first_day)))
    if erased:
        log.record(connection, "the retention limit", "erased", detail=f"all from before {first_day}")
    start = midnight(first_day, zone_named(UNNAMED_ZONE))
    _erase_log(connection, start)
    _erase_details(connection, stores, start)
    return Expired(first_day, erased)


def _erase_log(connection: Connection, start: int) -> None:
    """Erase old entries, and what would undo their changes. Both hold scores and notes."""
    old_changes = select(audit.c.change).where(audit.c.at < start)
    connection.execute(update(changes).where(changes.c.id.in_(old_changes)).values(undo=None))
    connection.execute(delete(audit).where(audit.c.at < start))


def _erase_details(connection: Connection, stores: list[Store], start: int) -> None:
    """Leave only the code of each patient of whom there is nothing newer."""
    visitors = set(connection.scalars(select(checks.c.pseudonym).distinct()))
    in_use = {
        stay.owner(pseudonym)
        for store in stores
        for stay in store.stays
        if min(stay.until, store.heartbeat.at) >= start
        for pseudonym in ("", *(visitors & stay.links.keys()))
    }
    for table in (ratings, treatments, expected):
        in_use.update(connection.scalars(select(table.c.patient).distinct()))
    in_use.update(connection.scalars(select(audit.c.patient).where(~audit.c.action.startswith("saw "))))
    blank = dict.fromkeys(["birth_year", "sex", "diagnosis", "note"])
    for code in set(connection.scalars(select(patients.c.code))) - in_use:
        connection.execute(update(patients).filter_by(code=code).values(blank))
