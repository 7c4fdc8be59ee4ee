"""The register: patients, their ratings, and which device was whose when. Every change is logged."""

import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import date, timedelta
from typing import Any

from msgspec.structs import asdict, replace
from sqlalchemy import Connection, Engine, delete, insert, select, update

from laughline.data.cells import key
from laughline.data.codes import new_code
from laughline.data.errors import InputError
from laughline.data.messages import is_device_name
from laughline.data.patients import DIAGNOSIS_SPELLINGS, MAX_UPDRS, SEX_SPELLINGS, Patient, Rating
from laughline.data.period import ALL_TIME, today
from laughline.data.wording import listed
from laughline_clinic.db import audit, schema
from laughline_clinic.db.connection import put, writing
from laughline_clinic.db.schema import assignments, flags, links, patients, ratings
from laughline_clinic.db.staleness import PATIENT, mark_changed
from laughline_clinic.register.archive import Archive, devices_of

MAX_CODE, MAX_TEXT = 64, 2000  # characters
MAX_NEW_CODES = 10_000  # of 90,000
_FIRST_BIRTH_YEAR = 1900


def find_patient(connection: Connection, code: str) -> Patient | None:
    """Look a code up in any letter case. That of a patient who withdrew is refused."""
    code = " ".join(code.split())
    query = select(patients).where(patients.c.folded == _folded(code))
    if not code.isprintable() or (row := connection.execute(query).first()) is None:
        return None
    if row.withdrawn_at:
        raise InputError(f"{code} withdrew, and the code is closed; to take them back, enrol a new code")
    return Patient(*row[: len(Patient.__struct_fields__)])


def require_patient(connection: Connection, code: str) -> Patient:
    if (patient := find_patient(connection, code)) is None:
        raise InputError(f"the register has no patient {code!r}; enrol them first")
    return patient


def require_device_name(name: str) -> None:
    if not is_device_name(name):
        raise InputError(f"{name!r} is not a device's name, which has letters, digits and . _ -")


def list_patients(connection: Connection) -> list[Patient]:
    query = select(patients).where(patients.c.withdrawn_at == 0).order_by(patients.c.code)
    return [Patient(*row[: len(Patient.__struct_fields__)]) for row in connection.execute(query)]


def ratings_of(connection: Connection, code: str) -> list[Rating]:
    query = select(*ratings.c["day", "updrs"]).where(ratings.c.patient == code).order_by(ratings.c.day)
    return [Rating(date.fromisoformat(day), updrs) for day, updrs in connection.execute(query)]


@contextmanager
def changing(engine: Engine, who: str) -> Iterator["Register"]:
    """Make all of the changes, or none."""
    with writing(engine) as connection:
        yield Register(connection, who)


class Register:
    def __init__(self, connection: Connection, who: str) -> None:
        self.connection, self.who = connection, who

    def log(self, action: str, **about: str | None) -> None:
        audit.record(self.connection, self.who, action, **about)

    def enrol(self, code: str, **details: Any) -> Patient:
        """Add a patient, or correct one. A detail that is None stays, and an empty one is cleared."""
        known = find_patient(self.connection, code)
        given = {name: None if value == "" else value for name, value in details.items() if value is not None}
        before = known or Patient(" ".join(code.split()))
        if (patient := _checked(replace(before, **given))) != known:
            put(self.connection, patients, **asdict(patient), withdrawn_at=0, folded=_folded(patient.code))
            old, new = asdict(before), asdict(patient)
            moved = [
                f"{name}: {old[name] or 'none'} → {new[name] or 'none'}"
                for name in new
                if old[name] != new[name]
            ]
            self.log("corrected" if known else "enrolled", patient=patient.code, detail="; ".join(moved))
        return patient

    def issue_codes(self, n: int) -> list[str]:
        """Enrol new patients, under codes that a walk-up kiosk can check."""
        taken, codes = set(self.connection.scalars(select(patients.c.code))), set[str]()
        if len(taken) + n > MAX_NEW_CODES:
            raise InputError(f"codes are issued up to a register of {MAX_NEW_CODES:,}")
        while len(codes) < n:
            codes |= {new_code()} - taken
        return [self.enrol(code).code for code in sorted(codes)]

    def rate(self, code: str, day: date, updrs: float | None) -> None:
        """Record a day's UPDRS score, or with None remove it."""
        code = require_patient(self.connection, code).code
        if updrs is not None and not 0 <= updrs <= MAX_UPDRS:
            raise InputError(f"a UPDRS score lies between 0 and {MAX_UPDRS}, and this is {updrs:g}")
        if updrs is not None and day > today() + timedelta(1):
            raise InputError(f"a UPDRS score cannot be of {day}, which is still to come")
        if (before := dict(ratings_of(self.connection, code)).get(day)) == updrs:
            return
        self.connection.execute(delete(ratings).filter_by(patient=code, day=str(day)))
        if updrs is not None:
            self.connection.execute(insert(ratings).values(patient=code, day=str(day), updrs=updrs))
        old, new = ("none" if each is None else f"{each:g}" for each in (before, updrs))
        self.log("rated", patient=code, detail=f"UPDRS of {day}: {old} → {new}")

    def assign(self, device: str, code: str | None, first: date, *, retire: bool = False) -> None:
        """From `first` until its next assignment, a device is this patient's, or with None nobody's."""
        require_device_name(device)
        if not ALL_TIME.first < first < ALL_TIME.last:
            raise InputError(f"{first} is not between 1970 and {ALL_TIME.last.year}")
        patient = require_patient(self.connection, code).code if code else ""
        if not patient:
            self._require_device(device)
        values = {"device": device, "first_day": str(first), "patient": patient, "retired": retire}
        if self.connection.execute(select(assignments).filter_by(**values)).first():
            return
        with self._moving_days(device, first):
            put(self.connection, assignments, **values)
        action = "assigned" if patient else "retired" if retire else "unassigned"
        self.log(action, patient=patient or None, device=device, detail=f"from {first}")

    def also_has(self, code: str, device: str, day: date) -> str:
        """Return a sentence to say if a patient has other devices too, since one may have been forgotten."""
        code = require_patient(self.connection, code).code
        others = [
            name
            for name in devices_of(self.connection, code)
            if name != device and self._patient_on(name, day) == code
        ]
        return (
            f" {code} still has {listed(others)} too: end that assignment if it has left their home."
            * bool(others)
        )

    def retire(self, device: str, first: date) -> None:
        self.assign(device, None, first, retire=True)

    def replace_device(self, old: str, new: str, first: date) -> str:
        """Give a device's patient another, and retire it. Return the patient."""
        if new == old or not (patient := self._patient_on(old, first)):
            raise InputError("give two devices" if new == old else f"{old} has no patient on {first}")
        self.assign(new, patient, first)
        self.retire(old, first)
        return patient

    def cancel(self, device: str, first: date) -> None:
        """Take back an assignment that was a mistake. The one before it goes on."""
        own = {"device": device, "first_day": str(first)}
        if (row := self.connection.execute(select(assignments).filter_by(**own)).first()) is None:
            raise InputError(
                f"{device} has no assignment from {first}; `laughline clinic devices` lists them"
            )
        with self._moving_days(device, first):
            self.connection.execute(delete(assignments).filter_by(**own))
        self.log(
            "cancelled", patient=row.patient or None, device=device, detail=f"the assignment from {first}"
        )

    def link(self, device: str, pseudonym: str, code: str | None) -> None:
        """Say who a person on a device is: this patient, or with None no patient."""
        patient = require_patient(self.connection, code).code if code else ""
        with self.moving_person(device, pseudonym):
            put(self.connection, links, device=device, pseudonym=pseudonym, patient=patient)
        self.log("linked", patient=patient or None, device=device, detail=f"person {pseudonym}")

    def _require_device(self, device: str) -> None:
        tables = schema.stores, schema.plans, assignments
        if not any(self.connection.scalar(select(each.c.device).filter_by(device=device)) for each in tables):
            raise InputError(f"the clinic's database has no device {device!r}")

    @contextmanager
    def moving(self, device: str, losers: Iterable[str], *conditions: Any) -> Iterator[None]:
        """Around a change that takes rows from some patients, or from nobody, which is the empty code.

        Their flags that meet the `conditions` then stay only if they are found again.
        """
        before, losers = self._patients_of(device), set(losers)
        yield
        owners = [PATIENT + code if code else device for code in losers]
        self.connection.execute(
            update(flags).where(flags.c.owner.in_(owners), *conditions).values(stands=False)
        )
        mark_changed(self.connection, [device], before | self._patients_of(device))

    def moving_person(self, device: str, pseudonym: str) -> AbstractContextManager[None]:
        parts = [part for part in Archive(self.connection, device).parts(device) if pseudonym in part.people]
        if not parts:
            raise InputError(
                f"{device} has no person {pseudonym!r}; its page in the web app lists its people"
            )
        losers = {part.patients.get(pseudonym, "") for part in parts}
        return self.moving(device, losers, flags.c.subject.in_({pseudonym, *losers} - {""}))

    def _moving_days(self, device: str, first: date) -> AbstractContextManager[None]:
        return self.moving(device, [self._patient_on(device, first)], flags.c.last_seen >= str(first))

    def _patient_on(self, device: str, day: date) -> str:
        query = (
            select(assignments.c.patient).filter_by(device=device).where(assignments.c.first_day <= str(day))
        )
        return self.connection.scalar(query.order_by(assignments.c.first_day.desc()).limit(1)) or ""

    def _patients_of(self, device: str) -> set[str]:
        queries: Iterable[Any] = (
            select(each.c.patient).filter_by(device=device) for each in (assignments, links)
        )
        return {code for query in queries for code in self.connection.scalars(query)} - {""}


def _folded(code: str) -> str:
    return unicodedata.normalize("NFKC", code).casefold()


def _checked(patient: Patient) -> Patient:
    code, year, this_year = patient.code, patient.birth_year, today().year
    if not (0 < len(code) <= MAX_CODE and code.isprintable()):
        raise InputError(f"a patient's code is 1 to {MAX_CODE} printable characters")
    if year is not None and not _FIRST_BIRTH_YEAR <= year <= this_year:
        raise InputError(f"a birth year lies between {_FIRST_BIRTH_YEAR} and {this_year}, and this is {year}")
    if any(len(text) > MAX_TEXT or "\0" in text for text in (patient.diagnosis, patient.note) if text):
        raise InputError(f"a diagnosis or a note is text of at most {MAX_TEXT:,} characters")
    sexes, diagnoses = (
        {key(word): each[word] for word in each} for each in (SEX_SPELLINGS, DIAGNOSIS_SPELLINGS)
    )
    if patient.sex and key(patient.sex) not in sexes:
        raise InputError(f"sex is female, male or other, and this is {patient.sex[:40]!r}")
    return replace(
        patient,
        sex=patient.sex and sexes[key(patient.sex)],
        diagnosis=patient.diagnosis and diagnoses.get(key(patient.diagnosis), patient.diagnosis.strip()),
    )
