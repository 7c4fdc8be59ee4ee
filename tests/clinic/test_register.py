"""Corrections to the register: each is logged, can be undone, and overwrites no colleague's."""

import pytest
from msgspec.structs import replace

from laughline.data.errors import InputError
from laughline.data.patients import Patient, Rating
from laughline.data.treatments import Treatment
from laughline_clinic.db import audit
from laughline_clinic.db.connection import writing
from laughline_clinic.register import assigning
from laughline_clinic.register.archive import Archive
from laughline_clinic.register.changes import changing, latest_change, read_undo
from laughline_clinic.register.patients import (
    enrol,
    import_patients,
    list_patients,
    rate,
    read_ratings,
    remove_rating,
)
from laughline_clinic.register.recoding import recode
from laughline_clinic.register.treatments import read_treatments, record_treatment
from laughline_clinic.register.undoing import undo
from laughline_clinic.register.withdrawal import withdraw_patient
from laughline_clinic.review.queue import review
from tests.support.clinics import (
    TODAY,
    ago,
    assign,
    change,
    days_of,
    did,
    flags,
    send,
    stay,
    visits,
)
from tests.support.homes import NOW, REAL


def latest(clinic):
    with clinic.connect() as connection:
        return latest_change(connection)


def register_of(clinic):
    with clinic.connect() as connection:
        return list_patients(connection), dict(read_ratings(connection))


def test_corrections_are_logged_and_bad_values_change_nothing(clinic):
    with changing(clinic, "nurse") as register:
        enrol(register, " P 01 ", birth_year=1950, sex="F", diagnosis="Parkinson's Disease", note="x")
        enrol(register, "p 01", birth_year=1951, note="")
        for rating in Rating(TODAY, 31), Rating(TODAY, 62, "MDS-UPDRS", "total"), Rating(TODAY, 32):
            rate(register, "P 01", rating)
    for details in ({"birth_year": 51}, {"sex": "2"}, {"note": "\0"}):
        with pytest.raises(InputError):
            change(clinic, enrol, "P 01", **details)
    ratings = [Rating(TODAY, 32), Rating(TODAY, 62, "MDS-UPDRS", "total")]
    assert register_of(clinic) == ([Patient("P 01", 1951, "female", "pd")], {"P 01": ratings})
    with clinic.connect() as connection:
        logged = [(row.who, row.detail) for row in audit.entries(connection, {"patient": "P 01"})]
    assert logged[0] == ("nurse", f"UPDRS of {TODAY}: 31 → 32")
    assert logged[3] == ("nurse", "birth_year: 1950 → 1951; the note")


def test_each_change_is_undone_in_turn_and_an_undoing_too(clinic):
    states = [register_of(clinic)]
    for work, *arguments in (
        (enrol, "A"),
        (rate, "A", Rating(TODAY, 31)),
        (import_patients, [Patient("a", 1950), Patient("B")], {"a": [Rating(TODAY, 40)]}),
        (remove_rating, "A", Rating(TODAY, 0)),
    ):
        change(clinic, work, *arguments)
        states.append(register_of(clinic))
    assert states[3] == ([Patient("A", 1950), Patient("B")], {"A": [Rating(TODAY, 40)]})
    with pytest.raises(InputError, match="changed again since"):
        change(clinic, undo, 2)
    for number in (4, 3, 2, 1):
        change(clinic, undo, number)
        assert register_of(clinic) == states[number - 1]
    change(clinic, undo, latest(clinic))
    assert register_of(clinic) == states[1]


def test_an_enrolment_is_not_undone_under_its_patients_data(clinic):
    send(clinic, stay("s", 2, 0))
    assign(clinic, "home-1", "A", ago(2))
    with pytest.raises(InputError, match="undo those first"):
        change(clinic, undo, 1)


def test_a_mistyped_code_is_corrected_with_its_record_and_its_reviews(clinic):
    send(clinic, stay("s", 3, 0, did("ann", 1, model=REAL.id, score=0.9, score_n=3)))
    assign(clinic, "home-1", "P-21", ago(3), "ann")
    change(clinic, rate, "P-21", Rating(TODAY, 31))
    change(clinic, enrol, "P-2")
    (flag,) = flags(clinic)
    with writing(clinic) as connection:
        review(connection, "nurse", flag.id, "close", "Seen")
    with pytest.raises(InputError, match="already"):
        change(clinic, recode, "P-21", "p-2")
    change(clinic, recode, "p-21", "P-12")
    (moved,) = flags(clinic, everything=True)
    assert (moved.patient, moved.state, visits(clinic, "P-12"), list(register_of(clinic)[1])) == (
        "P-12",
        "closed",
        ["ann1"],
        ["P-12"],
    )
    with clinic.connect() as connection:
        assert [row.detail for row in audit.about_flags(connection, [moved.id])] == ["Seen"]
    change(clinic, undo, latest(clinic))
    assert flags(clinic, everything=True) == [replace(flag, state="closed")]


def test_a_form_is_stale_only_for_the_patient_or_device_that_changed(clinic):
    assign(clinic, "home-1", "A", TODAY)
    change(clinic, enrol, "B")
    seen = latest(clinic)
    change(clinic, enrol, "A", birth_year=1950)
    with changing(clinic, "second", seen=seen) as register:
        enrol(register, "B", birth_year=1940)
        enrol(register, "B", sex="f")
    with (
        pytest.raises(InputError, match="test changed this record"),
        changing(clinic, "second", seen=seen) as register,
    ):
        enrol(register, "A", birth_year=1960)
    assert [patient.birth_year for patient in register_of(clinic)[0]] == [1950, 1940]


def last_change(clinic):
    with clinic.connect() as connection:
        return latest_change(connection)


def test_a_change_can_still_be_undone_after_a_code_is_corrected(clinic):
    send(clinic, stay("s", 3, 0))
    assign(clinic, "home-1", "A", ago(3))
    change(clinic, import_patients, [Patient("B"), Patient("C")], {})
    imported = last_change(clinic)
    assign(clinic, "home-1", "B", ago(3), yes=True)
    mistake = last_change(clinic)
    change(clinic, recode, "B", "D")
    with pytest.raises(InputError, match="is now D"):
        change(clinic, assigning.assign, "home-2", "b", ago(0))
    for number in (mistake, imported):
        change(clinic, undo, number, yes=True)
    with clinic.connect() as connection:
        assert ([each.code for each in list_patients(connection)], len(days_of(clinic, "A"))) == (["A"], 4)


def test_a_withdrawal_takes_only_that_patient_out_of_past_changes(clinic):
    send(clinic, stay("s", 3, 0))
    change(clinic, import_patients, [Patient("1", note="tell-tale"), Patient("2")], {})
    imported = last_change(clinic)
    assign(clinic, "home-1", "2", ago(3))
    assigned = last_change(clinic)
    change(clinic, withdraw_patient, "1", NOW)
    with clinic.connect() as connection:
        assert "tell-tale" not in str(read_undo(connection, imported))
    for number in (assigned, imported):
        change(clinic, undo, number)
    with clinic.connect() as connection:
        assert list_patients(connection) == []


def test_a_replacement_is_one_change(clinic):
    send(clinic, stay("s", 5, 0))
    assign(clinic, "home-1", "A", ago(5))
    said = change(clinic, assigning.replace_device, "home-1", "home-2", ago(1))
    assert "2 days and 0 checks from A to no patient" in said
    assert "add-device home-1" in change(clinic, undo, last_change(clinic))
    archive = Archive(clinic)
    assert (len(days_of(clinic, "A")), archive.retired, archive.expected) == (6, {}, {})


def test_a_second_event_of_one_day_and_kind_is_added_to_the_first(clinic):
    change(clinic, enrol, "A")
    change(
        clinic, record_treatment, "A", Treatment(ago(3), "medication", "Levodopa up", starts_baseline=True)
    )
    change(clinic, record_treatment, "A", second := Treatment(ago(3), "medication", "Rasagiline"))
    with clinic.connect() as connection:
        assert read_treatments(connection, "A") == [(ago(3), "medication", "Levodopa up; Rasagiline", True)]
    change(clinic, record_treatment, "A", second, corrects=True)
    with clinic.connect() as connection:
        assert read_treatments(connection, "A") == [second]
