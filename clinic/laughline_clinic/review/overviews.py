"""Keeps each device's and patient's flags and overview ready, by working them out as data arrives."""

from collections.abc import Iterable
from contextlib import suppress

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, Engine, select
from sqlalchemy.exc import DBAPIError

from laughline.analysis.faults import HEALTHY_STATES
from laughline.analysis.findings import Request
from laughline.analysis.overview import Overview, overview
from laughline.data.period import UNNAMED_ZONE, local_day, zone_named
from laughline.data.wording import count
from laughline_clinic.db.bulk import put_many
from laughline_clinic.db.connection import writing
from laughline_clinic.db.schema import overviews
from laughline_clinic.db.staleness import PATIENT
from laughline_clinic.register.archive import Archive
from laughline_clinic.review.findings import home_findings
from laughline_clinic.review.flagging import Judgement, judge, patients_of
from laughline_clinic.review.parallel import in_parallel
from laughline_clinic.review.queue import save_flags

# Every device is judged once a day. One that is silent or not listening may earn a flag within the day.
_TROUBLED_EVERY_S = 6 * 3600


def refresh(
    engine: Engine, now: float, *, at_most: int | None = None, only: Iterable[str] | None = None
) -> int:
    """Work out the judgements that are out of date, of all or `only` some, and return how many there were."""
    with engine.connect() as connection:
        before = {
            row.name: row
            for row in connection.execute(select(*overviews.c["name", "changes", "changes_seen", "at"]))
        }
    archive, request = Archive(engine), Request(now=now)  # read after the counts, so that no change is missed

    def is_due(name: str) -> bool:
        if (row := before.get(name)) is None or row.changes != row.changes_seen:
            return True
        if name.startswith(PATIENT):  # each refresh of their device refreshes them too
            return False
        zone = archive.zone(name)
        if now < row.at or local_day(row.at, zone) != local_day(now, zone):
            return True
        return now - row.at >= _TROUBLED_EVERY_S and not is_listening(name)

    def is_listening(name: str) -> bool:
        beat = archive.heartbeat(name) if name in archive.stores else None
        return beat is not None and beat.reason in HEALTHY_STATES and now - beat.at < _TROUBLED_EVERY_S

    known = dict.fromkeys([*archive.known(), *before] if only is None else only)
    due = list(filter(is_due, known))[:at_most]
    with_device = {PATIENT + code for name in due for code in patients_of(archive, name)}
    names = [name for name in due if name not in with_device]
    results = in_parallel(
        lambda name: judge(archive, name, request), names, forks=at_most is None and only is None
    )
    if judgements := {name: judgement for result in results for name, judgement in result.items()}:
        with writing(engine) as connection:
            _save(connection, judgements, {name: row.changes for name, row in before.items()}, now)
    return len(due)


def _save(connection: Connection, judgements: dict[str, Judgement], seen: dict[str, int], now: float) -> None:
    """Store judgements, but for those whose data has changed meanwhile: that change may be a withdrawal."""
    changes: dict[str, int] = dict(iter(connection.execute(select(*overviews.c["name", "changes"]))))
    judgements = {
        name: each for name, each in judgements.items() if changes.get(name, 0) == seen.get(name, 0)
    }
    rows = [
        {"name": name, "changes": seen.get(name, 0), "changes_seen": seen.get(name, 0), "at": now}
        | {"overview": judgement.overview and msgspec.json.encode(judgement.overview).decode()}
        for name, judgement in judgements.items()
    ]
    put_many(connection, overviews, rows)
    save_flags(connection, judgements, local_day(now, zone_named(UNNAMED_ZONE)))


def kept_overviews(connection: Connection, names: Iterable[str]) -> dict[str, Overview]:
    query = select(*overviews.c["name", "overview"]).where(
        overviews.c.name.in_(names), overviews.c.overview.is_not(None)
    )
    return {name: msgspec.json.decode(text, type=Overview) for name, text in connection.execute(query)}


def cohort(archive: Archive, request: Request) -> list[Overview]:
    """Return the line of each device in use. Those of another period than the usual are worked out afresh."""
    names = [name for name in archive.names() if archive.in_use(name, request.now, request.last)]
    lines: dict[str, Overview] = {}
    if not (request.first or request.last):
        # A reader may have no right to write.
        with suppress(DBAPIError), archive.engine.connect() as connection:
            refresh(archive.engine, request.now)
            lines = kept_overviews(connection, names)
    missing = [name for name in names if name not in lines]
    lines |= zip(
        missing,
        in_parallel(lambda name: overview(home_findings(archive, name, request)), missing),
        strict=True,
    )

    def notes(name: str) -> list[str]:
        refused = [f"{count(archive.refused[name], 'message')} refused."] if archive.refused[name] else []
        return refused + [f"Some data waits, because {why}." for why in archive.contested(name).values()]

    return [replace(lines[name], notes=lines[name].notes + notes(name)) for name in names]
