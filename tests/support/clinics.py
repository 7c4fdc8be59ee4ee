"""A clinic's database, filled as a collector fills it."""

from datetime import timedelta

import msgspec
from msgspec.structs import replace

from laughline.data.period import local_day
from laughline.data.snapshot import gather
from laughline_clinic.intake.collector import take_messages
from laughline_clinic.register.patients import changing
from laughline_clinic.review.overviews import refresh
from laughline_clinic.review.queue import queue
from tests.support.homes import NOW, home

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


def assign(clinic, device, patient, first):
    with changing(clinic, "test") as register:
        register.enrol(patient)
        register.assign(device, patient, first)


def flags(clinic, now=NOW, **options):
    refresh(clinic, now)
    with clinic.connect() as connection:
        return queue(connection, local_day(now, home(1).zone), **options)
