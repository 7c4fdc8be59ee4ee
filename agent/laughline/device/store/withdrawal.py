"""The two ways to leave: to withdraw and be erased, or to stop and leave what was given."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec.structs import replace

from laughline.data.consent import Consent
from laughline.data.records import Withdrawal
from laughline.device.store import consent_file, consents
from laughline.device.store.database import open_store, transaction
from laughline.device.store.erasure import scrub
from laughline.device.store.people import find_person
from laughline.device.store.salvage import erase_from_set_aside
from laughline.device.store.study_export import withdraw_from_exports
from laughline.device.store.tables import stored_like


class OtherCopies(NamedTuple):
    """What became of a withdrawn person's data outside the database."""

    exports: dict[Path, bool]  # the study exports that held it, and whether each was reached
    damaged: set[Path]  # the folders of damaged databases that still hold it

    @property
    def unreached(self) -> list[Path]:
        return [*(path for path, is_reached in self.exports.items() if not is_reached), *sorted(self.damaged)]


def withdrawals_for(
    state_dir: Path, name: str, scope: Literal["study", "all"], now: float
) -> list[Withdrawal]:
    """Return a withdrawal for each pseudonym that a name has had on this device, before an erasure too.

    If someone has the name now, an earlier bearer may have lived in another home. The clinic can tell.
    """
    with open_store(state_dir, create=False) as connection:
        person = find_person(connection, name)
    if person is None:
        return [Withdrawal(each, scope, int(now)) for each in consent_file.pseudonyms_of(state_dir, name)]
    earlier = [
        each for each in consent_file.pseudonyms_of(state_dir, person.name) if each != person.pseudonym
    ]
    namesakes = [Withdrawal(each, scope, int(now), is_namesake=True) for each in earlier]
    return [Withdrawal(person.pseudonym, scope, int(now)), *namesakes]


def withdraw(
    state_dir: Path, withdrawals: Iterable[Withdrawal], *, may_lose_others: bool = False
) -> OtherCopies:
    """Erase what each covers, in the database and in every other copy that this device knows of.

    A damaged database that cannot be read whole is changed only with `may_lose_others`.
    """
    copies = OtherCopies({}, set())
    with open_store(state_dir) as connection:
        for withdrawal in withdrawals:
            pseudonyms = {withdrawal.pseudonym}
            if find_person(connection, withdrawal.pseudonym):  # each database of this home named them anew
                pseudonyms = consent_file.aliases(state_dir, withdrawal.pseudonym)
            # First, since nothing carries a withdrawal out again once it is recorded.
            in_damaged = [replace(withdrawal, pseudonym=each) for each in pseudonyms if each]
            copies.damaged.update(
                erase_from_set_aside(state_dir, in_damaged, may_lose_others=may_lose_others)
            )
            with transaction(connection):
                # Someone may rejoin a study and leave again on a clock that has gone back.
                earlier = stored_like(connection, withdrawal)
                latest = replace(withdrawal, at=max([withdrawal.at, *(each.at + 1 for each in earlier)]))
                consent_file.remember(state_dir, withdrawals=[latest])
                consent_file.carry_out(connection, latest)
            copies.exports.update(withdraw_from_exports(state_dir, latest))
        scrub(connection)
    return copies


def stop(state_dir: Path, pseudonym: str, purposes: Collection[str], now: float) -> list[Consent]:
    """End a person's consents to some purposes, and return them. Nothing is erased but a voice print."""
    with open_store(state_dir, create=False) as connection:
        with transaction(connection):
            ended = consents.end(connection, state_dir, pseudonym, purposes, now)
        if any(each.purpose == "voice_print" for each in ended):
            scrub(connection)
    return ended
