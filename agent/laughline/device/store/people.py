"""People, and their consent."""

from collections.abc import Iterable
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from msgspec.structs import replace

from laughline.data.errors import InputError
from laughline.data.records import Person, Withdrawal
from laughline.data.visits import new_id
from laughline.device.store import consent_file
from laughline.device.store.consent_file import name_key
from laughline.device.store.database import open_store, transaction
from laughline.device.store.erasure import scrub
from laughline.device.store.salvage import erase_from_set_aside
from laughline.device.store.study_export import erase_from_exports
from laughline.device.store.tables import put, select, stored_like

MAX_NAME_LENGTH = 60


class OtherCopies(NamedTuple):
    """What became of a withdrawn person's data outside the database."""

    exports: dict[Path, bool]  # the study exports that held it, and whether each was reached
    damaged: set[Path]  # the folders of damaged databases that could not be reached

    @property
    def unreached(self) -> list[Path]:
        return [*(path for path, is_reached in self.exports.items() if not is_reached), *sorted(self.damaged)]


def people(connection: Connection) -> list[Person]:
    return sorted(select(connection, Person), key=lambda person: name_key(person.name))


def find_person(connection: Connection, name: str) -> Person | None:
    """Look a person up by pseudonym, or by name or code in any letter case."""
    return next((p for p in people(connection) if name_key(name) in (name_key(p.name), p.pseudonym)), None)


def is_name(text: str) -> bool:
    return 0 < len(text) <= MAX_NAME_LENGTH and text.isprintable()


def record_consent(state_dir: Path, name: str, *, study: bool, now: float) -> Person:
    """Add a person, or add study consent to one who is known. Only a withdrawal takes consent away."""
    name = " ".join(name.split())
    if not is_name(name):
        raise InputError(f"a name or code must be 1 to {MAX_NAME_LENGTH} printable characters")
    with open_store(state_dir) as connection, transaction(connection):
        person = find_person(connection, name) or Person(new_id(), name, int(now), None)
        if study:
            since = int(now) if person.study_consented is None else person.study_consented
            person = replace(person, study_consented=since, study_covers_voice=True)
        put(connection, person)
        consent_file.remember(state_dir, [person])
    return person


def every_pseudonym(state_dir: Path, name: str) -> list[str]:
    """Return all that a person has gone by on this device, before an erasure too."""
    with open_store(state_dir, create=False) as connection:
        person = find_person(connection, name)
    earlier = consent_file.pseudonyms_of(state_dir, person.name if person else name)
    return list(dict.fromkeys([*([person.pseudonym] if person else []), *earlier]))


def withdraw(state_dir: Path, withdrawals: Iterable[Withdrawal]) -> OtherCopies:
    """Erase what each covers, in the database and in every other copy that this device knows of."""
    copies = OtherCopies({}, set())
    with open_store(state_dir) as connection:
        for withdrawal in withdrawals:
            # First, since nothing carries a withdrawal out again once it is recorded.
            copies.damaged.update(erase_from_set_aside(state_dir, withdrawal))
            with transaction(connection):
                # Someone may rejoin a study and leave again on a clock that has gone back.
                earlier = stored_like(connection, withdrawal)
                latest = replace(withdrawal, at=max([withdrawal.at, *(each.at + 1 for each in earlier)]))
                consent_file.remember(state_dir, withdrawals=[latest])
                consent_file.carry_out(connection, latest)
            copies.exports.update(erase_from_exports(state_dir, withdrawal.pseudonym))
        scrub(connection)
    return copies
