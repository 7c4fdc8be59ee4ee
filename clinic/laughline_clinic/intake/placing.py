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
from laughline_clinic.register.stays import Expected, PersonLink, Store
from laughline_clinic.register.withdrawal import record_withdrawal


def give_expected(connection: Connection, store: Store, waiting: Expected, *, is_new: bool) -> None:
    """Give a patient the device's next stay, or one of nobody's that is running on their first day."""
    stay, *others = store.stays
    is_running = local_day(store.heartbeat.at, store.zone) >= waiting.first_day - timedelta(1)
    is_next = is_new and not store.by_file  # an old stick may be read at any time
    if (is_running or is_next) and not (others or stay.patient or stay.ended_for):
        register = Register(connection, "a device")
        save_stays(register, store, [replace(given(stay, waiting.patient), first_day=waiting.first_day)])
        register.add_to_assignment(store.device, waiting.first_day)


def settle_expected(connection: Connection, store: Store, waiting: Expected, stored: DeviceSnapshot) -> bool:
    """End the wait once there are rows of the patient's, or from their first day.

    Return whether it has ended.
    """
    times = [*(row.hour for row in stored.hours), *(row.at for row in stored.checks)]
    times += [midnight(row.day, store.zone) for row in stored.replays]
    start = midnight(waiting.first_day, store.zone)
    if not any(at >= start or store.stay_at(at).patient == waiting.patient for at in times):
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
