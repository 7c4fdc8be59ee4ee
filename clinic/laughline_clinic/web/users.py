"""Who may log in to the web app."""

import hashlib
import secrets
from functools import cache
from typing import NamedTuple

from sqlalchemy import Connection, delete, select, update
from werkzeug.security import check_password_hash, generate_password_hash

from laughline.data.errors import InputError
from laughline_clinic.db import audit
from laughline_clinic.db.connection import put
from laughline_clinic.db.schema import users

CLINICIAN = "clinician"
ROLES = CLINICIAN, "technician"
MIN_PASSWORD, MAX_NAME = 10, 64  # characters


class User(NamedTuple):
    name: str
    role: str
    session: str  # what their cookie holds. A new one ends every session


def normal_name(name: str) -> str:
    return " ".join(name.split()).casefold()


def add_user(connection: Connection, who: str, name: str, password: str, role: str | None) -> str:
    """Add a user or change their password, and say which it was. With no role given, they keep theirs."""
    if not (0 < len(name := normal_name(name)) <= MAX_NAME and name.isprintable()):
        raise InputError(f"a user's name is 1 to {MAX_NAME} printable characters")
    if len(password) < MIN_PASSWORD:
        raise InputError(f"a password needs {MIN_PASSWORD} characters or more; a few words do well")
    earlier_role = connection.scalar(select(users.c.role).filter_by(name=name))
    role = role or earlier_role or CLINICIAN
    hashed = generate_password_hash(password)
    put(connection, users, name=name, role=role, password_hash=hashed, session=secrets.token_hex())
    audit.record(
        connection, who, "changed a login" if earlier_role else "made a login", detail=f"{name}, {role}"
    )
    if earlier_role is None:
        return f"Made a new login: {name} can log in as a {role}."
    former = f", and no longer as a {earlier_role}" if role != earlier_role else ""
    return f"Changed the existing login of {name}, who can log in with the new password as a {role}{former}."


def remove_user(connection: Connection, who: str, name: str) -> None:
    if not connection.execute(delete(users).filter_by(name=normal_name(name))).rowcount:
        raise InputError(f"there is no user {name!r}; `laughline clinic users` lists them")
    audit.record(connection, who, "removed a login", detail=normal_name(name))


def list_users(connection: Connection, **where: str) -> list[User]:
    query = select(*users.c[User._fields]).filter_by(**where).order_by(users.c.name)
    return [User(*row) for row in connection.execute(query)]


def authenticate(connection: Connection, name: str, password: str) -> User | None:
    """Return the user whose password this is. An unknown name takes as long to refuse as a wrong password."""
    name = normal_name(name)
    row = connection.execute(select(users).filter_by(name=name)).first() if name.isprintable() else None
    is_right = check_password_hash(row.password_hash if row else _unknown_hash(), password)
    return User(row.name, row.role, row.session) if row and is_right else None


def login_key(connection: Connection, name: str) -> str:
    """Return what failed logins are counted under. It changes with the password, which so lifts a block."""
    name = normal_name(name)[: MAX_NAME + 1]
    hashed = (
        connection.scalar(select(users.c.password_hash).filter_by(name=name)) if name.isprintable() else None
    )
    return hashlib.sha256(f"{name}\n{hashed}".encode(errors="replace")).hexdigest()


def end_sessions(connection: Connection, name: str) -> None:
    connection.execute(update(users).filter_by(name=name).values(session=secrets.token_hex()))


@cache
def _unknown_hash() -> str:
    return generate_password_hash(secrets.token_hex())
