"""Takes the snapshot of this device: what its store holds that may leave it."""

import hashlib
import time
from collections import Counter
from datetime import date
from functools import cache
from importlib.metadata import version
from typing import Any
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from laughline.data.period import ALL_TIME, UNNAMED_ZONE, Period, local_day
from laughline.data.records import MIN_EVENTS, Abstention, DailyStats, EventCount
from laughline.data.snapshot import LISTS, SENT_LISTS, DeviceSnapshot, Heartbeat
from laughline.data.visits import FILES_MICROPHONE
from laughline.device.listener.status import after_writing
from laughline.device.store.aggregates import device
from laughline.device.store.database import read_store, set_aside_copies
from laughline.device.store.machine import is_moved, machine_code
from laughline.device.store.rollouts import read_rollouts
from laughline.device.store.tables import count_rows, select, within
from laughline.host.settings import Settings
from laughline.models.registry import model_directory, models_in_use


def read_snapshot(
    settings: Settings, period: Period = ALL_TIME, *, names: bool = False, study: bool = False
) -> DeviceSnapshot:
    """Return what may leave this device, of a period's days.

    With `names`, microphones keep their own. `study` adds its features, which only researchers may get.
    """
    # The time comes first: a day counts as finished only if the listener wrote after its end.
    now, listener, state_dir = time.time(), after_writing(settings), settings.state_path
    lists: dict[str, list[Any]] = {}
    has_malformed = False
    with read_store(state_dir) as connection:  # one state, so old rows never come under a new id
        identity = device(connection)
        for name, record in (SENT_LISTS if study else LISTS).items():
            condition = within(record, period, settings.zone)
            lists[name] = select(connection, record, *condition)
            has_malformed |= len(lists[name]) < count_rows(connection, record, *condition)
    has_moved = is_moved(identity, state_dir)
    has_scored = any(model.kind == "laugh" for model in lists["models"])
    heartbeat = Heartbeat(
        store=identity.id,
        name=settings.fleet.username if settings.fleet else None,
        machine=machine_code(settings.state_path),
        adopted_at=identity.adopted_at,
        is_moved=has_moved,
        at=now,
        clock_trusted=listener.clock_trusted,
        time_zone=settings.zone.key or UNNAMED_ZONE,
        first_heard=identity.first_heard and max(0, identity.first_heard),
        reason=listener.reason,
        problems=len(listener.problems) + len(set_aside_copies(state_dir)) + has_moved + has_malformed,
        has_laugh_model=bool(has_scored or listener.screening_model or model_directory("laugh", state_dir)),
        version=version("laughline"),
        models=models_in_use(settings.state_path),
        rollouts=read_rollouts(settings.state_path).reported(version("laughline")),
        check_every_days=settings.kiosk.check_every_days,
    )
    _withhold_private_rows(lists, local_day(now, settings.zone), settings.zone)
    lists["models"] = [replace(model.essentials(), name=model.name[:64]) for model in lists["models"]]
    lists["checks"].sort(key=lambda check: (check.at, check.id))
    if not names:
        for name in ("checks", "days", "abstentions", "events", "hours"):
            lists[name] = [replace(row, microphone=microphone_code(row.microphone)) for row in lists[name]]
    return DeviceSnapshot(heartbeat=heartbeat, **lists)  # type: ignore[arg-type]


@cache
def microphone_code(name: str) -> str:
    """Return a hash in place of a name, which may be "Maria's headset". Replays have no microphone."""
    return name if name in ("", FILES_MICROPHONE) else f"mic-{hashlib.sha256(name.encode()).hexdigest()[:6]}"


def _withhold_private_rows(lists: dict[str, list[Any]], today: date, zone: ZoneInfo) -> None:
    """Take out the rows of a day that is not over, or that had too few events to hide any one of them."""
    lists["days"] = [row for row in lists["days"] if row.may_leave(today)]
    lists["events"] = _without_scant_talk(lists["events"], today, zone)
    released = set(map(_day_and_setup, lists["days"]))
    lists["abstentions"] = [row for row in lists["abstentions"] if _day_and_setup(row) in released]


def _without_scant_talk(events: list[EventCount], today: date, zone: ZoneInfo) -> list[EventCount]:
    """Leave out the talk of a day that is not over, or that had only a few stretches of it."""
    days = {row: (row.subject, local_day(row.hour, zone)) for row in events if row.kind == "speech"}
    stretches: Counter[tuple[str, date]] = Counter()
    for row, key in days.items():
        stretches[key] += row.n
    held = {key for key, n in stretches.items() if key[1] >= today or 0 < n < MIN_EVENTS}
    return [row for row in events if days.get(row) not in held]


def _day_and_setup(row: DailyStats | Abstention) -> tuple[object, ...]:
    return row.day, row.kind, row.subject, row.source, row.microphone, row.detector
