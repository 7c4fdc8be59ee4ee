"""Erases what has outlived the retention period, without letting a wrong clock erase anything younger."""

from datetime import datetime
from pathlib import Path
from sqlite3 import Connection
from zoneinfo import ZoneInfo

from laughline.store.database import clear_log, set_aside_copies, transaction
from laughline.store.erasure import shred

_DAY_S = 86_400
# The most days that one gap in the data may add to its age. Even a trusted clock can leap by years.
_TRUSTED_GAP_DAYS, _UNTRUSTED_GAP_DAYS = 366, 1


def enforce_retention(
    connection: Connection, state_dir: Path, *, days: int, now: float, clock_trusted: bool, zone: ZoneInfo
) -> None:
    """Erase whole days that are more than `days` old.

    A doubtful date ages only by the days stored after it.
    """
    query = """SELECT hour / ?1 FROM hours UNION SELECT at / ?1 FROM checks
        UNION SELECT strftime('%s', day) / ?1 FROM replays ORDER BY 1 DESC"""
    stored = [day for (day,) in connection.execute(query, (_DAY_S,)) if day * _DAY_S <= now]
    proven = _cutoff(stored, now, days, _UNTRUSTED_GAP_DAYS, zone)
    dated = _cutoff(stored, now, days, _TRUSTED_GAP_DAYS, zone) if clock_trusted else proven
    limits, changes = (proven.timestamp(), dated.timestamp()), connection.total_changes
    with transaction(connection):
        connection.execute("DELETE FROM hours WHERE hour < ?2 AND (clock_trusted OR hour < ?1)", limits)
        connection.execute("DELETE FROM checks WHERE at < ?2 AND (clock_trusted OR at < ?1)", limits)
        oldest = connection.execute("SELECT min(hour) FROM hours").fetchone()[0] or limits[1]
        connection.execute(
            "UPDATE device SET first_heard = ?1 WHERE first_heard < ?1", (min(oldest, limits[1]),)
        )
        first_day = min(dated, datetime.fromtimestamp(oldest, zone)).date().isoformat()
        for table in ("days", "abstentions", "replays"):
            connection.execute(f"DELETE FROM {table} WHERE day < ?", (first_day,))
    if connection.total_changes != changes:
        clear_log(connection)
    for folder in set_aside_copies(state_dir):
        if folder.stat().st_mtime < limits[0]:
            shred(folder)


def _cutoff(stored_days: list[int], now: float, days: int, longest_gap: int, zone: ZoneInfo) -> datetime:
    """Return the local midnight `days` ago, if no gap between stored days counts over `longest_gap`."""
    later, skipped = int(now // _DAY_S), 0
    for day in stored_days:
        if now // _DAY_S - skipped - max(day, later - longest_gap) > days:
            break
        skipped, later = skipped + max(0, later - day - longest_gap), day
    moment = datetime.fromtimestamp(max(now - (days + skipped) * _DAY_S, _DAY_S), zone)
    return moment.replace(hour=0, minute=0, second=0, microsecond=0)
