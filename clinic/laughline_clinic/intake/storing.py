"""Stores what devices send. Storing it twice, or in another order, gives the same database."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Engine, Table, case, or_, tuple_

from laughline.data.messages import Fault, RefusedError
from laughline.data.snapshot import DeviceSnapshot, owner
from laughline.data.tables import to_row
from laughline_clinic.db import schema
from laughline_clinic.db.bulk import upsert_many
from laughline_clinic.db.connection import upsert, writing
from laughline_clinic.db.schema import DEVICE_TABLES, checks
from laughline_clinic.db.staleness import mark_changed
from laughline_clinic.intake.admission import Admission
from laughline_clinic.intake.filing import Filing, sent_at
from laughline_clinic.intake.placing import give_expected, link_issued_codes, settle_expected
from laughline_clinic.intake.withdrawals import take_withdrawal
from laughline_clinic.register.erasure import erase_visit
from laughline_clinic.register.patients import departures
from laughline_clinic.register.stays import Store, read_expected
from laughline_clinic.register.study import erase_withdrawn_features

# The columns that grow. A row with any of them larger is the later of two states.
_GROWING = {
    "hours": ("laughs", "overruns"),
    "events": ("seconds", "n"),
    "days": ("n",),
    "abstentions": ("n",),
    "replays": ("files",),
}


class Stored(NamedTuple):
    """What became of one snapshot."""

    store: Store
    declined: int  # rows that were left out


def store(
    engine: Engine, snapshots: Sequence[DeviceSnapshot], *, by_file: bool, now: float
) -> list[Stored | RefusedError]:
    """Store the snapshots in one transaction. Of a copied card's, only the withdrawals are taken."""
    with writing(engine) as connection:
        filing = Filing(connection, (each.heartbeat for each in snapshots), by_file=by_file, now=now)
        arrivals: dict[int, tuple[int, DeviceSnapshot]] = {}
        outcomes: dict[int, Stored | RefusedError] = {}
        for i, snapshot in enumerate(snapshots):
            try:
                arrivals[i] = filing.file(snapshot).id, snapshot
            except RefusedError as error:
                outcomes[i] = error
                if snapshot.withdrawals and (original := filing.original_of(snapshot)):
                    arrivals[i] = (
                        original.id,
                        DeviceSnapshot(heartbeat=original.heartbeat, withdrawals=snapshot.withdrawals),
                    )
        filed = filing.save()
        batch = [(filed[key], snapshot) for key, snapshot in arrivals.values()]
        declined = take_in(connection, batch, filing.new, by_file=by_file, now=now)
    for i, (kept_in, _), n in zip(arrivals, batch, declined, strict=True):
        outcomes.setdefault(i, Stored(kept_in, n))
    return [outcomes[i] for i in range(len(snapshots))]


def take_in(
    connection: Connection,
    batch: list[tuple[Store, DeviceSnapshot]],
    new: set[int],
    *,
    by_file: bool,
    now: float,
) -> list[int]:
    """Place, admit and write a batch's rows. Return how many of each snapshot's were left out."""
    waiting, left = read_expected(connection), departures(connection)
    for filed, snapshot in batch:
        if filed.device in waiting:
            give_expected(connection, filed, waiting[filed.device], is_just_begun=filed.id in new)
        link_issued_codes(connection, filed, snapshot, left, now)
        for withdrawal in snapshot.withdrawals:
            take_withdrawal(connection, filed, withdrawal, by_file=by_file, now=now)
        for discard in snapshot.discards:
            erase_visit(connection, filed, discard.visit)
            upsert_many(
                connection, merging(connection, schema.discards), [{"store": filed.id, **to_row(discard)}]
            )
    admission = Admission(connection)
    admitted = [(filed, admission.admitted(filed, snapshot)) for filed, snapshot in batch]
    _write(connection, admitted, by_file=by_file, now=now)
    if any(snapshot.study_events or snapshot.withdrawals for _, snapshot in batch):
        erase_withdrawn_features(connection)
    for filed, snapshot in admitted:
        if filed.device in waiting and settle_expected(connection, filed, waiting[filed.device], snapshot):
            del waiting[filed.device]
    mark_changed(
        connection, [], {code for filed, snapshot in admitted for code in _visitors(filed, snapshot)}
    )
    return [len(sent.rows()) - len(kept.rows()) for (_, sent), (_, kept) in zip(batch, admitted, strict=True)]


def _write(
    connection: Connection, batch: list[tuple[Store, DeviceSnapshot]], *, by_file: bool, now: float
) -> None:
    for table in DEVICE_TABLES.values():
        rows = []
        for filed, snapshot in batch:
            common: dict[str, Any] = {"store": filed.id}
            if table is schema.hours:
                common["stated_at"] = sent_at(snapshot.heartbeat, by_file=by_file, now=now)
            if table is checks:
                common["received_at"] = now
            rows += [common | to_row(row) for row in getattr(snapshot, table.name)]
        if rows:
            upsert_many(connection, merging(connection, table), rows)


def _visitors(filed: Store, snapshot: DeviceSnapshot) -> set[str]:
    """Return the linked patients of whom a snapshot has news."""
    people = {owner(row) for row in (*snapshot.checks, *snapshot.days, *snapshot.consents)}
    return {stay.owner(pseudonym) for stay in filed.stays for pseudonym in people if pseudonym}


def count_refusal(engine: Engine, sender: str, fault: Fault, *, now: float) -> None:
    table = schema.refusals
    with engine.begin() as connection:
        statement = upsert(connection, table).values(device=sender, fault=fault, n=1, last_at=int(now))
        again = {"n": table.c.n + 1, "last_at": int(now)}
        connection.execute(statement.on_conflict_do_update(index_elements=table.primary_key, set_=again))
        if fault == "copied_card":
            mark_changed(connection, [sender])


def merging(connection: Connection, table: Table) -> Any:
    """Return the statement that inserts a row, or keeps the later of its two states."""
    statement = upsert(connection, table)
    if table in (checks, schema.study_events, schema.discards):  # these never change
        return statement.on_conflict_do_nothing()
    old, new = table.c, statement.excluded
    if table is schema.consents:  # and this only ends
        values, is_later = {"ended_at": new.ended_at}, old.ended_at.is_(None)
    elif table is schema.hours:
        values, is_later = _later_hour(old, new)
    else:
        values, is_later = _grown_row(table, new)
    return statement.on_conflict_do_update(index_elements=table.primary_key, set_=values, where=is_later)


def _grown_row(table: Table, new: Any) -> tuple[dict[str, Any], Any]:
    """Return a row's new values, and the condition for taking them: that one of its counts has grown."""
    old = table.c
    values = {column.name: new[column.name] for column in old if not column.primary_key}
    grown = {name: new[name] > old[name] for name in _GROWING.get(table.name, ())}
    if len(grown) > 1:  # each keeps its own larger value
        values = {name: case((has_grown, new[name]), else_=old[name]) for name, has_grown in grown.items()}
    return values, or_(*grown.values()) if grown else None


def _later_hour(old: Any, new: Any) -> tuple[dict[str, Any], Any]:
    """Return the same for an hour. Silence behind a noise gate may be booked again, so seconds can shrink."""
    values, has_grown = _grown_row(schema.hours, new)
    is_restated = tuple_(new.stated_at, new.seconds) > tuple_(old.stated_at, old.seconds)
    values |= {name: case((is_restated, new[name]), else_=old[name]) for name in ("seconds", "stated_at")}
    values["clock_trusted"] = old.clock_trusted & new.clock_trusted
    return values, or_(has_grown, is_restated, old.clock_trusted & ~new.clock_trusted)
