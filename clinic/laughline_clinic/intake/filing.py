"""Finds the store that a snapshot belongs to. A store is one device's database, on one computer."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, insert, select, update

from laughline.data.errors import InputError
from laughline.data.snapshot import DeviceSnapshot, Heartbeat
from laughline_clinic.db import schema
from laughline_clinic.db.bulk import among, put_many
from laughline_clinic.db.schema import stores
from laughline_clinic.db.staleness import mark_changed


@dataclass
class Filed:
    id: int
    device: str
    store_id: str
    by_file: bool
    heartbeat: Heartbeat  # with the name that it was sent under, which refiling leaves as it is

    @property
    def is_unnamed(self) -> bool:
        return self.by_file and self.device == self.heartbeat.store


def heartbeat_json(heartbeat: Heartbeat) -> str:
    return msgspec.json.encode(heartbeat).decode()


def known_stores(connection: Connection, beats: Iterable[Heartbeat]) -> dict[str, list[Filed]]:
    ids, known = {each for beat in beats for each in (beat.store, _copy_id(beat))}, defaultdict(list)
    for row in connection.execute(select(stores).where(among(connection, stores.c.store_id, ids))):
        heartbeat = msgspec.json.decode(row.heartbeat, type=Heartbeat)
        known[heartbeat.store].append(Filed(row.id, row.device, row.store_id, row.by_file, heartbeat))
    return known


def store_of(
    connection: Connection, known: dict[str, list[Filed]], snapshot: DeviceSnapshot, *, by_file: bool
) -> Filed:
    """A store that came with no name is filed under its id, until it arrives with one."""
    beat, copies = snapshot.heartbeat, known[snapshot.heartbeat.store]
    same = [each for each in copies if not beat.is_elsewhere(each.heartbeat)]
    for filed in sorted(same, key=lambda filed: filed.device != beat.name):
        if filed.is_unnamed and beat.name not in (None, filed.device):
            _name(connection, filed, snapshot.device, copies)
        if beat.name in (filed.device, filed.heartbeat.name, None):
            return filed
    if by_file and same:
        raise InputError(
            f"this device's data is already filed under {same[0].device}, not {beat.name}; "
            "`laughline clinic refile` corrects a name"
        )
    store_id = _copy_id(beat) if len(same) < len(copies) else beat.store
    values = {"device": snapshot.device, "store_id": store_id, "by_file": by_file}
    added = insert(stores).values(**values, heartbeat=heartbeat_json(beat)).returning(stores.c.id)
    copies.append(
        Filed(connection.execute(added).scalar_one(), snapshot.device, store_id, by_file, replace(beat, at=0))
    )
    return copies[-1]


def save_stores(connection: Connection, filed: Iterable[Filed]) -> None:
    rows = {each.id: vars(each) | {"heartbeat": heartbeat_json(each.heartbeat)} for each in filed}
    put_many(connection, stores, list(rows.values()))


def _copy_id(beat: Heartbeat) -> str:
    """A copied memory card has its original's id."""
    return f"{beat.store}.{beat.machine}"


def _name(connection: Connection, filed: Filed, name: str, copies: list[Filed]) -> None:
    """What the register says of it follows, unless the name has entries of its own."""
    if not any(each.device == filed.device for each in copies if each is not filed):
        for table in (schema.assignments, schema.links):
            if not connection.scalar(select(table.c.device).filter_by(device=name)):
                connection.execute(update(table).filter_by(device=filed.device).values(device=name))
        connection.execute(update(schema.flags).filter_by(owner=filed.device).values(stands=False))
    mark_changed(connection, [filed.device, name])
    filed.device = name
