"""Opens a clinic's database: an SQLite file, or PostgreSQL given its URL."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from sqlite3 import Connection as SqliteConnection

from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Table,
    create_engine,
    event,
    insert,
    inspect,
    make_url,
    select,
    update,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError

from laughline.data.errors import InputError, LaughlineError
from laughline.host.files import FILE_MODE, make_state_dir
from laughline_clinic.db import schema

_LOCK_WAIT_S = 60


@contextmanager
def open_clinic(where: str, *, create: bool = True) -> Iterator[Engine]:
    engine = _engine(where, create=create)
    os.register_at_fork(before=engine.dispose)  # a worker must open connections of its own
    try:
        with database_errors(engine):
            _prepare(engine, create=create)
            yield engine
    finally:
        engine.dispose()


@contextmanager
def database_errors(engine: Engine) -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        raise LaughlineError(f"{_name(engine)}: {str(error.orig).strip()}") from error


@contextmanager
def writing(engine: Engine) -> Iterator[Connection]:
    """Begin a transaction as the only writer, so that nothing can slip past a withdrawal."""
    with engine.begin() as connection:
        connection.execute(update(schema.clinic).values(format=schema.clinic.c.format))
        yield connection


def put(connection: Connection, table: Table, /, **row: object) -> None:
    statement = upsert(connection, table).values(row)
    connection.execute(statement.on_conflict_do_update(index_elements=table.primary_key, set_=row))


def upsert(connection: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    return sqlite.insert(table) if connection.engine.name == "sqlite" else postgresql.insert(table)


def sqlite_file(where: str) -> Path | None:
    """Return the file that a database's name stands for, or None if it is a server's URL."""
    where = where.removeprefix("sqlite:///")
    return None if "://" in where else Path(where).expanduser()


def _name(engine: Engine) -> str:
    """Name a database without its password."""
    url = engine.url
    return (
        str(url.database) if engine.name == "sqlite" else f"PostgreSQL database {url.database or ''}".strip()
    )


def _engine(where: str, *, create: bool) -> Engine:
    if (path := sqlite_file(where)) is None:
        try:
            url = make_url(where)
        except (ArgumentError, ValueError):
            raise InputError("the database's URL is not of the form postgresql://USER@HOST/NAME") from None
        if url.get_backend_name() not in ("postgres", "postgresql"):
            raise InputError("the database must be an SQLite file, or a URL that starts with postgresql://")
        # Without a stated encoding, a database in SQL_ASCII hands back bytes.
        return create_engine(
            url.set(drivername="postgresql+psycopg"), pool_pre_ping=True, client_encoding="utf8"
        )
    if not path.exists():
        if not create:
            raise InputError(f"{path}: there is no clinic's database here; `laughline collect` makes one")
        make_state_dir(path.parent)
        path.touch(FILE_MODE)
        path.chmod(FILE_MODE)  # whatever the umask: the collector may not be who made it
    engine = create_engine(URL.create("sqlite", database=str(path)), connect_args={"timeout": _LOCK_WAIT_S})
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: SqliteConnection, _record: object) -> None:
    # The rollback journal stays: unlike a write-ahead log, it keeps no copy of a withdrawn row.
    connection.execute("PRAGMA synchronous = EXTRA")  # a receipt promises that the rows outlast a power cut
    connection.execute("PRAGMA secure_delete = ON")


def _prepare(engine: Engine, *, create: bool) -> None:
    with engine.connect() as connection:
        if _format(connection, create=create) == schema.FORMAT_VERSION:
            return
    from alembic import command
    from alembic.config import Config

    with engine.begin() as connection:
        # One program at a time makes or migrates the tables, and does so whole or not at all.
        connection.exec_driver_sql(
            "BEGIN IMMEDIATE" if engine.name == "sqlite" else "SELECT pg_advisory_xact_lock(8480)"
        )
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "laughline_clinic.db:migrations")
        if _format(connection, create=create) is None:
            schema.metadata.create_all(connection)
            connection.execute(insert(schema.clinic).values(id=secrets.token_hex(8)))
            command.stamp(config, "head")
        command.upgrade(config, "head")
        connection.execute(update(schema.clinic).values(format=schema.FORMAT_VERSION))


def _format(connection: Connection, *, create: bool) -> int | None:
    """Return None for a database in which the tables may be made."""
    tables, name = set(inspect(connection).get_table_names()), _name(connection.engine)
    if schema.clinic.name not in tables:
        if not create or tables & {*schema.metadata.tables, "alembic_version"}:
            raise InputError(f"{name}: not a database that `laughline collect` wrote")
        return None
    version: int = connection.execute(select(schema.clinic.c.format)).scalar_one()
    if version > schema.FORMAT_VERSION:
        raise InputError(f"{name}: written by a newer Laughline (format {version}); upgrade")
    return version
