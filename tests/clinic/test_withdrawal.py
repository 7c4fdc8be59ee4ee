"""What a withdrawal, a stop and a discard delete, refuse and leave."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from laughline.data.errors import InputError
from laughline.data.period import DAY_S
from laughline.data.records import Withdrawal
from laughline.data.snapshot import DeviceSnapshot, joined
from laughline_clinic.db import audit
from laughline_clinic.db.connection import open_clinic, writing
from laughline_clinic.register.archive import Archive
from laughline_clinic.register.assigning import retire, unassign
from laughline_clinic.register.changes import latest_change
from laughline_clinic.register.linking import link
from laughline_clinic.register.patients import (
    enrol,
    list_patients,
)
from laughline_clinic.register.undoing import cancel, undo
from laughline_clinic.register.withdrawal import (
    discard_visit,
    plan_withdrawal,
    stop_patient,
    withdraw_patient,
)
from laughline_clinic.review.queue import review
from tests.support.clinics import (
    TODAY,
    ago,
    assign,
    change,
    days_of,
    did,
    flags,
    kinds,
    send,
    stay,
    visits,
)
from tests.support.homes import NOW, REAL

ISSUED = "005724"
POSITIVE = {"model": REAL.id, "score": 0.9, "score_n": 3}


def withdraws(clinic, snapshot, pseudonym, **fields):
    send(
        clinic,
        DeviceSnapshot(
            heartbeat=snapshot.heartbeat, withdrawals=[Withdrawal(pseudonym, "all", int(NOW), **fields)]
        ),
    )


def everything(clinic):
    return joined(Archive(clinic).snapshots("home-1"))


def test_it_deletes_the_patients_stay_and_refuses_it_and_touches_no_other(clinic):
    send(clinic, old := stay("old", 10, 4, did("ann", 10), did("spouse", 8), did("carl", 7)))
    assign(clinic, "home-1", "A", ago(9), "ann")
    change(clinic, enrol, "C")
    change(clinic, link, "home-1", "carl", "C")
    send(clinic, new := stay("new", 4, 0, did("bob", 4)))
    with clinic.connect() as connection:
        (line, _) = plan_withdrawal(connection, "a").what_goes()
    assert (line.startswith("7 days and 2 checks on home-1"), "person spouse" in line) == (True, True)
    plan = change(clinic, withdraw_patient, "a", NOW)
    assert (plan.told, "erase" in plan.outcome()) == ([], False)  # the device is in another home by now
    receipt = send(clinic, replace(old, checks=[*old.checks, did("late", 6)]))
    assert ([each.pseudonym for each in receipt.withdrawals], receipt.declined) == (
        ["ann"],
        len(old.hours) + 3,
    )
    assert (everything(clinic).hours, [each.id for each in everything(clinic).checks]) == (
        new.hours,
        ["carl7", "bob4"],
    )
    assert "withdrawn" not in kinds(clinic)
    with pytest.raises(InputError, match="withdrew"):
        assign(clinic, "home-2", "A", TODAY)


def test_a_profile_that_the_next_home_uses_is_not_erased_on_the_device(clinic):
    send(clinic, whole := stay("s", 10, 0, did("resident", 8), did("resident", 1)))
    assign(clinic, "home-1", "A", ago(20), "resident")
    assign(clinic, "home-1", "B", ago(4), "resident", yes=True)
    change(clinic, withdraw_patient, "A", NOW)
    assert send(clinic, whole).withdrawals == []
    assert ([each.id for each in everything(clinic).checks], visits(clinic, "B")) == (["resident1"],) * 2


def test_a_person_who_is_the_next_patient_keeps_a_check_from_before_the_split(clinic):
    send(clinic, stay("old", 30, 16))
    send(clinic, stay("new", 15, 0, did("bea", 14), did("bea", 3)))
    assign(clinic, "home-1", "A", ago(30))
    assign(clinic, "home-1", "B", ago(13), "bea", yes=True)
    plan = change(clinic, withdraw_patient, "A", NOW)
    assert [each.id for each in everything(clinic).checks] == ["bea14", "bea3"]
    assert ("consent withdraw" in plan.outcome(), "was left" in plan.outcome()) == (False, True)


def test_a_check_from_after_the_end_of_their_assignment_goes_too(clinic):
    send(clinic, stay("s", 9, 0, did("ann", 8), did("ann", 2), did("bob", 1)))
    assign(clinic, "home-1", "A", ago(9), "ann")
    change(clinic, unassign, "home-1", ago(3))
    change(clinic, withdraw_patient, "A", NOW)
    assert [each.id for each in everything(clinic).checks] == ["bob1"]


def test_the_only_person_is_erased_on_the_device_only_after_that_is_said(clinic):
    send(clinic, whole := stay("s", 3, 0, did("spouse", 1)))
    assign(clinic, "home-1", "A", ago(3))
    with clinic.connect() as connection:
        assert "on home-1 itself, person spouse" in plan_withdrawal(connection, "A").what_goes()[1]
    change(clinic, link, "home-1", "spouse", None)
    change(clinic, withdraw_patient, "A", NOW)
    assert send(clinic, whole).withdrawals == []


def test_a_stop_says_when_the_device_cannot_be_told(clinic):
    send(clinic, stay("s", 3, 0, did("ann", 1)))
    assign(clinic, "home-1", "A", ago(3))
    assert "cannot end their consents on home-1" in change(clinic, stop_patient, "A", NOW)


def test_a_device_that_was_moved_without_an_erasure_is_asked_again_for_the_new_homes_rows(clinic):
    send(clinic, stay("s", 10, 6, did("ann", 8)))
    assign(clinic, "home-1", "A", ago(20), "ann")
    change(clinic, withdraw_patient, "A", NOW - 6 * DAY_S)
    refused = send(clinic, reused := stay("s", 10, 0, did("bob", 2)))
    assert refused.declined == len(reused.hours) + 1
    assign(clinic, "home-1", "B", ago(3), yes=True)
    assert send(clinic, reused).clinic != refused.clinic
    change(clinic, link, "home-1", "bob", "B")
    assert (min(everything(clinic).days_with_data()), visits(clinic, "B")) == (ago(3), ["bob2"])
    with pytest.raises(InputError, match="has withdrawn"):
        change(clinic, cancel, "home-1", ago(3), yes=True)


def test_a_withdrawn_patient_leaves_only_their_code_in_the_file(tmp_path):
    with open_clinic(str(path := tmp_path / "clinic.db")) as clinic:
        send(
            clinic,
            stay("s", 3, 0, did("ann", 1, model=REAL.id, score=0.987654, score_n=3, microphone="their-own")),
        )
        assign(clinic, "home-1", "A", ago(20), "ann")
        change(clinic, enrol, "A", note="tell-tale", birth_year=1931)
        assert kinds(clinic) == ["positive_score"]
        change(clinic, withdraw_patient, "A", NOW)
        assert not any(
            word in path.read_bytes() for word in (b"tell-tale", b"1931", b"0.99 from", b"ann1", b"their-own")
        )
        assert [(flag.kind, flag.patient) for flag in flags(clinic)] == [
            ("after_withdrawal", None),
            ("withdrawn", None),
        ]


def test_the_notes_that_name_them_stay_in_the_queue_until_they_are_put_right(clinic):
    send(clinic, stay("s", 3, 0, did("bob", 1, **POSITIVE)))
    assign(clinic, "home-1", "P-2", ago(3), "bob")
    for code, note in ("P-1", ""), ("P-2", "spouse of p-1"), ("P-3", "spouse of P-10"):
        change(clinic, enrol, code, note=note)
    (positive,) = flags(clinic)
    with writing(clinic) as connection:
        review(connection, "nurse", positive.id, "close", "P-1 answered the telephone")
        (entry,) = audit.about_flags(connection, [positive.id])
    change(clinic, withdraw_patient, "P-1", NOW)
    to_do = flags(clinic)
    assert [flag.patient for flag in to_do] == [None, None, "P-2"]
    assert [f"entry {entry.id} " in flag.reason for flag in to_do].count(True) == 1
    assert not any("P-1" in flag.reason for flag in to_do)
    change(clinic, enrol, "P-2", note="")
    with writing(clinic) as connection:
        audit.erase_note(connection, "nurse", entry.id)
        assert "p-1" not in str(audit.entries(connection, {})).lower()
    assert [flag.patient for flag in flags(clinic)] == [None, None]


def test_a_stop_keeps_what_was_given_and_refuses_the_rest_until_it_is_undone(clinic):
    send(clinic, stay("s", 6, 3, did("ann", 4)))
    assign(clinic, "home-1", "A", ago(20), "ann")
    change(clinic, stop_patient, "A", NOW - 3 * DAY_S)
    refused = send(clinic, later := stay("s", 6, 0, did("ann", 4), did("ann", 1)))
    assert (refused.stopped, days_of(clinic, "A")[-1], visits(clinic, "A")) == (["ann"], 3, ["ann4"])
    assert kinds(clinic) == ["withdrawn"]
    with clinic.connect() as connection:
        number = latest_change(connection)
    change(clinic, undo, number)
    assert send(clinic, later).clinic != refused.clinic
    assert visits(clinic, "A") == ["ann1", "ann4"]


def test_a_spouse_is_not_proposed_for_a_patient_who_withdrew_on_the_device(clinic):
    send(clinic, both := stay("s", 5, 0, did("ann", 3), did("bob", 2)))
    assign(clinic, "home-1", "A", ago(20))
    withdraws(clinic, both, "ann")
    withdrawal, unplaced = flags(clinic)
    assert (withdrawal.kind, "say who each is" in unplaced.reason) == ("withdrawal", True)
    change(clinic, withdraw_patient, "A", NOW)
    assert [each.pseudonym for each in send(clinic, both).withdrawals] == ["ann"]


def test_a_namesake_in_the_next_home_cannot_withdraw_the_last_patient(clinic):
    send(clinic, stay("old", 9, 5, did("ann", 6)))
    assign(clinic, "home-1", "A", ago(20), "ann")
    send(clinic, new := stay("new", 4, 0))
    withdraws(clinic, new, "ann", is_namesake=True)
    assert (visits(clinic, "A"), send(clinic, new).withdrawals) == (["ann6"], [])
    assert ("withdrawal", "A") in [(flag.kind, flag.patient) for flag in flags(clinic)]
    assign(clinic, "home-1", "A", ago(4))  # it was the same home after all
    withdraws(clinic, new, "ann", is_namesake=True)
    assert visits(clinic, "A") == []


def test_an_issued_code_places_a_kiosks_visitor_and_their_withdrawal_ends_it(clinic):
    send(clinic, kiosk := stay("s", 2, 0, did("ann", 1, code=ISSUED, **POSITIVE), did("bob", 1, **POSITIVE)))
    calls = [(flag.patient, flag.person) for flag in flags(clinic) if flag.kind == "positive_score"]
    assert calls == [(None, "bob"), (ISSUED, None)]
    withdraws(clinic, kiosk, "ann")
    receipt = send(clinic, replace(kiosk, checks=[did("again", 0, code=ISSUED, **POSITIVE)]))
    assert {each.pseudonym for each in receipt.withdrawals} == {"ann", "again"}
    assert [each.pseudonym for each in everything(clinic).checks] == ["bob"]
    with clinic.connect() as connection:
        assert list_patients(connection) == []


def test_a_discarded_visit_stays_away_and_takes_its_flag_with_it(clinic):
    send(clinic, whole := stay("s", 3, 0, wrong := did("ann", 1, **POSITIVE)))
    assign(clinic, "home-1", "A", ago(20), "ann")
    assert kinds(clinic) == ["positive_score"]
    change(clinic, discard_visit, wrong.visit)
    assert send(clinic, whole).discards == [wrong.visit]
    assert (visits(clinic, "A"), kinds(clinic)) == ([], [])


def test_a_withdrawal_on_a_device_that_has_moved_is_flagged_for_its_patient(clinic):
    send(clinic, whole := stay("s", 6, 0, did("ann", 5)))
    assign(clinic, "home-1", "A", ago(20), "ann")
    assign(clinic, "home-1", "B", ago(2), yes=True)
    withdraws(clinic, whole, "ann")
    change(clinic, retire, "home-1", TODAY + timedelta(1))
    assert [(flag.kind, flag.patient) for flag in flags(clinic)] == [("withdrawal", "A")]
