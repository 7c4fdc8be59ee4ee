"""Writes many rows at once. PostgreSQL gets them as one JSON value."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from operator import itemgetter
from typing import Any

import msgspec
from sqlalchemy import (
    JSON,
    Connection,
    Select,
    Table,
    Text,
    any_,
    bindparam,
    cast,
    column,
    func,
    literal,
    select,
)
from sqlalchemy.dialects import postgresql, sqlite

from laughline_clinic.db.connection import upsert

Upsert = postgresql.Insert | sqlite.Insert


def put_many(connection: Connection, table: Table, rows: Sequence[dict[str, Any]]) -> None:
    """Insert the rows, or overwrite those with their keys. A column that they lack stays as it is."""
    if rows:
        statement = upsert(connection, table)
        values = {name: statement.excluded[name] for name in rows[0] if not table.c[name].primary_key}
        upsert_many(
            connection, statement.on_conflict_do_update(index_elements=table.primary_key, set_=values), rows
        )


def upsert_many(connection: Connection, statement: Upsert, rows: Sequence[dict[str, Any]]) -> None:
    """Run the statement as if on each row in turn. All rows have the same columns."""
    if not rows:
        return
    if connection.engine.name == "sqlite":
        connection.execute(statement, rows)
        return
    table = statement.table
    assert isinstance(table, Table)
    # One statement may not change a row twice, so a key's second row waits for a second statement.
    key, seen, rounds = itemgetter(*table.primary_key.columns.keys()), Counter[Any](), defaultdict(list)
    for row in rows:
        seen[own := key(row)] += 1
        rounds[seen[own]].append(row)
    names = list(rows[0])
    for some in rounds.values():
        connection.execute(statement.from_select(names, _rows(table, names)), {"rows": _json(some)})


def among(connection: Connection, name: Any, values: Collection[str] | Collection[int]) -> Any:
    """Return the condition `name.in_(values)`, with one parameter however many values there are."""
    if connection.engine.name == "sqlite":
        return name.in_(values)
    return name == any_(literal(list(values), postgresql.ARRAY(name.type)))


def _rows(table: Table, names: list[str]) -> Select[Any]:
    given = func.json_to_recordset(cast(bindparam("rows", type_=Text), JSON))
    typed = given.table_valued(*(column(name, table.c[name].type) for name in names))
    return select(typed.render_derived(with_types=True))


def _json(rows: list[dict[str, Any]]) -> str:
    return msgspec.json.encode(rows).decode()
