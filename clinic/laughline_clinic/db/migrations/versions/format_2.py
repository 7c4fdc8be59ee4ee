"""From format 1: kinds of sound and subjects, visits, a model's standing, and the register."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa
from alembic import op

from laughline.data.scores import TELEPHONE_MODEL, UNVALIDATED

revision, down_revision = "2", None

_SERIES = ("day", "source", "microphone", "detector", "model")


def upgrade() -> None:
    op.drop_table("daily")
    op.drop_index("untrusted_hours", "hours")
    statistics = {"n": sa.Integer, "mean": sa.Double, "squares": sa.Double, "histogram": sa.Text}
    for table, last_key, values in (
        ("days", "measure", statistics),
        ("abstentions", "reason", {"n": sa.Integer}),
    ):
        op.rename_table(table, "earlier")
        _create(table, dict.fromkeys([*_SERIES, "kind", "subject", last_key], sa.Text), values)
        columns = ", ".join(["store", *_SERIES, last_key, *values])
        op.execute(
            f"INSERT INTO {table} ({columns}, kind, subject) SELECT {columns}, 'laugh', '' FROM earlier"
        )
        op.drop_table("earlier")
    key = {"hour": sa.BigInteger, **dict.fromkeys(["kind", "subject", "microphone", "detector"], sa.Text)}
    _create("events", key, {"n": sa.Integer, "seconds": sa.Double})
    study = {"pseudonym": sa.Text, "at": sa.BigInteger, "rejoined": sa.BigInteger}
    study |= {"measures": sa.Text, "features": sa.Text}
    _create("study_events", {"check_id": sa.Text, "number": sa.Integer}, study)
    _add_register()
    _add_rollouts()

    for table, column in (
        ("checks", "visit"),
        ("checks", "language"),
        ("checks", "code"),
        ("models", "standing"),
        ("models", "cutoff_scope"),
    ):
        op.add_column(table, sa.Column(column, sa.Text))
    op.add_column("hours", sa.Column("stated_at", sa.Double, server_default="0"))
    op.execute("UPDATE checks SET language = '', code = '', visit = coalesce(pseudonym || '-' || at, id)")
    op.execute("UPDATE checks SET kind = kind || '_and_vowel' WHERE substr(model, 1, 9) = 'combined-'")
    op.execute("UPDATE models SET standing = 'site', cutoff_scope = 'null'")
    marked = """UPDATE models SET standing = 'unvalidated', warnings = '["' || :warning || '"'
        || CASE warnings WHEN '[]' THEN ']' ELSE ',' || substr(warnings, 2) END WHERE name = :name"""
    op.execute(sa.text(marked).bindparams(warning=UNVALIDATED, name=TELEPHONE_MODEL))


def _add_register() -> None:
    op.add_column("stores", sa.Column("confirmed", sa.Boolean))
    types: dict[str, Any] = dict.fromkeys(["changes", "changes_seen", "birth_year"], sa.Integer)
    types |= dict.fromkeys(["retired", "active", "stands"], sa.Boolean)
    types |= {"at": sa.Double, "updrs": sa.Double, "withdrawn_at": sa.BigInteger}
    flag = "owner patient device kind subject onset reason last_seen active stands state snoozed_until"
    _create_keyed(
        types,
        ("overviews", "name", "changes changes_seen at overview"),
        ("patients", "code", "birth_year sex diagnosis note withdrawn_at folded"),
        ("ratings", "patient day", "updrs"),
        ("assignments", "device first_day", "patient retired"),
        ("links", "device pseudonym", "patient"),
        ("discards", "visit", ""),
        ("flags", "id", flag),
        ("users", "name", "password_hash role session"),
    )
    op.create_index("patients_in_any_case", "patients", ["folded"], unique=True)
    op.create_table(
        "audit",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("at", sa.BigInteger),
        *(sa.Column(name, sa.Text) for name in ("who", "action", "device", "detail")),
        *(sa.Column(name, sa.Text, index=True) for name in ("patient", "flag")),
    )


def _add_rollouts() -> None:
    op.create_table(
        "rollouts",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("at", sa.BigInteger),
        *(sa.Column(name, sa.Text) for name in ("kind", "name", "value", "model")),
        sa.Column("parts", sa.Integer),
        sa.Column("to_all", sa.Boolean),
    )
    types: dict[str, Any] = {"rollout": sa.Integer, "part": sa.Integer, "serial": sa.BigInteger}
    types |= {"rolled_back": sa.Boolean, "data": sa.LargeBinary, "signature": sa.LargeBinary}
    _create_keyed(
        types,
        ("rollout_devices", "device rollout", "rolled_back"),
        ("bundles", "bundle part", "data"),
        ("plans", "device", "serial plan signature"),
    )


def _create_keyed(types: Mapping[str, Any], *tables: tuple[str, str, str]) -> None:
    """Create tables from a name, key columns and other columns. Those not in `types` are text."""
    for table, key, values in tables:
        columns = [sa.Column(name, types.get(name, sa.Text)) for name in f"{key} {values}".split()]
        op.create_table(table, *columns, sa.PrimaryKeyConstraint(*key.split()), sqlite_with_rowid=False)


def _create(table: str, key: Mapping[str, Any], values: Mapping[str, Any]) -> None:
    columns: list[Any] = [
        sa.Column(name, kind) for name, kind in {"store": sa.Integer, **key, **values}.items()
    ]
    op.create_table(table, *columns, sa.PrimaryKeyConstraint("store", *key), sqlite_with_rowid=False)
