"""The ledger: a copy, outside the database, of the decisions that no restore may undo.

It says who may log in, who has left, whose each stay is, and what was rolled out. It holds no measure,
detail or note. It is written afresh with each such decision, so it is there when the database is not.
"""

import glob
import hashlib
from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, Delete, Insert, Select, Table, Update, event, select

from laughline.host.files import FILE_MODE, make_state_dir, replace_file
from laughline.host.logs import log
from laughline_clinic.db import schema
from laughline_clinic.db.identity import clinic_id, lineage, origin
from laughline_clinic.db.schema import audit, patients, stores, users

STEM_OPTION = "ledger_stem"  # of an engine: the start of the file's path. Without it, no ledger is kept
WHOLE_TABLES = (
    schema.stays,
    schema.links,
    schema.expected,
    schema.retirements,
    schema.withdrawals,
    schema.discards,
    schema.rollouts,
    schema.rollout_devices,
    schema.plans,
)
_QUERIES: dict[Table, Select[Any]] = {
    **{table: select(table) for table in (stores, *WHOLE_TABLES)},
    users: select(*users.c["name", "password_hash", "role"]),
    patients: select(*patients.c["code", "former_codes", "withdrawn_at", "stopped_at"]),
    audit: select(*audit.c["id", "at"]).where(audit.c.flag.is_not(None), audit.c.detail.is_(None)),
}
# Each heartbeat changes `stores`. A store that is begun or renamed also changes `stays` or the log.
_WATCHED = _QUERIES.keys() - {stores}


class Ledger(Struct):
    format: int
    clinic: str  # the database's id
    logged_at: int  # the log's latest entry
    tables: dict[str, list[dict[str, Any]]]  # of `audit`, only the entries whose note was erased

    def rows(self, table: Table) -> list[dict[str, Any]]:
        return self.tables.get(table.name, [])

    def withdrawn_patients(self) -> dict[str, int]:
        """Return when each withdrew, by code."""
        return {row["code"]: row["withdrawn_at"] for row in self.rows(patients) if row["withdrawn_at"]}

    def withdrawals_digest(self) -> str:
        """Return a short hash that changes whenever anyone withdraws."""
        listed = msgspec.json.encode([sorted(self.withdrawn_patients()), sorted(self._withdrawn_people())])
        return hashlib.sha256(listed).hexdigest()[:8]

    def has_withdrawals_of(self, other: "Ledger") -> bool:
        return (
            self.withdrawn_patients().keys() >= other.withdrawn_patients().keys()
            and self._withdrawn_people() >= other._withdrawn_people()
        )

    def _withdrawn_people(self) -> set[tuple[str, str, int]]:
        return {(row["pseudonym"], row["scope"], row["at"]) for row in self.rows(schema.withdrawals)}


def read_ledger(connection: Connection) -> Ledger:
    """Return the ledger as the database has it now."""
    tables = {
        str(table.name): [
            {str(name): value for name, value in row.items()} for row in connection.execute(query).mappings()
        ]
        for table, query in _QUERIES.items()
    }
    latest = connection.scalar(select(audit.c.at).order_by(audit.c.id.desc()).limit(1))
    return Ledger(schema.FORMAT_VERSION, clinic_id(connection), latest or 0, tables)


def has_ledger(stem: Path) -> bool:
    return any(stem.parent.glob(f"{glob.escape(stem.name)}.*.ledger"))


def kept_ledgers(stem: Path, database_id: str, state_dir: Path) -> list[Ledger]:
    """Return this computer's ledgers of a clinic. If it has none under this name, those of another serve."""
    pattern = f"*.{origin(database_id)}*.ledger"
    paths = {path for folder in (stem.parent, state_dir) for path in folder.glob(pattern)}
    found = []
    for path in [each for each in paths if each.name.startswith(f"{stem.name}.")] or paths:
        with suppress(msgspec.DecodeError, UnicodeDecodeError):  # as good as lost
            ledger = msgspec.json.decode(path.read_bytes(), type=Ledger)
            for plan in ledger.rows(schema.plans):
                plan["signature"] = b64decode(plan["signature"])
            found.append(ledger)
    return [each for each in found if each.format == schema.FORMAT_VERSION]


@contextmanager
def keeping_ledger(connection: Connection) -> Iterator[None]:
    """Surround a transaction's work, and write the ledger before the commit if the work decided anything."""
    if (stem := connection.get_execution_options().get(STEM_OPTION)) is None:
        yield
        return
    changed = set()

    @event.listens_for(connection, "after_execute")
    def note(_connection: Connection, statement: Any, *_: object) -> None:
        if isinstance(statement, Insert | Update | Delete):
            changed.add(statement.table)

    yield
    if changed & _WATCHED:
        ledger = read_ledger(connection)
        path = Path(f"{stem}.{lineage(ledger.clinic)}.ledger")
        try:
            make_state_dir(path.parent)
            replace_file(path, msgspec.json.encode(ledger), mode=FILE_MODE)
        except OSError as error:  # a withdrawal must go ahead
            log.warning("%s cannot be written, so a restore could undo this change: %s", path, error)
