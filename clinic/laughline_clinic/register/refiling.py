"""Says which device a store is from: one that waits, or one that was filed under the wrong name."""

from datetime import date

from msgspec.structs import replace

from laughline.data.errors import InputError
from laughline_clinic.db.schema import expected, stores
from laughline_clinic.register.assigning import patient_on
from laughline_clinic.register.changes import LogEntry, Register
from laughline_clinic.register.moving import given, moving, save_stays
from laughline_clinic.register.patients import departures
from laughline_clinic.register.stays import Store, stores_of
from laughline_clinic.register.timeline import named, require_device_name, timeline


def refile(register: Register, device: str, stay_name: str, name: str) -> str:
    """File a store under a name, which may be its own, and give it to that device's patient if it has one.

    Return what was done, in words.
    """
    require_device_name(name)
    connection = register.connection
    chosen = named(timeline(stores_of(connection, device)), device, stay_name)
    store = chosen.store
    if name != device and any(each.store_id == store.store_id for each in stores_of(connection, name)):
        raise InputError(f"{name} already has a stay {store.store_id}")
    patient = _heir(register, store, name, chosen.days.last)
    with moving(register, [device, name]) as moves:
        register.put(stores, id=store.id, device=name, confirmed=True)
        if patient:
            save_stays(
                register, store, [replace(given(store.stays[0], patient), first_day=chosen.days.first)]
            )
            register.delete(expected, device=name, patient=patient)
    if (
        name != device and moves.amounts and not moves.is_between_patients
    ):  # a wrong name would do as much harm
        register.confirm(f"{name} is {patient}'s, so this moves {moves}.")
    detail = f"stay {store.store_id} of {device}"
    entries = LogEntry("refiled", patient or None, name, detail), LogEntry("refiled", None, device, detail)
    number = register.record(*entries[: 1 if name == device else 2], *moves.losses(device))
    return f"The stay {store.store_id} is filed under {name}. {moves.in_words(number)}"


def _heir(register: Register, store: Store, name: str, last: date) -> str:
    """Return the patient who gets a refiled store.

    One that staff have split, ended or withdrawn stays as it is.
    """
    first, *others = store.stays
    left = departures(register.connection)
    if others or first.ended_for or first.patient in left or (first.patient and name == store.device):
        return ""
    patient = patient_on(register.connection, name, last, without=store.id)
    return "" if patient in left else patient
