"""From which day on rows may be unsent, so that `sync` need not read the years before it.

Triggers note the earliest time of any row that is written, since a wrong clock or an old recording can
change any day. They are made by the first `sync`, so a device with no clinic has none.
"""

from datetime import date
from sqlite3 import Connection
from zoneinfo import ZoneInfo

from laughline.data.period import ALL_TIME, DAY_S, local_day
from laughline.data.tables import TABLES
from laughline.device.store.database import transaction

# A day's statistics may leave only once it is over, and nothing is written then.
_UNFINISHED_S = 2 * DAY_S


def begin_sending(connection: Connection, now: float, zone: ZoneInfo) -> date:
    """Return the first day that may hold an unsent row. It stays so until `finish_sending`."""
    recent = int(now) - _UNFINISHED_S
    with transaction(connection):
        _watch_tables(connection)
        query = "UPDATE unsent SET sending_from = min(sending_from, written_from, ?1), written_from = ?1"
        connection.execute(query, (recent,))
        (since,) = connection.execute("SELECT sending_from FROM unsent").fetchone()
    return local_day(since, zone) if since > 0 else ALL_TIME.first


def finish_sending(connection: Connection) -> None:
    """Note that the clinic has all that was stored at `begin_sending`."""
    connection.execute("UPDATE unsent SET sending_from = written_from")


def _watch_tables(connection: Connection) -> None:
    connection.execute("CREATE TABLE IF NOT EXISTS unsent AS SELECT 0 AS sending_from, 0 AS written_from")
    for table in (table for table in TABLES.values() if table.dated_by):
        at = "unixepoch(NEW.day)" if table.dated_by == "day" else f"NEW.{table.dated_by}"
        for event in ("insert", "update"):
            connection.execute(
                f"""CREATE TRIGGER IF NOT EXISTS {table.name}_{event} AFTER {event} ON {table.name}
                BEGIN UPDATE unsent SET written_from = {at} WHERE written_from > {at}; END"""
            )
