"""What a clinic's database gives to an export, from the command line or the web app."""

from collections.abc import Iterator
from typing import TextIO

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, Engine, select

from laughline.analysis.findings import Request
from laughline.data.period import ALL_TIME, Period
from laughline.data.records import Withdrawal
from laughline.data.scores import ModelEvidence
from laughline.data.snapshot import DeviceSnapshot
from laughline.data.tables import from_rows
from laughline.data.visits import Discard, TaskResult
from laughline.reports import tables
from laughline_clinic.db.schema import discards, patients, stores, withdrawals
from laughline_clinic.register.archive import Archive, stores_holding
from laughline_clinic.register.patients import list_patients, read_ratings
from laughline_clinic.register.stays import Store
from laughline_clinic.review.findings import patient_findings


def placed(
    archive: Archive, *, device: str | None = None, patient: str | None = None
) -> Iterator[DeviceSnapshot]:
    """Yield rows with their patient, a device at a time: a whole clinic's would not fit in memory."""
    if patient is not None:
        yield from archive.of_patient(patient)
        return
    for name in [device] if device else archive.names():
        yield from archive.placed(name)


def retractions(
    archive: Archive, *, device: str | None = None, patient: str | None = None
) -> Iterator[DeviceSnapshot]:
    """Yield snapshots that say what is gone: discarded visits, withdrawn homes, and corrected codes."""
    names = archive.devices_of(patient) if patient else [device] if device else archive.names()
    with archive.connect() as connection:
        query = select(*patients.c["code", "former_codes"]).where(patients.c.former_codes != "[]")
        former = {code: msgspec.json.decode(codes) for code, codes in connection.execute(query)}
        in_use, unseen = set(connection.scalars(select(patients.c.code))), set(archive.withdrawn)
        for store in (store for name in names for store in archive.stores.get(name, [])):
            beat = replace(store.heartbeat, name=store.device, first_heard=None)
            empty = DeviceSnapshot(heartbeat=beat, first_name=store.first_name, is_retraction=True)
            query = select(*discards.c[Discard.__struct_fields__]).filter_by(store=store.id)
            yield replace(empty, discards=from_rows(Discard, connection.execute(query)))
            codes = {code for stay in store.stays for code in (stay.patient, *map(stay.owner, stay.links))}
            for code in sorted(codes if patient is None else codes & {patient}):
                unused = [each for each in former.get(code, []) if each not in in_use]
                if code in archive.withdrawn:
                    gone = [Withdrawal("", "all", archive.departures[code].at)]
                    yield from (replace(empty, patient=each, withdrawals=gone) for each in (code, *unused))
                elif unused:
                    yield replace(empty, patient=code, former_codes=unused)
            if patient is None and codes & archive.withdrawn:
                yield replace(empty, withdrawals=_gone_with_home(archive, connection, store))
            unseen -= codes
        if unseen and archive.stores and device is None and patient is None:
            # They had lost their stays to someone else by then, so only their codes are left to retract.
            codes = {each for code in unseen for each in (code, *former.get(code, []))} - (in_use - unseen)
            yield DeviceSnapshot(heartbeat=beat, is_retraction=True, former_codes=sorted(codes))


def _gone_with_home(archive: Archive, connection: Connection, store: Store) -> list[Withdrawal]:
    """Return a withdrawal for each person whom the clinic no longer has, and one for the room."""
    rows = connection.execute(
        select(withdrawals).filter_by(store=store.id, scope="all").where(withdrawals.c.effect != "none")
    )
    gone = [
        Withdrawal(row.pseudonym, "all", row.at)
        for row in rows.all()
        if not stores_holding(connection, row.pseudonym, stores.c.device == store.device)
    ]
    left = [archive.departures[stay.patient].at for stay in store.stays if stay.patient in archive.withdrawn]
    if left:
        gone.append(Withdrawal("", "all", max(left)))
    return gone


def every_value(
    archive: Archive, *, device: str | None = None, patient: str | None = None
) -> Iterator[DeviceSnapshot]:
    """Yield what is gone, and then all that is there."""
    for each in retractions(archive, device=device, patient=patient):
        if each.rows() or each.former_codes:
            yield each
    for each in placed(archive, device=device, patient=patient):
        yield replace(each, discards=[])


def as_received(archive: Archive, *, device: str | None, person: str | None) -> Iterator[DeviceSnapshot]:
    """Yield each store whole, as its device sent it. Given a person, other people's rows are left out."""
    for name in [device] if device else archive.names():
        for snapshot in archive.snapshots(name):
            yield snapshot if person is None else snapshot.of_person(person)


def write_table(
    engine: Engine,
    table: str,
    request: Request,
    file: TextIO,
    *,
    device: str | None = None,
    patient: str | None = None,
) -> None:
    """Write the table of `days` or of `visits`."""
    period = Period(request.first or ALL_TIME.first, request.last or ALL_TIME.last)
    with engine.connect() as connection:
        listed = {each.code: each for each in list_patients(connection) if patient in (None, each.code)}
        if table == "visits":
            ratings = read_ratings(connection)
            archive = Archive(connection, records=(TaskResult, ModelEvidence), period=period)
            rows = (
                row
                for each in placed(archive, device=device, patient=patient)
                for row in tables.visit_rows(
                    each, period, listed.get(each.patient), ratings.get(each.patient, [])
                )
            )
            tables.write_table(tables.VISIT_COLUMNS, rows, file)
        else:
            archive = Archive(connection, period=period)
            everyone = ((each, patient_findings(archive, code, request)) for code, each in listed.items())
            rows = (row for each, found in everyone if found for row in tables.day_rows(each, found, period))
            tables.write_table(tables.DAY_COLUMNS, rows, file)
