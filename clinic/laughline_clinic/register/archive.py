"""Reads a clinic's rows, by device or by patient."""

from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import AbstractContextManager, nullcontext
from datetime import date
from functools import cache, cached_property, lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, Engine, Select, bindparam, func, select

from laughline.data.errors import InputError
from laughline.data.period import ALL_TIME, UNNAMED_ZONE, Period, local_day, zone_named
from laughline.data.records import Coverage, Withdrawal
from laughline.data.snapshot import DeviceSnapshot, Heartbeat
from laughline.data.tables import TABLES, from_rows, period_limits
from laughline_clinic.db import schema
from laughline_clinic.db.schema import REPORTED_TABLES, checks, consents, events, stores
from laughline_clinic.register.patients import departures
from laughline_clinic.register.placement import Part, parts_of
from laughline_clinic.register.stays import Store, contested, devices_of, read_expected, read_stores
from laughline_clinic.register.timeline import Dated, current_on, timeline

_KEPT_DEVICES = 4  # whose rows stay in memory: a patient has a few, and a kiosk has many patients


class Archive:
    """The register and the heartbeats are read once, so make a new one to see later changes."""

    def __init__(
        self,
        source: Engine | Connection,
        *devices: str,
        records: Collection[type[Struct]] = REPORTED_TABLES,
        period: Period = ALL_TIME,
    ) -> None:
        """Read the register, of all devices or of these. Only a `period`'s `records` are ever read."""
        self._source, self.engine, self._records, self._period = source, source.engine, records, period

        def only(table: Any) -> list[Any]:
            return [table.c.device.in_(devices)] if devices else []

        with self.connect() as connection:
            self.stores: dict[str, list[Store]] = {}
            for store in sorted(read_stores(connection, *only(stores)), key=lambda store: store.device):
                self.stores.setdefault(store.device, []).append(store)
            self.refusals = connection.execute(select(schema.refusals).where(*only(schema.refusals))).all()
            self.expected = read_expected(connection, *only(schema.expected))
            retired = connection.execute(select(schema.retirements).where(*only(schema.retirements)))
            self.retired = {row.device: date.fromisoformat(row.first_day) for row in retired}
            self._with_login = connection.scalars(
                select(schema.plans.c.device).where(*only(schema.plans))
            ).all()
            self.departures = departures(connection)
        self.withdrawn = {code for code, each in self.departures.items() if not each.keeps_data}
        self.refused: Counter[str] = Counter()  # messages, by their sender
        for row in self.refusals:
            self.refused[row.device] += row.n
        self.parts = lru_cache(_KEPT_DEVICES)(self._parts)
        self._by_patient = lru_cache(_KEPT_DEVICES)(self._split)

    def connect(self) -> AbstractContextManager[Connection]:
        return self._source.connect() if isinstance(self._source, Engine) else nullcontext(self._source)

    def names(self) -> list[str]:
        """Return the devices that have sent anything."""
        return list(self.stores)

    def known(self) -> list[str]:
        """Return those, and the devices that only have a patient, a login, a retirement or a copied card."""
        copies = [row.device for row in self.refusals if row.fault == "copied_card"]
        return sorted({*self.stores, *self.expected, *self.retired, *self._with_login, *copies})

    def in_use(self, name: str, now: float, last: date | None = None) -> bool:
        """Whether a device has sent anything, is not retired, and is not with a patient who has left."""
        if name not in self.stores:
            return False
        is_retired = self.retired.get(name, date.max) <= self._day(name, now, last)
        return not is_retired and self.current(name, now, last).stay.patient not in self.departures

    def contested(self, name: str) -> dict[int, str]:
        return contested(self.stores.get(name, []))

    def accepted(self, name: str) -> list[Store]:
        """Return a device's stores, but for those that may be another device's."""
        if name not in self.stores:
            raise InputError(f"the clinic's database has no device {name!r}; see `laughline clinic devices`")
        doubts = self.contested(name)
        return [store for store in self.stores[name] if store.id not in doubts]

    def timeline(self, name: str) -> list[Dated]:
        return timeline(self.stores.get(name, []))

    def current(self, name: str, now: float, last: date | None = None) -> Dated:
        """Return the stay that a device is in on its own today, or was in on `last` if that is earlier."""
        stays, day = timeline(self.accepted(name)), self._day(name, now, last)
        # A device whose clock is ahead of the clinic's may have begun a stay tomorrow.
        begun = [each.days.first for each in stays if last is None and not each.stay.since]
        return current_on(stays, max([day, *begun]))

    def patient_of(self, name: str, now: float) -> str:
        """Return the patient who has a device today or will have it next, unless they have withdrawn."""
        code = self.current(name, now).stay.patient if name in self.stores else ""
        if code and code not in self.withdrawn:
            return code
        return self.expected[name].patient if name in self.expected else ""

    def heartbeat(self, name: str) -> Heartbeat:
        return replace(self._last_heard(name).heartbeat, name=name)

    def zone(self, name: str) -> ZoneInfo:
        """Return a device's time zone. Until it has reported, it is taken to be in the clinic's."""
        return self._last_heard(name).zone if name in self.stores else zone_named(UNNAMED_ZONE)

    def by_file(self, name: str) -> bool:
        return self._last_heard(name).by_file

    def refused_from_strangers(self) -> int:
        return sum(n for name, n in self.refused.items() if name not in self.stores)

    def snapshots(self, name: str) -> list[DeviceSnapshot]:
        """Return each of a device's accepted stores, whole."""
        return [self._read(store) for store in self.accepted(name)]

    def parts_of(self, store: Store) -> list[Part]:
        """Return a store's stays, each with its rows."""
        return parts_of(store, self._read(store))

    def placed(self, name: str) -> list[DeviceSnapshot]:
        """Return a device's rows with their `patient`, which is empty where they have none."""
        return [each for own in self._by_patient(name).values() for each in own]

    def devices_of(self, patient: str) -> list[str]:
        with self.connect() as connection:
            return devices_of(connection, patient)

    def of_patient(self, patient: str) -> list[DeviceSnapshot]:
        names = [name for name in self.devices_of(patient) if name in self.stores]
        return [each for name in names for each in self._by_patient(name).get(patient, ())]

    def _last_heard(self, name: str) -> Store:
        return max(reversed(self.accepted(name)), key=lambda store: store.heartbeat.at)

    def _day(self, name: str, now: float, last: date | None) -> date:
        return min(local_day(now, self.zone(name)), last or date.max)

    def _read(self, store: Store) -> DeviceSnapshot:
        snapshot = DeviceSnapshot(
            heartbeat=replace(store.heartbeat, name=store.device), first_name=store.first_name
        )
        with self.connect() as connection:
            for record in self._records:
                values: dict[str, object] = {"store": store.id}
                values["first"], values["last"] = period_limits(record, self._period, store.zone)
                rows = connection.execute(_rows_query(record), values).all()
                getattr(snapshot, TABLES[record].name).extend(from_rows(record, rows))
        snapshot.withdrawals.extend(dict.fromkeys(self._withdrawals[store.id]))
        return snapshot

    @cached_property
    def _withdrawals(self) -> dict[int, list[Withdrawal]]:
        """By store, those that its device knows of."""
        table, by_store = schema.withdrawals, defaultdict(list)
        with self.connect() as connection:
            for row in connection.execute(
                select(table).where(table.c.effect != "clinic").order_by(table.c.at)
            ):
                by_store[row.store].append(Withdrawal(row.pseudonym, row.scope, row.at, row.effect == "none"))
        return by_store

    def _parts(self, name: str) -> list[Part]:
        return [part for store in self.accepted(name) for part in self.parts_of(store)]

    def _split(self, name: str) -> dict[str, list[DeviceSnapshot]]:
        split = defaultdict(list)
        for part in self.parts(name):
            for each in part.by_patient():
                is_whole_store = not each.patient and len(part.store.stays) == 1 and not part.stay.patient
                has_rows = len(each.rows()) > len(each.models) + len(each.discards)
                if each.patient not in self.withdrawn and (has_rows or is_whole_store):
                    split[each.patient].append(each)
        return split


@cache
def _rows_query(record: type[Struct]) -> Select[Any]:
    """Return the query of one `store`'s rows, from `first` to `last` if they are dated."""
    table = REPORTED_TABLES[record]
    of_store = table.c.store == bindparam("store")
    query = select(*table.c[record.__struct_fields__]).where(of_store).order_by(*table.primary_key)
    if not TABLES[record].dated_by:
        return query
    column = table.c[TABLES[record].dated_by]
    first: ColumnElement[Any] = bindparam("first", type_=column.type)
    if record is Coverage:  # an earlier hour shows that a gap at the period's start is a gap
        earlier = select(func.max(column)).where(of_store, column < first).correlate(None)
        first = func.coalesce(earlier.scalar_subquery(), first)
    return query.where(column.between(first, bindparam("last")))


def is_simulated(connection: Connection) -> bool:
    """Whether there are devices, and all of them are simulated."""
    query = select(stores.c.heartbeat.contains('"simulated":true')).distinct()
    return set(connection.scalars(query)) == {True}


def stores_holding(connection: Connection, pseudonym: str, *conditions: Any) -> list[Store]:
    """Return the stores that know a person, among those that meet some conditions."""
    among = select(stores.c.id).where(*conditions)
    holding = [
        select(table.c.store).where(column == pseudonym, table.c.store.in_(among))
        for table, column in (
            (checks, checks.c.pseudonym),
            (consents, consents.c.pseudonym),
            (events, events.c.subject),
            (schema.days, schema.days.c.subject),
        )
    ]
    ids = connection.scalars(holding[0].union(*holding[1:])).all()
    return read_stores(connection, stores.c.id.in_(ids))
