"""Saves changed stays, and asks before any data passes from one patient to another."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date

from msgspec.structs import replace
from sqlalchemy import Connection, update

from laughline.data.errors import InputError
from laughline.data.period import local_day
from laughline_clinic.db.bulk import upsert_many
from laughline_clinic.db.connection import upsert
from laughline_clinic.db.schema import flags, links, resends, stays, stores
from laughline_clinic.db.staleness import PATIENT, mark_changed
from laughline_clinic.register.changes import LogEntry, Register, Row
from laughline_clinic.register.contents import Amount, traces
from laughline_clinic.register.patients import departures
from laughline_clinic.register.stays import Stay, Store, read_expected, read_stores


@dataclass
class Moves:
    """What a change moves, by the patient who had it and the one who gets it. The empty code is nobody."""

    amounts: dict[tuple[str, str], Amount] = field(default_factory=lambda: defaultdict(Amount))

    def __str__(self) -> str:
        return "; also ".join(
            f"{amount} from {old or 'no patient'} to {new or 'no patient'}"
            for (old, new), amount in sorted(self.amounts.items(), reverse=True)
        )

    @property
    def is_between_patients(self) -> bool:
        return any(old and new for old, new in self.amounts)

    def in_words(self, change: int | None) -> str:
        """Say what was moved, and by which number it can be undone."""
        if change is None:
            return "It was so already."
        return f"That moved {self}, as change {change}." if self.amounts else f"That is change {change}."

    def losses(self, device: str) -> list[LogEntry]:
        """Return an entry for the log of each patient who lost something."""
        return [
            LogEntry("moved out", old, device, str(amount))
            for (old, _), amount in self.amounts.items()
            if old
        ]


def given(stay: Stay, patient: str) -> Stay:
    """Return a stay as another patient's, or nobody's. The one who loses it loses their person in it too."""
    is_lost = stay.patient not in ("", patient)
    kept = {who: link for who, link in stay.links.items() if not (is_lost and link.patient == stay.patient)}
    return replace(stay, patient=patient, ended_for="", links=kept)


def ended(stay: Stay, first: date) -> Stay:
    """Return a patient's stay as nobody's, because staff ended their assignment before a day."""
    return replace(given(stay, ""), first_day=first, ended_for=stay.patient or stay.ended_for)


def save_stays(register: Register, store: Store, new: list[Stay]) -> None:
    """Give a store these stays. Neighbours that have one patient become one."""
    merged = new[:1]
    for stay in new[1:]:
        if (stay.patient, stay.ended_for) == (merged[-1].patient, merged[-1].ended_for):
            merged[-1] = replace(merged[-1], until=stay.until, links=stay.links | merged[-1].links)
        else:
            merged.append(stay)
    for table, rows_of in ((stays, _stay_rows), (links, _link_rows)):
        before, after = rows_of(store.stays), rows_of(merged)
        for key in before.keys() - after.keys():
            register.delete(table, **before[key])
        register.put_all(table, [(before.get(key), row) for key, row in after.items()])
    store.stays = merged


@contextmanager
def moving(register: Register, devices: Collection[str], caution: str = "") -> Iterator[Moves]:
    """Surround a change to some devices' stays or links. What it moved is known afterwards."""
    connection, moves = register.connection, Moves()
    before = read_stores(connection, stores.c.device.in_(devices))
    waiting = {each.patient for name, each in read_expected(connection).items() if name in devices}
    yield moves
    after = {
        store.id: store for store in read_stores(connection, stores.c.id.in_([each.id for each in before]))
    }
    left, changed = departures(connection), [each for each in before if each.stays != after[each.id].stays]
    for store in changed:
        _count_moves(connection, store, after[store.id], moves)
    if any(new in left and not left[new].keeps_data for _, new in moves.amounts):
        raise InputError("that would give data to a patient who has withdrawn, so nothing was changed")
    if moves.is_between_patients:
        register.confirm(f"This moves {moves}. {caution}".strip())
    ask_again(connection, [store.sender for store in changed if store.patients & left.keys()])
    patients = {code for store in changed for code in store.patients | after[store.id].patients}
    mark_changed(connection, devices, patients | waiting)


def ask_again(connection: Connection, senders: Collection[str]) -> None:
    """Have devices send everything again, since rows that were refused may now be wanted."""
    statement = upsert(connection, resends).on_conflict_do_update(
        index_elements=resends.primary_key, set_={"n": resends.c.n + 1}
    )
    upsert_many(connection, statement, [{"sender": sender, "n": 1} for sender in sorted(set(senders))])


def unsettle_flags(connection: Connection, device: str, patient: str, pseudonym: str, since: str) -> None:
    """Let the flags of the room or of a person, seen since a day, stand only if they are found again."""
    owner, subject = device, pseudonym
    if patient:
        owner, subject = PATIENT + patient, patient if pseudonym else ""
    theirs = update(flags).filter_by(owner=owner, subject=subject).where(flags.c.last_seen >= since)
    connection.execute(theirs.values(stands=False))


def _count_moves(connection: Connection, before: Store, after: Store, moves: Moves) -> None:
    first_lost: dict[tuple[str, str], int] = {}
    for trace in traces(connection, before):
        old, new = (store.stay_at(trace.at).owner(trace.pseudonym) for store in (before, after))
        if old != new:
            moves.amounts[old, new].add(trace, before)
            key = old, trace.pseudonym
            first_lost[key] = min(trace.at, first_lost.get(key, trace.at))
    for (patient, pseudonym), at in first_lost.items():
        unsettle_flags(connection, before.device, patient, pseudonym, str(local_day(at, before.zone)))


def _stay_rows(some: list[Stay]) -> dict[object, Row]:
    return {
        stay.since: {
            "store": stay.store,
            "since": stay.since,
            "patient": stay.patient,
            "ended_for": stay.ended_for,
            "first_day": stay.first_day and str(stay.first_day),
        }
        for stay in some
    }


def _link_rows(some: list[Stay]) -> dict[object, Row]:
    return {
        (stay.since, pseudonym): {
            "store": stay.store,
            "since": stay.since,
            "pseudonym": pseudonym,
            "patient": link.patient,
            "confirmed": link.is_confirmed,
        }
        for stay in some
        for pseudonym, link in stay.links.items()
    }
