"""Gives a device's stays to a patient, and ends that."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta

from msgspec.structs import replace
from sqlalchemy import Connection

from laughline.data.errors import InputError
from laughline.data.period import ALL_TIME, local_day, midnight
from laughline.data.wording import day_name, listed
from laughline_clinic.db.schema import expected, retirements
from laughline_clinic.register.changes import LogEntry, Register
from laughline_clinic.register.contents import traces
from laughline_clinic.register.moving import Moves, ended, given, moving, save_stays
from laughline_clinic.register.patients import Departure, departures, require_patient
from laughline_clinic.register.stays import Stay, Store, devices_of, ran_together, read_expected, stores_of
from laughline_clinic.register.timeline import (
    Dated,
    current_on,
    named,
    require_device,
    require_device_name,
    running_on,
    timeline,
)


def assign(register: Register, device: str, code: str, first: date, also: Sequence[LogEntry] = ()) -> str:
    """Give a patient the stay that was running on a day, and the later ones that are nobody's.

    Return what was done, in words. The entries in `also` are logged as part of the same change.
    """
    require_device_name(device)
    _require_plausible(first)
    connection = register.connection
    code, before = _require_active(connection, code), patient_on(connection, device, first)
    stays = timeline(stores_of(connection, device))
    chosen = running_on(stays, first)
    with moving(register, [device], _caution(device, chosen)) as moves:
        has_data = _assign(register, device, stays, chosen, code, first)
    entries = [LogEntry("assigned", code, device, f"from {first}"), *moves.losses(device), *also]
    said = [f"{device} is {code}'s from {day_name(first)}."]
    if before not in ("", code) and not moves.is_between_patients:
        register.double_check(f"{device} is {before}'s. This ends that before {day_name(first)}.")
        entries.append(LogEntry("unassigned", before, device, f"from {first}"))
        said.append(f"That ends {before}'s assignment.")
    elif chosen and not chosen.stay.patient and moves.amounts and chosen.days.first < first - timedelta(1):
        register.double_check(f"A stay is given whole, so this moves {moves}. {_caution(device, chosen)}")
    said.append(moves.in_words(register.record(*entries, first_day=first)))
    if not stores_of(connection, device):
        said.append("Nothing has arrived under that name yet, so check its spelling.")
    elif not has_data:
        said.append("It has sent nothing of theirs yet. If it is erased by then, its next stay is theirs.")
    if others := [name for name in devices_in_use(connection, code) if name != device]:
        said.append(f"{code} still has {listed(others)} too: end that assignment if it has left their home.")
    return " ".join(said)


def _caution(device: str, chosen: Dated | None) -> str:
    """Say what the clinic knows of the stay that a date has picked, in case another was meant."""
    if chosen is None:
        return ""
    return (
        f"The stay {chosen.name} of {device} began on {day_name(chosen.days.first)}. If the device came to "
        "this patient then, give that day. If it has been erased since it last reported, wait until it has."
    )


def assign_stay(register: Register, device: str, name: str, code: str | None) -> str:
    """Give one stay, whole, to a patient or with None to nobody. Return what was done, in words."""
    code = _require_active(register.connection, code) if code else ""
    chosen = named(timeline(stores_of(register.connection, device)), device, name)
    _refuse_withdrawn(register.connection, chosen)
    with moving(register, [device]) as moves:
        first = chosen.days.first
        _put(
            register,
            chosen.store,
            replace(given(chosen.stay, code), first_day=first) if code else ended(chosen.stay, first),
        )
    entry = LogEntry("assigned" if code else "unassigned", code or None, device, f"stay {name}")
    number = register.record(entry, *moves.losses(device), first_day=first)
    return f"The stay {name} is {code or 'nobody'}'s. {moves.in_words(number)}"


def unassign(register: Register, device: str, first: date, code: str | None = None) -> str:
    """End a patient's assignment before a day, or correct its end. By default it is the device's latest.

    Return what was done, in words.
    """
    require_device(register.connection, device)
    _require_plausible(first)
    code = (
        require_patient(register.connection, code).code
        if code
        else _latest_patient(register.connection, device)
    )
    if not code:
        raise InputError(f"{device} has no patient, so there is no assignment to end")
    with moving(register, [device]) as moves:
        _end(register, device, code, first)
    number = register.record(LogEntry("unassigned", code, device, f"from {first}"), first_day=first)
    return f"{device} is no longer {code}'s from {day_name(first)}. {moves.in_words(number)}"


def retire(register: Register, device: str, first: date) -> None:
    """Take a device out of use from a day, and end its assignment if that runs until then."""
    entries, _ = _retire(register, device, first)
    register.record(*entries, first_day=first)


def replace_device(register: Register, old: str, new: str, first: date) -> str:
    """Give a device's patient another, and retire it, as one change. Return what was done, in words."""
    if new == old:
        raise InputError("give two devices")
    connection = register.connection
    is_restored = any(store.first_name == old for store in stores_of(connection, new))
    code = patient_on(connection, old, first) or (patient_on(connection, new, first) if is_restored else "")
    if not code:
        raise InputError(
            f"{old} has no patient on {first}; to take it out of use, run `laughline clinic retire`"
        )
    if is_restored and not stores_of(connection, old):  # its backup has taken its stays to the new device
        register.put(retirements, device=old, first_day=str(first))
        return assign(register, new, code, first, also=[LogEntry("retired", code, old, f"from {first}")])
    entries, moves = _retire(register, old, first)
    said = assign(register, new, code, first, also=entries)
    return f"{said} On {old}, that moved {moves}." if moves.amounts else said


def _retire(register: Register, device: str, first: date) -> tuple[list[LogEntry], Moves]:
    require_device(register.connection, device)
    _require_plausible(first)
    code = patient_on(register.connection, device, first)
    with moving(register, [device]) as moves:
        register.delete(expected, device=device)
        if code and stores_of(register.connection, device):
            _end(register, device, code, max(first, _start(register.connection, device, code) + timedelta(1)))
        register.put(retirements, device=device, first_day=str(first))
    return [LogEntry("retired", code or None, device, f"from {first}"), *moves.losses(device)], moves


def devices_in_use(connection: Connection, code: str) -> list[str]:
    """Return the devices whose latest stay is a patient's, or whose next will be."""
    names = devices_of(connection, code)
    return [name for name in names if patient_on(connection, name, ALL_TIME.last) == code]


def _assign(
    register: Register, device: str, stays: list[Dated], chosen: Dated | None, code: str, first: date
) -> bool:
    """Return whether the assignment has any data yet. Until it has, it applies to the next stay too."""
    register.delete(retirements, device=device)
    if chosen is None:
        _end_before_next_stay(register, stays, code, first)
        register.put(expected, device=device, patient=code, first_day=str(first))
        return False
    later = [each for each in stays[stays.index(chosen) + 1 :] if not each.is_contested]
    since = _take(register, stays, chosen, code, first)
    if not chosen.is_contested:
        _take_later(register, later, code)
    if later:
        return True
    if not any(trace.at >= since for trace in traces(register.connection, chosen.store)):
        register.put(expected, device=device, patient=code, first_day=str(first))
        return False
    if not _is_expected_later(register.connection, device, code, first):
        register.delete(expected, device=device)
    return True


def _take_later(register: Register, later: list[Dated], code: str) -> None:
    """Give a patient the stays that are nobody's, up to the first that staff have said otherwise of."""
    for each in later:
        if each.stay.patient not in ("", code) or each.stay.ended_for:
            break
        if not each.stay.patient:
            _put(register, each.store, replace(given(each.stay, code), first_day=None))


def _take(register: Register, stays: list[Dated], chosen: Dated, code: str, first: date) -> int:
    """Give a patient a stay, or the part of another patient's from a day on. Return where theirs begins."""
    store, stay = chosen.store, chosen.stay
    cut = midnight(first, store.zone)
    others = [each.store for each in stays if each.store is not store]
    if chosen.is_contested and any(ran_together(store, other) for other in others):
        register.confirm(
            f"Two computers send as {store.device}. This gives {code} the stay {chosen.name}, of the second."
        )
    if stay.patient == code and stay.since and cut > stay.since:
        return _move_split_later(register, chosen, first)
    if departure := departures(register.connection).get(stay.patient):
        return _split_after_departure(register, chosen, code, first, departure)
    if _is_taken_whole(chosen, code, first):
        _put(register, store, replace(given(stay, code), first_day=first))
        return stay.since
    return _split(register, chosen, code, first, cut)


def _split(register: Register, chosen: Dated, code: str, first: date, cut: int) -> int:
    later = replace(given(chosen.stay, code), since=max(cut, chosen.stay.since), first_day=first)
    _put(register, chosen.store, later)
    return cut


def _move_split_later(register: Register, chosen: Dated, first: date) -> int:
    """Correct the date of a split, by giving the days before it back to whoever had the device."""
    store, stay, cut = chosen.store, chosen.stay, midnight(first, chosen.store.zone)
    before = store.stay_at(stay.since - 1)
    given_back = replace(given(stay, before.patient), ended_for=before.ended_for)
    _put(register, store, given_back, replace(stay, since=cut, first_day=first))
    return cut


def _split_after_departure(register: Register, chosen: Dated, code: str, first: date, left: Departure) -> int:
    """Split the stay of a patient who has left, if the device has gone on without an erasure."""
    store, cut = chosen.store, midnight(first, chosen.store.zone)
    if first >= local_day(left.at, store.zone):
        cut = max(cut, left.at + 1)
    if cut > store.heartbeat.at:
        return cut
    register.confirm(
        f"On {day_name(first)}, {store.device} was with a patient who has left, and no erasure is known. "
        f"This gives {code} all that it heard from then on, which it will send again."
    )
    return _split(register, chosen, code, first, cut)


def _is_taken_whole(chosen: Dated, code: str, first: date) -> bool:
    """Whether a patient gets all of a stay. If not, it is split at their first day."""
    stay = chosen.stay
    if stay.patient == code or first <= chosen.days.first:
        return True
    if stay.since:  # part of a store that staff have split by date already
        return False
    is_first_whole_day = first == chosen.days.first + timedelta(1)
    return not stay.patient or (is_first_whole_day and stay.first_day is None)


def _end_before_next_stay(register: Register, stays: list[Dated], code: str, first: date) -> None:
    """Make whatever the latest stay still hears from a day nobody's. It may by then be in the next home."""
    latest = next((each for each in reversed(stays) if not each.is_contested), None)
    if latest is None or latest.stay.patient in ("", code, *departures(register.connection)):
        return
    cut = max(midnight(first, latest.store.zone), latest.stay.since)
    _put(register, latest.store, replace(ended(latest.stay, first), since=cut))


def _end(register: Register, device: str, code: str, first: date) -> None:
    connection = register.connection
    if first < (start := _start(connection, device, code)):
        raise InputError(
            f"{code} has {device} only from {day_name(start)}, so that cannot end on {day_name(first)}; "
            "if the assignment was a mistake, undo it"
        )
    register.delete(expected, device=device, patient=code)
    stays = timeline(stores_of(connection, device))
    last = max((i for i, each in enumerate(stays) if each.stay.patient == code), default=-1)
    new: dict[int, list[Stay]] = defaultdict(list)
    for i, each in enumerate(stays):
        stay, cut = each.stay, midnight(first, each.store.zone)
        was_ended_earlier = stay.ended_for == code and i > last  # and that end is now being corrected
        if stay.patient != code and not was_ended_earlier:
            continue
        if each.days.first >= first:
            new[each.store.id].append(ended(stay, first))
        else:
            new[each.store.id].append(given(stay, code))
            if cut < stay.until:
                new[each.store.id].append(replace(ended(stay, first), since=cut))
    for store in {each.store.id: each.store for each in stays}.values():
        _put(register, store, *new[store.id])


def _put(register: Register, store: Store, *new: Stay) -> None:
    """Add stays to a store. Each takes the place of any that begins when it does."""
    by_start = {stay.since: stay for stay in (*store.stays, *new)}
    save_stays(register, store, [by_start[since] for since in sorted(by_start)])


def _start(connection: Connection, device: str, code: str) -> date:
    """Return the first day on which a patient had a device."""
    days = [
        each.days.first
        for each in timeline(stores_of(connection, device))
        if code in (each.stay.patient, each.stay.ended_for)
    ]
    waiting = read_expected(connection, expected.c.device == device).get(device)
    if waiting and waiting.patient == code:
        days.append(waiting.first_day)
    if not days:
        raise InputError(f"{device} is not assigned to {code}")
    return min(days)


def _latest_patient(connection: Connection, device: str) -> str:
    """Return the patient who last had a device, or will have it next, unless they have withdrawn."""
    stays = [stay for store in stores_of(connection, device) for stay in store.stays]
    codes = [code for stay in stays if (code := stay.patient or stay.ended_for)]
    codes += [each.patient for each in read_expected(connection, expected.c.device == device).values()]
    return _unless_withdrawn(connection, codes[-1]) if codes else ""


def patient_on(connection: Connection, device: str, day: date, *, without: int | None = None) -> str:
    """Return the patient who has a device on a day, unless they have withdrawn. One store may be left out."""
    waiting = read_expected(connection, expected.c.device == device).get(device)
    if waiting and waiting.first_day <= day:
        return waiting.patient
    counted = [store for store in stores_of(connection, device) if store.id != without]
    stays = [each for each in timeline(counted) if not each.is_contested]
    return _unless_withdrawn(connection, current_on(stays, day).stay.patient) if stays else ""


def _unless_withdrawn(connection: Connection, code: str) -> str:
    departure = departures(connection).get(code)
    return "" if departure and not departure.keeps_data else code


def _is_expected_later(connection: Connection, device: str, code: str, first: date) -> bool:
    waiting = read_expected(connection, expected.c.device == device).get(device)
    return waiting is not None and waiting.patient != code and waiting.first_day > first


def _require_active(connection: Connection, code: str) -> str:
    code = require_patient(connection, code).code
    if code in departures(connection):
        raise InputError(f"{code} has stopped; undo that before you give them a device")
    return code


def _refuse_withdrawn(connection: Connection, chosen: Dated) -> None:
    if chosen.stay.patient and not _unless_withdrawn(connection, chosen.stay.patient):
        raise InputError(
            f"the patient of the stay {chosen.name} withdrew. If the device has since been moved without an "
            "erasure, assign it from the day of the move"
        )


def _require_plausible(day: date) -> None:
    if not ALL_TIME.first < day < ALL_TIME.last:
        raise InputError(f"{day} is not between 1970 and {ALL_TIME.last.year}")
