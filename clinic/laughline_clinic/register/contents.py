"""What a stay holds, in outline: enough to say what a change would move or delete."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from laughline.data.period import DAY_S, local_day, midnight
from laughline.data.wording import count
from laughline_clinic.db.schema import checks, consents, events, hours, replays
from laughline_clinic.register.stays import Stay, Store


class Trace(NamedTuple):
    """Something that a store holds of the room or of a person."""

    at: int
    pseudonym: str  # empty for the room, and for a check with no person named
    visit: str = ""  # empty for everyday sound


@dataclass
class Amount:
    days: set[date] = field(default_factory=set)  # of listening
    visits: set[str] = field(default_factory=set)

    def add(self, trace: Trace, store: Store) -> None:
        if trace.visit:
            self.visits.add(trace.visit)
        else:
            self.days.add(local_day(trace.at, store.zone))

    def __str__(self) -> str:
        return f"{count(len(self.days), 'day')} and {count(len(self.visits), 'check')}"


def traces(connection: Connection, store: Store) -> Iterator[Trace]:
    """Yield each hour of the room, each day of a person's everyday sounds, and each visit."""
    for hour in connection.scalars(select(hours.c.hour).filter_by(store=store.id).distinct()):
        yield Trace(hour, "")
    for day in connection.scalars(select(replays.c.day).filter_by(store=store.id)):
        yield Trace(midnight(date.fromisoformat(day), store.zone), "")
    heard = select(func.min(events.c.hour), events.c.subject).where(
        events.c.store == store.id, events.c.subject != ""
    )
    for hour, pseudonym in connection.execute(
        heard.group_by(events.c.subject, events.c.hour - events.c.hour % DAY_S)
    ):
        yield Trace(hour, pseudonym)
    for row in connection.execute(
        select(*checks.c["at", "pseudonym", "visit"]).filter_by(store=store.id).distinct()
    ):
        yield Trace(row.at, row.pseudonym or "", row.visit)


class Contents(NamedTuple):
    amount: Amount
    people: dict[str, Amount]  # by pseudonym. Someone who has only consented so far is among them


def contents_of(connection: Connection, store: Store) -> dict[int, Contents]:
    """Return what each of a store's stays holds, by the stay's `since`."""
    found = {stay.since: Contents(Amount(), defaultdict(Amount)) for stay in store.stays}
    for trace in traces(connection, store):
        own = found[store.stay_at(trace.at).since]
        own.amount.add(trace, store)
        if trace.pseudonym:
            own.people[trace.pseudonym].add(trace, store)
    for at, pseudonym in connection.execute(select(*consents.c["at", "pseudonym"]).filter_by(store=store.id)):
        if pseudonym:
            found[store.stay_at(at).since].people.setdefault(pseudonym, Amount())
    return found


def proposed_person(store: Store, stay: Stay, people: set[str], withdrawn: set[str]) -> str | None:
    """Return the only person who can be a stay's patient. One who withdrew unlinked may have been them."""
    undecided = {
        who for who in (people | withdrawn) - stay.links.keys() if store.patients_of(who) <= {stay.patient}
    }
    if stay.patient and not stay.people_of(stay.patient) and len(undecided) == 1:
        return next(iter(undecided - withdrawn), None)
    return None
