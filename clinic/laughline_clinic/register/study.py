"""The study's features at the clinic. Training reads them, and no report or export does."""

from collections import defaultdict
from typing import NamedTuple

from sqlalchemy import Connection, delete, or_, select

from laughline.data.study import StudyEvent
from laughline.data.tables import from_rows
from laughline.data.visits import TaskResult
from laughline_clinic.db.schema import checks, stores, study_events, withdrawals
from laughline_clinic.register.stays import is_sent_by


class StudyCheck(NamedTuple):
    store: int  # a row of `stores`
    device: str
    result: TaskResult
    events: list[StudyEvent]


def erase_withdrawn_features(connection: Connection) -> None:
    """Delete the features that a withdrawal from the study covers, whichever of the two came first."""
    reaches = or_(withdrawals.c.by_file, withdrawals.c.store == stores.c.id, is_sent_by(withdrawals.c.device))
    covering = select(withdrawals.c.at).where(
        withdrawals.c.pseudonym == study_events.c.pseudonym,
        withdrawals.c.at >= study_events.c.rejoined,
        withdrawals.c.effect == "everywhere",
        stores.c.id == study_events.c.store,
        reaches,
    )
    connection.execute(delete(study_events).where(covering.exists()))


def study_checks(connection: Connection) -> list[StudyCheck]:
    """Return each check that has study features, the earliest first."""
    events: dict[tuple[int, str], list[StudyEvent]] = defaultdict(list)
    query = select(study_events.c.store, *study_events.c[StudyEvent.__struct_fields__])
    for store, *row in connection.execute(query.order_by(study_events.c.number)):
        for event in from_rows(StudyEvent, [row]):
            events[store, event.check_id].append(event)
    query = (
        select(stores.c.id, stores.c.device, *checks.c[TaskResult.__struct_fields__])
        .join(checks, checks.c.store == stores.c.id)
        .where(checks.c.id.in_(select(study_events.c.check_id)))
        .order_by(checks.c.at, checks.c.id)
    )
    return [
        StudyCheck(store, device, result, events[store, result.id])
        for store, device, *row in connection.execute(query)
        for result in from_rows(TaskResult, [row])
        if (store, result.id) in events
    ]
