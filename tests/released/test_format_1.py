"""What release 0.1.0 stored opens whole. make_format_1.py wrote the fixtures, under that release."""

import csv
import io
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect, text

from laughline.data.records import Withdrawal
from laughline.device.store.database import open_store, set_aside
from laughline.device.store.salvage import erase_from_set_aside
from laughline_clinic.db import schema
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.intake.collector import take_messages
from tests.support.homes import NOW
from tests.support.in_process import run

FIXTURES = Path(__file__).with_name("format_1")
PERIOD = ("--from", "2026-06-14", "--to", "2026-06-15")


def values(exported):
    """Return the CSV's rows as the first release had them, but for what names the device."""
    rows = list(csv.DictReader(io.StringIO(exported)))
    columns = set(next(csv.reader(io.StringIO((FIXTURES / "device.csv").read_text())))) - {"device", "note"}
    return sorted(sorted((name, row[name]) for name in columns) for row in rows)


EXPECTED = values((FIXTURES / "device.csv").read_text())


def load_sqlite(path, name):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA journal_mode = WAL" if name == "device.sql" else "")
        connection.executescript((FIXTURES / name).read_text())


@pytest.fixture
def state(tmp_path):
    for model in (FIXTURES / "models").iterdir():
        shutil.copytree(model, tmp_path / "state/models" / f"{model.name}.copy")
        (tmp_path / "state/models" / model.name).symlink_to(f"{model.name}.copy")
    load_sqlite(tmp_path / "state/laughline.db", "device.sql")
    return "--state-dir", tmp_path / "state"


def assert_whole(*source):
    exported = run("export", *source, *PERIOD)
    assert values(exported) == EXPECTED
    checks = [
        row for row in csv.DictReader(io.StringIO(exported)) if row["record"] == "check" and row["person"]
    ]
    assert len({row["visit"] for row in checks}) == 1
    standing = {row["source"]: row["model_standing"] for row in checks if row["model"]}
    assert standing == {"vowel": "unvalidated", "posed_laugh": "site", "posed_laugh_and_vowel": "site"}
    return exported


def test_a_state_folder_opens_whole(state, tmp_path):
    assert_whole(*state)
    (ana,) = json.loads(run("consent", "list", "--json", *state))
    assert (ana["name"], ana["laughs"]["posed"]) == ("Ana", 1)
    installed = [
        each["kind"]
        for each in json.loads(run("models", "list", "--json", *state))
        if each.get("source") == "installed"
    ]
    assert installed == ["laugh", "combined"]


def test_the_telephone_models_stored_scores_are_marked_and_raise_no_flag(state):
    said = run("report", *state, *PERIOD)
    assert "say nothing about disease: not validated" in said
    assert "Sustained vowel" not in said.split("Attention")[1]
    bundle = json.loads(run("export", "--format", "fhir", *state, *PERIOD))
    scores = [
        each["resource"]
        for each in bundle["entry"]
        if "screening_score" in str(each.get("resource", {}).get("code"))
    ]
    assert 0.9 not in [each["valueQuantity"]["value"] for each in scores if "valueQuantity" in each]
    assert 0.2 in [each["valueQuantity"]["value"] for each in scores if "valueQuantity" in each]


def test_a_message_and_a_file_are_taken(database, tmp_path):
    with open_clinic(database) as engine:
        (receipt,) = take_messages(
            engine, [("home-1", (FIXTURES / "message.json").read_bytes())], now=NOW + 86_400
        )
    assert receipt.refused is None
    assert_whole("--database", database)
    run("collect", FIXTURES / "stick.jsonl", "--database", other := tmp_path / "other.db")
    assert_whole("--database", other)


def test_a_clinics_database_opens_whole_and_an_upgraded_device_doubles_nothing(database, state, tmp_path):
    if "://" in database:
        with psycopg.connect(database) as connection:
            connection.execute((FIXTURES / "clinic.postgresql.sql").read_text())
    else:
        load_sqlite(database, "clinic.sqlite.sql")
    with open_clinic(database, create=False) as engine, engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []
        for table in schema.metadata.tables.values():
            key = inspect(connection).get_pk_constraint(table.name)["constrained_columns"]
            assert key == table.primary_key.columns.keys()
        documented = """SELECT device, sum(laughs), sum(seconds) / 3600 AS hours_of_listening
            FROM hours JOIN stores ON store = stores.id WHERE reason = 'listening' GROUP BY device"""
        assert connection.execute(text(documented)).all() == [("home-1", 10, 4)]
    assert "1 message refused." in run("report", "--database", database, "--json")
    stored = [
        row
        for row in values(run("export", "--database", database, *PERIOD))
        if ("reason", "not_running") not in row
    ]
    assert stored == [row for row in EXPECTED if ("reason", "not_running") not in row]
    run("export", *state, "--out", tmp_path / "upgraded.jsonl")
    run("collect", tmp_path / "upgraded.jsonl", "--database", database)
    assert_whole("--database", database)


def test_a_database_that_was_set_aside_is_whole_after_a_withdrawal_from_the_study(state):
    with closing(sqlite3.connect(state[1] / "laughline.db")) as connection:
        (pseudonym,) = connection.execute("SELECT pseudonym FROM people").fetchone()
    folder = set_aside(state[1])
    assert erase_from_set_aside(state[1], [Withdrawal(pseudonym, "study", 5)], may_lose_others=False) == []
    with open_store(folder) as connection:
        assert connection.execute("SELECT count(*) FROM study_events").fetchone() == (0,)
        connection.execute("DELETE FROM withdrawals WHERE at = 5")
    (folder / "laughline.db").rename(state[1] / "laughline.db")
    assert_whole(*state)
