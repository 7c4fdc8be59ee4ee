"""A database's id. Devices send everything again when it changes, so each restore renews it.

A new database's is ORIGIN. A restore on the same computer adds .RANDOM to its lineage. A restore on another
begins the lineage ORIGIN-TIME-RANDOM, where TIME is that of the last entry in the backup's log.
"""

import secrets

from sqlalchemy import Connection, select

from laughline_clinic.db.schema import clinic


def clinic_id(connection: Connection) -> str:
    found: str = connection.execute(select(clinic.c.id)).scalar_one()
    return found


def lineage(database_id: str) -> str:
    """Return the part that lasts for as long as one computer has seen all that the clinic decided."""
    return database_id.partition(".")[0]


def origin(database_id: str) -> str:
    return lineage(database_id).split("-")[0]


def moved_from(database_id: str) -> int | None:
    """Return the time of the backup with which a lineage began, if it began with one."""
    parts = lineage(database_id).split("-")
    return int(parts[1]) if len(parts) > 1 else None


def restored_id(database_id: str) -> str:
    return f"{lineage(database_id)}.{secrets.token_hex(4)}"


def moved_id(database_id: str, logged_at: int) -> str:
    return f"{origin(database_id)}-{logged_at}-{secrets.token_hex(4)}"
