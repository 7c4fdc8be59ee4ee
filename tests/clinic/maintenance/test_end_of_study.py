"""The locked export, and the retention limit."""

import csv
import hashlib
import subprocess
import time
from pathlib import Path

import pytest
from sqlalchemy import inspect

from laughline.data.errors import InputError
from laughline.data.period import DAY_S
from laughline_clinic.db import schema
from laughline_clinic.db.connection import open_clinic, writing
from laughline_clinic.register.patients import enrol
from laughline_clinic.register.retention import enforce_retention
from tests.clinic.maintenance.test_backups import everything, fill
from tests.support.clinics import ago, assign, change, days_of, did, send, stay, visits
from tests.support.environment import program
from tests.support.homes import NOW


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_the_end_of_a_study_writes_a_locked_export_that_sha256sum_verifies(office):
    def verify():
        return subprocess.run(
            [program("sha256sum"), "-c", "SHA256SUMS"], cwd=out, capture_output=True, text=True
        )

    def table(name):
        return list(csv.DictReader((out / name).read_text().splitlines()))

    fill(office)
    office.clinic("updrs", "P-2", "30", "--on", ago(200))
    office.clinic("withdraw", "P-1", "--yes")
    said = office.clinic("end-study", "--out", out := office.folder / "study")
    assert "1 patient and 2 devices" in said
    assert hashlib.sha256((out / "SHA256SUMS").read_bytes()).hexdigest() in office.clinic("log")
    assert (verify().returncode, verify().stdout.count(": OK")) == (0, len(list(out.iterdir())) - 1)
    assert not any(path.stat().st_mode & 0o277 for path in (out, *out.iterdir()))
    explained = {(row["file"], row["column"]) for row in table("dictionary.csv")}
    for path in set(out.glob("*.csv")) - {out / "dictionary.csv"}:
        assert {(path.name, each) for each in path.read_text().splitlines()[0].split(",")} <= explained
        assert "P-1" not in path.read_text()
        assert "note of patient" not in path.read_text()
    assert [row["patient"] for row in table("visits.csv")] == ["P-2", "P-2"]
    assert [(row["patient"], row["updrs"]) for row in table("updrs.csv")] == [("P-2", "30")]
    with pytest.raises(InputError, match="never written over"):
        office.clinic("end-study", "--out", out)
    (out / "days.csv").chmod(0o600)
    (out / "days.csv").write_text("changed")
    assert verify().returncode == 1


def test_the_export_says_which_devices_checks_have_no_patient(sqlite_office):
    fill(office := sqlite_office)
    with office.opened() as engine:
        send(engine, stay("s2", 3, 0, did("visitor", 1), name="home-2", machine="m2"))
    said = office.clinic("end-study", "--out", office.folder / "study")
    assert "Some checks on home-2 have no patient" in said


def test_the_retention_limit_is_off_until_set_and_then_erases_for_good(office, monkeypatch):
    def at(now):
        monkeypatch.setattr(time, "time", lambda: now)

    long_stay = stay("s1", 33, 0, did("ann", 32), did("ann", 1))
    with office.opened() as engine:
        at(NOW - 100 * DAY_S)
        change(engine, enrol, "P-old", note="lives by the mill")
        office.clinic("updrs", "P-old", "77.5", "--on", ago(100))
        at(NOW)
        send(engine, long_stay)
        assign(engine, "home-1", "P-1", ago(33), "ann")
        change(engine, enrol, "P-1", note="still takes part")
        office.clinic("nightly")
        office.clinic("backup", "--out", file := office.folder / "clinic.backup")
        assert days_of(engine, "P-1")[0] == 33
        with office.settings_file.open("a") as settings:
            settings.write("retention_days = 30\n")
        for command in ["nightly"], ["restore", file, "--yes"]:
            office.clinic(*command)
            assert send(engine, long_stay).declined == 3 * 24 + 1
            assert (days_of(engine, "P-1"), visits(engine, "P-1")) == (list(range(30, -1, -1)), ["ann1"])
            held = str(everything(engine))
            if engine.name == "sqlite":
                held = Path(office.settings.clinic_database).read_text("latin-1")
            assert [each in held for each in ("mill", "77.5", "ann32", "takes part")] == [False] * 3 + [True]


def test_a_clock_that_leaps_ahead_erases_one_week_and_blocks_nothing_once_it_is_right(tmp_path):
    with open_clinic(str(tmp_path / "clinic.db")) as engine:
        send(engine, stay("s1", 30, 0))
        assign(engine, "home-1", "P-1", ago(30))
        for now in NOW, NOW + 9000 * DAY_S, NOW:
            with writing(engine) as connection:
                enforce_retention(connection, 30, now)
        assert days_of(engine, "P-1")[0] == 23
        assert send(engine, stay("s1", 30, 0)).declined == 0


def test_a_database_without_the_retention_table_gets_it(database):
    with open_clinic(database) as engine:
        schema.retention.drop(engine)
    with open_clinic(database, create=False) as engine:
        assert inspect(engine).has_table("retention")
