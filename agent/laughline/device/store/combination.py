"""Gives stored visits their combined scores, so that no reader has to run a model."""

from pathlib import Path
from sqlite3 import Connection

from laughline.data.errors import ModelError
from laughline.data.scores import ModelEvidence
from laughline.data.visits import TaskResult, visits_of
from laughline.device.store.tables import put, select
from laughline.host.logs import log
from laughline.models.registry import model_directory


def add_combined_scores(connection: Connection, state_dir: Path, visit_id: str | None = None) -> None:
    """Score one visit, or every one, with the installed combined model. Without one, nothing is added."""
    if model_directory("combined", state_dir) is None:
        return
    from laughline.screening.combined import combined_results
    from laughline.screening.screener import find_screener

    try:
        screener = find_screener("combined", state_dir)
    except ModelError as error:  # it must not hold back the measures
        log.warning("no combined scores: %s", error)
        return
    # Past visits keep the combined score that an earlier release showed, whatever became of its parts.
    models = select(connection, ModelEvidence) if visit_id else []
    for visit in visits_of(select(connection, TaskResult, "visit = coalesce(?, visit)", visit_id)):
        for result in combined_results(visit, screener, models):
            put(connection, result)
            put(connection, screener.model.evidence)  # type: ignore[union-attr]
