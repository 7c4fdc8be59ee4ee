"""Opens a clinic's database: an SQLite file, or PostgreSQL given its URL."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from sqlite3 import Connection as SqliteConnection
from urllib.parse import quote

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
from sqlalchemy.exc import ArgumentError, DBAPIError, DisconnectionError

from laughline.data.errors import InputError, LaughlineError
from laughline.host.files import FILE_MODE, make_state_dir
from laughline_clinic.db import schema
from laughline_clinic.db.ledger import STEM_OPTION, has_ledger, keeping_ledger

_LOCK_WAIT_S = 60
# SQLite's names and PostgreSQL's codes for a damaged file, and for a table or a column that is gone.
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "XX001", "XX002", "42P01", "42703")


class DamagedError(InputError):
    """The database can be reached, and does not hold a whole clinic."""


@contextmanager
def open_clinic(where: str, *, create: bool = True, state_dir: Path | None = None) -> Iterator[Engine]:
    """Open a database. Given a state folder, it keeps a ledger."""
    engine = make_engine(where, create=create)
    if state_dir is not None:
        engine.update_execution_options(**{STEM_OPTION: ledger_stem(where, state_dir)})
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
        code = getattr(error.orig, "sqlite_errorname", None) or getattr(error.orig, "sqlstate", None) or ""
        kind = DamagedError if code.startswith(_DAMAGE) else LaughlineError
        raise kind(f"{database_name(engine)}: {str(error.orig).strip()}") from error


@contextmanager
def writing(engine: Engine) -> Iterator[Connection]:
    """Begin a transaction as the only writer, so that nothing can slip past a withdrawal."""
    with engine.begin() as connection:
        connection.execute(update(schema.clinic).values(format=schema.clinic.c.format))
        with keeping_ledger(connection):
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


def ledger_stem(where: str, state_dir: Path) -> Path:
    """Return the start of a ledger's path. It lies beside an SQLite file, or else in the state folder."""
    file = sqlite_file(where)
    return file.absolute() if file else state_dir / quote(make_url(where).database or "clinic", safe="")


def is_lost(where: str, state_dir: Path) -> bool:
    """Whether a database is missing or has no tables, though its ledger shows that it was in use."""
    if not has_ledger(ledger_stem(where, state_dir)):
        return False
    if (file := sqlite_file(where)) is not None:
        return not (file.exists() and file.stat().st_size)
    engine = make_engine(where, create=False)
    try:
        with database_errors(engine):
            return not inspect(engine).has_table(schema.clinic.name)
    finally:
        engine.dispose()


def overwrite_deleted_rows(engine: Engine) -> None:
    """Have PostgreSQL write its tables afresh. SQLite overwrites a row as it is deleted."""
    if engine.name != "sqlite":
        with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql(f"VACUUM FULL {', '.join(schema.metadata.tables)}")


def database_name(engine: Engine) -> str:
    """Name a database without its password."""
    url = engine.url
    return (
        str(url.database) if engine.name == "sqlite" else f"PostgreSQL database {url.database or ''}".strip()
    )


def make_engine(where: str, *, create: bool) -> Engine:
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
            raise InputError(f"{path}: there is no clinic's database here. If it was lost, restore a backup")
        make_state_dir(path.parent)
        path.touch(FILE_MODE)
        path.chmod(FILE_MODE)  # whatever the umask: the collector may not be who made it
    engine = create_engine(URL.create("sqlite", database=str(path)), connect_args={"timeout": _LOCK_WAIT_S})
    event.listen(engine, "connect", _configure_sqlite)
    event.listen(
        engine, "checkout", lambda _connection, record, _proxy: _require_same_file(path, record.info)
    )
    return engine


def _require_same_file(path: Path, known: dict[str, int]) -> None:
    """Have the pool open the database again if a restore has made a new file in place of a lost one."""
    with suppress(FileNotFoundError):
        inode = path.stat().st_ino
        if known.setdefault("inode", inode) != inode:
            raise DisconnectionError


def _configure_sqlite(connection: SqliteConnection, _record: object) -> None:
    # The rollback journal stays: unlike a write-ahead log, it keeps no copy of a withdrawn row.
    connection.execute("PRAGMA synchronous = EXTRA")  # a receipt promises that the rows outlast a power cut
    connection.execute("PRAGMA secure_delete = ON")


def _prepare(engine: Engine, *, create: bool) -> None:
    with engine.connect() as connection:
        if _format(connection, create=create) == schema.FORMAT_VERSION:
            with suppress(DBAPIError):  # the first databases of format 3 lack it, and a reader needs none
                schema.retention.create(connection, checkfirst=True)
                connection.commit()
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
    tables, name = set(inspect(connection).get_table_names()), database_name(connection.engine)
    if schema.clinic.name not in tables:
        if not create or tables & {*schema.metadata.tables, "alembic_version"}:
            raise DamagedError(f"{name}: not a database that `laughline collect` wrote")
        return None
    version: int | None = connection.scalar(select(schema.clinic.c.format))
    if version is None:
        raise DamagedError(f"{name}: it is damaged; restore a backup")
    if version > schema.FORMAT_VERSION:
        raise InputError(f"{name}: written by a newer Laughline (format {version}); upgrade")
    return version
