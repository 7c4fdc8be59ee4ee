"""Which flags a device raises, and which a patient does."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from laughline.analysis.findings import Findings, Request
from laughline.analysis.overview import Overview, overview
from laughline.data.flags import Flag
from laughline.data.patients import Assignment
from laughline.data.period import ALL_TIME, UNNAMED_ZONE, local_day, zone_named
from laughline.data.wording import count, day_name, listed
from laughline_clinic.db.staleness import PATIENT
from laughline_clinic.register.archive import Archive

_SETUP_DAYS = 3  # from an assignment to a new device's first word
_MAX_NAMED = 4  # people


class Verdict(NamedTuple):
    patient: str
    device: str
    flags: list[Flag]
    overview: Overview | None = None


def judge(archive: Archive, name: str, request: Request) -> dict[str, Verdict]:
    """Return the verdict of a patient, or those of a device and of each patient that it has had."""
    if name.startswith(PATIENT):
        return {name: _judge_patient(archive, name.removeprefix(PATIENT), request)}
    current = archive.assignment(name, request.now)
    is_in_use = name in archive.stores and not (current.is_retired or current.patient in archive.withdrawn)
    home = archive.findings(name, request) if is_in_use else None
    patients = {each.patient for each in archive.assignments(name)} - {""}
    theirs = {PATIENT + code: _judge_patient(archive, code, request, home) for code in patients}
    return {name: _judge_device(archive, current, request, home), **theirs}


def _judge_patient(archive: Archive, code: str, request: Request, home: Findings | None = None) -> Verdict:
    """A patient's flags are clinical, and rest on all of their devices."""
    if code in archive.withdrawn or not (names := archive.devices_of(code)):
        return Verdict(code, "", [])
    withdrawals = [flag for name in names for flag in _withdrawals(archive, name, code)]
    if (found := archive.patient_findings(code, request, home)) is None:
        return Verdict(code, names[-1], withdrawals)
    line = overview(found)
    return Verdict(code, found.device, withdrawals + [flag for flag in line.flags if flag.is_clinical], line)


def _judge_device(archive: Archive, current: Assignment, request: Request, home: Findings | None) -> Verdict:
    """A device's flags are technical, or are those of rows that are no patient's."""
    name = current.device
    patient = "" if current.patient in archive.withdrawn else current.patient
    if name not in archive.stores:
        return Verdict(patient, name, list(_never_heard(current, request.now)) if patient else [])
    flags = list(_held(archive, name))
    if home is None:
        return Verdict("", name, [*flags, *_out_of_use(archive, current)])
    line, parts = overview(home), archive.current(name, request)
    placed = {who: code for part in parts for who, code in part.patients.items()}
    for flag in line.flags:
        whose = placed.get(flag.subject) if flag.subject else patient
        is_overdue_guest = flag.kind == "checks_overdue" and whose == ""
        if not flag.is_clinical or not (whose or is_overdue_guest):
            flags.append(flag)
    return Verdict(patient, name, [*flags, *_unplaced(archive, current)], line)


def _never_heard(assignment: Assignment, now: float) -> Iterator[Flag]:
    first = assignment.period.first
    if (waited := (local_day(now, zone_named(UNNAMED_ZONE)) - first).days) >= _SETUP_DAYS:
        reason = (
            f"No word from it in the {count(waited, 'day')} since it was assigned, on {day_name(first)}. "
            "Check the spelling of its name."
        )
        yield Flag(kind="silent", onset=first, reason=reason)


def _held(archive: Archive, name: str) -> Iterator[Flag]:
    held = archive.held(name)
    for store in (each for each in archive.stores[name] if each.id in held):
        beat = store.heartbeat
        onset, last = (
            local_day(at, zone_named(beat.time_zone)) for at in (beat.first_heard or beat.at, beat.at)
        )
        reason = (
            f"Some data waits, because {held[store.id]}. It is store {store.store_id}, last heard from on "
            f"{day_name(last)}. Open the device's page, and say which device it is."
        )
        yield Flag(kind="held", series=store.store_id, onset=onset, reason=reason)


def _out_of_use(archive: Archive, current: Assignment) -> Iterator[Flag]:
    beat = archive.heartbeat(current.device)
    zone = zone_named(beat.time_zone)
    if not current.is_retired:
        onset = local_day(archive.withdrawn[current.patient], zone)
        reason = f"Its patient withdrew on {day_name(onset)}, and nothing it sends is kept. Collect it."
        yield Flag(kind="withdrawn", onset=onset, reason=reason)
    elif (last := local_day(beat.at, zone)) > current.period.first:
        reason = f"It was retired on {day_name(current.period.first)}, yet sent word on {day_name(last)}."
        yield Flag(kind="retired", onset=current.period.first, reason=reason)


def _unplaced(archive: Archive, current: Assignment) -> Iterator[Flag]:
    """What a device heard before its first patient is its test on the bench, and raises no flag."""
    name, days, people = current.device, set[date](), dict[str, date]()
    for part in archive.parts(name):
        assignment, snapshot = part.assignment, part.snapshot
        if not assignment.patient and (assignment == current or assignment.period.first > ALL_TIME.first):
            days |= snapshot.days_with_data()
        elif assignment.patient and (unplaced := part.unplaced):
            times = [(row.at, row.pseudonym) for row in snapshot.checks]
            for at, who in sorted(
                times + [(row.hour, row.subject) for row in snapshot.events], key=lambda each: each[0]
            ):
                if who in unplaced:
                    people.setdefault(who, local_day(at, snapshot.zone))
    if days:
        onset = max(min(days), current.period.first) if not current.patient else min(days)
        reason = (
            f"It has data of {count(len(days), 'day')} with no patient, from {day_name(min(days))}. "
            "Assign it, or close this if it is a walk-up kiosk."
        )
        yield Flag(kind="unassigned", onset=onset, reason=reason)
    if people:
        named = listed(sorted(people)) if len(people) <= _MAX_NAMED else count(len(people), "person")
        reason = (
            f"It cannot be told who is the patient, so the data of {named} waits, since "
            f"{day_name(min(people.values()))}. Open the device's page, and say who each is."
        )
        yield Flag(kind="unplaced", onset=max(people.values()), reason=reason)


def _withdrawals(archive: Archive, name: str, code: str) -> Iterator[Flag]:
    """One by a person who was never placed may have been the patient's."""
    for each in archive.withdrawals[name] if name in archive.stores else ():
        onset = local_day(each.at, archive.zone(name))
        whose = archive.links[name].get(each.pseudonym, archive.assignment(name, each.at).patient)
        if each.scope == "all" and whose == code:
            reason = (
                f"A person withdrew consent on {name} on {day_name(onset)}, and their own data is erased. "
                "If that was the patient, withdraw them in the register to erase the rest."
            )
            yield Flag(kind="withdrawal", series=str(each.at), onset=onset, reason=reason)
