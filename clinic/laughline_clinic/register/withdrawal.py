"""A patient's leaving, as the register records it: a withdrawal that erases, or a stop that does not."""

import secrets
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from laughline.data.errors import InputError
from laughline.data.period import UNNAMED_ZONE, local_day, zone_named
from laughline.data.wording import day_name, listed
from laughline_clinic.db import audit as log
from laughline_clinic.db.connection import put
from laughline_clinic.db.schema import (
    Effect,
    audit,
    checks,
    expected,
    flags,
    patients,
    ratings,
    retirements,
    stores,
    treatments,
    withdrawals,
)
from laughline_clinic.db.staleness import mark_changed
from laughline_clinic.register.assigning import devices_in_use
from laughline_clinic.register.changes import LogEntry, Register, forget_changes, names_code
from laughline_clinic.register.contents import Amount, Trace, contents_of, proposed_person, traces
from laughline_clinic.register.erasure import (
    erase_people,
    erase_room,
    erase_visit,
    forget_overviews,
)
from laughline_clinic.register.patients import departures, require_patient
from laughline_clinic.register.stays import Stay, Store, devices_of, read_stores, stores_of

_TO_DO_OWNER = "/withdrawals"  # neither a device nor a patient, so no refresh touches these flags
_COPIES = (
    "Delete the reports, downloads and copied backups that hold them, train again any model that learnt from "
    "them, and send a new export of everyone to any FHIR server."
)


class Deletion(NamedTuple):
    """What a withdrawal deletes of one stay."""

    store: Store
    stay: Stay
    has_room: bool  # or else the patient was only a visitor there
    people: set[str]
    on_device: set[str]  # those of them whom the device is to erase too
    amount: Amount

    def __str__(self) -> str:
        days = self.store.days_of(self.stay)
        others = self.people.difference(self.stay.people_of(self.stay.patient)) if self.has_room else ()
        text = f"{self.amount} on {self.store.device}, from {day_name(days.first)} to {day_name(days.last)}"
        if others:
            text += f", with all of person {listed(sorted(others))}, linked to no patient"
        return text


@dataclass
class WithdrawalPlan:
    code: str
    deletions: list[Deletion] = field(default_factory=list)
    told: list[str] = field(default_factory=list)  # the devices that erase the person at their next contact
    to_do: list[tuple[str, str]] = field(default_factory=list)  # each with its device, if it has one

    def what_goes(self) -> list[str]:
        unconfirmed = [
            f"on {each.store.device} itself, person {who}, the only one who may be the patient. If that is "
            "someone else, first mark them as no patient"
            for each in self.deletions
            for who in each.on_device
            if not each.store.patients_of(who) and each.store.device in self.told
        ]
        return [
            *map(str, self.deletions),
            *unconfirmed,
            "their details, scores and flags, and the notes on them",
        ]

    def outcome(self) -> str:
        said = ["Their data at the clinic is deleted, and whatever comes later from their home is refused."]
        if self.told:
            said.append(f"At the next contact, {listed(self.told)} will erase them too.")
        return " ".join([*said, "What is left to do is in the queue:", *(text for _, text in self.to_do)])


def plan_withdrawal(connection: Connection, code: str) -> WithdrawalPlan:
    """Work out what a patient's withdrawal would delete, and what it would leave for staff to do."""
    plan = WithdrawalPlan(require_patient(connection, code).code)
    for device in devices_of(connection, plan.code):
        device_stores = stores_of(connection, device)
        for store in device_stores:
            deletions = _deletions(connection, store, plan.code)
            plan.deletions += deletions
            is_erased_since = any(_follows(later, store) for later in device_stores)
            if deletions and not is_erased_since:
                _plan_for_device(connection, plan, store, deletions)
        if any(_may_be_theirs(connection, store, plan.code) for store in device_stores):
            plan.to_do.append(
                (
                    device,
                    f"Data that waits under {device} was left. If it is theirs, enrol a new code, give it "
                    "the stay, and withdraw that code.",
                )
            )
    naming = select(audit).where(audit.c.flag.is_not(None), audit.c.patient.is_distinct_from(plan.code))
    for row in connection.execute(naming.where(audit.c.detail.icontains(plan.code, autoescape=True))):
        if names_code(row.detail, plan.code):
            plan.to_do.append(
                (row.device or "", f"The note in entry {row.id} of the log names them. Erase it there.")
            )
    plan.to_do.append(("", _COPIES))
    return plan


def withdraw_patient(register: Register, code: str, now: float) -> WithdrawalPlan:
    """Delete all of a patient's but their code, by which whatever arrives later is refused."""
    connection = register.connection
    plan = plan_withdrawal(connection, code)
    devices = devices_of(connection, plan.code)
    register.refuse_if_stale([LogEntry("withdrew", plan.code, device) for device in (None, *devices)])
    for deletion in plan.deletions:
        delete_stay(connection, deletion, now)
    _blank_record(connection, plan.code, now)
    day = local_day(now, zone_named(UNNAMED_ZONE))
    for device, text in plan.to_do:
        add_to_do(
            connection, "after_withdrawal", f"A patient withdrew on {day_name(day)}. {text}", day, device
        )
    forget_overviews(connection, devices, [plan.code])
    noted = select(*patients.c["code", "note"]).union_all(select(*treatments.c["patient", "note"]))
    mark_changed(
        connection, [], [row.code for row in connection.execute(noted) if names_code(row.note, plan.code)]
    )
    log.record(connection, register.who, "withdrew a patient")
    return plan


def add_to_do(connection: Connection, kind: str, reason: str, day: date, device: str = "") -> None:
    """Put a flag in the queue that stays until someone closes it."""
    flag = {"id": secrets.token_hex(6), "owner": _TO_DO_OWNER, "kind": kind, "device": device}
    flag |= {"reason": reason, "onset": str(day), "last_seen": str(day), "patient": "", "subject": ""}
    connection.execute(insert(flags).values(**flag, state="open", active=True, stands=True))


def stop_patient(register: Register, code: str, now: float) -> str:
    """Keep what a patient has given, and refuse whatever is heard from now on.

    Return what was done, in words.
    """
    code = require_patient(register.connection, code).code
    if code in departures(register.connection):
        raise InputError(f"{code} has stopped already")
    register.put(patients, code=code, stopped_at=int(now))
    register.delete(expected, patient=code)
    number = register.record(LogEntry("recorded a stop", code))
    mark_changed(register.connection, devices_of(register.connection, code), [code])
    said = [
        f"{code} has stopped. Their data so far stays, and nothing newer is taken. That is change {number}."
    ]
    for device in devices_in_use(register.connection, code):
        store = stores_of(register.connection, device)[-1]
        if any(stay.people_of(code) for stay in store.stays) and not store.by_file:
            said.append(f"{device} is asked to end their consents at its next contact.")
        else:
            said.append(
                f"The clinic cannot end their consents on {device}. Collect it, or have them stop there."
            )
    return " ".join(said)


def discard_visit(register: Register, visit: str) -> None:
    """Delete one guided check for good. Its device does so too, at its next contact."""
    holding = read_stores(register.connection, stores.c.id.in_(select(checks.c.store).filter_by(visit=visit)))
    if not holding:
        raise InputError(f"there is no visit {visit!r}; `laughline export --table visits` lists them")
    for store in holding:
        erase_visit(register.connection, store, visit)
        log.record(
            register.connection, register.who, "discarded", device=store.device, detail=f"visit {visit}"
        )


def delete_stay(connection: Connection, deletion: Deletion, now: float) -> None:
    """Delete a stay's room and people, and keep each person's withdrawal for the device and for FHIR."""
    store, stay = deletion.store, deletion.stay
    erase_people(connection, store, stay, deletion.people)
    if deletion.has_room:
        erase_room(connection, store, stay)
    for pseudonym in deletion.people:
        effect: Effect = "everywhere" if pseudonym in deletion.on_device else "clinic"
        record_withdrawal(connection, store, pseudonym, now, effect)


def record_withdrawal(
    connection: Connection, store: Store, pseudonym: str, now: float, effect: Effect
) -> None:
    key = {"pseudonym": pseudonym, "scope": "all", "device": store.sender, "by_file": False}
    put(connection, withdrawals, **key, at=int(now), store=store.id, effect=effect)


def withdrawn_people(connection: Connection, store: Store) -> set[str]:
    query = select(withdrawals.c.pseudonym).filter_by(store=store.id, scope="all", effect="everywhere")
    return set(connection.scalars(query))


def _deletions(connection: Connection, store: Store, code: str) -> list[Deletion]:
    contents, gone = contents_of(connection, store), withdrawn_people(connection, store)
    present = {since: set(each.people) for since, each in contents.items()}
    shared = _in_other_homes(store, present, {"", code, *departures(connection)})
    linked = {pseudonym for stay in store.stays for pseudonym in stay.people_of(code)} - gone
    found = []
    for stay in store.stays:
        here, has_room = present[stay.since], stay.patient == code
        patient = set(stay.people_of(code)) - gone
        if not stay.patient:  # their checks from after the end of their assignment
            patient |= (linked & here) - shared - stay.links.keys()
        at_clinic, on_device = set(patient), set(patient)
        if has_room:
            at_clinic |= {who for who in here if not stay.owner(who) and store.patients_of(who) <= {code}}
        if has_room and (only := proposed_person(store, stay, here, gone)):
            on_device.add(only)
        if has_room or at_clinic:
            amount = _amount(connection, store, stay, at_clinic | {""} if has_room else at_clinic)
            found.append(Deletion(store, stay, has_room, at_clinic, on_device - shared, amount))
    return found


def _in_other_homes(store: Store, present: dict[int, set[str]], not_others: set[str]) -> set[str]:
    """Return the profiles that another patient or their home has used too. The device keeps those."""
    return {
        pseudonym
        for stay in store.stays
        for pseudonym in present[stay.since]
        if (stay.owner(pseudonym) or stay.patient) not in not_others
    }


def _amount(connection: Connection, store: Store, stay: Stay, pseudonyms: set[str]) -> Amount:
    """Return how much a stay holds of some people. The empty pseudonym is the room."""
    amount = Amount()
    for trace in traces(connection, store):
        if trace.pseudonym in pseudonyms and stay.since <= trace.at < stay.until:
            amount.add(trace, store)
    return amount


def _plan_for_device(
    connection: Connection, plan: WithdrawalPlan, store: Store, deletions: list[Deletion]
) -> None:
    """Note that a device will erase the person, or else add a to-do for staff to withdraw them there."""
    device, told = store.device, sorted({who for each in deletions for who in each.on_device})
    has_moved_on = store.stays[-1].patient not in ("", plan.code, *departures(connection))
    is_retired = connection.scalar(select(retirements.c.device).filter_by(device=device)) is not None
    if told and (store.by_file or is_retired):
        commands = listed(f"`laughline consent withdraw {pseudonym}`" for pseudonym in told)
        plan.to_do.append((device, f"The clinic cannot tell {device}. Run {commands} there."))
    elif told:
        plan.told.append(device)
    elif unsure := sorted({who for each in deletions for who in each.people if who not in each.stay.links}):
        to_do = f"{device} still holds person {listed(unsure)}. "
        if has_moved_on:
            to_do += "It is another patient's now, so say on its page who each is before you withdraw anyone."
        else:
            to_do += "If one is the patient, run `laughline consent withdraw` for them there."
        plan.to_do.append((device, to_do))


def _follows(later: Store, store: Store) -> bool:
    """Whether a store took another's place on its computer."""
    is_later = (later.heartbeat.at, later.id) > (store.heartbeat.at, store.id)
    return is_later and not later.heartbeat.is_elsewhere(store.heartbeat)


def _may_be_theirs(connection: Connection, store: Store, code: str) -> bool:
    """Whether a store has data that is nobody's, on a device that a patient had."""
    had_it = any(
        code in (stay.patient, stay.ended_for)
        for each in stores_of(connection, store.device)
        for stay in each.stays
    )
    is_expected = connection.scalar(select(expected.c.device).filter_by(device=store.device, patient=code))

    def is_left(trace: Trace) -> bool:
        stay = store.stay_at(trace.at)
        is_anothers_elsewhere = not stay.owner(trace.pseudonym) and store.patients_of(trace.pseudonym) - {
            code
        }
        return not stay.patient or (stay.patient == code and bool(is_anothers_elsewhere))

    return bool(had_it or is_expected) and any(map(is_left, traces(connection, store)))


def _blank_record(connection: Connection, code: str, now: float) -> None:
    blank = dict.fromkeys(["birth_year", "sex", "diagnosis", "note"])
    connection.execute(update(patients).filter_by(code=code).values(**blank, withdrawn_at=int(now)))
    for table in (ratings, treatments, expected, flags):
        connection.execute(delete(table).filter_by(patient=code))
    connection.execute(update(audit).filter_by(patient=code).values(patient=None, detail=None, flag=None))
    # An earlier release logged the words of each patient's note.
    logged = select(*audit.c["id", "detail"]).where(audit.c.flag.is_(None), audit.c.detail.contains("note: "))
    naming = [row.id for row in connection.execute(logged) if names_code(row.detail, code)]
    connection.execute(update(audit).where(audit.c.id.in_(naming)).values(detail=None))
    forget_changes(connection, code)
