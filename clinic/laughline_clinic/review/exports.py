"""What a clinic's database gives to an export, from the command line or the web app."""

from collections.abc import Iterator
from typing import TextIO

from msgspec.structs import replace

from laughline.analysis.findings import Request
from laughline.data.period import ALL_TIME, Period
from laughline.data.records import Withdrawal
from laughline.data.snapshot import DeviceSnapshot
from laughline.reports import tables
from laughline_clinic.register.archive import Archive
from laughline_clinic.register.patients import list_patients, ratings_of


def placed(
    archive: Archive, *, device: str | None = None, patient: str | None = None
) -> Iterator[DeviceSnapshot]:
    """Yield rows with their patient, a device at a time: a whole clinic's would not fit in memory."""
    if patient is not None:
        yield from archive.of_patient(patient)
        return
    for name in [device] if device else archive.names():
        yield from archive.placed(name)
        known = {*archive.links[name].values(), *(each.patient for each in archive.assignments(name))}
        for code in sorted(known & archive.withdrawn.keys()):
            beat = replace(archive.heartbeat(name), at=archive.withdrawn[code], has_laugh_model=True)
            yield DeviceSnapshot(
                heartbeat=beat, patient=code, withdrawals=[Withdrawal("", "all", int(beat.at))]
            )


def as_received(archive: Archive, *, device: str | None, person: str | None) -> Iterator[DeviceSnapshot]:
    """Yield each store whole, as its device sent it. Given a person, other people's rows are left out."""
    for name in [device] if device else archive.names():
        for snapshot in archive.snapshots(name):
            yield snapshot if person is None else snapshot.of_person(person)


def write_table(
    archive: Archive,
    table: str,
    request: Request,
    file: TextIO,
    *,
    device: str | None = None,
    patient: str | None = None,
) -> None:
    """`table` is `days` or `visits`."""
    period = Period(request.first or ALL_TIME.first, request.last or ALL_TIME.last)
    with archive.engine.connect() as connection:
        patients = {each.code: each for each in list_patients(connection) if patient in (None, each.code)}
        if table == "visits":
            rows = (
                row
                for each in placed(archive, device=device, patient=patient)
                for row in tables.visit_rows(
                    each, period, patients.get(each.patient), ratings_of(connection, each.patient)
                )
            )
            tables.write_table(tables.VISIT_COLUMNS, rows, file)
        else:
            everyone = ((each, archive.patient_findings(code, request)) for code, each in patients.items())
            rows = (row for each, found in everyone if found for row in tables.day_rows(each, found, period))
            tables.write_table(tables.DAY_COLUMNS, rows, file)
