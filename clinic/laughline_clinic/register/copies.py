"""Finds a home's days on the copies of its memory card, which report them again under other names."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import takewhile
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from laughline.data.period import ALL_TIME, Period, local_day, zone_named
from laughline_clinic.db.schema import hours, stores
from laughline_clinic.register.archive import Archive
from laughline_clinic.register.placement import Store


class Copy(NamedTuple):
    device: str
    store: Store
    shared: Period  # the days that it repeats of its original


def copies_of(connection: Connection, original: Store) -> list[Copy]:
    is_same_card = stores.c.store_id.startswith(original.heartbeat.store, autoescape=True)
    others = select(stores.c.id, stores.c.device).where(is_same_card, stores.c.id != original.id)
    return [
        Copy(name, store, Period(ALL_TIME.first, last))
        for key, name in connection.execute(others).all()
        if (last := _last_shared_day(connection, original, key))
        for store in Archive(connection, name).stores[name]
        if store.id == key
    ]


def before_its_own(connection: Connection, store: int, period: Period, zone: str) -> Period:
    """Once the original's rows are deleted, nothing is left to compare a copy's with.

    So of a period, its own days are taken to start with the first that the clinic holds of it.
    """
    start, end = period.span(zone_named(zone))
    query = select(func.min(hours.c.hour)).where(hours.c.store == store, hours.c.hour.between(start, end - 1))
    first = connection.scalar(query)
    return (
        period if first is None else Period(period.first, local_day(first, zone_named(zone)) - timedelta(1))
    )


def unclaimed(connection: Connection, name: str, period: Period, patient: str) -> Iterator[Period]:
    """Yield the parts of a period in which a device was with no other patient."""
    for each in Archive(connection, name).assignments(name):
        part = period.overlap(each.period)
        if each.patient in ("", patient) and part.length > 0:
            yield part


def _last_shared_day(connection: Connection, original: Store, copy: int) -> date | None:
    """Two cards' ledgers are the same up to the hour in which one was copied from the other."""
    one, other = _ledger(connection, original.id), _ledger(connection, copy)
    shared = list(takewhile(lambda hour: one[hour] == other[hour], sorted(one.keys() & other.keys())))
    return local_day(shared[-1], zone_named(original.heartbeat.time_zone)) if shared else None


def _ledger(connection: Connection, store: int) -> dict[int, set[tuple[Any, ...]]]:
    ledger = defaultdict(set)
    query = select(*hours.c["hour", "reason", "microphone", "seconds", "laughs"]).filter_by(store=store)
    for hour, *values in connection.execute(query):
        ledger[hour].add(tuple(values))
    return ledger
