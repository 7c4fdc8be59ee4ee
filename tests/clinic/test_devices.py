"""Setting a clinic up, and adding, joining and retiring devices, against the real broker."""

import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from laughline.data.errors import InputError, LaughlineError
from laughline.data.visits import Visit
from laughline.device.store.contact import CONTACT_FILE
from laughline.device.store.people import record_consent
from laughline.device.store.visits import save_visit
from laughline.device.sync.checkup import check_link
from laughline.device.system import installation
from laughline.host import services
from laughline.host.settings import load_settings
from laughline.link.transport import Account, Link, LinkError
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.fleet.setup import SetupOptions, set_up_system
from laughline_clinic.register.archive import Archive
from laughline_clinic.register.study import study_checks
from tests.support import servers
from tests.support.commands import laughline, wait_for
from tests.support.environment import ROOT, missing, program
from tests.support.homes import check, events_of, hour, save
from tests.support.in_process import run
from tests.support.pilot import Pilot, running_pilot


@pytest.fixture(scope="module")
def pilot(tmp_path_factory):
    with running_pilot(tmp_path_factory.mktemp("pilot")) as running:
        yield running


def link_of(state):
    return check_link(load_settings(state_dir=state))


def mode(path):
    return path.stat().st_mode & 0o777


def test_one_file_sets_a_device_up_and_its_data_arrives(pilot):
    state = pilot.add("home-1")
    assert (mode(pilot.folder / "home-1.json"), mode(state / "link/password")) == (0o600, 0o660)
    save(state, hour(time.time(), 60.0, 2))
    assert "confirmed 1 row" in pilot.on("home-1", "sync", "--once")
    with open_clinic(pilot.settings.clinic_database) as engine:
        assert [row.laughs for each in Archive(engine).snapshots("home-1") for row in each.hours] == [2]
    password = json.loads((pilot.folder / "home-1.json").read_text())["password"].encode()
    assert not any(
        password in path.read_bytes() for path in (pilot.folder / "clinic").rglob("*") if path.is_file()
    )


def test_retiring_drops_a_connected_device_and_refuses_it_from_then_on(pilot):
    state, other = pilot.add("retiring"), pilot.add("staying")
    with Link.open(Account(load_settings(state_dir=state)), "laughline/receipt/retiring") as link:
        assert "login is revoked" in pilot.clinic("retire", "retiring")
        with pytest.raises(LinkError):
            link.receive(60)
    assert "refused the login" in link_of(state).text
    assert link_of(other).result == "ok"
    assert re.search(r"retiring\n  stay .*\n  from .*: retired", pilot.clinic("devices"))


def test_a_device_that_never_joined_can_be_retired(pilot):
    pilot.clinic("add-device", "lost", "--out", pilot.folder / "lost.json")
    assert "login is revoked" in pilot.clinic("retire", "lost")
    with pytest.raises(InputError, match="no device"):
        pilot.clinic("retire", "collector")


def test_a_name_is_given_once_and_a_new_login_ends_the_old(pilot):
    state, out = pilot.add("twice"), ("--out", pilot.folder / "twice-2.json")
    for name, cause in (
        ("twice", "already has"),
        ("Twice", "case"),
        ("collector", "cannot"),
        ("a/b", "cannot"),
    ):
        with pytest.raises(InputError, match=cause):
            pilot.clinic("add-device", name, *out)
    with pytest.raises(InputError, match="already there"):
        pilot.clinic("add-device", "thrice", "--out", pilot.folder / "twice.json")
    assert link_of(state).result == "ok"
    pilot.clinic("add-device", "twice", *out, "--again")
    wait_for(lambda: link_of(state).result == "failed")
    pilot.on("twice", "join", out[1])


def test_one_homes_data_is_not_sent_under_anothers_name(pilot):
    save(pilot.add("old-home"), check("c", time.time()))
    pilot.clinic("add-device", "new-home", "--out", file := pilot.folder / "new-home.json")
    with pytest.raises(InputError, match="laughline erase"):
        pilot.on("old-home", "join", file)
    pilot.on("old-home", "leave", "--yes")
    with pytest.raises(InputError, match="laughline erase"):
        pilot.on("old-home", "join", file)
    pilot.on("old-home", "erase", "--yes")
    assert "as new-home" in pilot.on("old-home", "join", file)


def test_a_device_that_leaves_sends_no_more(pilot):
    state = pilot.add("leaving")
    pilot.on("leaving", "leave", "--yes")
    with pytest.raises(InputError, match="the fleet is off"):
        pilot.sync("leaving")
    assert not (state / "link").exists()


def test_a_devices_commands_do_not_take_the_collectors_place(pilot):
    pilot.clinic("add-device", "astray", "--out", file := pilot.folder / "astray.json")
    for command in ("join", file), ("sync", "--once"):
        with pytest.raises(InputError, match="clinic's own settings"):
            pilot.at_clinic(*command)
    assert load_settings(pilot.settings_file) == pilot.settings


def test_study_features_are_sent_once_and_in_order_though_they_fill_several_messages(pilot):
    who = record_consent(state := pilot.add("studied"), "Ana", "checks", "study", now=0).pseudonym
    result = check("many", time.time(), pseudonym=who)
    laughs = events_of(result, *(({}, {"mfcc": [n + 1 / 3] * 468}) for n in range(70)))
    save_visit(
        state, Visit(pseudonym=who, at=result.at, clock_trusted=True, microphone="", results=[result]), laughs
    )
    for rows in (73, 0):  # with the check and its two consents
        assert f"confirmed {rows} rows" in pilot.on("studied", "sync", "--once")
    with open_clinic(pilot.settings.clinic_database) as engine, engine.connect() as connection:
        (found,) = study_checks(connection)
    assert [each.features for each in found.events] == [each.features for each in laughs]


def test_doctor_checks_the_link(pilot):
    state = pilot.add("examined")
    pilot.on("examined", "mute")  # so that no microphone is opened
    findings = json.loads(laughline("doctor", "--json", "--state-dir", state, status=1).stdout)
    assert [each["result"] for each in findings if each["check"] == "link"] == ["ok"]


def test_the_clinic_sees_what_doctor_would_say_and_the_device_notes_that_it_was_reached(pilot):
    state = pilot.add("ailing")
    (state / "damaged-1").mkdir()
    (state / CONTACT_FILE).unlink()
    pilot.sync("ailing")
    listed = pilot.clinic("devices")
    assert "fault: A damaged database was set aside. Its memory card may be failing." in listed
    assert "damaged-1" not in listed
    assert (state / CONTACT_FILE).exists()
    (state / "damaged-1").rmdir()
    pilot.sync("ailing")
    assert "damaged database" not in pilot.clinic("devices")


def test_joining_with_the_clinic_down_says_so_and_keeps_the_account(tmp_path):
    with pytest.raises(LaughlineError, match=r"set up as home-1.*cannot connect"):
        Pilot(tmp_path).add("home-1")
    assert load_settings(state_dir=tmp_path / "home-1").fleet.username == "home-1"


def test_a_file_that_is_not_whole_changes_nothing_and_one_saved_on_windows_is_read(pilot, tmp_path):
    pilot.clinic("add-device", "edited", "--out", file := tmp_path / "edited.json")
    text, join = file.read_text(), ("join", file, "--state-dir", tmp_path / "state")
    for damaged in ("", text[:200], "[]", text.replace("BEGIN", "BEGUN"), text.replace('"edited"', '"a/b"')):
        file.write_text(damaged)
        with pytest.raises(InputError, match="add-device"):
            run(*join)
    assert not (tmp_path / "state").exists()
    file.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert "Joined" in run(*join)


def test_setting_up_again_keeps_every_key_and_login(tmp_path):
    (pilot := Pilot(tmp_path)).clinic("add-device", "home-1", "--out", tmp_path / "home-1.json")
    folder = tmp_path / "clinic"
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    run("clinic", "setup", "--dir", folder)
    assert {path: path.read_bytes() for path in before} == before
    with pytest.raises(InputError, match="change `host`"):
        run("clinic", "setup", "--dir", folder, "--host", "elsewhere.example")
    assert f"listener {pilot.settings.fleet.port} 127.0.0.1" in (folder / "broker/mosquitto.conf").read_text()


def test_a_broker_that_was_set_up_by_hand_is_taken_over_with_its_devices(tmp_path):
    with servers.server_folder() as folder:
        by_hand = servers.Broker(folder, ["collector", "home-1"])
        (tmp_path / "clinic/broker").mkdir(parents=True)
        for name in ("broker.crt", "broker.key", "passwords"):
            shutil.copy(folder / name, tmp_path / "clinic/broker")
        with running_pilot(tmp_path) as pilot:
            own = (
                "--settings",
                by_hand.settings("home-1", tmp_path / "home-1", port=pilot.settings.fleet.port),
            )
            assert "confirmed" in run("sync", "--once", *own)
            pilot.clinic("add-device", "home-1", "--again", "--out", tmp_path / "home-1.json")
            assert "Joined" in run("join", tmp_path / "home-1.json", *own)


@pytest.mark.parametrize("host", ["https://clinic.example", "clinic.example:8883", "a b", "10.0.0", ""])
def test_a_host_that_is_none_makes_nothing(tmp_path, host):
    with pytest.raises(InputError, match="name"):
        run("clinic", "setup", "--dir", tmp_path / "clinic", "--host", host)
    assert not list(tmp_path.iterdir())


def test_the_system_gets_its_units_and_each_secret_its_one_reader(tmp_path):
    program("systemd-tmpfiles")
    if os.geteuid():
        missing("giving files to other users needs root")
    where = {"root": tmp_path, "prefix": Path("/srv/laughline")}
    for options in SetupOptions("Clinic.Example"), SetupOptions():
        set_up_system(options, **where)
    units = tmp_path / "etc/systemd/system"
    assert {path.name for path in units.glob("*.wants/*")} == set(services.CLINIC_UNITS)
    assert (
        "ExecStart=/srv/laughline/bin/laughline clinic mail" in (units / "laughline-mail.service").read_text()
    )
    users = {
        int(line.split(":")[2]): line.split(":")[0]
        for line in (tmp_path / "etc/passwd").read_text().splitlines()
    }
    for name, owner, expected in (
        ("etc/laughline/signing.key", "root", 0o600),
        ("etc/laughline/collector-password", "root", 0o640),
        ("etc/laughline/broker/broker.key", "laughline-broker", 0o600),
        ("etc/laughline/broker/laughline.acl", "laughline-broker", 0o600),
        ("etc/laughline/broker/passwords", "laughline-broker", 0o600),
        ("var/lib/laughline-clinic/clinic.db", "laughline-clinic", 0o660),
    ):
        assert (users.get((tmp_path / name).stat().st_uid, "root"), mode(tmp_path / name)) == (
            owner,
            expected,
        )
    assert (
        load_settings(tmp_path / "etc/laughline/laughline.toml").clinic_database
        == "/var/lib/laughline-clinic/clinic.db"
    )
    assert str(tmp_path) not in (tmp_path / "etc/laughline/broker/mosquitto.conf").read_text()
    with pytest.raises(LaughlineError, match="this is a clinic"):
        installation.remove(purge=True, **where)
    installation.remove(purge=False, **where)
    assert not list(units.rglob("laughline*"))


@pytest.mark.parametrize("name", ["broker", "collector", "web", "mail", "nightly"])
def test_the_clinics_units_are_hardened(name):
    unit = ROOT / f"systemd/laughline-{name}.service"
    command = [program("systemd-analyze"), "security", "--offline=true", "--threshold=20", unit]
    subprocess.run(command, check=True, capture_output=True)
