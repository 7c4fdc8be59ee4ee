"""Reads a study's features for the clinic. They are large, so each is read only when it is to be sent."""

from sqlite3 import Connection

from laughline.data.study import StudyEvent
from laughline.data.tables import from_rows


def outlines(connection: Connection, where: str = "1", *values: object) -> list[StudyEvent]:
    """Return what `select` would, with no measures or features."""
    query = f"""SELECT check_id, number, pseudonym, at, rejoined, '{{}}', '{{}}' FROM study_events
        WHERE {where} ORDER BY at, check_id, number"""
    return from_rows(StudyEvent, connection.execute(query, values))
