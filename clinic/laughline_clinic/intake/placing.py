"""The two things that an arrival settles by itself: an assignment that waited for it, and an issued code."""

from datetime import timedelta

from msgspec.structs import replace
from sqlalchemy import Connection, insert

from laughline.data.codes import is_issued
from laughline.data.period import local_day, midnight
from laughline.data.snapshot import DeviceSnapshot
from laughline_clinic.db.schema import expected, links
from laughline_clinic.register.changes import Register
from laughline_clinic.register.erasure import erase_people
from laughline_clinic.register.moving import given, save_stays
from laughline_clinic.register.patients import Departure, enrol
from laughline_clinic.register.stays import Expected, PersonLink, Store, stores_of
from laughline_clinic.register.withdrawal import record_withdrawal


def give_expected(connection: Connection, store: Store, waiting: Expected, *, is_just_begun: bool) -> None:
    """Give a stay that is nobody's to the patient who waits for one, once it is known to be theirs.

    A stay is theirs in three cases: it is the device's first; it first reports when they get the device; or
    it has run through their first day. Until that day is over, an older stay may yet be erased.
    """
    heard_on = local_day(store.heartbeat.at, store.zone)
    is_first_of_device = is_just_begun and not store.by_file and len(stores_of(connection, store.device)) == 1
    is_next = is_just_begun and heard_on >= waiting.first_day - timedelta(1)
    if store.is_new and (is_first_of_device or is_next or heard_on > waiting.first_day):
        register = Register(connection, "a device")
        stay = replace(given(store.stays[0], waiting.patient), first_day=waiting.first_day)
        save_stays(register, store, [stay])
        register.add_to_assignment(store.device, waiting.first_day)


def settle_expected(connection: Connection, store: Store, waiting: Expected, stored: DeviceSnapshot) -> bool:
    """End the wait once the patient has rows, or the device has rows from after their first day.

    Return whether it has ended. A trial that is made days before they get the device does not count.
    """
    times = [*(row.hour for row in stored.hours), *(row.at for row in stored.checks)]
    times += [midnight(row.day, store.zone) for row in stored.replays]
    is_due = local_day(store.heartbeat.at, store.zone) >= waiting.first_day - timedelta(1)
    has_rows = is_due and any(store.stay_at(at).patient == waiting.patient for at in times)
    day_after = midnight(waiting.first_day + timedelta(1), store.zone)
    if not (has_rows or any(at >= day_after for at in times)):
        return False
    register = Register(connection, "a device")
    register.delete(expected, device=store.device)
    register.add_to_assignment(store.device, waiting.first_day)
    return True


def link_issued_codes(
    connection: Connection, store: Store, snapshot: DeviceSnapshot, left: dict[str, Departure], now: float
) -> None:
    """Link each person who typed an issued code at a kiosk to its patient. A link that staff made stays."""
    for check in snapshot.checks:
        stay, pseudonym, code = store.stay_at(check.at), check.pseudonym, check.code
        if not (pseudonym and is_issued(code)) or pseudonym in stay.links:
            continue
        stay.links[pseudonym] = PersonLink(code)
        row = {"store": store.id, "since": stay.since, "pseudonym": pseudonym, "patient": code}
        connection.execute(insert(links).values(**row, confirmed=True))
        if code in left and not left[code].keeps_data:
            record_withdrawal(connection, store, pseudonym, now, "everywhere")
            erase_people(connection, store, stay, [pseudonym])
        else:
            enrol(Register(connection, f"the kiosk {store.device}"), code)
