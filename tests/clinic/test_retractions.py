"""FHIR takes back whatever was exported and is now gone."""

import pytest

from laughline.device.store.visits import discard_visit as discard_on_device
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.register.assigning import unassign
from laughline_clinic.register.recoding import recode
from laughline_clinic.register.refiling import refile
from laughline_clinic.register.withdrawal import discard_visit, withdraw_patient
from tests.support.clinics import ago, assign, change, did, send, stay
from tests.support.fhir import FhirServer
from tests.support.homes import NOW, save
from tests.support.in_process import run


@pytest.fixture
def clinic(tmp_path):
    """A's home has a spouse who is linked to nobody, and B has a home of their own."""
    with open_clinic(str(tmp_path / "clinic.db")) as engine:
        send(engine, stay("a", 2, 0, did("ann", 2), did("ann", 1), did("spouse", 1)))
        send(engine, stay("b", 2, 0, did("bob", 1), name="home-2"))
        assign(engine, "home-2", "B", ago(2), "bob")
        yield engine


@pytest.fixture
def exported(tmp_path):
    """Send an export to the same server each time, and return the server."""
    server = FhirServer()

    def exported(*options):
        server.take(run("export", "--format", "fhir", "--database", tmp_path / "clinic.db", *options))
        return server

    return exported


@pytest.mark.parametrize("was_assigned", [True, False])
def test_a_withdrawn_home_goes_with_its_unlinked_people(clinic, exported, was_assigned):
    if was_assigned:
        assign(clinic, "home-1", "A", ago(2), "ann")
    before = exported().observations()
    assert "spouse" in before
    assign(clinic, "home-1", "A", ago(2), "ann")
    change(clinic, withdraw_patient, "A", NOW)
    assert (exported().observations(), exported().names("Patient")) == (["B"] * before.count("B"), ["B"])


@pytest.mark.parametrize("options", [(), ("--patient", "A")])
def test_a_discarded_visit_goes(clinic, exported, options):
    assign(clinic, "home-1", "A", ago(2), "ann")
    before = exported(*options).observations().count("A")
    change(clinic, discard_visit, did("ann", 1).visit)
    assert exported(*options).observations().count("A") == before - 2  # its measure, and its absent score


def test_a_corrected_code_or_name_leaves_nothing_under_the_old_one(clinic, exported):
    before = exported().observations()
    change(clinic, recode, "B", "C")
    change(clinic, refile, "home-2", "b", "home-3")
    assert (len(exported().observations()), "B" in exported().names("Patient")) == (len(before), False)


def test_a_visit_that_was_discarded_on_the_device_goes_from_its_own_export_and_from_the_clinic(tmp_path):
    state, server = save(tmp_path / "state", wrong := did("ann", 1), did("bob", 1)), FhirServer()
    for _ in ("before", "after"):
        server.take(run("export", "--format", "fhir", "--state-dir", state))
        run("export", "--out", tmp_path / "stick.jsonl", "--state-dir", state)
        run("collect", tmp_path / "stick.jsonl", "--database", tmp_path / "clinic.db")
        discard_on_device(state, wrong.visit)
    assert set(server.observations()) == {"bob"}
    assert ",ann," not in run("export", "--database", tmp_path / "clinic.db")


def test_a_withdrawn_room_goes_though_the_days_after_the_assignment_wait(clinic, exported):
    exported()
    assign(clinic, "home-1", "A", ago(2), "ann")
    change(clinic, unassign, "home-1", ago(0))
    change(clinic, withdraw_patient, "A", NOW)
    afresh = FhirServer()
    afresh.take(run("export", "--format", "fhir", "--database", clinic.url.database))
    assert sorted(exported().observations()) == sorted(afresh.observations())


def test_a_patient_who_had_lost_their_stay_goes_too(clinic, exported):
    exported()
    assign(clinic, "home-2", "C", ago(2), "bob", yes=True)
    change(clinic, withdraw_patient, "B", NOW)
    assert "B" not in exported().names("Patient")
