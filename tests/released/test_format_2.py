"""What commit 6f8e577 stored opens whole. make_format_2.py wrote the fixtures, under that commit."""

import csv
import io
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from laughline.device.listener.snapshot import read_snapshot
from laughline.device.store import voices
from laughline.device.store.study_export import remember_export
from laughline.device.sync.outbox import mark, open_outbox
from laughline.host.settings import load_settings
from laughline.link.join_file import read_join_file
from laughline.link.study_file import read_study_file
from laughline_clinic.db import schema
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.intake.collector import take_messages
from laughline_clinic.register.study import study_checks
from tests.support.clinics import flags, send, stay
from tests.support.homes import NOW, check
from tests.support.in_process import run

FIXTURES = Path(__file__).with_name("format_2")
PERIOD = ("--from", "2026-06-01", "--to", "2026-06-15")
_KEPT = ("record", "person", "check", "time", "measure", "value", "reason", "patient")


def values(exported):
    rows = csv.DictReader(io.StringIO(exported))
    stored = (
        row
        for row in rows
        if row["reason"] != "not_running" and row["record"] not in ("notice", "withdrawal")
    )
    return {(row["device"] if row["patient"] else "", *(row[name] for name in _KEPT)) for row in stored}


def load_sqlite(path, name):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((FIXTURES / name).read_text())


def consents(*state):
    listed = json.loads(run("consent", "list", "--json", *state))
    return {each["name"]: {one["purpose"]: one["wording"] for one in each["consents"]} for each in listed}


@pytest.fixture
def state(tmp_path):
    shutil.copytree(FIXTURES / "outbox", tmp_path / "state/outbox")
    shutil.copy(FIXTURES / "consent.json", tmp_path / "state")
    load_sqlite(tmp_path / "state/laughline.db", "device.sql")
    return "--state-dir", tmp_path / "state"


@pytest.fixture
def clinic(database):
    if "://" in database:
        with psycopg.connect(database) as connection:
            connection.execute((FIXTURES / "clinic.postgresql.sql").read_text())
    else:
        load_sqlite(database, "clinic.sqlite.sql")
    with open_clinic(database, create=False) as engine:
        yield engine


def test_a_state_folder_opens_whole_with_each_consent_by_its_purpose(state):
    assert values(run("export", *state, *PERIOD)) == values((FIXTURES / "device.csv").read_text())
    assert consents(*state) == {
        "Ana": {"checks": 0, "study": 2, "voice_print": 1, "everyday_speech": 1},
        "Eva": {"voice_print": 1},
    }
    assert [(bool(each.speech), each.everyday_speech) for _, each in voices.enrolled(state[1])] == [
        (True, True),
        (True, False),
    ]
    snapshot = read_snapshot(load_settings(state_dir=state[1]), study=True)
    assert [each.measures["pitch_hz"] for each in snapshot.study_events] == [200, 201]
    assert (snapshot.heartbeat.is_moved, len(snapshot.withdrawals)) == (False, 1)
    with open_outbox(state[1]) as outbox:
        owner = f"home-1/{snapshot.heartbeat.store}".encode()
        assert all(mark(owner, msgspec.json.encode(row)) in outbox for row in snapshot.hours)


def test_a_backup_and_a_join_file_are_read(tmp_path):
    run("restore", FIXTURES / "backup.zip", *(state := ("--state-dir", tmp_path / "new")))
    assert values(run("export", *state, *PERIOD)) == values((FIXTURES / "device.csv").read_text())
    assert consents(*state)["Ana"] == {"checks": 0, "study": 2}  # a backup holds no print
    assert read_join_file(FIXTURES / "join.json").username == "home-1"


def test_a_study_export_is_read_and_a_withdrawal_reaches_it(state, tmp_path):
    remember_export(state[1], export := Path(shutil.copy(FIXTURES / "study.json", tmp_path)))
    (snapshot,) = read_study_file(export)
    assert [(each.measures["pitch_hz"], each.features["hfcc"]) for each in snapshot.study_events] == [
        (200, [0] * 156),
        (201, [1] * 156),
    ]
    assert {each.kind for each in snapshot.checks} == {"posed_laugh"}
    run("consent", "withdraw", "Ana", "--study-only", "--yes", *state)
    assert read_study_file(export)[0].study_events == []


def test_a_message_and_a_file_are_taken(database, tmp_path):
    with open_clinic(database) as engine:
        (receipt,) = take_messages(
            engine, [("home-1", (FIXTURES / "message.json").read_bytes())], now=NOW + 86_400
        )
        with engine.connect() as connection:
            assert (receipt.refused, [len(each.events) for each in study_checks(connection)]) == (None, [2])
    run("collect", FIXTURES / "stick.jsonl", "--database", other := tmp_path / "other.db")
    for source in database, other:
        assert values(run("export", "--database", source, *PERIOD)) == values(
            (FIXTURES / "device.csv").read_text()
        )


def test_a_clinic_opens_with_each_record_whole_and_each_day_of_arrival_with_its_stay(clinic, database):
    with clinic.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []
    before, after = (
        values((FIXTURES / "clinic.csv").read_text()),
        values(run("export", "--database", database, *PERIOD)),
    )
    assert len(before) == len(after) > 150
    moved = [{(row[-1], row[4][:10]) for row in some} for some in (before - after, after - before)]
    assert moved == [
        {("", "2026-06-01"), ("D", "2026-06-08"), ("", "2026-06-08")},
        {("A", "2026-06-01"), ("E", "2026-06-08")},
    ]
    (patient, *_) = map(json.loads, run("clinic", "patients", "--json", "--database", database).splitlines())
    assert (patient["code"], patient["updrs"]) == ("005724", {})
    assert "A, pd, UPDRS 31 on 2026-06-03" in run("clinic", "patients", "--database", database)


def test_its_guesses_become_links_to_confirm_and_its_reviews_stand(clinic, database):
    queued = flags(clinic, everything=True)
    assert {flag.patient for flag in queued if "An earlier release took" in flag.reason} == set("ADEFGH")
    assert [flag.patient for flag in queued if "Nobody has said who" in flag.reason] == ["C"]
    assert [flag.state for flag in queued if flag.kind == "positive_score"] == ["closed"]
    assert [flag.device for flag in queued if flag.kind == "held"] == ["alone"]
    run("clinic", "link", "alone", "ann", "A", "--database", database)
    assert "A" not in {flag.patient for flag in flags(clinic) if flag.kind == "unplaced"}


def test_its_withdrawals_discards_and_assignments_go_on_working(clinic, database):
    def checks_of(patient):
        return {
            row[3] for row in values(run("export", "--patient", patient, "--database", database)) if row[3]
        }

    reused = send(clinic, stay("s-reused", 5, 0, name="reused"))
    assert (
        reused.declined,
        reused.clinic.endswith("/1"),
        [each.pseudonym for each in reused.withdrawals],
    ) == (0, True, ["ivy"])
    assert send(clinic, stay("s-withdrawn", 13, 8, name="reused")).declined > 0
    discarded = check("ann-10", NOW - 5 * 86_400 - 7200, pseudonym="ann")
    assert send(clinic, stay("s-alone", 0, 0, discarded, name="alone")).declined == 1
    send(clinic, stay("s-unheard", 1, 0, name="unheard"))
    assert values(run("export", "--patient", "J", "--database", database))
    run("clinic", "withdraw", "D", "--yes", "--database", database)
    assert checks_of("E") == {"eve-8", "eve-12"}
    run("clinic", "unassign", "retired", "--from", "2026-06-01", "--cancel", "--database", database)
    assert not values(run("export", "--patient", "H", "--database", database))
