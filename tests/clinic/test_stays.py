"""Whose a stay and a person are."""

import msgspec
import pytest
from msgspec.structs import replace

from laughline.analysis.findings import Request
from laughline.analysis.flags import find_flags
from laughline.data.consent import Consent
from laughline.data.errors import InputError
from laughline.data.period import DAY_S
from laughline.data.records import EventCount
from laughline_clinic.db import audit
from laughline_clinic.intake.collector import take_messages
from laughline_clinic.register import assigning
from laughline_clinic.register.archive import Archive, stores_holding
from laughline_clinic.register.assigning import assign_stay, replace_device, unassign
from laughline_clinic.register.changes import ConfirmationError
from laughline_clinic.register.linking import link
from laughline_clinic.register.patients import (
    enrol,
)
from laughline_clinic.register.refiling import refile
from laughline_clinic.register.undoing import cancel
from laughline_clinic.review.findings import home_findings, patient_findings
from tests.support.clinics import (
    ago,
    assign,
    change,
    days_of,
    did,
    flags,
    kinds,
    record_of,
    send,
    stay,
    visits,
)
from tests.support.homes import NOW, REAL

POSITIVE = {"model": REAL.id, "score": 0.9, "score_n": 3}


def test_a_stay_is_given_whole_and_a_person_only_by_a_link(clinic):
    send(clinic, stay("s", 4, 0, did("ann", 4, **POSITIVE)))
    assert kinds(clinic) == ["positive_score", "unassigned"]
    assign(clinic, "home-1", "A", ago(3))
    assert (days_of(clinic, "A"), visits(clinic, "A")) == ([4, 3, 2, 1, 0], [])
    positive, unplaced = flags(clinic)
    assert (positive.person, unplaced.patient, "confirm that this is the patient" in unplaced.reason) == (
        "ann",
        "A",
        True,
    )
    change(clinic, link, "home-1", "ann", "A")
    assert [(flag.kind, flag.patient) for flag in flags(clinic)] == [("positive_score", "A")]


@pytest.mark.parametrize("first", [4, 3])
@pytest.mark.parametrize("is_clock_stale", [False, True])
def test_a_new_stay_is_nobodys_until_it_is_given(clinic, first, is_clock_stale):
    send(clinic, stay("old", 10, 4, did("ann", 8)))
    assign(clinic, "home-1", "A", ago(9), "ann")
    began = 7 if is_clock_stale else 4
    send(clinic, stay("new", began, 0, did("bob", began)))
    assert (days_of(clinic, "A")[-1], kinds(clinic)) == (4, ["unassigned"])
    assign(clinic, "home-1", "B", ago(first), "bob")
    assert (days_of(clinic, "B")[0], visits(clinic, "B"), visits(clinic, "A")) == (
        began,
        [f"bob{began}"],
        ["ann8"],
    )


def test_a_late_assignment_takes_the_later_stays_and_gives_one_up_whole(clinic):
    send(clinic, stay("old", 10, 4))
    send(clinic, stay("new", 4, 0))
    assign(clinic, "home-1", "A", ago(9))
    assert days_of(clinic, "A") == list(range(10, -1, -1))
    with pytest.raises(ConfirmationError, match="5 days and 0 checks from A to B"):
        assign(clinic, "home-1", "B", ago(3))
    assign(clinic, "home-1", "B", ago(3), yes=True)
    assert (days_of(clinic, "A")[-1], days_of(clinic, "B")) == (4, [4, 3, 2, 1, 0])


def test_an_assignment_before_any_data_applies_to_the_next_stay_alone(clinic):
    assign(clinic, "home-1", "A", ago(9))
    send(clinic, replace(stay("joined", 10, 10), hours=[]))
    send(clinic, stay("first", 9, 6))
    assign(clinic, "home-1", "B", ago(4))  # it has been erased, and has not reported since
    send(clinic, stay("second", 5, 2))
    send(clinic, stay("third", 1, 0))
    assert (days_of(clinic, "A"), days_of(clinic, "B")) == ([9, 8, 7, 6], [5, 4, 3, 2])
    assert kinds(clinic) == ["unassigned"]


def test_what_a_device_hears_after_its_planned_move_and_before_its_erasure_waits(clinic):
    send(clinic, stay("old", 9, 6))
    assign(clinic, "home-1", "A", ago(9))
    assign(clinic, "home-1", "B", ago(4))
    send(clinic, stay("old", 9, 0))
    assert (days_of(clinic, "A")[-1], days_of(clinic, "B"), kinds(clinic)) == (5, [], ["unassigned"])
    assign(clinic, "home-1", "B", ago(4))
    assert days_of(clinic, "B") == [4, 3, 2, 1, 0]


def test_a_stay_that_begins_well_before_an_early_assignment_waits(clinic):
    send(clinic, stay("old", 12, 9), now=NOW - 9 * DAY_S)
    assign(clinic, "home-1", "A", ago(12))
    assign(clinic, "home-1", "B", ago(1))
    send(clinic, stay("same-home", 8, 1, did("ann", 7)), now=NOW - 8 * DAY_S)
    send(clinic, stay("same-home", 8, 1, did("ann", 7)), now=NOW - DAY_S)
    assert Archive(clinic).of_patient("B") == []
    send(clinic, stay("new", 0, 0))
    assert (days_of(clinic, "B"), "unassigned" in kinds(clinic)) == ([0], True)


def test_the_last_homes_stay_is_not_given_to_the_next_patient_unasked(clinic):
    send(clinic, stay("old", 30, 1, did("ann", 7)))
    assign(clinic, "home-1", "B", ago(0))
    send(clinic, stay("old", 30, 0, did("ann", 7)))  # on the morning of its move
    assert Archive(clinic).of_patient("B") == []
    with pytest.raises(ConfirmationError, match="31 days and 0 checks from no patient to B"):
        change(clinic, assigning.assign, "home-1", "B", ago(0), attended=True)
    send(clinic, stay("new", 0, 0))
    assert days_of(clinic, "B") == [0]


def test_a_stay_that_begins_on_the_day_of_a_trial_says_that_the_trial_may_be_misplaced(clinic):
    send(clinic, stay("trial", 0, 0))
    assign(clinic, "home-1", "A", ago(0))
    send(clinic, stay("home", 0, 0))
    (flag,) = flags(clinic)
    assert "If that one was a test" in flag.reason


def test_a_handover_survives_a_last_report_from_the_old_home_on_its_day(clinic):
    send(clinic, stay("old", 9, 6))
    assign(clinic, "home-1", "A", ago(9))
    assign(clinic, "home-1", "B", ago(4))
    send(clinic, stay("old", 9, 4))
    send(clinic, stay("new", 3, 0))
    assert (days_of(clinic, "A")[-1], days_of(clinic, "B")) == (5, [3, 2, 1, 0])


def test_ending_another_patients_assignment_is_asked_said_and_logged(clinic):
    send(clinic, stay("s", 5, 0))
    assign(clinic, "home-1", "A", ago(5))
    change(clinic, enrol, "B")
    with pytest.raises(ConfirmationError, match="home-1 is A's"):
        change(clinic, assigning.assign, "home-1", "B", ago(-1), attended=True)
    assert "That ends A's assignment" in assign(clinic, "home-1", "B", ago(-1))
    with clinic.connect() as connection:
        assert audit.entries(connection, {"patient": "A"})[0].action == "unassigned"


def test_a_backup_that_is_restored_on_a_replacement_stays_the_patients(clinic):
    send(clinic, stay("s", 9, 2))
    assign(clinic, "home-1", "A", ago(9))
    send(clinic, replace(stay("joined", 1, 1, name="home-2", machine="two"), hours=[]))
    send(clinic, stay("s", 9, 0, name="home-2", machine="two", adopted_at=1))
    assert (Archive(clinic).patient_of("home-2", NOW), kinds(clinic)) == ("A", [])
    change(clinic, replace_device, "home-1", "home-2", ago(1))
    assert (days_of(clinic, "A"), list(Archive(clinic).retired)) == (list(range(9, -1, -1)), ["home-1"])


def test_a_move_without_an_erasure_splits_the_stay_after_asking_and_its_date_can_be_corrected(clinic):
    send(clinic, whole := stay("s", 10, 0, did("ann", 8), did("bob", 2), did("ann", 1)))
    assign(clinic, "home-1", "A", ago(20), "ann")
    with pytest.raises(
        ConfirmationError,
        match="5 days and 0 checks from A to B; also 0 days and 1 check from A to no patient",
    ):
        assign(clinic, "home-1", "B", ago(4))
    assign(clinic, "home-1", "B", ago(4), "bob", yes=True)
    assert record_of(clinic, "A").hours + record_of(clinic, "B").hours == whole.hours
    assert (visits(clinic, "A"), visits(clinic, "B"), kinds(clinic)) == (["ann8"], ["bob2"], ["unplaced"])
    archive, request = Archive(clinic), Request(now=NOW)
    assert home_findings(archive, "home-1", request).period.first == ago(4)
    assert "not_running" not in patient_findings(archive, "B", request).covered.seconds
    for first in (3, 6):
        assign(clinic, "home-1", "B", ago(first), yes=True)
        assert (days_of(clinic, "A")[-1], days_of(clinic, "B")[0], visits(clinic, "B")) == (
            first + 1,
            first,
            ["bob2"],
        )


def test_a_mistyped_device_asks_first_and_cancelling_gives_the_record_back(clinic):
    send(clinic, stay("s", 5, 0, did("ann", 3)))
    assign(clinic, "home-1", "A", ago(5), "ann")
    before = record_of(clinic, "A")
    with pytest.raises(ConfirmationError, match="6 days"):
        assign(clinic, "home-1", "B", ago(5))
    assign(clinic, "home-1", "B", ago(5), yes=True)
    assert Archive(clinic).of_patient("A") == []
    change(clinic, cancel, "home-1", ago(5), yes=True)
    assert (record_of(clinic, "A"), Archive(clinic).of_patient("B")) == (before, [])


def test_cancelling_gives_nothing_to_the_previous_patient_and_unlinks_the_person(clinic):
    send(clinic, stay("old", 9, 5))
    assign(clinic, "home-1", "A", ago(9))
    assign(clinic, "home-1", "B", ago(4))
    send(clinic, stay("new", 4, 0, did("bob", 2)))
    change(clinic, link, "home-1", "bob", "B")
    change(clinic, cancel, "home-1", ago(4))
    assert (days_of(clinic, "A")[-1], Archive(clinic).of_patient("B"), kinds(clinic)) == (
        5,
        [],
        ["unassigned"],
    )


def test_an_end_can_be_corrected_and_cancelled_and_cuts_no_earlier_patient(clinic):
    send(clinic, stay("old", 12, 8))
    assign(clinic, "home-1", "A", ago(12))
    send(clinic, stay("new", 7, 0, did("bob", 2)))
    assign(clinic, "home-1", "B", ago(7), "bob")
    for first, checks in (4, []), (7, []), (1, ["bob2"]), (5, []):
        change(clinic, unassign, "home-1", ago(first))
        if first == 1:
            change(clinic, link, "home-1", "bob", "B")
        assert (days_of(clinic, "B"), visits(clinic, "B")) == (list(range(7, first, -1)), checks)
    with pytest.raises(InputError, match="only from"):
        change(clinic, unassign, "home-1", ago(10))
    change(clinic, cancel, "home-1", ago(5))
    assert (days_of(clinic, "A"), days_of(clinic, "B")[-1], visits(clinic, "B")) == (
        [12, 11, 10, 9, 8],
        2,
        ["bob2"],
    )


def test_a_replacement_and_an_erasure_leave_one_patient_with_two_microphones(clinic):
    send(clinic, stay("a", 12, 8, did("p1", 9)))
    send(clinic, stay("b", 7, 4, did("p2", 6), name="home-2", machine="two"))
    send(clinic, stay("c", 4, 0, did("p3", 1), name="home-2", machine="two"))
    assign(clinic, "home-1", "A", ago(20), "p1")
    change(clinic, replace_device, "home-1", "home-2", ago(7))
    for pseudonym in ("p2", "p3"):
        change(clinic, link, "home-2", pseudonym, "A")
    history = patient_findings(Archive(clinic), "A", Request(now=NOW)).history
    assert [each.pseudonym for each in history.checks] == ["A"] * 3
    assert (len({each.microphone for each in history.hours}), kinds(clinic)) == (2, [])


def test_a_patient_has_one_person_in_a_stay_and_a_person_one_patient(clinic):
    send(clinic, stay("s", 5, 0, did("ann", 3), did("bob", 2)))
    assign(clinic, "home-1", "A", ago(20))
    (flag,) = flags(clinic)
    assert ("ann and bob" in flag.reason, "say who each is" in flag.reason) == (True, True)
    change(clinic, link, "home-1", "bob", "A")
    with pytest.raises(ConfirmationError, match="already person bob, who has 0 days and 1 check"):
        change(clinic, link, "home-1", "ann", "A")
    change(clinic, link, "home-1", "ann", "A", yes=True)
    change(clinic, link, "home-1", "bob", None)
    assert (visits(clinic, "A"), kinds(clinic)) == (["ann3"], [])
    change(clinic, enrol, "B")
    with pytest.raises(ConfirmationError, match="1 check from A to B"):
        change(clinic, link, "home-1", "ann", "B")


def test_a_person_is_known_by_their_consent_or_their_own_laughs_before_any_check(clinic):
    events, consents = (
        [EventCount(int(NOW) - 3600, "laugh", "ann", "mic", "det", 1, 60)],
        [Consent("bob", "checks", int(NOW), 1)],
    )
    send(clinic, replace(stay("s", 1, 0), events=events, consents=consents))
    assign(clinic, "home-1", "A", ago(1), "ann")
    assign(clinic, "home-2", "B", ago(1))
    change(clinic, link, "home-1", "bob", "B")
    assert (record_of(clinic, "A").events, record_of(clinic, "B").consents) == (events, consents)
    with clinic.connect() as connection:
        assert [bool(stores_holding(connection, who)) for who in ("ann", "bob", "eve")] == [True, True, False]


@pytest.mark.parametrize("machines", [("", ""), ("one", "two")])
def test_two_homes_under_one_name_are_never_merged(clinic, machines):
    first, second = (
        stay(store, 5, 0, machine=machine) for store, machine in zip("ab", machines, strict=True)
    )
    send(clinic, first)
    send(clinic, second)
    assign(clinic, "home-1", "A", ago(20))
    (flag,) = flags(clinic)
    assert (record_of(clinic, "A").hours, flag.kind) == (first.hours, "held")
    assign(clinic, "home-2", "B", ago(20))
    with pytest.raises(ConfirmationError, match="home-2 is B's, so this moves 6 days"):
        change(clinic, refile, "home-1", "b", "home-2")
    change(clinic, refile, "home-1", "b", "home-2", yes=True)
    send(clinic, second)  # it still uses the old name
    assert (record_of(clinic, "A").hours, record_of(clinic, "B").hours, kinds(clinic)) == (
        first.hours,
        second.hours,
        [],
    )


def test_a_new_computer_under_the_same_name_waits_until_it_is_said_to_be_the_same_home(clinic):
    send(clinic, stay("a", 9, 5))
    assign(clinic, "home-1", "A", ago(20))
    send(clinic, stay("b", 3, 0, machine="two"))
    assert (days_of(clinic, "A")[-1], "held" in kinds(clinic)) == (5, True)
    change(clinic, refile, "home-1", "b", "home-1")
    assert (days_of(clinic, "A")[-1], kinds(clinic)) == (0, ["not_running"])  # between the two


@pytest.mark.parametrize("name", ["home-1", "home-2"])
def test_a_copied_card_is_refused_until_it_is_adopted_and_then_its_original_is(clinic, name):
    def refusal(snapshot):
        return take_messages(clinic, [(snapshot.device, msgspec.json.encode(snapshot))], now=NOW)[0].refused

    send(clinic, original := stay("s", 5, 3))
    assign(clinic, "home-1", "A", ago(20))
    assert "laughline adopt" in refusal(stay("s", 5, 0, machine="two", name=name))
    assert days_of(clinic, "A")[-1] == 3
    assert (name, "copied_card") in [(flag.device, flag.kind) for flag in flags(clinic)]
    send(clinic, adopted := stay("s", 5, 0, machine="two", name=name, adopted_at=1))
    assert (record_of(clinic, "A").hours, Archive(clinic).names()) == (adopted.hours, [name])
    assert "laughline adopt" in refusal(original)


def test_an_assigned_name_that_never_reports_is_flagged(clinic):
    assign(clinic, "never-came", "B", ago(5))
    assert [(flag.kind, flag.patient) for flag in flags(clinic)] == [("silent", "B")]


def test_a_positive_check_is_flagged_in_an_earlier_stay_that_still_waits(clinic):
    send(clinic, stay("old", 5, 3, did("ann", 4, **POSITIVE)))
    send(clinic, stay("new", 2, 0))
    assign(clinic, "home-1", "B", ago(2))
    assert [(flag.kind, flag.person) for flag in flags(clinic)] == [
        ("positive_score", "ann"),
        ("unassigned", None),
    ]
    change(clinic, enrol, "A")
    change(clinic, assign_stay, "home-1", "old", "A")
    assert (days_of(clinic, "A"), days_of(clinic, "B")) == ([5, 4, 3], [2, 1, 0])


def test_a_patient_with_no_device_of_their_own_is_not_silent_but_can_be_overdue(clinic):
    send(clinic, stay("s", 32, 0, did("ann", 30), did("bob", 30), did("ann", 1)))
    assign(clinic, "home-1", "A", ago(40), "ann")
    change(clinic, enrol, "B")
    change(clinic, link, "home-1", "bob", "B")
    assign(clinic, "home-1", "C", ago(0), yes=True)
    assert [(flag.kind, flag.patient) for flag in flags(clinic)] == [("checks_overdue", "B")]
    for code, right in ("A", []), ("B", ["checks_overdue"]):
        found = patient_findings(Archive(clinic), code, Request(now=NOW + 9 * DAY_S))
        assert ([flag.kind for flag in find_flags(found)], "no_word" in found.covered.seconds) == (
            right,
            False,
        )
