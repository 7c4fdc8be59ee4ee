"""Says which patient a person on a device is."""

from msgspec.structs import replace

from laughline.data.errors import InputError
from laughline.data.wording import listed
from laughline_clinic.register.changes import LogEntry, Register
from laughline_clinic.register.contents import contents_of
from laughline_clinic.register.moving import moving, save_stays
from laughline_clinic.register.patients import require_patient
from laughline_clinic.register.stays import PersonLink, stores_of
from laughline_clinic.register.timeline import Dated, named, timeline


def link(
    register: Register, device: str, pseudonym: str, code: str | None, stay_name: str | None = None
) -> str:
    """Link a person to a patient, or with None to no patient. Return what was done, in words."""
    patient = require_patient(register.connection, code).code if code else ""
    with moving(register, [device]) as moves:
        for chosen in _stays_meant(register, device, pseudonym, patient, stay_name):
            links = dict(chosen.stay.links)
            if others := [each for each in chosen.stay.people_of(patient) if patient and each != pseudonym]:
                amounts = contents_of(register.connection, chosen.store)[chosen.stay.since].people
                losses = listed(f"person {each}, who has {amounts[each]}" for each in others)
                register.confirm(
                    f"{patient} is already {losses}. This takes that from {patient}, and links {pseudonym}."
                )
                links = {who: each for who, each in links.items() if who not in others}
            linked = replace(chosen.stay, links=links | {pseudonym: PersonLink(patient)})
            save_stays(
                register,
                chosen.store,
                [linked if each.since == linked.since else each for each in chosen.store.stays],
            )
    number = register.record(
        LogEntry("linked", patient or None, device, f"person {pseudonym}"), *moves.losses(device)
    )
    return f"Person {pseudonym} is {patient or 'no patient'}. {moves.in_words(number)}"


def _stays_meant(
    register: Register, device: str, pseudonym: str, patient: str, name: str | None
) -> list[Dated]:
    """Return the stays that hold a person.

    One profile may have served two homes, so the patient's own come first.
    """
    stays = timeline(stores_of(register.connection, device))
    holding = [
        each
        for each in ([named(stays, device, name)] if name else stays)
        if pseudonym in contents_of(register.connection, each.store)[each.stay.since].people
    ]
    if not holding:
        raise InputError(f"{device} has no person {pseudonym!r}; `laughline clinic devices` lists its people")
    return [each for each in holding if patient and each.stay.patient == patient] or holding[-1:]
