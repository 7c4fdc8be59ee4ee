"""Stays: each is one device's time in one home, and is one patient's or nobody's."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, select

from laughline.data.period import ALL_TIME, Period, local_day, zone_named
from laughline.data.snapshot import Heartbeat
from laughline_clinic.db.schema import expected, links, stays, stores

ENDLESS = ALL_TIME.span(ZoneInfo("UTC"))[1]
# The stores on each side of an erasure may touch, since clocks are set and hours are written late.
_OVERLAP_S = 600


class PersonLink(NamedTuple):
    patient: str  # empty for someone who is no patient
    is_confirmed: bool = True  # an earlier release guessed some


class Stay(Struct, frozen=True):
    """A whole store, or the part of one on either side of a move that was made without an erasure."""

    store: int
    since: int = 0
    until: int = ENDLESS
    patient: str = ""
    first_day: date | None = None  # that staff typed for it. None if it only followed the stay before
    ended_for: str = ""  # the patient whose assignment it would be, had staff not ended that
    links: dict[str, PersonLink] = {}  # by pseudonym

    def owner(self, pseudonym: str | None) -> str:
        """Return the patient whose row it is. The room's are the stay's, and a person's need a link."""
        if not pseudonym:
            return self.patient
        return self.links[pseudonym].patient if pseudonym in self.links else ""

    def people_of(self, patient: str) -> list[str]:
        return [pseudonym for pseudonym, link in self.links.items() if link.patient == patient]


class Store(Struct):
    """A device's database from one erasure to the next. It is one stay, unless staff have split it."""

    id: int  # the clinic's own key, which other tables call `store`
    device: str
    store_id: str  # what the device calls it
    by_file: bool
    heartbeat: Heartbeat
    confirmed: bool
    sender: str
    first_name: str
    first_contact: float
    began_at: float
    stays: list[Stay] = []

    @property
    def zone(self) -> ZoneInfo:
        return zone_named(self.heartbeat.time_zone)

    @property
    def is_unnamed(self) -> bool:
        """Whether it came on a stick with no name, and is filed under its id."""
        return self.by_file and self.device == self.heartbeat.store

    @property
    def is_new(self) -> bool:
        """Whether it is as the device began it: one stay, which has not been given to anyone."""
        return not any(stay.patient or stay.ended_for or stay.since for stay in self.stays)

    @property
    def patients(self) -> set[str]:
        """The patients who have a stay or a person in it."""
        linked = {link.patient for stay in self.stays for link in stay.links.values()}
        return (linked | {stay.patient for stay in self.stays}) - {""}

    def patients_of(self, pseudonym: str) -> set[str]:
        """Return the patients to whom a person is linked, in any of the stays."""
        return {stay.owner(pseudonym) for stay in self.stays} - {""}

    def stay_at(self, moment: float) -> Stay:
        return next(stay for stay in self.stays if moment < stay.until)

    def days_of(self, stay: Stay) -> Period:
        """Return a stay's first day, and the last on which it was heard from."""
        first, last = max(stay.since, self.began_at), min(stay.until - 1, self.heartbeat.at)
        return Period(local_day(first, self.zone), local_day(last, self.zone))

    def name_of(self, stay: Stay) -> str:
        """Return what staff call a stay: its store's id, and after a split its first day too."""
        return f"{self.store_id}@{local_day(stay.since, self.zone)}" if stay.since else self.store_id


class Expected(NamedTuple):
    """An assignment that has had no data yet."""

    patient: str
    first_day: date


def read_stores(connection: Connection, *conditions: Any, with_stays: bool = True) -> list[Store]:
    """Return the stores that meet some conditions, in the order of their first contact."""
    found = []
    query = select(stores).where(*conditions).order_by(stores.c.first_contact, stores.c.id)
    for row in connection.execute(query).mappings():
        heartbeat = msgspec.json.decode(row["heartbeat"], type=Heartbeat)
        found.append(Store(**{**row, "heartbeat": heartbeat, "confirmed": bool(row["confirmed"])}))
    if with_stays:
        add_stays(connection, found, *conditions)
    return found


def add_stays(connection: Connection, some: list[Store], *conditions: Any) -> None:
    """Give stores their stays. The conditions are those that the stores meet."""
    by_store = defaultdict(list)
    for stay in _read_stays(connection, select(stores.c.id).where(*conditions)):
        by_store[stay.store].append(stay)
    for store in some:
        store.stays = by_store[store.id]


def is_sent_by(sender: Any) -> Any:
    """Return the condition that a store is one for which a device may speak: its own, or one with no name."""
    return (stores.c.sender == sender) | (stores.c.device == sender) | (stores.c.device == stores.c.store_id)


def stores_of(connection: Connection, device: str) -> list[Store]:
    return read_stores(connection, stores.c.device == device)


def _read_stays(connection: Connection, store_ids: Any) -> list[Stay]:
    linked: dict[tuple[int, int], dict[str, PersonLink]] = defaultdict(dict)
    for row in connection.execute(select(links).where(links.c.store.in_(store_ids))):
        linked[row.store, row.since][row.pseudonym] = PersonLink(row.patient, row.confirmed)
    query = select(stays).where(stays.c.store.in_(store_ids)).order_by(stays.c.store, stays.c.since)
    rows = connection.execute(query).all()
    found = []
    for row, following in zip(rows, [*rows[1:], None], strict=False):
        until = following.since if following and following.store == row.store else ENDLESS
        first_day = row.first_day and date.fromisoformat(row.first_day)
        own = linked[row.store, row.since]
        found.append(Stay(row.store, row.since, until, row.patient, first_day, row.ended_for, own))
    return found


def read_expected(connection: Connection, *conditions: Any) -> dict[str, Expected]:
    """Return the assignments that wait for a stay, by device."""
    rows = connection.execute(select(expected).where(*conditions))
    return {row.device: Expected(row.patient, date.fromisoformat(row.first_day)) for row in rows}


def devices_of(connection: Connection, patient: str) -> list[str]:
    """Return the devices on which a patient has a stay or a link, or which they expect."""
    held = [
        select(stores.c.device).join(table, table.c.store == stores.c.id).where(table.c.patient == patient)
        for table in (stays, links)
    ]
    return sorted(connection.scalars(select(expected.c.device).filter_by(patient=patient).union(*held)))


def contested(device_stores: Sequence[Store]) -> dict[int, str]:
    """Return, by id, why each store that is nobody's may be of another device that uses the same name."""
    reasons: dict[int, str] = {}
    accepted: list[Store] = []
    for store in device_stores:
        is_settled = store.confirmed or any(stay.patient for stay in store.stays)
        if accepted and not is_settled and store.heartbeat.is_elsewhere(accepted[-1].heartbeat):
            reasons[store.id] = "another computer uses its name"
        elif not is_settled and any(ran_together(store, other) for other in accepted):
            reasons[store.id] = "two devices listened under its name at once"
        else:
            accepted.append(store)
    return reasons


def ran_together(one: Store, other: Store) -> bool:
    """Whether two stores were in use at once. Those of one computer never are, whatever its clock said."""
    if one.heartbeat.machine and one.heartbeat.machine == other.heartbeat.machine:
        return False
    overlap_s = min(one.heartbeat.at, other.heartbeat.at) - max(one.began_at, other.began_at)
    return overlap_s > (0 if one.heartbeat.is_elsewhere(other.heartbeat) else _OVERLAP_S)
