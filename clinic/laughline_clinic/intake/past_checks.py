"""Takes in an existing study's visits, as though a device that is now retired had sent them."""

import secrets
from collections.abc import Sequence

from msgspec.structs import replace
from sqlalchemy import Connection, delete, select

from laughline.data.errors import InputError
from laughline.data.patients import Patient, folded_code
from laughline.data.period import UNNAMED_ZONE, local_day
from laughline.data.snapshot import DeviceSnapshot, Heartbeat
from laughline.data.visits import Visit
from laughline.data.wording import count
from laughline_clinic.db.schema import checks, links, plans, retirements, stores
from laughline_clinic.db.staleness import mark_changed
from laughline_clinic.intake.filing import Filing
from laughline_clinic.intake.storing import take_in
from laughline_clinic.register.changes import LogEntry, Register
from laughline_clinic.register.patients import find_patient, import_patients, require_patient
from laughline_clinic.register.stays import Store, stores_of
from laughline_clinic.register.timeline import require_device_name

_STORE_ID = "past-checks-of-{}"


def require_study(connection: Connection, name: str, people: Sequence[Patient]) -> list[Patient]:
    """Refuse a name that is a device's, and people who are not who the register says. Return the new ones."""
    require_device_name(name)
    require_device_name(_STORE_ID.format(name))
    has_login = connection.scalar(select(plans.c.device).filter_by(device=name))
    if has_login or any(store.store_id != _STORE_ID.format(name) for store in stores_of(connection, name)):
        raise InputError(f"{name} is a device's name; give the study another")
    known = {each.code: find_patient(connection, each.code) for each in people}
    for each in people:
        stored = known[each.code]
        if stored and stored.diagnosis and each.diagnosis not in (None, stored.diagnosis):
            raise InputError(
                f"{each.code} is {each.diagnosis} in the manifest, and {stored.diagnosis} in the register. "
                "A subject must be the study code of the same person"
            )
    return [each for each in people if known[each.code] is None]


def store_past_checks(
    register: Register, name: str, people: Sequence[Patient], visits: Sequence[Visit], now: float
) -> int:
    """Store visits under a study's name, each as the patient's whose `code` it has. Return how many checks.

    People who are new are enrolled. The visits take the place of those that the study had.
    """
    connection = register.connection
    import_patients(register, require_study(connection, name, people), {})
    beat = Heartbeat(
        store=_STORE_ID.format(name),
        name=name,
        at=max(visit.at for visit in visits),
        clock_trusted=True,
        time_zone=UNNAMED_ZONE,
        first_heard=None,
        reason="ambient_off",
        has_laugh_model=False,
        check_every_days=0,
    )
    models = {model.id: model for visit in visits for model in visit.models}
    results = [result for visit in visits for result in visit.results]
    snapshot = DeviceSnapshot(heartbeat=beat, checks=results, models=list(models.values()))
    filing = Filing(connection, [beat], by_file=True, now=now)
    store = filing.file(snapshot)
    filing.save()
    _clear(register, store, {result.id for result in results})
    pseudonyms = _link_people(register, store, {visit.code for visit in visits})
    named = [replace(each, pseudonym=pseudonyms[folded_code(each.code)], code="") for each in results]
    (store,) = stores_of(connection, name)  # with its links
    (declined,) = take_in(
        connection, [(store, replace(snapshot, checks=named))], set(), by_file=True, now=now
    )
    register.put(retirements, device=name, first_day=str(local_day(store.heartbeat.at, store.zone)))
    register.record(LogEntry("stored past checks", device=name))
    mark_changed(connection, [name], {link.patient for link in store.stays[0].links.values()})
    return len(results) - declined


def _clear(register: Register, store: Store, new_ids: set[str]) -> None:
    """Delete a study's checks, after asking if any will not return. Refuse those that another study has."""
    query = select(checks.c.id, stores.c.device).join(stores, stores.c.id == checks.c.store)
    stored = register.connection.execute(
        query.where(stores.c.store_id.startswith(_STORE_ID.format("")))
    ).all()
    if others := {row.device for row in stored if row.device != store.device and row.id in new_ids}:
        raise InputError(f"some of these recordings are stored already, as the study {min(others)}")
    if lost := sum(row.device == store.device and row.id not in new_ids for row in stored):
        register.confirm(
            f"The manifest takes the place of the study {store.device}. That deletes "
            f"{count(lost, 'stored task')} "
            "which it leaves out, or gives with other recordings, dates or states."
        )
    register.connection.execute(delete(checks).filter_by(store=store.id))


def _link_people(register: Register, store: Store, codes: set[str]) -> dict[str, str]:
    """Give each patient a pseudonym in the store, unless they have one. Return them by folded code."""
    known = {folded_code(link.patient): who for who, link in store.stays[0].links.items()}
    for code in codes:
        if folded_code(code) not in known:
            patient, pseudonym = require_patient(register.connection, code).code, secrets.token_hex(8)
            register.put(links, store=store.id, since=0, pseudonym=pseudonym, patient=patient, confirmed=True)
            known[folded_code(code)] = pseudonym
    return known
