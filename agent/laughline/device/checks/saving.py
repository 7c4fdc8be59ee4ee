"""Who a check is for, and how its tasks become a stored visit."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from laughline.data.codes import is_issued
from laughline.data.consent import study_tasks
from laughline.data.errors import InputError
from laughline.data.records import Person
from laughline.data.scores import Observation
from laughline.data.study import StudyEvent
from laughline.data.visits import Medication, Visit
from laughline.data.voices import Voice
from laughline.device.checks.view import Start
from laughline.device.clock import Now
from laughline.device.store import consents
from laughline.device.store.database import open_store
from laughline.device.store.tables import select
from laughline.device.store.visits import save_visit
from laughline.device.store.voices import find_print
from laughline.host.settings import Settings

_LOCK_WAIT_S = 0.5  # the listening loop waits too


class Visitor(NamedTuple):
    pseudonym: str
    code: str  # if the clinic issued it
    medication: Medication
    language: str
    is_spoken: bool
    study_tasks: frozenset[str]  # whose features are kept
    agreed_to_print: bool


class Finished(NamedTuple):
    """What one task has to store."""

    kind: str
    language: str
    text: str
    observations: list[Observation]
    voice: Voice | None


def find_visitor(settings: Settings, start: Start) -> Visitor:
    with open_store(settings.state_path, wait_s=_LOCK_WAIT_S) as connection:
        found = select(connection, Person, "pseudonym = ?", start.pseudonym)
        agreed = consents.of_person(connection, start.pseudonym)
    if not found or "checks" not in agreed:
        raise InputError("a check needs a person whose consent to checks is recorded")
    person = found[0]
    return Visitor(
        pseudonym=person.pseudonym,
        # One in ten of a site's own six-digit codes has the right last digit by chance.
        code=person.name if settings.kiosk.issued_codes and is_issued(person.name) else "",
        medication=start.medication,
        language=start.language or settings.kiosk.language,
        is_spoken=start.is_spoken,
        study_tasks=study_tasks(agreed),
        agreed_to_print=find_print(settings.state_path, person.pseudonym) is not None,
    )


def save(
    state_dir: Path, visit_id: str, visitor: Visitor, tasks: Iterable[Finished], now: Now, microphone: str
) -> None:
    visit = Visit(
        id=visit_id,
        pseudonym=visitor.pseudonym,
        code=visitor.code,
        at=int(now.wall),
        clock_trusted=now.trusted,
        microphone=microphone,
        medication=visitor.medication,
    )
    study = []
    for task in tasks:
        result = visit.add(task.kind, task.observations, language=task.language, text=task.text)
        if task.kind in visitor.study_tasks:
            fit = [each for each in task.observations if each.problem is None]
            study += [
                StudyEvent(
                    check_id=result.id,
                    number=number,
                    pseudonym=visitor.pseudonym,
                    at=visit.at,
                    measures=each.measures,
                    features=stored_features(each),
                )
                for number, each in enumerate(fit)
            ]
    save_visit(state_dir, visit, study, wait_s=_LOCK_WAIT_S)


def stored_features(observation: Observation) -> dict[str, list[float]]:
    """Return a laugh's features by their bank or their own name, or another sound's by its kind."""
    return {
        key if isinstance(key, str) else getattr(key, "bank", observation.kind): np.asarray(values).tolist()
        for key, values in observation.features.items()
    }
