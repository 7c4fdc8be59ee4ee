"""A withdrawal reaches the clinic, whatever else happens to the device."""

import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from laughline.data.errors import LaughlineError
from laughline.device.store.database import open_store
from laughline.device.store.people import record_consent
from laughline.device.store.tables import put
from tests.support.homes import check, hour, save
from tests.support.in_process import run
from tests.support.laugh_models import laugh_model


class Home:
    """Ana and Luis have each done a check, and the clinic has both."""

    def __init__(self, folder):
        self.folder, self.state = folder, save(folder / "state", hour(time.time()))
        for name in ("Ana", "Luis"):
            person = record_consent(self.state, name, "checks", now=time.time())
            with open_store(self.state) as connection:
                put(connection, check(f"check-of-{name}", time.time(), pseudonym=person.pseudonym))
        assert self.checks_at_clinic() == {"Ana", "Luis"}

    def run(self, *arguments):
        return run(*arguments, "--state-dir", self.state)

    def checks_at_clinic(self):
        self.run("export", "--out", self.folder / "stick.jsonl")
        run(
            "collect",
            self.folder / "stick.jsonl",
            "--database",
            self.folder / "clinic.db",
            "--device",
            "home",
        )
        return checks_in(run("export", "--database", self.folder / "clinic.db"))


def checks_in(exported):
    return {name for name in ("Ana", "Luis") if f"check-of-{name}" in exported}


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


def test_it_can_be_made_by_name_after_an_erasure_that_leaves_no_name(home):
    home.run("erase", "--yes")
    assert not any(b"Luis" in path.read_bytes() for path in home.state.iterdir())
    home.run("consent", "record", "ana")
    said = home.run("consent", "withdraw", "ANA", "--yes")
    assert "No clinic has been told" in said
    assert home.checks_at_clinic() == {"Luis"}


def test_it_can_be_made_after_the_database_was_lost(home):
    (home.state / "laughline.db").unlink()
    home.run("consent", "withdraw", "Ana", "--yes")
    assert home.checks_at_clinic() == {"Luis"}


def test_a_copy_of_the_database_put_back_does_not_undo_it(home):
    shutil.copy(home.state / "laughline.db", home.folder / "copy.db")
    home.run("consent", "withdraw", "Ana", "--yes")
    shutil.copy(home.folder / "copy.db", home.state / "laughline.db")
    assert checks_in(home.run("export")) == home.checks_at_clinic() == {"Luis"}
    assert "Ana" not in home.run("consent", "list")


def test_a_backup_is_private_holds_the_models_and_does_not_undo_it(home):
    model = laugh_model(home.folder / "model")
    home.run("models", "install", model.directory)
    home.run("backup", "--out", backup := home.folder / "backup.zip")
    assert backup.stat().st_mode & 0o777 == 0o600
    home.run("consent", "withdraw", "Ana", "--yes")
    home.run("erase", "--yes")
    home.run("restore", backup, "--yes")
    assert checks_in(home.run("export")) == home.checks_at_clinic() == {"Luis"}
    run("restore", backup, "--state-dir", replacement := home.folder / "replacement")
    assert model.id in run("models", "list", "--state-dir", replacement)


@pytest.mark.parametrize("damage", ["UPDATE hours SET seconds = 9999", "UPDATE checks SET measures = '{'"])
def test_a_malformed_row_does_not_hold_it_up_and_is_counted_as_a_problem(home, damage):
    with closing(sqlite3.connect(home.state / "laughline.db")) as connection, connection:
        connection.execute(damage)
    home.run("consent", "withdraw", "Ana", "--yes")
    assert home.checks_at_clinic() == {"Luis"}
    assert "reports 1 problem" in home.run("report")


def test_a_damaged_file_still_carries_it(home):
    home.run("consent", "withdraw", "Ana", "--yes")
    (stick := home.folder / "stick.jsonl").write_text(home.run("export", "--format", "jsonl")[:-30])
    with pytest.raises(LaughlineError, match=r"cut short.*withdrawals alone were carried out"):
        run("collect", stick, "--database", home.folder / "clinic.db")
    assert checks_in(run("export", "--database", home.folder / "clinic.db")) == {"Luis"}


def test_one_persons_report_and_exports_hold_nothing_of_anyone_else(home):
    home.run("consent", "record", "Eva")
    others = [line.split()[0] for line in home.run("consent", "list").splitlines() if "Ana" not in line]
    home.run("consent", "withdraw", "Eva", "--yes")
    home.run("report", "--person", "Ana", "--names", "--out", page := home.folder / "ana.html")
    assert page.stat().st_mode & 0o777 == 0o600
    for output in (
        page.read_text(),
        *(home.run("export", "--person", "Ana", "--format", form) for form in ("csv", "jsonl", "fhir")),
    ):
        assert not any(trace in output for trace in (*others, "withdrew", "withdrawal"))
