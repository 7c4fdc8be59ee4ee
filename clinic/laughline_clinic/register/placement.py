"""Decides whose each of a device's rows is. What cannot be placed belongs to nobody, and is never merged."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from itertools import pairwise
from typing import Any, NamedTuple

from msgspec.structs import replace
from sqlalchemy import Connection, select

from laughline.data.patients import Assignment
from laughline.data.period import ALL_TIME, Period
from laughline.data.snapshot import DeviceSnapshot, Heartbeat, gather, owner
from laughline_clinic.db import schema

_OVERLAP_S = 600  # an erasure's two stores may touch, since clocks are set and hours are written late


class Store(NamedTuple):
    id: int
    store_id: str
    heartbeat: Heartbeat
    by_file: bool
    is_confirmed: bool


class Part(NamedTuple):
    """One store's rows in one assignment."""

    assignment: Assignment
    snapshot: DeviceSnapshot
    patients: dict[str, str]  # by pseudonym, for those who are placed. Empty for one who is no patient

    @property
    def people(self) -> set[str]:
        return _people(self.snapshot)

    @property
    def unplaced(self) -> set[str]:
        return self.people - self.patients.keys()

    def by_patient(self) -> Iterator[DeviceSnapshot]:
        """Yield the rows of each patient, and those of nobody. The room's go with the assignment."""
        whole, patient = self.snapshot, self.assignment.patient
        others: dict[str, list[Any]] = defaultdict(list)

        def is_own(row: Any) -> bool:
            if (who := owner(row)) and (whose := self.patients.get(who, "")) != patient:
                others[whose].append(row)
                return False
            return True

        yield replace(replace(whole, hours=[]).keeping(is_own), hours=whole.hours, patient=patient)
        for whose, rows in others.items():
            # The room's hours are not theirs. Nobody is expected back at a device that is no patient's.
            last = (
                whole.heartbeat.at
                if patient
                else max(getattr(row, "at", getattr(row, "hour", 0)) for row in rows)
            )
            beat = replace(whole.heartbeat, at=last, first_heard=None)
            yield replace(gather(beat, [*rows, *whole.models]), patient=whose)


def read_assignments(connection: Connection, *conditions: Any) -> dict[str, list[Assignment]]:
    """Each lasts until its device's next. The days before the first are nobody's."""
    starts = defaultdict(list)
    query = select(schema.assignments).where(*conditions).order_by(schema.assignments.c.first_day)
    for device, first_day, patient, is_retired in connection.execute(query):
        starts[device].append((date.fromisoformat(first_day), patient, is_retired))
    never = ALL_TIME.last + timedelta(1), "", False
    return {
        device: [
            Assignment(device, Period(first, following[0] - timedelta(1)), patient, is_retired)
            for (first, patient, is_retired), following in pairwise(
                [(ALL_TIME.first, "", False), *own, never]
            )
        ]
        for device, own in starts.items()
    }


def held_stores(stores: Sequence[Store]) -> dict[int, str]:
    """Return why each store that may be another home's waits. They come in the order of their arrival."""
    held, accepted = {}, list[Heartbeat]()
    for store in stores:
        beat = store.heartbeat
        if accepted and not store.is_confirmed:
            if beat.is_elsewhere(accepted[-1]):
                is_copy = any(beat.store == each.store for each in accepted)
                held[store.id] = (
                    "a copy of its memory card is in use" if is_copy else "another computer uses its name"
                )
            elif any(_ran_together(beat, each) for each in accepted):
                held[store.id] = "two devices listened under its name at once"
        if store.id not in held:
            accepted.append(beat)
    return held


def place(
    snapshots: Sequence[DeviceSnapshot], assignments: Sequence[Assignment], links: Mapping[str, str]
) -> list[Part]:
    """A person is the patient if a link says so, or if nobody else can be."""
    parts, first_with = [], dict[str, str]()
    withdrawals = [each for snapshot in snapshots for each in snapshot.withdrawals if each.scope == "all"]
    for assignment in assignments:
        patient, is_shared, heard = assignment.patient, False, set[str]()
        for snapshot in snapshots:
            part = Part(assignment, _during(snapshot, assignment.period), {})
            known = part.people | {each.pseudonym for each in part.snapshot.withdrawals}
            part.patients.update({who: links[who] for who in known if who in links})
            # On its last day a device may already be in its next home, with someone new in front of it.
            start, end = assignment.period.span(snapshot.zone)
            earlier = Period(ALL_TIME.first, assignment.period.last - timedelta(1))
            settled = _people(before := part.snapshot.within(earlier))
            is_renewed = snapshot is not snapshots[0] and not (
                before.hours or before.replays or before.checks
            )
            eligible = settled if heard or settled or is_renewed else part.people
            # Whoever was heard in an earlier patient's home is not this one.
            candidates = [
                who
                for who in part.unplaced & eligible
                if patient and first_with.setdefault(who, patient) == patient
            ]
            # If the patient withdrew on the device, the one who is left is somebody else.
            gone = [links.get(each.pseudonym, patient) for each in withdrawals if start <= each.at < end]
            # After an erasure, the first of a household's two may be either.
            is_alone = is_shared and len(part.people) == 1
            if len(candidates) == 1 and not is_alone and patient not in (*part.patients.values(), *gone):
                part.patients[candidates[0]] = patient
            is_shared, heard = is_shared or len(part.people) > 1, heard | part.people
            parts.append(part)
    return parts


def _people(snapshot: DeviceSnapshot) -> set[str]:
    return {who for row in (*snapshot.checks, *snapshot.events) if (who := owner(row))}


def _ran_together(one: Heartbeat, other: Heartbeat) -> bool:
    if one.first_heard is None or other.first_heard is None:
        return False
    return min(one.at, other.at) - max(one.first_heard, other.first_heard) > _OVERLAP_S


def _during(snapshot: DeviceSnapshot, period: Period) -> DeviceSnapshot:
    """The heartbeat is cut to the period too, or the days outside it would count as lost."""
    (start, end), beat = period.span(snapshot.zone), snapshot.heartbeat
    first_heard = beat.first_heard and max(beat.first_heard, start)
    return replace(
        snapshot.within(period),
        heartbeat=replace(beat, at=min(beat.at, end - 1), first_heard=first_heard),
        withdrawals=[each for each in snapshot.withdrawals if start <= each.at < end],
    )
