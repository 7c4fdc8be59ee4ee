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
from laughline.data.patients import folded_code
from laughline_clinic.db.bulk import put_many
from laughline_clinic.db.connection import writing
from laughline_clinic.db.schema import audit, changes

Row = dict[str, Any]
_CODE_COLUMNS = ("code", "patient", "ended_for")
_DEVICE_TABLES = ("stays", "links", "expected")


class Edit(Struct, array_like=True):
    """One row before and after. None stands for no row."""

    table: str
    before: Row | None
    after: Row | None

    @property
    def rows(self) -> list[Row]:
        return [row for row in (self.before, self.after) if row]

    def names(self, code: str) -> bool:
        """Whether the row is a patient's, or its note names them."""
        return any(
            code in map(row.get, _CODE_COLUMNS) or names_code(row.get("note"), code) for row in self.rows
        )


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
    questions that they have said yes to, or is True if they need not be asked. A script is not `attended`.
    """

    def __init__(
        self,
        connection: Connection,
        who: str,
        *,
        seen: int | None = None,
        agreed: Collection[str] | bool = (),
        attended: bool = False,
    ) -> None:
        self.connection, self.who = connection, who
        self._seen, self._agreed, self._attended = seen, agreed, attended
        self._last_of_others = latest_change(connection) if seen is not None else 0
        self._edits: list[Edit] = []

    def confirm(self, question: str) -> None:
        """Go on only if the author has agreed to these very words."""
        is_agreed = self._agreed if isinstance(self._agreed, bool) else question in self._agreed
        if not is_agreed:
            raise ConfirmationError(question)

    def double_check(self, question: str) -> None:
        """Ask about something that is usual, but is also what a slip would do. A script goes on."""
        if self._attended:
            self.confirm(question)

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
            _save_undo(self.connection, number, Undo([*read_undo(self.connection, number).edits, *edits]))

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
    engine: Engine,
    who: str,
    *,
    seen: int | None = None,
    agreed: Collection[str] | bool = (),
    attended: bool = False,
) -> Iterator[Register]:
    """Make all of the changes, or none."""
    with writing(engine) as connection:
        yield Register(connection, who, seen=seen, agreed=agreed, attended=attended)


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
        raise InputError(f"change {number} was undone already, or its patient has since withdrawn")
    return msgspec.json.decode(text, type=Undo)


def forget_changes(connection: Connection, code: str) -> None:
    """Erase a patient from what would undo past changes, since it holds their earlier details.

    An import can still be undone for its other patients. An assignment that names this patient cannot.
    """
    for number, undo in _undos_with(connection, code):
        kept = [edit for edit in undo.edits if not edit.names(code)]
        is_of_device = any(edit.names(code) and edit.table in _DEVICE_TABLES for edit in undo.edits)
        if is_of_device or code in (undo.codes or ()):
            _save_undo(connection, number, None)
        elif len(kept) < len(undo.edits):
            _save_undo(connection, number, Undo(kept) if kept else None)


def recode_changes(connection: Connection, old: str, new: str) -> None:
    """Put a patient's corrected code in what would undo their past changes."""
    for number, undo in _undos_with(connection, old):
        for row in (row for edit in undo.edits for row in edit.rows):
            if row.get("code") == old and "folded" in row:
                row["folded"] = folded_code(new)
            row.update({column: new for column in _CODE_COLUMNS if row.get(column) == old})
        _save_undo(connection, number, undo)


def _undos_with(connection: Connection, code: str) -> list[tuple[int, Undo]]:
    """Return the changes that can be undone and may name a code, each with its number."""
    escaped = msgspec.json.encode(code).decode()[1:-1]
    query = select(*changes.c["id", "undo"]).where(changes.c.undo.icontains(escaped, autoescape=True))
    return [(number, msgspec.json.decode(text, type=Undo)) for number, text in connection.execute(query)]


def _save_undo(connection: Connection, number: int, undo: Undo | None) -> None:
    connection.execute(update(changes).filter_by(id=number).values(undo=undo.as_json() if undo else None))


def names_code(text: str | None, code: str) -> bool:
    """Whether a text holds a code as a word.

    One of letters alone may be a common word, so its case counts.
    """
    flags = re.NOFLAG if code.isalpha() else re.IGNORECASE
    return re.search(rf"(?<![\w-]){re.escape(code)}(?![\w-])", text or "", flags) is not None


def key_of(table: Table, row: Row) -> Row:
    return {column.name: row[column.name] for column in table.primary_key}
