"""Devices that are moved, reused and copied, by the manual's commands and through the real broker."""

import csv
import io
import json
import shutil
import time

import pytest

from laughline.data.errors import InputError, LaughlineError
from laughline.data.period import DAY_S
from laughline.data.visits import Visit
from laughline.device.store.people import record_consent
from laughline.device.store.visits import save_visit
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.register.study import study_checks
from tests.support.homes import REAL, check, days_ago, events_of, hour, save
from tests.support.pilot import running_pilot


@pytest.fixture(scope="module")
def pilot(tmp_path_factory):
    with running_pilot(tmp_path_factory.mktemp("pilot")) as running:
        yield running


class Home:
    """A device of the pilot. Its patients' codes start with its name."""

    def __init__(self, pilot, name):
        self.pilot, self.name, self.state = pilot, name, pilot.add(name)

    def live(self, name, *days, **fields):
        """Listen for an hour, and do a check, on each of some days ago. Return the person's pseudonym."""
        who = record_consent(
            self.state, name, "checks", "study", now=time.time() - max(days) * DAY_S - 60
        ).pseudonym
        for ago in days:
            result = check(
                f"{self.name}-{name}-{ago}", at := time.time() - ago * DAY_S, pseudonym=who, **fields
            )
            visit = Visit(pseudonym=who, at=result.at, clock_trusted=True, microphone="", results=[result])
            save_visit(self.state, visit, events_of(result, ({}, {"vowel": [ago]})))
            save(self.state, hour(at, 60.0, 1), REAL)
        return who

    def run(self, *arguments):
        return self.pilot.on(self.name, *arguments)

    def sync(self):
        return self.run("sync", "--once")

    def assign(self, patient, ago, *options, person=None):
        self.pilot.clinic("enrol", code := f"{self.name}-{patient}")
        self.pilot.clinic("assign", self.name, code, "--from", days_ago(ago), *options)
        if person:
            self.pilot.clinic("link", self.name, person, code)

    def withdraw(self, patient):
        return self.pilot.clinic("withdraw", f"{self.name}-{patient}", "--yes")

    def at_clinic(self):
        """Return the patient of each check, by the person's name and its day."""
        rows = csv.DictReader(io.StringIO(self.pilot.at_clinic("export", "--device", self.name)))
        prefix = f"{self.name}-"
        return {
            row["check"].removeprefix(prefix): row["patient"].removeprefix(prefix)
            for row in rows
            if row["check"]
        }

    def people(self):
        return [each["name"] for each in json.loads(self.run("consent", "list", "--json"))]

    def flags(self):
        listed = map(json.loads, self.pilot.clinic("flags", "--json").splitlines())
        return [each["kind"] for each in listed if each["device"] == self.name]


@pytest.mark.parametrize(("name", "check_day"), [("timely", 0), ("late", 0), ("stale-clock", 4)])
def test_the_old_patients_withdrawal_spares_the_new_patient(pilot, name, check_day):
    home = Home(pilot, name)
    ann = home.live("Resident", 5, 3)
    home.sync()
    home.assign("A", 4, person=ann)
    home.run("erase", "--yes")
    new = home.live("Resident", check_day)
    home.sync()
    if name != "late":
        home.assign("B", -1, person=new)
    said = home.withdraw("A")
    home.sync()
    if name == "late":
        home.assign("B", -1, person=new)
    assert (home.at_clinic(), home.people()) == ({f"Resident-{check_day}": "B"}, ["Resident"])
    assert ("laughline erase" in said, "withdrawn" in home.flags()) == (False, False)


def test_the_day_of_installation_is_flagged_and_withdrawn_with_the_rest(pilot):
    home = Home(pilot, "installed")
    home.live("Ana", 0, model=REAL.id, score=0.9, score_n=3)
    home.sync()
    home.assign("A", -1)
    assert "positive_score" in home.flags()
    assert "1 day and 1 check on installed" in home.withdraw("A")
    home.sync()
    with open_clinic(pilot.settings.clinic_database) as engine, engine.connect() as connection:
        assert "installed" not in [each.device for each in study_checks(connection)]
    assert (home.at_clinic(), home.people()) == ({}, [])


@pytest.mark.parametrize("is_erased", [True, False])
def test_a_device_that_is_reused_after_a_withdrawal_loses_no_row(pilot, is_erased):
    home = Home(pilot, f"reused-{is_erased}")
    ann = home.live("Ana", 9, 8)
    home.sync()
    home.assign("A", 9, person=ann)
    home.withdraw("A")
    home.sync()
    if is_erased:
        home.run("erase", "--yes")
    bob = home.live("Bob", 2, 1)
    assert ("It refused" in home.sync()) == (not is_erased)
    home.assign("B", 2, "--yes")
    home.sync()
    pilot.clinic("link", home.name, bob, f"{home.name}-B")
    assert home.at_clinic() == {"Bob-2": "B", "Bob-1": "B"}


def test_a_mistyped_device_is_refused_without_a_yes_and_can_be_cancelled(pilot):
    home = Home(pilot, "mistyped")
    ann = home.live("Ana", 3, 2)
    home.sync()
    home.assign("A", 3, person=ann)
    with pytest.raises(InputError, match=r"2 days.*2 checks.*--yes"):
        home.assign("B", 3)
    home.assign("B", 3, "--yes")
    pilot.clinic("unassign", home.name, "--from", days_ago(3), "--cancel", "--yes")
    assert set(home.at_clinic().values()) == {"A"}


def test_a_copied_card_says_so_and_sends_nothing_and_its_adoption_brings_nobody_back(pilot):
    home = Home(pilot, "original")
    home.live("Ana", 2)
    home.live("Bob", 1)
    home.sync()
    shutil.copytree(home.state, pilot.folder / "copy")
    home.run("consent", "withdraw", "Ana", "--yes")
    for command in ("sync", "--once", "--all"), ("join", pilot.folder / "original.json"):
        with pytest.raises(LaughlineError, match="another computer"):
            pilot.on("copy", *command)
    assert "another computer" in pilot.on("copy", "status")
    pilot.on("copy", "export", "--out", stick := pilot.folder / "copy.jsonl")
    with pytest.raises(LaughlineError, match="another computer"):
        pilot.at_clinic("collect", stick)

    pilot.on("copy", "adopt", "--yes")
    pilot.on("copy", "sync", "--once", "--all")
    assert (list(home.at_clinic()), "Ana" in pilot.on("copy", "consent", "list")) == (["Bob-1"], False)
    with pytest.raises(LaughlineError, match="another computer"):
        home.sync()
    home.run("erase", "--yes")
    assert "confirmed" in home.sync()


def test_a_backup_goes_on_as_the_same_stay_on_a_replacement(pilot, tmp_path):
    old = Home(pilot, "broken")
    ann = old.live("Ana", 3)
    old.sync()
    old.assign("A", 3, person=ann)
    old.run("backup", "--out", tmp_path / "backup.zip")
    new = Home(pilot, "spare")
    new.run("restore", tmp_path / "backup.zip", "--yes")
    new.live("Ana", 0)
    new.sync()
    assert new.at_clinic() == {"broken-Ana-3": "broken-A", "Ana-0": "broken-A"}


def test_a_stop_and_a_discard_at_the_clinic_reach_the_device_and_the_clinic_sees_the_consents(pilot):
    home = Home(pilot, "stopping")
    ann = home.live("Ana", 2, 1)
    home.run("consent", "export", "--out", export := pilot.folder / "study.jsonl")
    home.sync()
    home.assign("A", 2, person=ann)
    assert f"agreed to the study from {days_ago(2)}, wording 2" in pilot.clinic("devices")
    visits = csv.DictReader(
        io.StringIO(pilot.at_clinic("export", "--table", "visits", "--device", home.name))
    )
    pilot.clinic("discard", next(visits)["visit"], "--yes")
    pilot.clinic("withdraw", "stopping-A", "--keep-data")
    home.sync()
    (listed,) = json.loads(home.run("consent", "list", "--json"))
    assert (listed["consents"], home.at_clinic(), export.read_text().count('"study_event"')) == (
        [],
        {"Ana-1": "A"},
        1,
    )
    assert f"the study from {days_ago(2)} to {days_ago(0)}" in pilot.clinic("devices")
