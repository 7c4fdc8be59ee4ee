"""A clinic loses its database while its broker and collector run, and is restored."""

import json
import shutil
import time
from pathlib import Path

import msgspec
import pytest

from laughline.data.visits import Visit
from laughline.device.listener.snapshot import read_snapshot
from laughline.device.store.people import record_consent
from laughline.device.store.visits import discard_visit, save_visit
from laughline.device.sync.checkup import check_link
from laughline.host.settings import load_settings
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.maintenance.checkup import examine_clinic
from laughline_clinic.register.archive import Archive
from laughline_clinic.web.users import authenticate
from tests.clinic.maintenance.conftest import lose
from tests.support.commands import wait_for
from tests.support.homes import check, days_ago, hour, save
from tests.support.in_process import run
from tests.support.pilot import Pilot, running_pilot, running_services

OLD, NEW = "the first password", "the second password"


def hours_ago(*ages):
    return [hour(time.time() - 3600 * age, laughs=age) for age in ages]


def visit(state, name, key):
    who = record_consent(state, name, "checks", now=0).pseudonym
    result = check(key, time.time() - 3600, pseudonym=who)
    save_visit(
        state, Visit(pseudonym=who, at=result.at, clock_trusted=True, microphone="", results=[result]), []
    )
    return result


def contents(*snapshots):
    return sorted(msgspec.json.encode(row) for each in snapshots for row in each.hours + each.checks)


def on_device(state):
    return contents(read_snapshot(load_settings(state_dir=state)))


def at_clinic(pilot, name):
    with open_clinic(pilot.settings.clinic_database) as engine:
        return contents(*Archive(engine).snapshots(name))


def test_after_a_loss_devices_send_what_is_missing_and_nothing_that_was_ended_comes_back(database, tmp_path):
    with running_pilot(tmp_path, database if "://" in database else None) as pilot:
        homes = {name: save(pilot.add(name), *hours_ago(200, 199)) for name in ("steady", "left", "stolen")}
        visit(homes["steady"], "Ana", "withdrawn")
        discarded = visit(homes["steady"], "Ben", "discarded")
        for name in ("maria", "jon"):
            run("clinic", "add-user", name, "--settings", pilot.settings_file, input=OLD)
        pilot.sync(*homes)
        pilot.clinic("enrol", "P-left", "--note", "lives by the mill")
        pilot.clinic("assign", "left", "P-left", "--from", days_ago(9))
        pilot.clinic("backup", "--out", file := tmp_path / "clinic.backup")

        pilot.clinic("remove-user", "jon")
        run("clinic", "add-user", "maria", "--settings", pilot.settings_file, input=NEW)
        pilot.clinic("retire", "stolen")
        homes |= {name: pilot.add(name) for name in ("added", "brief")}
        for state in homes.values():
            save(state, *hours_ago(100, 2))
        pilot.clinic("roll-out", "--setting", "kiosk.language=es", "--all")
        pilot.sync("steady", "left", "added", "brief")
        pilot.clinic("enrol", "P-brief")
        pilot.clinic("assign", "brief", "P-brief", "--from", days_ago(9))
        for code in ("P-left", "P-brief"):
            pilot.clinic("withdraw", code, "--yes")
        lose(pilot.settings.clinic_database)
        pilot.on("steady", "consent", "withdraw", "Ana", "--yes")
        discard_visit(homes["steady"], discarded.visit)

        said = pilot.clinic("restore", file, "--yes")
        assert "stay as they last were" in said
        assert "Nothing comes over the network from stolen" in said
        assert at_clinic(pilot, "left") == []
        wait_for(lambda: check_link(load_settings(state_dir=homes["added"])).result == "ok")
        pilot.sync("steady", "left", "added", "brief")
        for name, n_rows in ("steady", 4), ("added", 2):
            assert at_clinic(pilot, name) == on_device(homes[name])
            assert len(on_device(homes[name])) == n_rows
        assert at_clinic(pilot, "left") == at_clinic(pilot, "brief") == []
        assert pilot.clinic("patients", "--json") == ""
        assert "refused the login" in check_link(load_settings(state_dir=homes["stolen"])).text
        with open_clinic(pilot.settings.clinic_database) as engine, engine.connect() as connection:
            tries = ("jon", OLD), ("maria", OLD), ("maria", NEW)
            assert [bool(authenticate(connection, *each)) for each in tries] == [False, False, True]
            assert list(Archive(engine).retired) == ["stolen"]
        pilot.clinic("roll-out", "--setting", "kiosk.laughs_wanted=3", "--device", "added")
        pilot.sync("added")
        assert pilot.states("added") == ["applied", "applied"]
        queued = map(json.loads, pilot.clinic("flags", "--json").splitlines())
        assert [each["kind"] for each in queued].count("after_restore") == 1
        assert {each.result for each in examine_clinic(pilot.settings)} <= {"ok", "warning", "skipped"}


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_a_new_computer_takes_the_keys_and_lists_what_to_check(database, tmp_path):
    (tmp_path / "mail-secret").write_text("secret")
    with running_pilot(tmp_path) as old:
        state = save(old.add("home-1"), *hours_ago(200))
        old.sync("home-1")
        run("clinic", "add-user", "jon", "--settings", old.settings_file, input=OLD)
        with old.settings_file.open("a") as file:
            file.write(f"[mail]\nto = ['a@b']\nsender = 'c@d'\npassword_file = '{tmp_path}/mail-secret'\n")
        old.clinic("backup", "--out", backup := tmp_path / "clinic.backup")
        old.clinic("roll-out", "--setting", "kiosk.language=es", "--all")
        save(state, *hours_ago(100))
        old.sync("home-1")
    shutil.rmtree(tmp_path / "clinic")
    (tmp_path / "new").mkdir()
    new = Pilot(tmp_path / "new", database)
    said = new.clinic("restore", backup, "--yes")
    for words in (
        "cannot know",
        "can log in: jon",
        "can connect: home-1",
        "withdrawals",
        "Restart the broker",
    ):
        assert words in said
    new.settings = load_settings(new.settings_file)
    assert (new.settings.clinic.database, Path(new.settings.mail.password_file).read_text()) == (
        database,
        "secret",
    )
    assert str(tmp_path / "clinic") not in new.settings_file.read_text()
    with running_services(new):
        new.clinic("roll-out", "--setting", "kiosk.language=it", "--all")
        old.sync("home-1")
    assert at_clinic(new, "home-1") == on_device(state)
    assert new.states("home-1") == ["applied"]
    new.clinic("remove-user", "jon")
    assert "can log in: nobody" in new.clinic("restore", backup, "--yes")
