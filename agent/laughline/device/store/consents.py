"""Gives and ends consents, each for one purpose."""

from collections.abc import Collection
from pathlib import Path
from sqlite3 import Connection

from msgspec.structs import replace

from laughline.data.consent import WORDINGS, Consent, Purpose, in_force
from laughline.device.store import consent_file
from laughline.device.store.tables import put, select


def of_person(connection: Connection, pseudonym: str) -> dict[str, Consent]:
    """Return the consents that are in force, by purpose."""
    return in_force(select(connection, Consent, "pseudonym = ?", pseudonym), pseudonym)


def give(connection: Connection, pseudonym: str, purpose: Purpose, now: float) -> None:
    """Record a yes to today's wording, unless one is in force."""
    current = of_person(connection, pseudonym).get(purpose)
    if current is not None and current.wording == WORDINGS[purpose]:
        return
    earlier = select(connection, Consent, "pseudonym = ? AND purpose = ?", pseudonym, purpose)
    at = max([int(now), *(each.at + 1 for each in earlier)])  # the latest counts, even if the clock went back
    if current is not None:
        put(connection, replace(current, ended_at=at))
    put(connection, Consent(pseudonym, purpose, at, WORDINGS[purpose]))


def end(
    connection: Connection, state_dir: Path, pseudonym: str, purposes: Collection[str], now: float
) -> list[Consent]:
    """End those of a person's consents that are in force, and return them. What they covered so far stays."""
    current = [each for each in of_person(connection, pseudonym).values() if each.purpose in purposes]
    ended = [replace(each, ended_at=max(int(now), each.at)) for each in current]
    for consent in ended:
        consent_file.end_consent(connection, consent)
    consent_file.remember(state_dir, ended=ended)
    return ended
