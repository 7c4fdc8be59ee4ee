"""A whole pilot on simulated people: real listeners, a real broker and collector, and the real trainer."""

import json
from datetime import UTC, datetime, timedelta

import numpy as np

from laughline.data.records import Person
from laughline.data.study import StudyEvent
from laughline.data.visits import TaskResult
from laughline.host.settings import KioskSettings
from laughline.models.card import read_card
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.register.study import study_checks
from laughline_export.data.simulation import SimulatedPerson
from tests.support.checks import Visit
from tests.support.pilot import running_pilot
from tests.support.rig import ONE_LAUGH, Rig

HOMES = [f"home-{n}" for n in range(12)]  # odd ones are affected; the last two join once there is a model
TRAINING = ("--learner", "logistic", "--no-augment", "--permutations", 19, "--jobs", 1)
START = datetime.now(UTC) - timedelta(hours=1)
LAUGHS = 6


def move_in(pilot, number, **details):
    home, code = HOMES[number], f"P{number}"
    pilot.clinic("enrol", code, *(f"--{key}={value}" for key, value in details.items()))
    state = pilot.add(home)
    pilot.clinic("assign", home, code, "--from", (START - timedelta(1)).date())
    return Rig(state, f"{START:%FT%T}", kiosk=KioskSettings(tasks=("laughs",), laughs_wanted=LAUGHS))


def do_check(rig, number):
    person, rng = SimulatedPerson(ONE_LAUGH, number, affected=number % 2 == 1), np.random.default_rng(number)
    visit = Visit(rig, study=True)
    visit.wait(6)
    laughs = np.concatenate([person.laugh(rng, quiet_s=0.5) for _ in range(LAUGHS + 2)])
    assert visit.laugh(laughs).saved == ["posed_laugh"]


def deliver(pilot, *numbers):
    """Have homes send their checks, and say that the person in each is its patient."""
    for number in numbers:
        pilot.sync(home := HOMES[number])
        (person,) = json.loads(pilot.on(home, "consent", "list", "--json"))
        pilot.clinic("link", home, person["pseudonym"], f"P{number}")


def positive(pilot):
    flags = map(json.loads, pilot.clinic("flags", "--json").splitlines())
    return {flag["patient"]: flag["id"] for flag in flags if flag["kind"] == "positive_score"}


def in_study(pilot):
    with open_clinic(pilot.settings.clinic_database) as engine, engine.connect() as connection:
        return {check.device for check in study_checks(connection)}


def test_from_enrolment_to_a_model_a_flag_and_a_withdrawal(tmp_path, new_postgresql_database):
    with running_pilot(tmp_path, new_postgresql_database()) as pilot:
        for number in range(10):
            do_check(move_in(pilot, number, diagnosis=["control", "pd"][number % 2]), number)
        deliver(pilot, *range(10))
        assert (in_study(pilot), positive(pilot)) == (set(HOMES[:10]), {})

        pilot.at_clinic(
            "train",
            "laugh",
            "--database",
            pilot.settings.clinic_database,
            "--out",
            tmp_path / "model",
            *TRAINING,
        )
        pilot.clinic("roll-out", "--model", tmp_path / "model", "--all")
        rigs = {number: move_in(pilot, number) for number in (10, 11)}
        pilot.sync(*HOMES[10:])
        for number, rig in rigs.items():
            rig.run(6)  # the running listener takes the model up
            do_check(rig, number)
            assert [check.model for check in rig.stored(TaskResult)] == [read_card(tmp_path / "model").id]
        deliver(pilot, 10, 11)
        assert (pilot.states("home-11"), pilot.states("home-0")) == (["applied"], ["waiting"])

        assert list(positive(pilot)) == ["P11"]
        pilot.clinic("review", positive(pilot)["P11"], "close", "--note", "Seen by the neurologist")
        assert positive(pilot) == {}

        pilot.clinic("withdraw", "P11", "--yes")
        pilot.sync("home-11")
        assert [rigs[11].stored(record) for record in (Person, TaskResult, StudyEvent)] == [[], [], []]
        assert in_study(pilot) == set(HOMES[:11])
        assert "P11" not in pilot.clinic("patients") + pilot.clinic("flags", "--all") + pilot.clinic("log")
