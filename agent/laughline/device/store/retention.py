"""Erases what has outlived the retention period, without letting a wrong clock erase anything younger."""

from datetime import date
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple
from zoneinfo import ZoneInfo

from laughline.data.period import DAY_S, local_day, midnight
from laughline.device.store.database import clear_log, set_aside_copies, transaction
from laughline.device.store.erasure import shred

_FIRST_TRUE_TIME = 1_577_836_800  # 2020: an earlier date comes from a clock that was never set
# A gap in the data may be a device that was off, or a clock that leapt. One of over a week counts as a day,
# until a trusted clock has run for a week after it. Even then it counts for no more than a year.
_WEEK_DAYS, _YEAR_DAYS = 7, 366


class _Limits(NamedTuple):
    """Unix times between which rows are erased.

    A gap in the data may be a leap of the clock. `expired_surely` therefore counts each gap as one day, and
    `expired_by_date` believes those that a trusted clock vouches for.
    """

    unset_before: float  # older rows are from a clock that was never set, and may be young
    expired_surely: int
    expired_by_date: int  # this counts only for the rows of a trusted clock


def enforce_retention(
    connection: Connection, state_dir: Path, *, days: int, now: float, clock_trusted: bool, zone: ZoneInfo
) -> None:
    """Erase whole days that are more than `days` old, and the names of people with nothing newer."""
    if now < _FIRST_TRUE_TIME:
        connection.execute("UPDATE device SET undated_until = NULL")
        return
    query = """SELECT hour / ?1 FROM hours UNION SELECT at / ?1 FROM checks
        UNION SELECT strftime('%s', day) / ?1 FROM replays WHERE strftime('%s', day) ORDER BY 1 DESC"""
    stored = [day for (day,) in connection.execute(query, (DAY_S,)) if _FIRST_TRUE_TIME <= day * DAY_S <= now]
    expired_surely = _cutoff(stored, now, days, zone, believe_gaps=False)
    expired_by_date = _cutoff(stored, now, days, zone, believe_gaps=clock_trusted)
    changes = connection.total_changes
    with transaction(connection):
        # What was heard on a clock that was never set is as old as the moment when it was set.
        connection.execute("UPDATE device SET undated_until = ? WHERE undated_until IS NULL", (now,))
        (undated_until,) = connection.execute("SELECT undated_until FROM device").fetchone()
        limits = _Limits(
            _FIRST_TRUE_TIME if undated_until >= expired_surely else float("-inf"),
            expired_surely,
            expired_by_date,
        )
        _erase_old_rows(connection, limits, zone)
        _erase_people_with_nothing_left(connection, limits)
    if connection.total_changes != changes:
        clear_log(connection)
    for folder in set_aside_copies(state_dir):
        if limits.unset_before <= folder.stat().st_mtime < expired_surely:
            shred(folder)


def _erase_old_rows(connection: Connection, limits: _Limits, zone: ZoneInfo) -> None:
    unset_before, expired_by_date = limits.unset_before, limits.expired_by_date
    for table, time in (("hours", "hour"), ("checks", "at")):
        is_old = f"""{time} >= :unset_before AND {time} < :expired_by_date
            AND (clock_trusted OR {time} < :expired_surely)"""
        connection.execute(f"DELETE FROM {table} WHERE {is_old}", limits._asdict())
    connection.execute(
        "DELETE FROM events WHERE hour < ? AND hour NOT IN (SELECT hour FROM hours)", (expired_by_date,)
    )
    (oldest,) = connection.execute("SELECT min(hour) FROM hours WHERE hour >= ?", (unset_before,)).fetchone()
    first = expired_by_date if oldest is None else min(expired_by_date, oldest)
    query = "UPDATE device SET first_heard = ?1 WHERE first_heard < ?1 AND first_heard >= ?2"
    connection.execute(query, (first, unset_before))
    span = local_day(unset_before, zone) if unset_before > 0 else date.min, local_day(first, zone)
    for table in ("days", "abstentions", "replays", "replayed_files"):
        connection.execute(f"DELETE FROM {table} WHERE day >= ? AND day < ?", [*map(str, span)])


def _erase_people_with_nothing_left(connection: Connection, limits: _Limits) -> None:
    query = """DELETE FROM people
        WHERE (SELECT max(at) FROM consents WHERE pseudonym = people.pseudonym)
            BETWEEN :unset_before AND :expired_by_date
        AND pseudonym NOT IN (SELECT pseudonym FROM checks WHERE pseudonym IS NOT NULL)
        AND pseudonym NOT IN (SELECT subject FROM events)
        AND pseudonym NOT IN (SELECT pseudonym FROM voices WHERE refreshed > :expired_by_date)"""
    connection.execute(query, limits._asdict())
    query = "DELETE FROM consents WHERE pseudonym != '' AND pseudonym NOT IN (SELECT pseudonym FROM people)"
    connection.execute(query)


def _cutoff(stored_days: list[int], now: float, days: int, zone: ZoneInfo, *, believe_gaps: bool) -> int:
    """Return the local midnight `days` ago, less what is not believed of each gap between stored days."""
    later, skipped = int(now // DAY_S), 0
    for n_later, day in enumerate(stored_days):
        is_believed = believe_gaps and (later - day <= _WEEK_DAYS or n_later >= _WEEK_DAYS)
        longest = _YEAR_DAYS if is_believed else 1
        if now // DAY_S - skipped - max(day, later - longest) > days:
            break
        skipped, later = skipped + max(0, later - day - longest), day
    return midnight(local_day(max(now - (days + skipped) * DAY_S, _FIRST_TRUE_TIME), zone), zone)
