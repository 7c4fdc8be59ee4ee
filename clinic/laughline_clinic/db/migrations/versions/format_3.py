"""From format 2: stays in place of dated assignments, consents, ratings' scales, and changes that can be
undone.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

from laughline_clinic.db.migrations.stays_of_format_2 import convert_register

revision, down_revision = "3", "2"

_TYPES: dict[str, Any] = {
    **dict.fromkeys(["store", "wording", "n", "change"], sa.Integer),
    **dict.fromkeys(["since", "at", "ended_at", "stopped_at", "enforced_at"], sa.BigInteger),
    **dict.fromkeys(["first_contact", "began_at", "received_at", "updrs"], sa.Double),
    **dict.fromkeys(["confirmed", "starts_baseline"], sa.Boolean),
}


def upgrade() -> None:
    for table, columns in {
        "stores": "sender first_name first_contact began_at",
        "withdrawals": "store effect",
        "patients": "stopped_at former_codes",
        "checks": "text received_at",
        "flags": "series",
        "audit": "change",
    }.items():
        for name in columns.split():
            op.add_column(table, _column(name))
    op.create_index("ix_stores_sender", "stores", ["sender"])
    op.create_index("ix_audit_change", "audit", ["change"])
    op.execute("UPDATE patients SET stopped_at = 0, former_codes = '[]'")
    op.execute("UPDATE withdrawals SET effect = 'everywhere'")
    op.execute("UPDATE overviews SET overview = NULL, changes = changes + 1")

    _name_texts()

    connection = op.get_bind()
    earlier = {
        name: connection.execute(sa.text(f"SELECT * FROM {name}")).all() for name in ("assignments", "links")
    }
    for name in earlier:
        op.drop_table(name)
    _create("stays", "store since", "patient first_day ended_for")
    _create("links", "store since pseudonym", "patient confirmed")
    op.create_index("stays_by_patient", "stays", ["patient"])
    op.create_index("links_by_patient", "links", ["patient"])
    _create("treatments", "patient day kind", "note starts_baseline")
    _create("expected", "device", "patient first_day")
    _create("retirements", "device", "first_day")
    _create("resends", "sender", "n")
    _create("retention", "first_day", "enforced_at")
    _create("consents", "store pseudonym purpose at", "wording ended_at")
    op.create_table(
        "changes",
        sa.Column("id", sa.Integer, primary_key=True),
        *map(_column, ("device", "first_day", "undo")),
    )
    _rekey("ratings", "patient day scale part state", "updrs", "patient, day, '', '', '', updrs")
    _rekey("discards", "store visit", "measures", "0, visit, '{}'")
    convert_register(connection, earlier["assignments"], earlier["links"])


def _name_texts() -> None:
    """Name the kiosk's story and the shipped cut-off's text. That of a reading from a file stays unknown."""
    op.execute("UPDATE checks SET text = ''")
    op.execute("UPDATE checks SET text = 'market' WHERE kind LIKE '%reading' AND microphone != 'files'")
    shipped = sa.text(
        "UPDATE models SET cutoff_scope = replace(cutoff_scope, :unnamed, :named) "
        "WHERE name = 'Pitch variation and pauses'"
    )
    op.execute(
        shipped.bindparams(
            unnamed='{"language":"it","task":"reading"},"threshold":0.5,',
            named='{"language":"it","task":"reading","text":"ramarro"},"threshold":0.5,',
        )
    )


def _column(name: str) -> sa.Column[Any]:
    return sa.Column(name, _TYPES.get(name, sa.Text))


def _create(table: str, key: str, others: str) -> None:
    columns = map(_column, f"{key} {others}".split())
    op.create_table(table, *columns, sa.PrimaryKeyConstraint(*key.split()), sqlite_with_rowid=False)


def _rekey(table: str, key: str, others: str, selected: str) -> None:
    """Give a table another key. `selected` is the SQL that makes each new row from an old one."""
    op.execute(f"CREATE TABLE earlier AS SELECT * FROM {table}")
    op.drop_table(table)
    _create(table, key, others)
    op.execute(f"INSERT INTO {table} ({', '.join(f'{key} {others}'.split())}) SELECT {selected} FROM earlier")
    op.drop_table("earlier")
