"""Reads a clinic's database, by device or by patient."""

from collections import Counter, defaultdict
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace as changed
from datetime import date
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, Engine, select

from laughline.analysis.findings import Findings, Request
from laughline.analysis.pools import Pool
from laughline.data.errors import InputError
from laughline.data.patients import Assignment
from laughline.data.period import ALL_TIME, UNNAMED_ZONE, local_day, zone_named
from laughline.data.records import Withdrawal
from laughline.data.snapshot import DeviceSnapshot, Heartbeat, joined, owner
from laughline.data.tables import from_rows
from laughline.data.visits import FILES_MICROPHONE
from laughline_clinic.db import schema
from laughline_clinic.db.schema import REPORTED_TABLES, checks, stores
from laughline_clinic.register.placement import Part, Store, held_stores, place, read_assignments

# The lists that a microphone heard, each with its field for a person.
_HEARD = {
    "hours": None,
    "checks": "pseudonym",
    "days": "subject",
    "abstentions": "subject",
    "events": "subject",
}
_KEPT_DEVICES = 4  # whose placed rows stay in memory: a patient has a few, and a kiosk has many patients


class Archive:
    """The register and the heartbeats are read once, so make a new one to see later changes."""

    def __init__(self, source: Engine | Connection, *devices: str) -> None:
        """Given `devices`, it knows of no other."""
        self._source, self.engine = source, source.engine
        self.refused: Counter[str] = Counter()  # messages, by their sender
        self.stores: dict[str, list[Store]] = {}
        self.links: dict[str, dict[str, str]] = defaultdict(dict)  # a device's patients, by pseudonym
        self.withdrawals: dict[str, dict[Withdrawal, None]] = defaultdict(dict)
        with self._connect() as connection:

            def rows(table: Any, *order: Any) -> Any:
                only = [table.c.device.in_(devices)] if devices else []
                return connection.execute(select(table).where(*only).order_by(*order))

            for row in rows(stores, stores.c.device, stores.c.id):
                beat = replace(msgspec.json.decode(row.heartbeat, type=Heartbeat), name=row.device)
                self.stores.setdefault(row.device, []).append(
                    Store(row.id, row.store_id, beat, row.by_file, row.confirmed)
                )
            for row in rows(schema.refusals):
                self.refused[row.device] += row.n
            for row in rows(schema.withdrawals, schema.withdrawals.c.at):
                self.withdrawals[row.device][Withdrawal(row.pseudonym, row.scope, row.at)] = None
            for row in rows(schema.links):
                self.links[row.device][row.pseudonym] = row.patient
            only = [schema.assignments.c.device.in_(devices)] if devices else []
            self._assignments = read_assignments(connection, *only)
            self._with_login = [row.device for row in rows(schema.plans)]
            self.withdrawn = withdrawn_patients(connection)
        self.parts = lru_cache(_KEPT_DEVICES)(self._parts)
        self._by_patient = lru_cache(_KEPT_DEVICES)(self._split)

    def _connect(self) -> AbstractContextManager[Connection]:
        return self._source.connect() if isinstance(self._source, Engine) else nullcontext(self._source)

    def names(self) -> list[str]:
        return list(self.stores)

    def in_use(self, now: float, last: date | None = None) -> list[str]:
        """Leave out the devices that are retired, and those whose patient withdrew."""
        current = (self.assignment(name, now, last) for name in self.stores)
        return [each.device for each in current if not each.is_retired and each.patient not in self.withdrawn]

    def held(self, name: str) -> dict[int, str]:
        return held_stores(self.stores.get(name, []))

    def accepted(self, name: str) -> list[Store]:
        if name not in self.stores:
            raise InputError(f"the clinic's database has no device {name!r}; see `laughline clinic devices`")
        held = self.held(name)
        return [store for store in self.stores[name] if store.id not in held]

    def heartbeat(self, name: str) -> Heartbeat:
        return max((store.heartbeat for store in self.accepted(name)), key=lambda beat: beat.at)

    def zone(self, name: str) -> ZoneInfo:
        """Until a device has reported, it is taken to be in the clinic's."""
        return zone_named(self.heartbeat(name).time_zone if name in self.stores else UNNAMED_ZONE)

    def by_file(self, name: str) -> bool:
        return all(store.by_file for store in self.accepted(name))

    def refused_from_strangers(self) -> int:
        return sum(n for name, n in self.refused.items() if name not in self.stores)

    def knows(self, pseudonym: str) -> bool:
        with self._connect() as connection:
            return bool(stores_holding(connection, pseudonym))

    def assignments(self, name: str) -> list[Assignment]:
        return self._assignments.get(name) or [Assignment(name, ALL_TIME)]

    def assignment(self, name: str, now: float, last: date | None = None) -> Assignment:
        """Return the one in force on the device's own today, or on `last` if that is earlier."""
        day = min(local_day(now, self.zone(name)), last or date.max)
        return next(each for each in self.assignments(name) if day <= each.period.last)

    def known(self) -> list[str]:
        """Add the devices that have a patient or a login, and have sent nothing yet."""
        return sorted({*self.stores, *self._assignments, *self._with_login})

    def snapshots(self, name: str) -> list[DeviceSnapshot]:
        """Return one for each store that a device has had, but for those that are held."""
        snapshots = []
        with self._connect() as connection:
            for store in self.accepted(name):
                snapshots.append(snapshot := DeviceSnapshot(heartbeat=store.heartbeat))
                for record, table in REPORTED_TABLES.items():
                    query = select(*table.c[record.__struct_fields__]).where(table.c.store == store.id)
                    if table is checks:  # a copied card repeats its original's
                        query = query.where(checks.c.id.not_in(_original_checks(store)))
                    rows = connection.execute(query.order_by(*table.primary_key)).all()
                    getattr(snapshot, table.name).extend(from_rows(record, rows))
        snapshots[-1].withdrawals.extend(self.withdrawals[name])
        return snapshots

    def _parts(self, name: str) -> list[Part]:
        return place(self.snapshots(name), self.assignments(name), self.links[name])

    def placed(self, name: str) -> list[DeviceSnapshot]:
        """Return a device's rows with their `patient`, which is empty where they have none."""
        if name not in self._assignments and not self.links[name]:
            return self.snapshots(name)
        return [each for own in self._by_patient(name).values() for each in own]

    def _split(self, name: str) -> dict[str, list[DeviceSnapshot]]:
        split = defaultdict(list)
        for each in (each for part in self.parts(name) for each in part.by_patient()):
            if each.patient in self.withdrawn:
                each = DeviceSnapshot(heartbeat=each.heartbeat, withdrawals=each.withdrawals)
            if len(each.rows()) > len(each.models):
                split[each.patient].append(each)
        return split

    def devices_of(self, patient: str) -> list[str]:
        with self._connect() as connection:
            return devices_of(connection, patient)

    def of_patient(self, patient: str) -> list[DeviceSnapshot]:
        names = [name for name in self.devices_of(patient) if name in self.stores]
        return [each for name in names for each in self._by_patient(name).get(patient, ())]

    def current(self, name: str, request: Request) -> list[Part]:
        assignment = self.assignment(name, request.now, request.last)
        return [part for part in self.parts(name) if part.assignment == assignment]

    def findings(self, name: str, request: Request, person: str | None = None) -> Findings:
        """A device is shown in one home at a time: the one that it was in on the period's last day."""
        parts = self.current(name, request)
        snapshot = joined([part.snapshot for part in parts])
        snapshot = snapshot if person is None else snapshot.of_person(person)
        # The cut at the assignment's end is no silence.
        beat = replace(snapshot.heartbeat, at=self.heartbeat(name).at)
        codes = {who: f"Patient {code}" for part in parts for who, code in part.patients.items() if code}
        return Findings(
            replace(snapshot, heartbeat=beat), changed(request, names=codes), by_file=self.by_file(name)
        )

    def patient_findings(
        self, patient: str, request: Request, home: Findings | None = None
    ) -> Findings | None:
        """Return None if nothing of theirs has arrived. If `home` holds just their rows, its trends serve."""
        if not (snapshots := self.of_patient(patient)):
            return None
        whole = replace(joined([_as_one_person(each) for each in snapshots]), patient=patient)
        request = changed(request, names={patient: f"Patient {patient}"})
        is_monitored = any(
            self.assignment(each.device, request.now, request.last).patient == patient for each in snapshots
        )
        found = Findings(whole, request, by_file=self.by_file(whole.device), is_monitored=is_monitored)
        if home is not None and home.last_finished == found.last_finished and _is_all_of(home, snapshots):
            found.trends = [
                each._replace(pool=_as_patients(each.pool, home.device, patient)) for each in home.trends
            ]
        return found


def is_simulated(connection: Connection) -> bool:
    """Whether every device is, and there is one."""
    query = select(stores.c.heartbeat.contains('"simulated":true')).distinct()
    return set(connection.scalars(query)) == {True}


def withdrawn_patients(connection: Connection) -> dict[str, int]:
    """Return when each withdrew, by their code."""
    query = select(*schema.patients.c["code", "withdrawn_at"]).where(schema.patients.c.withdrawn_at > 0)
    return dict(iter(connection.execute(query)))


def devices_of(connection: Connection, patient: str) -> list[str]:
    queries = [
        select(table.c.device).where(table.c.patient == patient)
        for table in (schema.assignments, schema.links)
    ]
    return sorted(connection.scalars(queries[0].union(queries[1])))


def stores_holding(connection: Connection, pseudonym: str) -> list[int]:
    checked = select(checks.c.store).filter_by(pseudonym=pseudonym)
    return list(connection.scalars(checked.union(select(schema.events.c.store).filter_by(subject=pseudonym))))


def _original_checks(store: Store) -> Any:
    originals = select(stores.c.id).where(stores.c.store_id == store.heartbeat.store, stores.c.id < store.id)
    earlier = checks.alias()
    return select(earlier.c.id).where(earlier.c.store.in_(originals))


def _as_one_person(snapshot: DeviceSnapshot) -> DeviceSnapshot:
    """A patient's pseudonyms become their code."""
    microphones = {row.microphone for name in _HEARD for row in getattr(snapshot, name)}
    own = {each: _microphone_of(snapshot.device, each) for each in microphones}
    lists = {}
    for name, person in _HEARD.items():
        rows = [replace(row, microphone=own[row.microphone]) for row in getattr(snapshot, name)]
        lists[name] = [
            replace(row, **{person: snapshot.patient}) if person and getattr(row, person) else row
            for row in rows
        ]
    return replace(snapshot, **lists)


def _as_patients(pool: Pool, device: str, code: str) -> Pool:
    return replace(pool, microphone=_microphone_of(device, pool.microphone), subject=pool.subject and code)


def _microphone_of(device: str, microphone: str) -> str:
    """Two devices' microphones are two, though alike in name."""
    return microphone if microphone in ("", FILES_MICROPHONE) else f"{microphone} of {device}"


def _is_all_of(home: Findings, snapshots: list[DeviceSnapshot]) -> bool:
    """Whether the snapshots are one store's, and have every row of the home and at most one person."""
    theirs, *others = snapshots
    people = {owner(row) for row in (*theirs.checks, *theirs.days, *theirs.events)} - {"", None}
    is_same = all(getattr(theirs, name) == getattr(home.history, name) for name in _HEARD)
    return is_same and theirs.device == home.device and not others and len(people) <= 1
