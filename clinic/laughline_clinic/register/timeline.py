"""A device's stays in their order, and which of them a date or a name means."""

from datetime import date, timedelta
from typing import NamedTuple

from sqlalchemy import Connection, select

from laughline.data.errors import InputError
from laughline.data.messages import is_device_name
from laughline.data.period import Period, local_day
from laughline.data.wording import listed
from laughline_clinic.db.schema import expected, plans, retirements, stores
from laughline_clinic.register.stays import Stay, Store, contested


class Dated(NamedTuple):
    store: Store
    stay: Stay
    days: Period  # from its first day to the last on which it was heard from
    is_contested: bool

    @property
    def name(self) -> str:
        return self.store.name_of(self.stay)


def timeline(device_stores: list[Store]) -> list[Dated]:
    """Return a device's stays, the earliest first.

    A stale clock may date a stay too early, so each starts no earlier than its computer's previous heartbeat.
    """
    doubts, found = contested(device_stores), []
    last_contact: dict[str, float] = {}  # by computer
    for store in device_stores:
        machine = store.heartbeat.machine
        earliest = (
            local_day(last_contact[machine], store.zone) if machine and machine in last_contact else date.min
        )
        for stay in store.stays:
            days = store.days_of(stay)
            found.append(Dated(store, stay, Period(max(days.first, earliest), days.last), store.id in doubts))
        last_contact[machine] = store.heartbeat.at
    return found


def running_on(stays: list[Dated], day: date) -> Dated | None:
    """Return the stay that a day of an assignment means, or None if the device has yet to report it.

    That is the latest stay of the day, or else the first after it. Staff may give a stay's first whole day.
    """
    accepted = [each for each in stays if not each.is_contested]
    chosen = _of_day(accepted, day)
    if chosen is not None and not chosen.stay.patient:
        return chosen
    # Where the first computer's stay has a patient already, a second computer's is the one that waits.
    waiting = [each for each in stays if each.is_contested and each.days.last >= day - timedelta(1)]
    return waiting[0] if waiting else chosen


def _of_day(stays: list[Dated], day: date) -> Dated | None:
    if running := [each for each in stays if each.days.holds(day)]:
        return running[-1]
    if later := [each for each in stays if each.days.first > day]:
        return later[0]
    is_first_whole_day = stays and stays[-1].store.is_new and stays[-1].days.first == day - timedelta(1)
    return stays[-1] if is_first_whole_day else None


def current_on(stays: list[Dated], day: date) -> Dated:
    """Return the stay that a device is in on a day. A restored backup brings an earlier one back into use."""
    begun = [each for each in stays if each.days.first <= day] or stays[:1]
    return max(reversed(begun), key=lambda each: each.store.heartbeat.at)


def named(stays: list[Dated], device: str, name: str) -> Dated:
    for each in stays:
        if each.name == name:
            return each
    known = f"it has {listed(each.name for each in stays)}" if stays else "nothing has arrived from it"
    raise InputError(f"{device} has no stay {name!r}; {known}")


def require_device_name(name: str) -> None:
    if not is_device_name(name):
        raise InputError(f"{name!r} is not a device's name, which has letters, digits and . _ -")


def require_device(connection: Connection, name: str) -> None:
    """Refuse a name that has no data, login, assignment or retirement."""
    require_device_name(name)
    tables = stores, plans, expected, retirements
    if not any(connection.scalar(select(table.c.device).filter_by(device=name)) for table in tables):
        raise InputError(f"the clinic's database has no device {name!r}; see `laughline clinic devices`")
