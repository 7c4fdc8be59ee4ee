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

    None begins before the one that its computer had before.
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
    """Return the stay that was running on a day, or else the first after it.

    Nobody's stay counts if it was heard from the day before, since staff may give the first whole day.
    """
    accepted = [each for each in stays if not each.is_contested]
    running = [each for each in accepted if each.days.holds(day)] or [
        each for each in accepted if each.days.last >= day
    ][:1]
    if running and not running[-1].stay.patient:
        return running[-1]
    yesterday = day - timedelta(1)
    waiting = [each for each in stays if each.is_contested and each.days.last >= yesterday]
    latest = (
        accepted[-1:] if accepted and not accepted[-1].stay.patient and not accepted[-1].stay.since else []
    )
    recent = [each for each in latest if each.days.last == yesterday and not running]
    return next(iter([*recent, *waiting, *running[-1:]]), None)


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
