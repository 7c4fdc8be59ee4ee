"""Divides a store's rows among its stays, and a stay's among their patients."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from laughline.data.snapshot import DeviceSnapshot, gather, owner
from laughline_clinic.register.stays import Stay, Store


class Part(NamedTuple):
    """One stay, with its rows."""

    store: Store
    stay: Stay
    snapshot: DeviceSnapshot

    @property
    def people(self) -> set[str]:
        rows = (*self.snapshot.consents, *self.snapshot.checks, *self.snapshot.events)
        return {pseudonym for row in rows if (pseudonym := owner(row))}

    @property
    def withdrawn(self) -> set[str]:
        return {each.pseudonym for each in self.snapshot.withdrawals if each.scope == "all"}

    def by_patient(self) -> Iterator[DeviceSnapshot]:
        """Yield the rows of the stay's patient, then those of each other patient and of nobody."""
        whole, stay = self.snapshot, self.stay
        others: dict[str, list[Any]] = defaultdict(list)

        def is_own(row: Any) -> bool:
            if (whose := stay.owner(owner(row))) != stay.patient:
                others[whose].append(row)
            return whose == stay.patient

        yield replace(replace(whole, hours=[]).keeping(is_own), hours=whole.hours, patient=stay.patient)
        for whose, rows in others.items():
            # Nobody is expected back at a device that is no patient's, so their time there ends with their
            # rows.
            last = whole.heartbeat.at if stay.patient else max(_time_of(row) for row in rows)
            theirs = gather(replace(whole.heartbeat, at=last, first_heard=None), [*rows, *whole.models])
            yield replace(theirs, patient=whose, first_name=whole.first_name)


def parts_of(store: Store, snapshot: DeviceSnapshot) -> list[Part]:
    if len(store.stays) == 1:
        return [Part(store, store.stays[0], snapshot)]
    return [Part(store, stay, _during(store, stay, snapshot)) for stay in store.stays]


def _during(store: Store, stay: Stay, snapshot: DeviceSnapshot) -> DeviceSnapshot:
    """Return a stay's rows.

    The heartbeat is cut to the stay too, or the days outside it would count as lost.
    """
    beat = snapshot.heartbeat
    first_heard = beat.first_heard and max(beat.first_heard, stay.since)

    def is_here(pseudonym: str, at: int) -> bool:
        linked = [each for each in store.stays if pseudonym in each.links]
        return stay == (linked[-1] if linked else store.stay_at(at))

    return replace(
        snapshot.between(stay.since, stay.until),
        heartbeat=replace(beat, at=min(beat.at, stay.until - 1), first_heard=first_heard),
        withdrawals=[each for each in snapshot.withdrawals if is_here(each.pseudonym, each.at)],
        consents=[each for each in snapshot.consents if stay.since <= each.at < stay.until],
    )


def _time_of(row: Any) -> float:
    return getattr(row, "at", getattr(row, "hour", 0))
