"""From a pilot's database to a model."""

from datetime import timedelta

import numpy as np
import pytest
from msgspec.structs import replace

from laughline.data.errors import InputError
from laughline.data.patients import Rating
from laughline.data.period import DAY_S
from laughline.data.snapshot import gather
from laughline.data.study import StudyEvent
from laughline.data.vowel_inputs import INPUT_NAMES
from laughline.models.model import Model
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.register import patients
from laughline_clinic.register.assigning import assign
from laughline_clinic.register.changes import changing
from laughline_clinic.register.linking import link
from laughline_clinic.register.withdrawal import withdraw_patient
from laughline_export.data.clinic import read_study
from laughline_export.data.laughs import LaughReader
from laughline_export.data.speech import SpeechReader
from tests.export.cohorts import read_rows, run
from tests.support.clinics import TODAY, ago, send
from tests.support.homes import NOW, check, home

BEAT = replace(home(1).heartbeat, simulated=False, first_heard=None)
QUICK = ("--learner", "logistic", "--repeats", 1, "--permutations", 19, "--jobs", 1)
CLEAR = {"duration_s": 1.0, "level_db": 30.0, "clipped_share": 0.0}


def visit(clinic, device, person, days_ago=1, **heartbeat):
    """Odd people are the patients, and it shows in each task. One laugh of three is clipped."""
    rng, ill = np.random.default_rng([person, days_ago]), person % 2
    who, at, rows = f"{device}-{person}", int(NOW - days_ago * DAY_S), []
    reading = {
        "f0_sd_semitones": 3 - 1.5 * ill,
        "pause_mean_s": 0.6,
        "pause_percent": 20,
        "speech_rate_hz": 4,
    }
    tasks = {
        "posed_laugh": [
            (CLEAR | {"clipped_share": share}, {"mfcc": rng.normal(ill, 1, 156).tolist()})
            for share in (0, 0, 0.5)
        ],
        "vowel": [({}, {"vowel": rng.normal(ill, 1, len(INPUT_NAMES)).tolist()})],
        "reading": [({name: value * rng.uniform(0.9, 1.1) for name, value in reading.items()}, {})],
    }
    for kind, events in tasks.items():
        key = f"{who}-{days_ago}-{kind}"
        rows.append(check(key, at, pseudonym=who, kind=kind, language="es" * (kind == "reading")))
        rows += [
            StudyEvent(check_id=key, number=n, pseudonym=who, at=at, measures=measures, features=features)
            for n, (measures, features) in enumerate(events)
        ]
    send(clinic, gather(BEAT, rows), name=device, store=f"store-{device}", **heartbeat)


def enrol(clinic, people):
    for person in people:
        visit(clinic, f"home-{person}", person)
    with changing(clinic, "test") as register:
        for person in people:
            diagnosis = ["Healthy", "PD"][person % 2]
            patients.enrol(
                register, f"P{person:02}", diagnosis=diagnosis, sex="f", birth_year=TODAY.year - 60 - person
            )
            assign(register, f"home-{person}", f"P{person:02}", ago(30))
            link(register, f"home-{person}", f"home-{person}-{person}", f"P{person:02}")


@pytest.fixture
def pilot(tmp_path):
    with open_clinic(str(tmp_path / "clinic.db")) as engine:
        enrol(engine, range(10))
        yield engine


def test_the_register_says_whose_each_sound_is(database):
    with open_clinic(database) as clinic:
        enrol(clinic, range(4))
        visit(clinic, "home-0", 8, days_ago=40)  # nobody has said who this is
        visit(clinic, "spare", 1, days_ago=0)
        with changing(clinic, "test") as register:
            assign(register, "spare", "P01", TODAY)
            link(register, "spare", "spare-1", "P01")
            patients.enrol(register, "P02", diagnosis="essential tremor")
            withdraw_patient(register, "P03", NOW)
            for days, updrs in (2, 31), (90, 25):
                patients.rate(register, "P01", Rating(ago(days), updrs))
            patients.rate(
                register, "P01", Rating(TODAY, 62, part="total")
            )  # which is not the commonest scale
            patients.rate(register, "P00", Rating(TODAY - timedelta(400), 3))
    study = read_study(database)
    cohort = study.examples(SpeechReader(), {"task": None, "language": None})
    assert [(p.subject, p.label, p.sex, p.age, p.updrs) for p, _ in cohort.rows] == [
        ("P00", 0, "female", 60, None),
        *[("P01", 1, "female", 61, 31)] * 2,  # on two devices, under two pseudonyms
    ]
    assert (cohort.scope.task, cohort.scope.language, cohort.origin) == ("reading", "es", "real")
    assert [note[:10] for note in cohort.notes] == ["Left out 3", "Left out 1"]
    with pytest.raises(InputError, match="nothing whose elicitation is spontaneous"):
        study.examples(LaughReader(), {"elicitation": "spontaneous"})


def test_a_model_learns_from_the_pilot_and_is_validated_only_on_those_who_came_later(pilot, tmp_path):
    database, out = ("--database", tmp_path / "clinic.db"), tmp_path / "model"
    found = run("train", "laugh", *database, "--out", out, *QUICK)["evaluation"]
    assert (found["auc"], found["people"], found["laughs"], found["elicitation"]) == (1, 10, 20, "posed")
    assert "Left out 10 laughs that a device would refuse (clipped)." in Model(out).card.training.data
    assert "P01" not in (out / "card.json").read_text()

    enrol(pilot, range(10, 22))
    visit(pilot, "home-1", 1, days_ago=0)
    results = run("validate", *database, "--model", out, "--out", tmp_path / "tested", "--jobs", 1)
    assert (results["auc"], results["held"]) == (1, True)
    people = read_rows(tmp_path / "tested/predictions.csv")
    assert [(row["subject"], row["age"]) for row in people] == [(f"P{n}", str(60 + n)) for n in range(10, 22)]


def test_every_kind_of_sound_is_combined_and_one_simulated_device_marks_the_model(pilot, tmp_path):
    visit(pilot, "home-1", 1, days_ago=0, simulated=True, at=BEAT.at + 1)
    found = run("train", "combined", "--database", tmp_path / "clinic.db", "--out", tmp_path / "m", *QUICK)
    assert found["evaluation"]["parts"] == ["laugh", "vowel", "speech"]
    assert min(found["evaluation"][kind]["auc"] for kind in ("laugh", "vowel", "speech")) == 1
    assert "simulated labels" in found["warnings"][0]


@pytest.mark.parametrize(
    "command", [("train", "laugh"), ("train", "vowel"), ("validate", "--model", "speech")]
)
def test_it_takes_a_manifest_or_a_database(command, tmp_path):
    for given in (), ("m.csv", "--database", "clinic.db"):
        with pytest.raises(InputError, match="either a manifest or --database"):
            run(*command, *given, "--out", tmp_path)
    with pytest.raises(InputError, match="there is no clinic's database here"):
        run(*command, "--database", tmp_path / "none.db", "--out", tmp_path)
