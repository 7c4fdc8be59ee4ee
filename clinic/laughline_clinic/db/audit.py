"""The log of who changed, and who saw, what."""

import time
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, Row, insert, select, update

from laughline.data.errors import InputError
from laughline_clinic.db.schema import audit, changes


def record(connection: Connection, who: str, action: str, **about: str | int | None) -> None:
    """Add an entry. `about` may hold a `patient`, a `device`, a `flag`'s id, a `change`'s and a `detail`."""
    connection.execute(insert(audit).values(at=int(time.time()), who=who, action=action, **about))


def about_flags(connection: Connection, ids: list[str]) -> list[Row[Any]]:
    return list(
        connection.execute(select(audit).where(audit.c.flag.in_(ids)).order_by(audit.c.flag, audit.c.id))
    )


def entries(
    connection: Connection,
    about: Mapping[str, str | int],
    *,
    limit: int | None = None,
    before: int | None = None,
    only_changes: bool = False,
) -> list[Row[Any]]:
    """Return entries, the latest first. Each says whether its change `can_undo`."""
    can_undo = (
        select(changes.c.id).where(changes.c.id == audit.c.change, changes.c.undo.is_not(None)).exists()
    )
    query = (
        select(audit, can_undo.label("can_undo")).filter_by(**about).order_by(audit.c.id.desc()).limit(limit)
    )
    if only_changes:
        query = query.where(audit.c.change.is_not(None))
    return list(connection.execute(query if before is None else query.where(audit.c.id < before)))


def erase_note(connection: Connection, who: str, entry: int) -> None:
    """Erase the words that someone wrote beside a flag. The entry itself stays."""
    is_note = (audit.c.id == min(entry, 2**31 - 1)) & audit.c.flag.is_not(None)
    if not connection.execute(update(audit).where(is_note).values(detail=None)).rowcount:
        raise InputError(f"entry {entry} of the log is no note on a flag")
    record(connection, who, "erased a note", detail=f"entry {entry}")
