"""Brings a backup's database up to date with the ledger, before it takes the clinic's place."""

import secrets
from typing import Any

import msgspec
from sqlalchemy import Connection, Table, delete, insert, select, update

from laughline.data.patients import folded_code
from laughline_clinic.db import schema
from laughline_clinic.db.identity import lineage, moved_from, origin
from laughline_clinic.db.ledger import WHOLE_TABLES, Ledger
from laughline_clinic.db.schema import audit, checks, discards, patients, stores, users, withdrawals
from laughline_clinic.intake.withdrawals import erase_withdrawn
from laughline_clinic.register.archive import stores_holding
from laughline_clinic.register.changes import Register
from laughline_clinic.register.erasure import erase_visit
from laughline_clinic.register.patients import enrol
from laughline_clinic.register.recoding import recode
from laughline_clinic.register.stays import is_sent_by, read_stores
from laughline_clinic.register.study import erase_withdrawn_features
from laughline_clinic.register.withdrawal import withdraw_patient


def follows(later: Ledger, earlier: Ledger) -> bool:
    """Whether a ledger comes after another of the same clinic, and has its stores and withdrawals."""
    moved = moved_from(later.clinic) if origin(later.clinic) == origin(earlier.clinic) else None
    is_descendant = lineage(later.clinic) == lineage(earlier.clinic) or (
        moved is not None and moved >= earlier.logged_at
    )

    def lasting(ledger: Ledger) -> set[Any]:
        return {
            *((row["id"], row["store_id"]) for row in ledger.rows(stores)),
            *((row["pseudonym"], row["scope"]) for row in ledger.rows(withdrawals)),
            *ledger.withdrawn_patients(),
        }

    return is_descendant and lasting(later) >= lasting(earlier)


def carry_over(register: Register, ledger: Ledger, backup: Ledger) -> None:
    """Do in a backup's database all that the clinic has decided since."""
    connection = register.connection
    _correct_codes(register, ledger, backup)
    known = {row["id"]: row for row in backup.rows(stores)}
    rows = [
        known.get(row["id"], row) | {name: row[name] for name in ("device", "sender", "confirmed")}
        for row in ledger.rows(stores)
    ]
    _replace(connection, stores, rows)
    _replace(connection, users, [row | {"session": secrets.token_hex()} for row in ledger.rows(users)])
    for table in WHOLE_TABLES:
        if table is not withdrawals:  # a patient's withdrawal passes over whoever is in it already
            _replace(connection, table, ledger.rows(table))
    _enrol_missing(register, ledger)
    withdraw_again(register, ledger)
    _replace(connection, withdrawals, ledger.rows(withdrawals))
    for row in ledger.rows(withdrawals):
        if (row["scope"], row["effect"]) == ("all", "everywhere"):
            _erase_person(connection, row)
    erase_withdrawn_features(connection)
    _erase_discarded(connection)
    for row in ledger.rows(audit):
        connection.execute(
            update(audit).filter_by(**row).where(audit.c.flag.is_not(None)).values(detail=None)
        )


def withdraw_again(register: Register, ledger: Ledger) -> None:
    """Withdraw each patient who has withdrawn in the ledger, and has not in the database."""
    present = set(register.connection.scalars(select(patients.c.code).filter_by(withdrawn_at=0)))
    for code, at in ledger.withdrawn_patients().items():
        if code in present:
            withdraw_patient(register, code, at)


def _replace(connection: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
    connection.execute(delete(table))
    if rows:
        connection.execute(insert(table), rows)


def _correct_codes(register: Register, ledger: Ledger, backup: Ledger) -> None:
    """Give patients the codes that they have now, which the ledger's stays and withdrawals name."""
    before = {row["code"]: set(msgspec.json.decode(row["former_codes"])) for row in backup.rows(patients)}
    by_folded, corrected = {folded_code(code): code for code in before}, {}
    for row in ledger.rows(patients):
        given_up = set(msgspec.json.decode(row["former_codes"])) - before.get(row["code"], set())
        if old := sorted(given_up & before.keys() - backup.withdrawn_patients().keys()):
            corrected[old[0]] = row["code"]
        elif (same := by_folded.get(folded_code(row["code"]))) and same != row["code"]:
            corrected.setdefault(same, row["code"])
    # Two patients may have exchanged their codes, so each that is in the way steps aside first.
    wanted = {folded_code(new) for new in corrected.values()}
    aside = {
        old: recode(register, old, secrets.token_hex(8)) for old in corrected if folded_code(old) in wanted
    }
    for old, new in corrected.items():
        if folded_code(new) not in by_folded or by_folded[folded_code(new)] in aside:
            recode(register, aside.get(old, old), new)


def _enrol_missing(register: Register, ledger: Ledger) -> None:
    """Enrol, by their code alone, the later patients who have a device or a person, or have left."""
    connection = register.connection
    placed = {
        row.get(column)
        for table in (schema.stays, schema.links, schema.expected)
        for row in ledger.rows(table)
        for column in ("patient", "ended_for")
    }
    present = set(connection.scalars(select(patients.c.code)))
    for row in ledger.rows(patients):
        if row["code"] not in present and (row["code"] in placed or row["withdrawn_at"] or row["stopped_at"]):
            enrol(register, row["code"])
        kept = {name: row[name] for name in ("former_codes", "stopped_at")}
        connection.execute(update(patients).filter_by(code=row["code"]).values(kept))


def _erase_person(connection: Connection, withdrawal: dict[str, Any]) -> None:
    is_bound = is_sent_by(withdrawal["device"]) | (stores.c.id == withdrawal["store"])
    pseudonym = withdrawal["pseudonym"]
    if holding := stores_holding(connection, pseudonym, *([] if withdrawal["by_file"] else [is_bound])):
        erase_withdrawn(connection, pseudonym, holding, withdrawal["at"])


def _erase_discarded(connection: Connection) -> None:
    is_discarded = (discards.c.visit == checks.c.visit) & (discards.c.store == checks.c.store)
    query = select(*checks.c["store", "visit"]).join(discards, is_discarded).distinct()
    for row in connection.execute(query).all():
        (store,) = read_stores(connection, stores.c.id == row.store)
        erase_visit(connection, store, row.visit)
