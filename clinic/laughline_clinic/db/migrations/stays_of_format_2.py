"""Turns format 2's dated assignments into stays, and the people whom it guessed into links to confirm.

Format 2 worked out whose each row was whenever it was read. Its rules are repeated here, once.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, text

from laughline.data.period import DAY_S, local_day, midnight, zone_named
from laughline.data.records import HOUR_S
from laughline.data.snapshot import Heartbeat

_OVERLAP_S = 600
_ENDLESS = 2**40


class _Assignment(NamedTuple):
    first_day: date | None  # None for the days before a device's first
    patient: str
    ended_for: str = ""


@dataclass
class _OldStore:
    id: int
    heartbeat: Heartbeat
    began_at: float
    last_at: float
    is_held: bool = False
    room_times: list[int] = field(default_factory=list)
    people_times: list[tuple[int, str]] = field(default_factory=list)
    stays: dict[int, _Assignment] = field(default_factory=dict)  # by their start

    def start_of(self, assignment: _Assignment) -> int:
        return (
            midnight(assignment.first_day, zone_named(self.heartbeat.time_zone))
            if assignment.first_day
            else 0
        )

    def people(self, start: int, end: int) -> set[str]:
        return {who for at, who in self.people_times if start <= at < end}


def convert_register(
    connection: Connection, assignment_rows: Sequence[Any], link_rows: Sequence[Any]
) -> None:
    assignments: dict[str, list[Any]] = defaultdict(list)
    for row in sorted(assignment_rows, key=lambda row: row.first_day):
        assignments[row.device].append(row)
    links: dict[str, dict[str, str]] = defaultdict(dict)
    for row in link_rows:
        links[row.device][row.pseudonym] = row.patient
    withdrawn_at = dict(
        iter(_run(connection, "SELECT code, withdrawn_at FROM patients WHERE withdrawn_at > 0"))
    )
    _drop_copied_checks(connection)
    for device in sorted({*assignments, *_run(connection, "SELECT device FROM stores").scalars()}):
        stores, periods = _read_stores(connection, device), _periods(assignments[device])
        gone = _run(
            connection,
            "SELECT pseudonym, at FROM withdrawals WHERE device = :device AND scope = 'all'",
            device=device,
        ).all()
        guesses = _guesses([each for each in stores if not each.is_held], periods, links[device], gone)
        for store in stores:
            _divide(store, periods, guesses, withdrawn_at, is_first=store is stores[0])
            _write_stays(connection, store, links[device], guesses)
        _write_device(connection, device, stores, assignments[device], links[device], withdrawn_at)


def _run(connection: Connection, sql: str, **values: Any) -> Any:
    return connection.execute(text(sql), values)


def _drop_copied_checks(connection: Connection) -> None:
    """Delete the checks that a copied card repeats of its original. Format 2 hid them at each reading."""
    for table, key in (("study_events", "check_id"), ("checks", "id")):
        _run(
            connection,
            f"""DELETE FROM {table} WHERE EXISTS (
                SELECT 1 FROM checks AS original, stores AS first_store, stores AS copy
                WHERE original.id = {table}.{key} AND first_store.id = original.store
                AND copy.id = {table}.store AND first_store.id < copy.id
                AND substr(copy.store_id, 1, length(first_store.store_id)) = first_store.store_id)""",
        )


def _read_stores(connection: Connection, device: str) -> list[_OldStore]:
    """Read a device's stores, fill in their new columns, and mark those that waited as another home's."""
    stores: list[_OldStore] = []
    for row in _run(
        connection, "SELECT * FROM stores WHERE device = :device ORDER BY id", device=device
    ).all():
        beat = msgspec.json.decode(row.heartbeat, type=Heartbeat)
        room = _run(
            connection,
            "SELECT hour FROM hours WHERE store = :id UNION SELECT at FROM checks WHERE store = :id",
            id=row.id,
        )
        people = _run(
            connection,
            """SELECT at, pseudonym FROM checks WHERE store = :id AND pseudonym != ''
            UNION SELECT hour, subject FROM events WHERE store = :id AND subject != ''""",
            id=row.id,
        )
        times = list(room.scalars())
        began_at = min([beat.at, *times])
        if (
            beat.first_heard is not None and beat.first_heard < began_at + HOUR_S
        ):  # it is more exact than an hour
            began_at = beat.first_heard
        store = _OldStore(
            row.id, beat, began_at, max([beat.at, *times]), False, times, list(map(tuple, people))
        )
        accepted = [each.heartbeat for each in stores if not each.is_held]
        if accepted and not row.confirmed:
            store.is_held = beat.is_elsewhere(accepted[-1]) or any(
                _ran_together(beat, each) for each in accepted
            )
        # The order of arrival is known, and its times are not.
        contact = min(beat.at, max([beat.first_heard or 0, *(each.began_at + 1 for each in stores)]))
        _run(
            connection,
            """UPDATE stores SET sender = :sender, first_name = device, first_contact = :contact,
            began_at = :began WHERE id = :id""",
            sender=beat.name or device, contact=contact, began=began_at, id=row.id,
        )  # fmt: skip
        stores.append(store)
    return stores


def _ran_together(one: Heartbeat, other: Heartbeat) -> bool:
    if one.first_heard is None or other.first_heard is None:
        return False
    return min(one.at, other.at) - max(one.first_heard, other.first_heard) > _OVERLAP_S


def _periods(rows: Sequence[Any]) -> list[_Assignment]:
    periods = [_Assignment(None, "")]
    for row in rows:
        ended_for = "" if row.patient else periods[-1].patient or periods[-1].ended_for
        periods.append(_Assignment(date.fromisoformat(row.first_day), row.patient, ended_for))
    return periods


def _spans(store: _OldStore, periods: list[_Assignment]) -> list[tuple[int, int]]:
    starts = [store.start_of(each) for each in periods]
    return list(zip(starts, [*starts[1:], _ENDLESS], strict=True))


def _guesses(
    stores: list[_OldStore], periods: list[_Assignment], links: dict[str, str], gone: Sequence[Any]
) -> dict[tuple[int, str], str]:
    """Return, by store and patient, the person who was taken to be them because nobody else could be."""
    guesses, first_home = {}, dict[str, str]()
    for i, (_, patient, _) in enumerate(periods):
        was_shared, heard = False, set[str]()
        for store in stores if patient else ():
            start, end = _spans(store, periods)[i]
            people, settled = store.people(start, end), store.people(start, end - DAY_S)
            # On its last day a device may already have been in its next home.
            is_new = store is not stores[0] and not any(start <= at < end - DAY_S for at in store.room_times)
            eligible = settled if heard or settled or is_new else people
            candidates = [
                who for who in eligible - links.keys() if first_home.setdefault(who, patient) == patient
            ]
            taken = {links.get(who) for who in people} | {
                links.get(who, patient) for who, at in gone if start <= at < end
            }
            is_first_of_two = was_shared and len(people) == 1
            if len(candidates) == 1 and not is_first_of_two and patient not in taken:
                guesses[store.id, patient] = candidates[0]
            was_shared, heard = was_shared or len(people) > 1, heard | people
    return guesses


def _divide(
    store: _OldStore,
    periods: list[_Assignment],
    guesses: dict[tuple[int, str], str],
    withdrawn_at: dict[str, int],
    *,
    is_first: bool,
) -> None:
    """Give a store one stay for each assignment that it was in."""
    spans = _spans(store, periods)
    during = [
        (start, each)
        for (start, end), each in zip(spans, periods, strict=True)
        if start <= store.last_at and store.began_at < end
    ]
    if len(during) > 1 and during[1][1].patient:
        # The day of its arrival goes with the rest, since staff were told to give the first whole day.
        arrival, earlier = (
            local_day(store.began_at, zone_named(store.heartbeat.time_zone)),
            during[0][1].patient,
        )
        is_erased_for_move = not is_first and (store.id, earlier) not in guesses
        if during[1][1].first_day == arrival + timedelta(1) and (is_erased_for_move or not earlier):
            del during[0]
    for i, (start, each) in enumerate(during):
        # A device that was erased after a withdrawal has gone on to another home.
        is_reused = not is_first and store.began_at > withdrawn_at.get(each.patient, _ENDLESS)
        stay = _Assignment(None, "") if store.is_held or is_reused else each
        if not store.stays or stay[1:] != store.stays[max(store.stays)][1:]:
            store.stays[start if i else 0] = stay


def _write_stays(
    connection: Connection, store: _OldStore, links: dict[str, str], guesses: dict[tuple[int, str], str]
) -> None:
    starts = sorted(store.stays)
    for since, until in zip(starts, [*starts[1:], _ENDLESS], strict=True):
        first_day, patient, ended_for = store.stays[since]
        key = {"store": store.id, "since": since}
        _run(
            connection,
            "INSERT INTO stays (store, since, patient, first_day, ended_for) VALUES (:store, :since, "
            ":patient, :day, :ended)",
            **key, patient=patient, day=first_day and str(first_day), ended=ended_for,
        )  # fmt: skip
        found = {who: (links[who], True) for who in store.people(since, until) & links.keys()}
        if guess := guesses.get((store.id, patient)):
            found[guess] = patient, False
        for who, (code, is_confirmed) in found.items():
            _link(connection, **key, who=who, code=code, confirmed=is_confirmed)


def _link(connection: Connection, **values: Any) -> None:
    columns = "store, since, pseudonym, patient, confirmed"
    _run(
        connection,
        f"INSERT INTO links ({columns}) VALUES (:store, :since, :who, :code, :confirmed)",
        **values,
    )


def _write_device(
    connection: Connection,
    device: str,
    stores: list[_OldStore],
    rows: Sequence[Any],
    links: dict[str, str],
    withdrawn_at: dict[str, int],
) -> None:
    """Write what is still to come of a device's assignments, and tie those who withdrew to their stays."""
    accepted = [each for each in stores if not each.is_held]
    for who, code in links.items() if accepted else ():
        if not any(who in each.people(0, _ENDLESS) for each in stores):  # their rows are deleted
            theirs = [
                (each, since)
                for each in accepted
                for since, stay in each.stays.items()
                if stay.patient == code
            ]
            store, since = theirs[-1] if theirs else (accepted[-1], max(accepted[-1].stays))
            _link(connection, store=store.id, since=since, who=who, code=code, confirmed=True)
            _run(
                connection, "UPDATE withdrawals SET store = :id WHERE pseudonym = :who", id=store.id, who=who
            )
    if accepted:
        _run(
            connection,
            "UPDATE withdrawals SET store = :id WHERE device = :device AND store IS NULL",
            id=accepted[-1].id,
            device=device,
        )
    if any(row.patient in withdrawn_at for row in rows):  # what was dropped since may be the next home's
        _run(connection, "INSERT INTO resends (sender, n) VALUES (:device, 1)", device=device)
    if not rows:
        return
    last = {"device": device, "day": rows[-1].first_day, "patient": rows[-1].patient}
    if rows[-1].retired:
        _run(connection, "INSERT INTO retirements (device, first_day) VALUES (:device, :day)", **last)
    if accepted and accepted[-1].start_of(period := _periods(rows)[-1]) <= accepted[-1].last_at:
        return
    if last["patient"] and last["patient"] not in withdrawn_at:
        _run(
            connection,
            "INSERT INTO expected (device, patient, first_day) VALUES (:device, :patient, :day)",
            **last,
        )
    if accepted and (current := accepted[-1].stays[max(accepted[-1].stays)].patient) not in (
        "",
        last["patient"],
        *withdrawn_at,
    ):
        _run(
            connection,
            "INSERT INTO stays (store, since, patient, first_day, ended_for) VALUES (:id, :since, '', :day, "
            ":ended)",
            id=accepted[-1].id, since=accepted[-1].start_of(period), day=last["day"], ended=current,
        )  # fmt: skip
