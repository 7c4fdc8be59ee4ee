"""Stores what devices send. Storing it twice, or in another order, gives the same database."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import asdict, replace
from sqlalchemy import Connection, Engine, Table, case, or_, select, tuple_

from laughline.data.messages import Fault
from laughline.data.period import local_day
from laughline.data.snapshot import DeviceSnapshot, Heartbeat
from laughline.data.tables import to_row
from laughline_clinic.db import schema
from laughline_clinic.db.bulk import upsert_many
from laughline_clinic.db.connection import upsert, writing
from laughline_clinic.db.schema import DEVICE_TABLES, checks, stores, withdrawals
from laughline_clinic.db.staleness import mark_changed
from laughline_clinic.intake.admission import Admission
from laughline_clinic.intake.filing import Filed, known_stores, save_stores, store_of
from laughline_clinic.intake.kiosks import link_codes
from laughline_clinic.register.study import erase_withdrawn_features
from laughline_clinic.register.withdrawal import withdraw_person

# The columns that grow. A row with any of them larger is the later of two states.
_GROWING = {
    "hours": ("seconds", "laughs", "overruns"),
    "events": ("seconds", "n"),
    "days": ("n",),
    "abstentions": ("n",),
    "replays": ("files",),
    "withdrawals": ("at",),
}


def store(engine: Engine, snapshots: Sequence[DeviceSnapshot], *, by_file: bool, now: float) -> list[str]:
    """Store all the snapshots or none, and return the device that each was filed under."""
    with writing(engine) as connection:
        known = known_stores(connection, (snapshot.heartbeat for snapshot in snapshots))
        arrivals = [(store_of(connection, known, each, by_file=by_file), each) for each in snapshots]
        changed = {filed.device for filed, snapshot in arrivals if by_file or _is_news(filed, snapshot)}
        patients = set[str]()
        for filed, snapshot in arrivals:
            _follow_heartbeat(filed, snapshot.heartbeat, by_file=by_file, now=now)
            patients |= link_codes(connection, filed.device, snapshot, now)
            changed |= _withdraw(connection, filed, snapshot, by_file=by_file, now=now)
        admission = Admission(connection)
        arrivals = [(filed, admission.admitted(filed, snapshot)) for filed, snapshot in arrivals]
        for table in DEVICE_TABLES.values():
            rows = [
                {"store": filed.id, **to_row(row)}
                | ({"stated_at": _sent_at(snapshot.heartbeat, by_file, now)} if table is schema.hours else {})
                for filed, snapshot in arrivals
                for row in getattr(snapshot, table.name)
            ]
            if rows:
                upsert_many(connection, merging(connection, table), rows)
        if any(snapshot.study_events or snapshot.withdrawals for snapshot in snapshots):
            erase_withdrawn_features(connection)
        mark_changed(connection, changed, patients)
        save_stores(connection, (filed for filed, _ in arrivals))
    return [filed.device for filed, _ in arrivals]


def count_refusals(engine: Engine, refused: Sequence[tuple[str, Fault]], *, now: float) -> None:
    table = schema.refusals
    with engine.begin() as connection:
        statement = upsert(connection, table).on_conflict_do_update(
            index_elements=table.primary_key, set_={"n": table.c.n + 1, "last_at": int(now)}
        )
        connection.execute(
            statement, [{"device": d, "fault": f, "n": 1, "last_at": int(now)} for d, f in refused]
        )


def _is_news(filed: Filed, snapshot: DeviceSnapshot) -> bool:
    """Whether a verdict could turn on a message. Most hold only the latest hours of an ordinary day."""
    before, beat, zone = filed.heartbeat, snapshot.heartbeat, snapshot.zone
    days = {local_day(at, zone) for at in (before.at, beat.at, *(row.hour for row in snapshot.hours))}
    is_same = replace(before, at=beat.at, reason=beat.reason) == beat
    return len(days) > 1 or not is_same or bool(snapshot.checks or snapshot.days or snapshot.models)


def _sent_at(beat: Heartbeat, by_file: bool, now: float) -> float:
    """A wrong clock can neither hide a live device nor keep a dead one looking alive."""
    return min(beat.at, now) if beat.clock_trusted or by_file else now


def _follow_heartbeat(filed: Filed, beat: Heartbeat, *, by_file: bool, now: float) -> None:
    at = _sent_at(beat, by_file, now)
    if (at, -beat.backlog) >= (filed.heartbeat.at, -filed.heartbeat.backlog):
        filed.heartbeat = replace(beat, at=at)
    filed.by_file &= by_file


def _withdraw(
    connection: Connection, filed: Filed, snapshot: DeviceSnapshot, *, by_file: bool, now: float
) -> set[str]:
    """Carry out each withdrawal that is new, and return the devices that it reached.

    Over the network, a device speaks for its own stores and those with no name. A file, which staff bring,
    speaks for all: after an erasure, nothing but the pseudonym ties it to its device's earlier files.
    """
    reach = select(stores.c.id, stores.c.device)
    if not by_file:
        reach = reach.where(or_(stores.c.device == filed.device, stores.c.device == stores.c.store_id))
    devices = set()
    for withdrawal in snapshot.withdrawals:
        values = {**asdict(withdrawal), "device": filed.device, "by_file": by_file}
        if not connection.execute(merging(connection, withdrawals).returning(withdrawals.c.at), values).all():
            continue
        reached = {row.id: row.device for row in connection.execute(reach)}
        devices |= set(reached.values())
        if withdrawal.scope == "all" and withdrawal.pseudonym:
            withdraw_person(connection, withdrawal.pseudonym, reached, now)
    return devices


def merging(connection: Connection, table: Table) -> Any:
    """Return the statement that keeps the later of two states of a row."""
    statement = upsert(connection, table)
    old, new = table.c, statement.excluded
    if table is checks or table is schema.study_events:
        return statement.on_conflict_do_nothing()
    values: dict[str, Any] = {column.name: new[column.name] for column in old if not column.primary_key}
    grown: dict[str, Any] = {name: new[name] > old[name] for name in _GROWING.get(table.name, ())}
    if len(grown) > 1:
        values = {name: case((has_grown, new[name]), else_=old[name]) for name, has_grown in grown.items()}
    if table is schema.hours:  # silence behind a noise gate may be booked again, so seconds can also shrink
        grown["seconds"] = tuple_(new.stated_at, new.seconds) > tuple_(old.stated_at, old.seconds)
        values |= {
            name: case((grown["seconds"], new[name]), else_=old[name]) for name in ("seconds", "stated_at")
        }
        values["clock_trusted"] = old.clock_trusted & new.clock_trusted
        grown["doubt"] = old.clock_trusted & ~new.clock_trusted
    is_later = or_(*grown.values()) if grown else None
    return statement.on_conflict_do_update(index_elements=table.primary_key, set_=values, where=is_later)
