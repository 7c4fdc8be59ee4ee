"""The people who use a device."""

from pathlib import Path
from sqlite3 import Connection
from zoneinfo import ZoneInfo

from laughline.data.consent import Consent, Purpose
from laughline.data.errors import InputError
from laughline.data.period import local_day
from laughline.data.records import Person
from laughline.data.visits import new_id
from laughline.device.store import consent_file, consents
from laughline.device.store.consent_file import name_key
from laughline.device.store.database import open_store, read_store, transaction
from laughline.device.store.tables import put, select

MAX_NAME_LENGTH = 60


def people(connection: Connection) -> list[Person]:
    return sorted(select(connection, Person), key=lambda person: name_key(person.name))


def find_person(connection: Connection, name: str) -> Person | None:
    """Look a person up by pseudonym, or by name or code in any letter case."""
    return next((p for p in people(connection) if name_key(name) in (name_key(p.name), p.pseudonym)), None)


def is_name(text: str) -> bool:
    return 0 < len(text) <= MAX_NAME_LENGTH and text.isprintable()


def record_consent(state_dir: Path, name: str, *purposes: Purpose, now: float) -> Person:
    """Record that a person agrees to some purposes, and add the person if they are new."""
    name = " ".join(name.split())
    if not is_name(name):
        raise InputError(f"a name or code must be 1 to {MAX_NAME_LENGTH} printable characters")
    with open_store(state_dir) as connection, transaction(connection):
        person = find_person(connection, name) or Person(new_id(), name)
        put(connection, person)
        for purpose in purposes:
            consents.give(connection, person.pseudonym, purpose, now)
        consent_file.remember(state_dir, [person])
    return person


def consents_of(state_dir: Path, pseudonym: str) -> dict[str, Consent]:
    """Return a person's consents that are in force, by purpose."""
    with read_store(state_dir) as connection:
        return consents.of_person(connection, pseudonym)


def consent_days(agreed: dict[str, Consent], zone: ZoneInfo) -> dict[str, str]:
    """Return the local date on which each of these consents was given, by purpose."""
    return {purpose: str(local_day(each.at, zone)) for purpose, each in agreed.items()}
