"""Reads a study's sounds from a clinic's database, each with its patient from the register."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from laughline.data.errors import InputError
from laughline.data.patients import CONTROL, PARKINSONS, Patient, Rating
from laughline.data.period import local_day
from laughline.data.scores import CutoffScope
from laughline.data.visits import TaskResult
from laughline.data.wording import count
from laughline.models.card import Labels as Origin
from laughline.models.earlier_texts import CLINIC_SOURCE as SOURCE
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.register.archive import Archive
from laughline_clinic.register.patients import list_patients, read_ratings
from laughline_clinic.register.study import StudyCheck, study_checks
from laughline_export.data.cohort import Cohort, Participant, fingerprint
from laughline_export.data.extraction import SoundReader
from laughline_export.data.manifest import only_one

_LABELS = {PARKINSONS: 1, CONTROL: 0}
_RATING_DAYS = 183  # a rating further than this from a check says little of it


@dataclass(frozen=True)
class ClinicStudy:
    """The checks of those who consented to the study. A person is a patient, on whatever device."""

    checks: list[tuple[Participant, StudyCheck]]
    origin: Origin
    notes: list[str]

    def tasks(self) -> list[tuple[Participant, str]]:
        return [(person, check.result.sound.name) for person, check in self.checks]

    def examples(self, reader: SoundReader, wanted: Mapping[str, str | None]) -> Cohort:
        """Return the sounds of one kind. `wanted` names an elicitation, or a task, language and text."""
        kind, chosen = reader.inputs.kind, {}
        found = [(person, check) for person, check in self.checks if check.result.sound.name == kind]
        if not found:
            lack = f"{SOURCE} holds no {kind} features of a patient or control who consented to the study."
            raise InputError(" ".join([lack, *self.notes]))
        for name, value in wanted.items():
            chosen[name] = only_one(SOURCE, name, {_stated(check, name) for _, check in found}, value)
            found = [(person, check) for person, check in found if _stated(check, name) == chosen[name]]
        microphones = np.unique([check.result.microphone for _, check in found])
        rows = [
            (
                replace(person, fingerprint=fingerprint(event.features or event.measures)),
                replace(
                    reader.stored(event.measures, event.features),
                    nuisances={"microphone": (microphones == check.result.microphone).astype(float)},
                ),
            )
            for person, check in found
            for event in check.events
        ]
        first = found[0][1].result
        scope = CutoffScope(first.language, first.kind, first.text) if kind == "speech" else None
        return Cohort(reader.inputs, rows, SOURCE, self.origin, self.notes, chosen.get("elicitation"), scope)


def read_study(database: str, origin: Origin = "real") -> ClinicStudy:
    with open_clinic(database, create=False) as engine, engine.connect() as connection:
        checks = {(each.device, each.result.id): each for each in study_checks(connection)}
        archive, patients = (
            Archive(connection, records=[TaskResult]),
            {each.code: each for each in list_patients(connection)},
        )
        placed = [
            (patients[part.patient], checks.pop((device, result.id)), part)
            for device in sorted({device for device, _ in checks})
            for part in archive.placed(device)
            for result in part.checks
            if part.patient in patients and (device, result.id) in checks
        ]
        ratings = _of_commonest_scale(read_ratings(connection))
    users = Counter(device for device, _ in {(check.device, each.code) for each, check, _ in placed})
    found, unlabelled = [], set()
    for patient, check, part in sorted(placed, key=lambda each: (each[0].code, each[1].result.at)):
        # A device that only one person used is no site: all such people are alike in being at home.
        site = check.device if users[check.device] > 1 else "at home"
        day = local_day(check.result.at, part.zone)
        if patient.diagnosis in _LABELS:
            found.append((_person(patient, ratings.get(patient.code, []), day, site), check))
        else:
            unlabelled.add(patient.code)
    notes = []
    if checks:
        notes.append(
            f"Left out {count(len(checks), 'task')} of people who are not known to be in the register; "
            "`laughline clinic flags` says what waits."
        )
    if unlabelled:
        notes.append(
            f"Left out {len(unlabelled)} in the register whose diagnosis is neither `pd` nor `control`."
        )
    is_simulated = any(part.heartbeat.simulated for *_, part in placed)
    return ClinicStudy(found, "simulated" if is_simulated else origin, notes)


def _of_commonest_scale(ratings: dict[str, list[Rating]]) -> dict[str, list[Rating]]:
    """Keep the ratings of one scale, part and state, since no others can be compared with them."""
    labels = Counter(rating.label for own in ratings.values() for rating in own)
    commonest = max(sorted(labels), key=labels.__getitem__, default="")
    return {code: [rating for rating in own if rating.label == commonest] for code, own in ratings.items()}


def _person(patient: Patient, ratings: list[Rating], day: date, site: str) -> Participant:
    near = [each for each in ratings if abs(each.day - day).days <= _RATING_DAYS]
    updrs = min(near, key=lambda each: abs(each.day - day)).updrs if near else None
    age = patient.birth_year and day.year - patient.birth_year
    return Participant(patient.code, _LABELS[str(patient.diagnosis)], patient.sex, age, site, updrs)


def _stated(check: StudyCheck, name: str) -> str:
    task, language = check.result.kind, check.result.language
    return {
        "elicitation": task.removesuffix("_laugh"),
        "task": task,
        "language": language,
        "text": check.result.text,
    }[name]
