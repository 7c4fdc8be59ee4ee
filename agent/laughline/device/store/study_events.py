"""A study's features as the clinic gets them. They are large, so each is read only when it is to be sent."""

from sqlite3 import Connection

from msgspec.structs import replace

from laughline.data.snapshot import DeviceSnapshot
from laughline.data.study import StudyEvent
from laughline.data.visits import StudyFeatures
from laughline.device.store.tables import select


def outlines(connection: Connection, snapshot: DeviceSnapshot) -> list[StudyEvent]:
    """Return the events of a snapshot's checks, with no values. A withdrawal erased any from before it."""
    counts = dict(connection.execute("SELECT check_id, count(*) FROM study_laughs GROUP BY check_id"))
    rejoined = {each.pseudonym: each.at + 1 for each in snapshot.withdrawals if each.scope == "study"}
    return [
        StudyEvent(
            check_id=check.id,
            number=number,
            pseudonym=check.pseudonym,
            at=check.at,
            rejoined=rejoined.get(check.pseudonym, 0),
            measures={},
            features={},
        )
        for check in snapshot.checks
        if check.pseudonym
        for number in range(counts.get(check.id, 0))
    ]


def filled(connection: Connection, outline: StudyEvent) -> list[StudyEvent]:
    """Return the event with its values, or nothing if it has since been erased."""
    where = "check_id = ? ORDER BY rowid LIMIT 1 OFFSET ?"
    found = select(connection, StudyFeatures, where, outline.check_id, outline.number)
    return [replace(outline, measures=each.measures, features=each.features) for each in found]
