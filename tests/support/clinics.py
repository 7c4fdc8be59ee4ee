"""A clinic's database, filled as a collector fills it."""

from datetime import timedelta

import msgspec
from msgspec.structs import replace

from laughline.data.period import DAY_S, local_day
from laughline.data.snapshot import DeviceSnapshot, Heartbeat, gather, joined
from laughline_clinic.intake.collector import take_messages
from laughline_clinic.register import assigning
from laughline_clinic.register.archive import Archive
from laughline_clinic.register.changes import changing
from laughline_clinic.register.linking import link
from laughline_clinic.register.patients import enrol
from laughline_clinic.review.overviews import refresh
from laughline_clinic.review.queue import queue
from tests.support.homes import NOW, REAL, check, home, hour

TODAY = local_day(NOW, home(1).zone)


def ago(days):
    return TODAY - timedelta(days)


def send(clinic, snapshot, *, now=NOW, **heartbeat):
    """Return the last receipt."""
    rows, beat = snapshot.rows(), replace(snapshot.heartbeat, **heartbeat)
    parts = [gather(beat, rows[i : i + 1500]) for i in range(0, len(rows) + 1, 1500)]
    receipts = take_messages(clinic, [(beat.name, msgspec.json.encode(part)) for part in parts], now=now)
    assert not any(receipt.refused for receipt in receipts)
    return receipts[-1]


def change(clinic, work, *arguments, yes=False, attended=False, **options):
    """Make one change to the register."""
    with changing(clinic, "test", agreed=yes, attended=attended) as register:
        return work(register, *arguments, **options)


def assign(clinic, device, patient, first, *people, yes=False):
    """Enrol a patient, give them a device, and link these people to them."""
    change(clinic, enrol, patient)
    said = change(clinic, assigning.assign, device, patient, first, yes=yes)
    for pseudonym in people:
        change(clinic, link, device, pseudonym, patient)
    return said


def flags(clinic, now=NOW, **options):
    refresh(clinic, now)
    with clinic.connect() as connection:
        return queue(connection, local_day(now, home(1).zone), **options)


def record_of(clinic, patient):
    return joined(Archive(clinic).of_patient(patient))


def visits(clinic, patient):
    return sorted(each.id for part in Archive(clinic).of_patient(patient) for each in part.checks)


def days_of(clinic, patient):
    """Return how many days ago each of a patient's days was, the earliest first."""
    days = {
        day
        for part in Archive(clinic).of_patient(patient)
        for day in replace(part, checks=[]).days_with_data()
    }
    return [(TODAY - day).days for day in sorted(days)]


def kinds(clinic):
    return [flag.kind for flag in flags(clinic)]


def did(who, days_ago, **fields):
    return check(f"{who}{days_ago}", NOW - days_ago * DAY_S - 600, pseudonym=who, **fields)


def stay(store, first, last, *checks, name="home-1", machine="one", **heartbeat):
    """Return a store that listened without a break, from `first` days ago to `last`."""
    hours = [
        hour(NOW - days * DAY_S - n * 3600, laughs=1)
        for days in range(first, last - 1, -1)
        for n in range(12, 0, -1)
    ]
    whole_days = [
        hour(row.hour + 12 * 3600, laughs=1) for row in hours if row.hour < NOW - last * DAY_S - DAY_S
    ]
    beat = Heartbeat(
        store=store,
        name=name,
        at=NOW - last * DAY_S,
        clock_trusted=True,
        time_zone="UTC",
        first_heard=hours[0].hour,
        reason="listening",
        has_laugh_model=False,
        machine=machine,
    )
    rows = sorted(hours + whole_days, key=lambda row: row.hour)
    return DeviceSnapshot(
        heartbeat=replace(beat, **heartbeat), hours=rows, checks=list(checks), models=[REAL]
    )
