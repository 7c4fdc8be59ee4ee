"""Makes changes to the register, so that each is logged, can be undone, and overwrites no colleague's."""

import re
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, Engine, Table, delete, func, insert, select, update

from laughline.data.errors import InputError
from laughline_clinic.db.bulk import put_many
from laughline_clinic.db.connection import writing
from laughline_clinic.db.schema import audit, changes

Row = dict[str, Any]


class Edit(Struct, array_like=True):
    """One row before and after. None stands for no row."""

    table: str
    before: Row | None
    after: Row | None


class Undo(Struct):
    edits: list[Edit]
    codes: tuple[str, str] | None = None  # the old and the new, if a study code was corrected

    def as_json(self) -> str:
        return msgspec.json.encode(self, enc_hook=str).decode()  # SQLAlchemy's names are a subclass of str


class LogEntry(Struct):
    action: str
    patient: str | None = None
    device: str | None = None
    detail: str | None = None


class ConfirmationError(InputError):
    """A change needs a yes. The message says what it would do."""


class Register:
    """One transaction's changes.

    `seen` is the latest change that its author could have seen, if they used a form. `agreed` holds the
    questions that they have said yes to, or is True if they need not be asked.
    """

    def __init__(
        self,
        connection: Connection,
        who: str,
        *,
        seen: int | None = None,
        agreed: Collection[str] | bool = (),
    ) -> None:
        self.connection, self.who = connection, who
        self._seen, self._agreed = seen, agreed
        self._last_of_others = latest_change(connection) if seen is not None else 0
        self._edits: list[Edit] = []

    def confirm(self, question: str) -> None:
        """Go on only if the author has agreed to these very words."""
        is_agreed = self._agreed if isinstance(self._agreed, bool) else question in self._agreed
        if not is_agreed:
            raise ConfirmationError(question)

    def stored(self, table: Table, row: Row) -> Row | None:
        """Return the stored row that has this one's key."""
        found = self.connection.execute(select(table).filter_by(**key_of(table, row))).mappings().first()
        return dict(found) if found else None

    def put(self, table: Table, **row: Any) -> None:
        """Insert a row, or change these columns of the one that has its key."""
        stored = self.stored(table, row)
        before = stored and {name: stored[name] for name in row}
        if before is None:
            self.connection.execute(insert(table).values(row))
        elif before != row:
            self.connection.execute(update(table).filter_by(**key_of(table, row)).values(row))
        if before != row:
            self._edits.append(Edit(table.name, before, row))

    def put_all(self, table: Table, rows: Sequence[tuple[Row | None, Row]]) -> None:
        """Write many whole rows, each given as it is now and as it is to be."""
        edits = [Edit(table.name, before, after) for before, after in rows if before != after]
        put_many(self.connection, table, [edit.after for edit in edits if edit.after])
        self._edits += edits

    def delete(self, table: Table, **key: Any) -> None:
        """Delete the rows that have these values."""
        deleted = self.connection.execute(delete(table).filter_by(**key).returning(*table.c))
        self._edits += [Edit(table.name, dict(row), None) for row in deleted.mappings()]

    def record(
        self, *entries: LogEntry, first_day: date | None = None, codes: tuple[str, str] | None = None
    ) -> int | None:
        """Log the edits so far as one change, and return its number. With no edit there is none."""
        if not (self._edits or codes):
            return None
        self.refuse_if_stale(entries)
        undo, self._edits = Undo(self._edits, codes).as_json(), []
        values = {"device": entries[0].device, "first_day": first_day and str(first_day), "undo": undo}
        number: int = self.connection.execute(
            insert(changes).values(values).returning(changes.c.id)
        ).scalar_one()
        common = {"at": int(time.time()), "who": self.who, "change": number}
        self.connection.execute(insert(audit), [common | msgspec.structs.asdict(entry) for entry in entries])
        return number

    def add_to_assignment(self, device: str, first_day: date) -> None:
        """Add the edits so far to the assignment that led to them, so that they are undone with it."""
        edits, self._edits = self._edits, []
        if edits and (number := dated_change(self.connection, device, first_day)) is not None:
            undo = Undo([*read_undo(self.connection, number).edits, *edits]).as_json()
            self.connection.execute(update(changes).filter_by(id=number).values(undo=undo))

    def refuse_if_stale(self, entries: Sequence[LogEntry]) -> None:
        """Refuse to change a patient or a device that someone has changed since the form was loaded."""
        if self._seen is None:
            return
        patients, devices = {each.patient for each in entries}, {each.device for each in entries}
        unseen = select(audit).where(audit.c.change > self._seen, audit.c.change <= self._last_of_others)
        for row in self.connection.execute(unseen):
            if (row.patient and row.patient in patients) or (row.device and row.device in devices):
                raise InputError(
                    f"{row.who} changed this record after you opened the page, so nothing was saved. "
                    "Load the page again, look at their change, and then make yours"
                )


@contextmanager
def changing(
    engine: Engine, who: str, *, seen: int | None = None, agreed: Collection[str] | bool = ()
) -> Iterator[Register]:
    """Make all of the changes, or none."""
    with writing(engine) as connection:
        yield Register(connection, who, seen=seen, agreed=agreed)


def latest_change(connection: Connection) -> int:
    return connection.scalar(select(func.max(changes.c.id))) or 0


def dated_change(connection: Connection, device: str, first_day: date) -> int | None:
    """Return the latest change that gave or ended a device's assignment from a day, if it can be undone."""
    query = select(func.max(changes.c.id)).filter_by(device=device, first_day=str(first_day))
    number: int | None = connection.scalar(query.where(changes.c.undo.is_not(None)))
    return number


def read_undo(connection: Connection, number: int) -> Undo:
    if not 0 < number <= latest_change(connection):
        raise InputError(f"there is no change {number}; `laughline clinic log` lists them")
    if (text := connection.scalar(select(changes.c.undo).filter_by(id=number))) is None:
        raise InputError(
            f"change {number} was undone already, or its patient has since withdrawn or had their code "
            "corrected"
        )
    return msgspec.json.decode(text, type=Undo)


def forget_changes(connection: Connection, code: str) -> None:
    """Erase what would undo the changes that name a code. It holds that patient's earlier details."""
    escaped = msgspec.json.encode(code).decode()[1:-1]
    query = select(*changes.c["id", "undo"]).where(changes.c.undo.icontains(escaped, autoescape=True))
    naming = [number for number, text in connection.execute(query) if names_code(text, escaped)]
    connection.execute(update(changes).where(changes.c.id.in_(naming)).values(undo=None))


def names_code(text: str | None, code: str) -> bool:
    """Whether a text holds a code as a word.

    One of letters alone may be a common word, so its case counts.
    """
    flags = re.NOFLAG if code.isalpha() else re.IGNORECASE
    return re.search(rf"(?<![\w-]){re.escape(code)}(?![\w-])", text or "", flags) is not None


def key_of(table: Table, row: Row) -> Row:
    return {column.name: row[column.name] for column in table.primary_key}
