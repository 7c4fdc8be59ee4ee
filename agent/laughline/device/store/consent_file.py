"""What must outlast the database for a withdrawal to hold: an erasure, a restored backup, or damage.

The file has every withdrawal, every consent that has ended, and a salted hash of each person's name beside
their pseudonym. So someone whose profile is gone can still withdraw by name, and no backup undoes either.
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

from laughline.data.consent import Consent
from laughline.data.records import Person, Withdrawal
from laughline.device.store.tables import put, select
from laughline.host.files import FILE_MODE, replace_file

CONSENT_FILE = "consent.json"
_SCRYPT = {"n": 2**12, "r": 8, "p": 1, "dklen": 16}  # 4 MB and some milliseconds for each guess at a name


class ConsentFile(Struct):
    format: int = 2
    names: dict[str, tuple[str, str]] = {}  # a salt and a hash, by pseudonym
    withdrawals: list[Withdrawal] = []
    ended: set[Consent] = set()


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


def remember(
    state_dir: Path,
    people: Iterable[Person] = (),
    withdrawals: Iterable[Withdrawal] = (),
    ended: Iterable[Consent] = (),
) -> None:
    """Add to the file. The caller holds the database's write lock."""
    known = read(state_dir).names
    salt = next((salt for salt, _ in known.values()), secrets.token_hex(16))  # one, so a look-up is one hash
    names = {each.pseudonym: _hashed(each.name, salt) for each in people if each.pseudonym not in known}
    remember_all(state_dir, ConsentFile(names=names, withdrawals=list(withdrawals), ended=set(ended)))


def remember_all(state_dir: Path, more: ConsentFile) -> None:
    """Add another file's contents, and forget the names and consents of those who have withdrawn."""
    known = read(state_dir)
    withdrawals = _latest(known.withdrawals + more.withdrawals)
    gone = {each.pseudonym for each in withdrawals if each.scope == "all" and not each.is_namesake}
    merged = ConsentFile(
        names={key: hashed for key, hashed in (more.names | known.names).items() if key not in gone},
        withdrawals=withdrawals,
        ended={each for each in known.ended | more.ended if each.pseudonym not in gone},
    )
    if merged != known:
        replace_file(state_dir / CONSENT_FILE, msgspec.json.encode(merged), mode=FILE_MODE)


def agrees(connection: Connection, state_dir: Path) -> bool:
    """Whether the file has the database's withdrawals and no others, and all of its people."""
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
        "DELETE FROM study_events WHERE pseudonym = :who",
        """UPDATE consents SET ended_at = max(at, :at)
            WHERE pseudonym = :who AND purpose = 'study' AND ended_at IS NULL""",
    ]
    if withdrawal.scope == "all":
        for table in ("days", "abstentions", "events"):
            statements.append(f"DELETE FROM {table} WHERE subject = :who")
        for table in ("checks", "voices", "consents", "people"):
            statements.append(f"DELETE FROM {table} WHERE pseudonym = :who")
    for statement in statements:
        connection.execute(statement, {"who": withdrawal.pseudonym or None, "at": withdrawal.at})
    put(connection, withdrawal)


def end_consent(connection: Connection, ended: Consent) -> None:
    """Mark a stored consent as ended, and stop what it allowed."""
    is_changed = connection.execute(
        "UPDATE consents SET ended_at = ? WHERE pseudonym = ? AND purpose = ? AND at = ? AND ended_at IS "
        "NULL",
        (ended.ended_at, ended.pseudonym, ended.purpose, ended.at),
    ).rowcount
    if is_changed and ended.purpose == "voice_print":
        connection.execute("DELETE FROM voices WHERE pseudonym = ?", (ended.pseudonym,))
    if is_changed and ended.purpose == "everyday_speech":
        connection.execute("UPDATE voices SET everyday_speech = 0 WHERE pseudonym = ?", (ended.pseudonym,))


def _latest(withdrawals: list[Withdrawal]) -> list[Withdrawal]:
    by_time = sorted(withdrawals, key=lambda each: (each.at, each.pseudonym, each.scope))
    return list({(each.pseudonym, each.scope): each for each in by_time}.values())


def _hashed(name: str, salt: str) -> tuple[str, str]:
    return salt, hashlib.scrypt(name_key(name).encode(errors="replace"), salt=salt.encode(), **_SCRYPT).hex()
