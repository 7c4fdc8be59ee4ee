"""What `measure --store-as` does with the clinic's database. It needs the `fleet` extra."""

import time

from laughline.data.errors import InputError
from laughline.data.patients import Patient, checked_patient
from laughline.data.visits import Visit
from laughline.data.wording import count
from laughline_clinic.cli.options import change
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.intake.past_checks import require_study, store_past_checks
from laughline_clinic.register.changes import Register
from laughline_export.data.cohort import LABEL_NAMES
from laughline_export.data.manifest import Manifest


def check_study(database: str, listed: Manifest, study: str) -> None:
    with open_clinic(database) as engine, engine.connect() as connection:
        require_study(connection, study, _people(listed))


def store_study(database: str, listed: Manifest, study: str, visits: list[Visit], *, yes: bool) -> None:
    def work(register: Register) -> str:
        n = store_past_checks(register, study, _people(listed), visits, time.time())
        people = count(len({visit.code for visit in visits}), "person")
        return (
            f"Stored {count(n, 'task')} in {count(len(visits), 'check')} of {people}, as the study {study}."
        )

    if not visits:
        raise InputError("no recording could be used, so nothing was stored; --out says why")
    with open_clinic(database) as engine:
        change(engine, work, yes=yes)


def _people(listed: Manifest) -> list[Patient]:
    """Return each subject as a patient. A label that is no real diagnosis stays out of the register."""
    labels = {each.subject: each.label for each in listed.recordings if each.label in LABEL_NAMES}
    diagnoses = {code: LABEL_NAMES[label] for code, label in labels.items() if listed.origin == "real"}
    subjects = dict.fromkeys(each.subject for each in listed.recordings)
    return [checked_patient(Patient(code, diagnosis=diagnoses.get(code))) for code in subjects]
