"""The log of who changed, and who saw, what."""

import time
from typing import Any

from sqlalchemy import Connection, Row, insert, select

from laughline_clinic.db.schema import audit


def record(connection: Connection, who: str, action: str, **about: str | None) -> None:
    """`about` may hold a `patient`, a `device`, a `flag`'s id and a `detail`."""
    connection.execute(insert(audit).values(at=int(time.time()), who=who, action=action, **about))


def about_flags(connection: Connection, ids: list[str]) -> list[Row[Any]]:
    return list(
        connection.execute(select(audit).where(audit.c.flag.in_(ids)).order_by(audit.c.flag, audit.c.id))
    )


def entries(
    connection: Connection, about: dict[str, str], *, limit: int | None = None, before: int | None = None
) -> list[Row[Any]]:
    """Return the latest first."""
    query = select(audit).filter_by(**about).order_by(audit.c.id.desc()).limit(limit)
    return list(connection.execute(query if before is None else query.where(audit.c.id < before)))
