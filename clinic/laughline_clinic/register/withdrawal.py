"""Carries out a withdrawal, whether it was made in the register or on a device."""

from typing import NamedTuple

from sqlalchemy import Connection, delete, select, update

from laughline.data.errors import InputError
from laughline.data.wording import listed
from laughline_clinic.db.connection import put
from laughline_clinic.db.schema import (
    assignments,
    audit,
    checks,
    flags,
    links,
    patients,
    ratings,
    stores,
    withdrawals,
)
from laughline_clinic.register.archive import Archive, devices_of, stores_holding
from laughline_clinic.register.erasure import (
    erase_flags,
    erase_from_copies,
    erase_home,
    erase_people,
    erase_visit,
    forget_verdicts,
)
from laughline_clinic.register.patients import Register, require_patient


class Withdrawn(NamedTuple):
    """The devices that held a patient, by what becomes of their own copy."""

    told: list[str]  # they erase the person at their next contact
    to_visit: list[str]  # they report by stick, have a copy of the card, or have a person who is not placed
    waiting: list[str]  # some data waits under their name, and may be another home's

    def told_plainly(self) -> str:
        sentences = ["Their data at the clinic is deleted, and whatever comes later is refused."]
        if self.told:
            sentences.append(f"At the next contact, {listed(self.told)} will erase them too.")
        if self.to_visit:
            sentences.append(
                f"The clinic cannot erase them on {listed(self.to_visit)}: do that there, with "
                "`laughline erase`, or with `laughline consent withdraw` for one person."
            )
        if self.waiting:
            sentences.append(
                f"Data that waits under {listed(self.waiting)} was left: say which device it is from."
            )
        return " ".join([*sentences, "Delete any reports, exports and backups that hold them."])


def withdraw_patient(register: Register, code: str, now: float) -> Withdrawn:
    """Only the code stays, so that whatever arrives later can be refused."""
    connection = register.connection
    code, result = require_patient(connection, code).code, Withdrawn([], [], [])
    devices, copies = devices_of(connection, code), set[str]()
    for name in devices:
        archive = Archive(connection, name)
        parts = archive.parts(name) if name in archive.stores else []
        placed = [archive.links[name], *(part.patients for part in parts)]
        own = {who for each in placed for who, whose in each.items() if whose == code}
        is_unsure = any(part.unplaced for part in parts if part.assignment.patient == code)
        is_connected = name in archive.stores and not archive.by_file(name)
        can_be_told = own and not is_unsure and is_connected and not archive.assignments(name)[-1].is_retired
        (result.told if can_be_told else result.to_visit).append(name)
        result.waiting.extend([name] if archive.held(name) else [])
        for who in own:
            put(connection, links, device=name, pseudonym=who, patient=code)
            record_withdrawal(connection, name, who, now)
        erase_people(connection, own, [store.id for store in archive.stores.get(name, [])])
        copies |= erase_home(connection, archive, name, code)
    result.to_visit.extend(sorted(copies.difference(devices)))
    blank = dict.fromkeys(["birth_year", "sex", "diagnosis", "note"])
    connection.execute(update(patients).filter_by(code=code).values(**blank, withdrawn_at=int(now)))
    connection.execute(delete(ratings).filter_by(patient=code))
    connection.execute(delete(flags).filter_by(patient=code))
    connection.execute(update(audit).filter_by(patient=code).values(patient=None, detail=None, flag=None))
    forget_verdicts(connection, copies.union(devices), [code])
    register.log("withdrew a patient")
    return result


def discard_visit(register: Register, visit: str) -> None:
    """Delete one guided check for good."""
    holding = select(stores.c.device, checks.c.pseudonym).where(
        checks.c.store == stores.c.id, checks.c.visit == visit
    )
    if (row := register.connection.execute(holding.order_by(stores.c.id)).first()) is None:
        raise InputError(f"there is no visit {visit!r}; `laughline export --table visits` lists them")
    device, who = row
    with register.moving_person(device, who) if who else register.moving(device, ()):
        erase_visit(register.connection, visit)
    register.log("discarded", device=device, detail=f"visit {visit}")


def erase_withdrawn(connection: Connection, name: str) -> None:
    """Carry out a device's earlier withdrawals on rows that have only now become its own."""
    archive = Archive(connection, name)
    gone = select(withdrawals.c.pseudonym).filter_by(device=name, scope="all")
    erase_people(
        connection, set(connection.scalars(gone)) - {""}, [store.id for store in archive.stores[name]]
    )
    for code in {each.patient for each in archive.assignments(name)} & archive.withdrawn.keys():
        forget_verdicts(connection, erase_home(connection, archive, name, code), [])


def withdraw_person(connection: Connection, pseudonym: str, reached: dict[int, str], now: float) -> None:
    """Carry out a withdrawal that was made on a device. `reached` gives the device of each store."""
    devices = {reached[key] for key in stores_holding(connection, pseudonym) if key in reached}
    codes, copies = set[str](), set[str]()
    for name in devices:
        archive = Archive(connection, name)
        for store in archive.accepted(name):
            copies |= erase_from_copies(connection, store, pseudonym)
        for part in archive.parts(name):
            if code := part.patients.get(pseudonym):
                codes.add(code)
                put(connection, links, device=name, pseudonym=pseudonym, patient=code)
    erase_people(connection, [pseudonym], reached)
    erase_flags(connection, flags.c.patient.in_(codes) & (flags.c.subject != ""))
    forget_verdicts(connection, devices | copies, codes)
    for code in connection.scalars(
        select(patients.c.code).where(patients.c.code.in_(codes), patients.c.withdrawn_at == 0)
    ).all():
        # Nothing is left of one who was known from this kiosk alone. Any other waits for a clinician's word.
        others = select(links).where(links.c.patient == code, links.c.pseudonym != pseudonym)
        if not (connection.scalar(others) or connection.scalar(select(assignments).filter_by(patient=code))):
            withdraw_patient(Register(connection, "a device"), code, now)


def record_withdrawal(connection: Connection, device: str, pseudonym: str, now: float) -> None:
    """Have a device erase a person at its next contact, and refuse their rows until then."""
    put(connection, withdrawals, pseudonym=pseudonym, scope="all", device=device, by_file=False, at=int(now))
