"""Stores guided checks."""

from collections.abc import Sequence
from pathlib import Path

from laughline.data.errors import InputError
from laughline.data.records import Person
from laughline.data.visits import StudyFeatures, Visit
from laughline.device.store.combination import add_combined_scores
from laughline.device.store.database import open_store, transaction
from laughline.device.store.erasure import scrub
from laughline.device.store.tables import put, select
from laughline.models.registry import current_evidence


def save_visit(
    state_dir: Path, visit: Visit, study: Sequence[StudyFeatures] = (), *, wait_s: float = 10
) -> None:
    """Store all of a visit or none. Features are kept only if their person consents to the study now."""
    with open_store(state_dir, wait_s=wait_s) as connection, transaction(connection):
        found = select(connection, Person, "pseudonym = ?", visit.pseudonym)
        if visit.pseudonym is not None and not found:
            raise InputError("a check needs a person whose consent is recorded")
        in_study = any(person.study_consented is not None for person in found)
        models = [current_evidence(each, state_dir) for each in visit.models]
        for record in (*models, *visit.results, *(study if in_study else ())):
            put(connection, record)
        add_combined_scores(connection, state_dir, visit.id)


def discard_visit(state_dir: Path, visit_id: str) -> None:
    """Erase one visit, with any study features of it."""
    with open_store(state_dir, create=False) as connection:
        connection.execute("DELETE FROM checks WHERE visit = ?", (visit_id,))
        scrub(connection)
