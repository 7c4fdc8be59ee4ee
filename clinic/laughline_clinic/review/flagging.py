"""Which flags a device raises, and which a patient does."""

from collections.abc import Iterator
from typing import NamedTuple

from laughline.analysis.findings import Findings, Request
from laughline.analysis.flags import find_flags
from laughline.analysis.overview import Overview, overview
from laughline.data.flags import STANDING_KINDS, Flag
from laughline_clinic.db.staleness import PATIENT
from laughline_clinic.register.archive import Archive
from laughline_clinic.register.placement import Part
from laughline_clinic.review import register_flags
from laughline_clinic.review.findings import home_findings, home_parts, patient_findings


class Raised(NamedTuple):
    """A flag, with the patient and the device that the queue shows beside it."""

    flag: Flag
    patient: str
    device: str


class Judgement(NamedTuple):
    flags: list[Raised]
    overview: Overview | None = None


def judge(archive: Archive, name: str, request: Request) -> dict[str, Judgement]:
    """Judge a patient, or a device and each patient that it has had."""
    if name.startswith(PATIENT):
        return {name: _judge_patient(archive, name.removeprefix(PATIENT), request)}
    home = home_findings(archive, name, request) if archive.in_use(name, request.now) else None
    theirs = {
        PATIENT + code: _judge_patient(archive, code, request, home) for code in patients_of(archive, name)
    }
    return {name: _judge_device(archive, name, request, home), **theirs}


def patients_of(archive: Archive, name: str) -> set[str]:
    """Return the patients who have a stay on a device."""
    return {stay.patient for store in archive.stores.get(name, []) for stay in store.stays} - {""}


def _judge_patient(archive: Archive, code: str, request: Request, home: Findings | None = None) -> Judgement:
    """Return a patient's flags, which are clinical, and rest on all of their devices."""
    if code in archive.withdrawn:
        return Judgement([])
    has_stopped = code in archive.departures
    raised = [Raised(flag, code, "") for flag in register_flags.of_note(archive, code)]
    for name in archive.devices_of(code):
        for part in archive.parts(name) if name in archive.stores else ():
            raised += [
                Raised(flag, code, name)
                for flag in register_flags.of_stay(part, code, has_stopped=has_stopped)
            ]
    if (found := patient_findings(archive, code, request, home)) is None:
        return Judgement(raised)
    line = overview(found)
    for flag in line.flags:
        if flag.is_clinical and (flag.kind in STANDING_KINDS or not has_stopped):
            raised.append(Raised(flag, code, found.device))
    return Judgement(raised, line)


def _judge_device(archive: Archive, name: str, request: Request, home: Findings | None) -> Judgement:
    """Return a device's flags, which are technical, or are those of rows that are no patient's."""
    patient = archive.patient_of(name, request.now)
    raised = [Raised(flag, patient, name) for flag in register_flags.of_device(archive, name, request.now)]
    if name not in archive.stores:
        return Judgement(raised)
    current, line = home_parts(archive, name, request) if home else [], overview(home) if home else None
    for flag in line.flags if line else ():
        if not flag.is_clinical:
            raised.append(Raised(flag, patient, name))
        elif _is_nobodys(flag, current):
            raised.append(Raised(flag, "", name))
    parts = archive.parts(name)
    for before, part in zip([None, *parts], parts, strict=False):
        if part.stay not in [each.stay for each in current]:
            raised += [Raised(flag, "", name) for flag in _of_earlier_stay(part, request)]
        is_current = home is not None and part.stay == archive.current(name, request.now).stay
        waiting = register_flags.unassigned(part, before, is_current=is_current)
        raised += [Raised(flag, "", name) for flag in waiting]
    return Judgement(raised, line)


def _is_nobodys(flag: Flag, parts: list[Part]) -> bool:
    """Whether a home's clinical flag is in no patient's record.

    No check is expected of one who is no patient.
    """
    if any(part.stay.owner(flag.subject) for part in parts):
        return False
    is_no_patient = any(flag.subject in part.stay.links for part in parts)
    return not (is_no_patient and flag.kind == "checks_overdue")


def _of_earlier_stay(part: Part, request: Request) -> Iterator[Flag]:
    """Yield what was found in a stay's rows that still wait for a patient."""
    for snapshot in part.by_patient():
        if not snapshot.patient and (snapshot.checks or snapshot.days):
            flags = find_flags(Findings(snapshot, request, is_monitored=False))
            yield from (flag for flag in flags if flag.kind in STANDING_KINDS)
