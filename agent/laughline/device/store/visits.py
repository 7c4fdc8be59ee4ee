"""Stores guided checks, and discards them."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from laughline.data.consent import study_tasks
from laughline.data.errors import InputError
from laughline.data.records import Withdrawal
from laughline.data.study import StudyEvent
from laughline.data.visits import Discard, TaskResult, Visit
from laughline.device.store import consents, voices
from laughline.device.store.combination import add_combined_scores
from laughline.device.store.database import open_store, read_store, transaction
from laughline.device.store.erasure import scrub
from laughline.device.store.study_export import discard_from_exports
from laughline.device.store.tables import put, select
from laughline.models.registry import current_evidence


def save_visit(
    state_dir: Path, visit: Visit, study: Sequence[StudyEvent] = (), *, wait_s: float = 10
) -> None:
    """Store all of a visit or none. Features are kept only of the tasks that a study consent covers now."""
    with open_store(state_dir, wait_s=wait_s) as connection, transaction(connection):
        agreed = consents.of_person(connection, visit.pseudonym) if visit.pseudonym else {}
        if visit.pseudonym is not None and "checks" not in agreed:
            raise InputError("a check needs a person whose consent to checks is recorded")
        covered = {result.id for result in visit.results if result.kind in study_tasks(agreed)}
        left = select(connection, Withdrawal, "pseudonym = ? AND scope = 'study'", visit.pseudonym)
        rejoined = left[0].at + 1 if left else 0
        events = [replace(each, rejoined=rejoined) for each in study if each.check_id in covered]
        models = [current_evidence(each, state_dir) for each in visit.models]
        for record in (*models, *visit.results, *events):
            put(connection, record)
        add_combined_scores(connection, state_dir, visit.id)


def stored_visits(state_dir: Path) -> set[str]:
    with read_store(state_dir) as connection:
        return {visit for (visit,) in connection.execute("SELECT visit FROM checks")}


def discard_visit(state_dir: Path, visit_id: str) -> dict[Path, bool]:
    """Erase a visit, its study features, and any voice print that it made.

    Return the exports that held any, and whether each was reached.
    """
    with open_store(state_dir, create=False) as connection:
        with transaction(connection):
            results = select(connection, TaskResult, "visit = ?", visit_id)
            if not results:
                return {}
            events = select(
                connection, StudyEvent, "check_id IN (SELECT id FROM checks WHERE visit = ?)", visit_id
            )
            put(connection, discard := Discard.of(visit_id, results))
            voices.undo_visit(connection, visit_id)
            connection.execute("DELETE FROM checks WHERE visit = ?", (visit_id,))
        exports = discard_from_exports(state_dir, discard, events) if events else {}
        scrub(connection)
    return exports
