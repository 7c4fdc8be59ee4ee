"""Says which device a store is: one that waits, or one that was filed under the wrong name."""

from msgspec.structs import replace
from sqlalchemy import delete, select, update

from laughline.data.errors import InputError
from laughline.data.period import zone_named
from laughline.data.wording import listed
from laughline_clinic.db.schema import DEVICE_TABLES, stores
from laughline_clinic.intake.filing import heartbeat_json
from laughline_clinic.intake.storing import merging
from laughline_clinic.register.archive import Archive
from laughline_clinic.register.patients import Register, require_device_name
from laughline_clinic.register.withdrawal import erase_withdrawn


def refile(register: Register, device: str, store_id: str, name: str, *, erase: bool = False) -> None:
    """`name` may be the device's own. A copy of one of that device's cards is then joined to its original."""
    require_device_name(name)
    connection, archive = register.connection, Archive(register.connection, device, name)
    own = {each.store_id: each for each in archive.stores.get(device, [])}
    if (store := own.get(store_id)) is None:
        raise InputError(f"{device} has no store {store_id!r}" + f"; it has {listed(own)}" * bool(own))
    others = [each for each in archive.stores.get(name, []) if each.id != store.id]
    original = next((each for each in others if each.heartbeat.store == store.heartbeat.store), None)
    zone, first = zone_named(store.heartbeat.time_zone), store.heartbeat.first_heard or 0
    for each in () if erase else archive.assignments(name):
        start, end = each.period.span(zone)
        if each.patient in archive.withdrawn and first < end and start <= store.heartbeat.at:
            raise InputError(
                f"on those days {name} was with a patient who withdrew, so this data would be deleted. "
                "If that is right, run `laughline clinic refile` with --erase"
            )
    is_lost = name != device and store.id not in archive.held(device)
    losers = {"", *archive.links[device].values(), *(each.patient for each in archive.assignments(device))}
    with register.moving(device, losers if is_lost else ()), register.moving(name, ()):
        if original is None:
            connection.execute(update(stores).filter_by(id=store.id).values(device=name, confirmed=True))
        else:
            for table in DEVICE_TABLES.values():
                rows = connection.execute(select(table).filter_by(store=store.id)).mappings().all()
                if rows:
                    connection.execute(
                        merging(connection, table), [{**row, "store": original.id} for row in rows]
                    )
                connection.execute(delete(table).filter_by(store=store.id))
            connection.execute(delete(stores).filter_by(id=store.id))
            beat = replace(store.heartbeat, at=max(store.heartbeat.at, original.heartbeat.at))
            values = {"heartbeat": heartbeat_json(beat), "confirmed": True}
            connection.execute(update(stores).filter_by(id=original.id).values(values))
        erase_withdrawn(connection, name)
    register.log("refiled", device=name, detail=f"store {store_id} of {device}")
