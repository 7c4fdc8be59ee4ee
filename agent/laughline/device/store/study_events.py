"""Reads a study's features for the clinic. They are large, so each is read only when it is to be sent."""

from sqlite3 import Connection
from zoneinfo import ZoneInfo

from laughline.data.period import Period
from laughline.data.study import StudyEvent
from laughline.data.tables import from_rows
from laughline.device.store.tables import within


def outlines(connection: Connection, period: Period, zone: ZoneInfo) -> list[StudyEvent]:
    """Return a period's events, with no measures or features."""
    where, *values = within(StudyEvent, period, zone)
    query = f"""SELECT check_id, number, pseudonym, at, rejoined, '{{}}', '{{}}' FROM study_events
        WHERE {where} ORDER BY at, check_id, number"""
    return from_rows(StudyEvent, connection.execute(query, values))
