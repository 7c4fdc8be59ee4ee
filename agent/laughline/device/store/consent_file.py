"""What must outlast the database for a withdrawal to hold: an erasure, a restored backup, or damage.

The file has every withdrawal, and a salted hash of each person's name beside their pseudonym. So someone
whose profile is gone can still withdraw by name, and a backup cannot bring back someone who did.
"""

import hashlib
import secrets
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection

import msgspec
from msgspec import Struct

from laughline.data.records import Person, Withdrawal
from laughline.device.store.tables import put, select
from laughline.host.files import FILE_MODE, replace_file

CONSENT_FILE = "consent.json"
_SCRYPT = {"n": 2**12, "r": 8, "p": 1, "dklen": 16}  # 4 MB and some milliseconds for each guess at a name


class ConsentFile(Struct):
    format: int = 1
    names: dict[str, tuple[str, str]] = {}  # a salt and a hash, by pseudonym
    withdrawals: list[Withdrawal] = []


def name_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def read(state_dir: Path) -> ConsentFile:
    try:
        return msgspec.json.decode((state_dir / CONSENT_FILE).read_bytes(), type=ConsentFile)
    except (FileNotFoundError, msgspec.DecodeError):  # the database then fills it again
        return ConsentFile()


def pseudonyms_of(state_dir: Path, name: str) -> list[str]:
    """Return each pseudonym that a name has had here. A pseudonym itself may stand for the name."""
    names = read(state_dir).names
    wanted = {_hashed(name, salt) for salt in {salt for salt, _ in names.values()}}
    return [
        pseudonym for pseudonym, hashed in names.items() if hashed in wanted or pseudonym == name_key(name)
    ]


def aliases(state_dir: Path, pseudonym: str) -> set[str]:
    """Return each pseudonym of this one's name. A person gets a new one with each new database."""
    names = read(state_dir).names
    return {pseudonym, *(other for other, hashed in names.items() if hashed == names.get(pseudonym))} - {""}


def remember(state_dir: Path, people: Iterable[Person] = (), withdrawals: Iterable[Withdrawal] = ()) -> None:
    """Add to the file. The caller holds the database's write lock."""
    known = read(state_dir).names
    salt = next((salt for salt, _ in known.values()), secrets.token_hex(16))  # one, so a look-up is one hash
    names = {each.pseudonym: _hashed(each.name, salt) for each in people if each.pseudonym not in known}
    remember_all(state_dir, ConsentFile(names=names, withdrawals=list(withdrawals)))


def remember_all(state_dir: Path, more: ConsentFile) -> None:
    known = read(state_dir)
    withdrawals = _latest(known.withdrawals + more.withdrawals)
    gone = {each.pseudonym for each in withdrawals if each.scope == "all"}
    names = {key: hashed for key, hashed in (more.names | known.names).items() if key not in gone}
    if (merged := ConsentFile(names=names, withdrawals=withdrawals)) != known:
        replace_file(state_dir / CONSENT_FILE, msgspec.json.encode(merged), mode=FILE_MODE)


def agrees(connection: Connection, state_dir: Path) -> bool:
    known = read(state_dir)
    pseudonyms = {pseudonym for (pseudonym,) in connection.execute("SELECT pseudonym FROM people")}
    return set(known.withdrawals) == set(select(connection, Withdrawal)) and pseudonyms <= known.names.keys()


def reconcile(connection: Connection, state_dir: Path) -> None:
    """Give the file what only the database has, and carry out each withdrawal that only the file has."""
    stored = select(connection, Withdrawal)
    with suppress(OSError):  # on a full disk, it is tried again at the next opening
        remember(state_dir, select(connection, Person), stored)
    for withdrawal in set(_latest([*stored, *read(state_dir).withdrawals])).difference(stored):
        carry_out(connection, withdrawal)


def carry_out(connection: Connection, withdrawal: Withdrawal) -> None:
    """Delete what a withdrawal covers, and keep the withdrawal for the clinic."""
    statements = [
        "UPDATE people SET study_consented = NULL WHERE pseudonym = ?",
        "DELETE FROM study_laughs WHERE check_id IN (SELECT id FROM checks WHERE pseudonym = ?)",
    ]
    if withdrawal.scope == "all":
        statements += [
            f"DELETE FROM {table} WHERE subject = ?" for table in ("days", "abstentions", "events")
        ]
        statements += ["DELETE FROM people WHERE pseudonym = ?"]  # their checks go with them
    for statement in statements:
        connection.execute(statement, (withdrawal.pseudonym or None,))
    put(connection, withdrawal)


def _latest(withdrawals: list[Withdrawal]) -> list[Withdrawal]:
    by_time = sorted(withdrawals, key=lambda each: (each.at, each.pseudonym, each.scope))
    return list({(each.pseudonym, each.scope): each for each in by_time}.values())


def _hashed(name: str, salt: str) -> tuple[str, str]:
    return salt, hashlib.scrypt(name_key(name).encode(errors="replace"), salt=salt.encode(), **_SCRYPT).hex()
