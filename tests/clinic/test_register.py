"""Whose data is whose."""

import pytest
from msgspec.structs import replace

from laughline.analysis.findings import Request
from laughline.analysis.flags import find_flags
from laughline.data.errors import InputError
from laughline.data.patients import Patient
from laughline.data.period import DAY_S, Period, local_day
from laughline.data.records import EventCount, Withdrawal
from laughline.data.snapshot import DeviceSnapshot, gather, joined
from laughline_clinic.db import audit
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.intake.refiling import refile
from laughline_clinic.register.archive import Archive
from laughline_clinic.register.patients import changing, list_patients, ratings_of
from laughline_clinic.register.withdrawal import discard_visit, withdraw_patient
from tests.support.clinics import TODAY, ago, assign, flags, send
from tests.support.homes import NOW, REAL, check, home

ISSUED = "005724"


def of(clinic, patient):
    return joined(Archive(clinic).of_patient(patient))


def visits(clinic, patient):
    return sorted(each.id for part in Archive(clinic).of_patient(patient) for each in part.checks)


def with_checks(*checks, days=6, **story):
    return replace(home(days, check_every=0, **story), checks=list(checks), models=[REAL])


def did(who, days_ago, **fields):
    return check(f"{who}{days_ago}", NOW - days_ago * DAY_S, pseudonym=who, **fields)


def kinds(clinic):
    return [flag.kind for flag in flags(clinic)]


def test_a_moved_device_keeps_each_home_apart(clinic):
    send(clinic, whole := with_checks(did("ann", 8), did("bob", 2), did("ann", 1), days=10))
    assign(clinic, "home-1", "A", ago(20))
    assign(clinic, "home-1", "B", ago(4))
    a, b = of(clinic, "A"), of(clinic, "B")
    assert (max(a.days_with_data()), min(b.days_with_data())) == (ago(5), ago(4))
    assert a.hours + b.hours == whole.hours
    assert (visits(clinic, "A"), visits(clinic, "B")) == (["ann8"], ["bob2"])
    assert kinds(clinic) == ["unplaced"]  # a check under the old patient's name, in the new home
    archive = Archive(clinic)
    assert archive.findings("home-1", Request(now=NOW)).period.first == ago(4)
    assert "not_running" not in archive.patient_findings("B", Request(now=NOW)).covered.seconds

    with changing(clinic, "test") as register:
        register.cancel("home-1", ago(4))
    assert of(clinic, "A").hours == whole.hours
    assert Archive(clinic).of_patient("B") == []


def test_a_replacement_and_an_erasure_leave_one_patient_with_two_microphones(clinic):
    send(clinic, with_checks(did("p1", 9), days=12, silent_days=8))
    send(clinic, with_checks(did("p2", 6), days=7, silent_days=4, seed=1, name="home-2"))
    send(clinic, with_checks(did("p3", 1), days=4, seed=2, name="home-2"))
    assign(clinic, "home-1", "A", ago(20))
    with changing(clinic, "test") as register:
        register.replace_device("home-1", "home-2", ago(7))
    history = Archive(clinic).patient_findings("A", Request(now=NOW)).history
    assert [each.pseudonym for each in history.checks] == ["A"] * 3
    assert len({each.microphone for each in history.hours}) == 2
    assert kinds(clinic) == []


def test_of_two_residents_neither_is_the_patient_until_someone_says(clinic):
    send(clinic, with_checks(did("ann", 3), did("bob", 2)))
    assign(clinic, "home-1", "A", ago(20))
    (flag,) = flags(clinic)
    assert (flag.kind, flag.patient, visits(clinic, "A")) == ("unplaced", "A", [])
    assert "ann and bob" in flag.reason
    with changing(clinic, "test") as register:
        register.link("home-1", "bob", None)
    assert (visits(clinic, "A"), kinds(clinic)) == (["ann3"], [])


def test_a_spouse_does_not_become_the_patient_who_withdrew(clinic):
    send(clinic, both := with_checks(did("ann", 3), did("bob", 2)))
    assign(clinic, "home-1", "A", ago(20))
    send(clinic, DeviceSnapshot(heartbeat=both.heartbeat, withdrawals=[Withdrawal("ann", "all", int(NOW))]))
    assert (visits(clinic, "A"), kinds(clinic)) == ([], ["withdrawal", "unplaced"])


@pytest.mark.parametrize("machines", [("", ""), ("one", "two")])
def test_two_homes_under_one_label_are_never_merged(clinic, machines):
    first, second = home(5), home(5, seed=1)
    send(clinic, first, machine=machines[0])
    send(clinic, second, machine=machines[1])
    assign(clinic, "home-1", "A", ago(20))
    assert of(clinic, "A").hours == first.hours
    (flag,) = flags(clinic)
    assert flag.kind == "held"
    assert second.heartbeat.store in flag.reason

    with changing(clinic, "test") as register:
        refile(register, "home-1", second.heartbeat.store, "home-2")
    assign(clinic, "home-2", "B", ago(20))
    send(clinic, second, machine=machines[1])  # it still uses the old label
    assert (of(clinic, "A").hours, of(clinic, "B").hours, kinds(clinic)) == (first.hours, second.hours, [])


def test_a_copied_card_waits_and_a_moved_one_can_be_joined(clinic):
    whole = home(6)
    early, late = (
        whole.keeping(lambda row: row in whole.hours[:50]),
        whole.keeping(lambda row: row in whole.hours[40:]),
    )
    send(clinic, early, machine="one")
    send(clinic, late, machine="two")
    assign(clinic, "home-1", "A", ago(20))
    assert of(clinic, "A").hours == whole.hours[:50]
    assert "a copy of its memory card" in next(flag.reason for flag in flags(clinic) if flag.kind == "held")
    with changing(clinic, "test") as register:
        refile(register, "home-1", f"{whole.heartbeat.store}.two", "home-1")
    send(clinic, late, machine="two")
    assert (of(clinic, "A").hours, kinds(clinic)) == (whole.hours, [])


def test_data_with_no_patient_waits_in_view(clinic):
    send(clinic, home(4))
    assert kinds(clinic) == ["unassigned"]
    assign(clinic, "home-1", "A", ago(2))
    assign(clinic, "never-came", "B", ago(5))
    assert [(flag.kind, flag.patient) for flag in flags(clinic)] == [("silent", "B")]


def test_withdrawing_deletes_refuses_and_tells_the_device(clinic):
    send(clinic, whole := with_checks(did("ann", 8), did("bob", 1), days=10))
    assign(clinic, "home-1", "A", ago(20))
    assign(clinic, "home-1", "B", ago(4))
    kept = of(clinic, "B").rows()
    with changing(clinic, "test") as register:
        assert withdraw_patient(register, "a", NOW).told == ["home-1"]
    receipt = send(clinic, replace(whole, checks=[*whole.checks, did("new", 7)]))
    assert [each.pseudonym for each in receipt.withdrawals] == ["ann"]
    left = joined(Archive(clinic).snapshots("home-1"))
    assert min(left.days_with_data()) == min(each.day for each in left.days) == ago(4)
    assert [row for row in of(clinic, "B").rows() if not isinstance(row, Withdrawal)] == kept
    assert kinds(clinic) == []
    with pytest.raises(InputError, match="withdrew"):
        assign(clinic, "home-2", "A", TODAY)


def test_a_withdrawn_patient_leaves_only_their_code_in_the_file(tmp_path):
    with open_clinic(str(path := tmp_path / "clinic.db")) as clinic:
        send(clinic, with_checks(did("ann", 1, model=REAL.id, score=0.987654, score_n=3)))
        assign(clinic, "home-1", "A", ago(20))
        with changing(clinic, "test") as register:
            register.enrol("A", note="tell-tale")
        assert kinds(clinic) == ["positive_score"]
        with changing(clinic, "test") as register:
            withdraw_patient(register, "A", NOW)
        assert not any(
            word in path.read_bytes() for word in (b"tell-tale", b"0.99 from", b"ann1", b"Simulated micro")
        )
        assert [(flag.kind, flag.patient) for flag in flags(clinic)] == [("withdrawn", None)]


def test_an_issued_code_places_a_kiosks_visitor_and_their_withdrawal_ends_it(clinic):
    positive = {"model": REAL.id, "score": 0.9, "score_n": 3}
    send(clinic, kiosk := with_checks(did("ann", 1, code=ISSUED, **positive), did("bob", 1, **positive)))
    calls = [(flag.patient, flag.person) for flag in flags(clinic) if flag.kind == "positive_score"]
    assert calls == [(None, "bob"), (ISSUED, None)]
    send(clinic, DeviceSnapshot(heartbeat=kiosk.heartbeat, withdrawals=[Withdrawal("ann", "all", int(NOW))]))
    receipt = send(clinic, with_checks(did("again", 0, code=ISSUED, **positive)))
    assert {each.pseudonym for each in receipt.withdrawals} == {"ann", "again"}
    assert [each.pseudonym for each in joined(Archive(clinic).snapshots("home-1")).checks] == ["bob"]
    with clinic.connect() as connection:
        assert list_patients(connection) == []


def test_a_discarded_visit_stays_away_and_takes_its_flag_with_it(clinic):
    send(clinic, whole := with_checks(wrong := did("ann", 1, model=REAL.id, score=0.9, score_n=3)))
    assign(clinic, "home-1", "A", ago(20))
    assert kinds(clinic) == ["positive_score"]
    with changing(clinic, "test") as register:
        discard_visit(register, wrong.visit)
    send(clinic, whole)
    assert (visits(clinic, "A"), kinds(clinic)) == ([], [])


def test_someone_new_on_the_day_of_a_move_is_the_next_patient(clinic):
    send(clinic, with_checks(did("ann", 8), days=10, silent_days=4.1))
    send(clinic, with_checks(did("bob", 4), did("bob", 2), days=4, seed=1))
    assign(clinic, "home-1", "A", ago(20))
    assign(clinic, "home-1", "B", ago(3))
    assert (visits(clinic, "A"), visits(clinic, "B")) == (["ann8"], ["bob2"])
    with changing(clinic, "test") as register:
        withdraw_patient(register, "A", NOW)
    assert (
        visits(clinic, "B"),
        [each.pseudonym for each in send(clinic, home(4, seed=1, check_every=0)).withdrawals],
    ) == (["bob2"], ["ann"])


def test_after_an_erasure_the_first_of_two_residents_waits(clinic):
    send(clinic, with_checks(did("ann", 8), did("bob", 8), days=10, silent_days=5))
    assign(clinic, "home-1", "A", ago(20))
    with changing(clinic, "test") as register:
        register.link("home-1", "bob", None)
    send(clinic, with_checks(did("who", 2), days=4, seed=1))
    assert (visits(clinic, "A"), "unplaced" in kinds(clinic)) == (["ann8"], True)


def test_a_withdrawal_spares_a_home_that_waits_and_reaches_a_copied_card(clinic):
    send(clinic, whole := with_checks(did("ann", 3)), machine="one")
    send(clinic, whole, machine="two", name="home-3")
    send(clinic, other := home(5, seed=1), machine="three")
    assert Archive(clinic).snapshots("home-3")[0].checks == []
    assign(clinic, "home-1", "A", ago(20))
    with changing(clinic, "test") as register:
        assert withdraw_patient(register, "A", NOW).waiting == ["home-1"]
        with pytest.raises(InputError, match="would be deleted"):
            refile(register, "home-1", other.heartbeat.store, "home-1")
    send(clinic, other, machine="three")
    send(clinic, whole, machine="two", name="home-3")
    with changing(clinic, "test") as register:
        refile(register, "home-1", other.heartbeat.store, "home-2")
    assert Archive(clinic).snapshots("home-2")[0].hours == other.hours
    assert Archive(clinic).snapshots("home-3")[0].checks == []


def copied_card(clinic):
    """Return a home's card, and a copy of it that has been in another home for three days."""
    whole, other = home(10, check_every=0), home(10, check_every=0, seed=1).within(Period(ago(3), TODAY))
    other.hours[0] = replace(other.hours[0], seconds=600)  # it was plugged in during that hour
    heard = [EventCount(row.hour, "laugh", "ann", "mic", "det", 1, 60) for row in whole.hours]
    whole = replace(whole, events=heard)
    copy = gather(whole.heartbeat, whole.within(Period(ago(20), ago(4))).rows() + other.rows())
    copy.events.extend(whole.within(Period(ago(3), TODAY)).events)  # someone else now uses the profile
    send(clinic, whole, machine="one")
    assign(clinic, "home-1", "A", ago(20))
    return whole, copy


def days_held(clinic, name, table="hours"):
    (stored,) = Archive(clinic).snapshots(name)
    return {getattr(row, "day", None) or local_day(row.hour, stored.zone) for row in getattr(stored, table)}


@pytest.mark.parametrize("is_assigned", [False, True])
def test_a_withdrawal_deletes_and_refuses_the_days_that_a_copied_card_repeats(clinic, is_assigned):
    _, copy = copied_card(clinic)
    send(clinic, copy, machine="two", name="home-3")
    if is_assigned:
        assign(clinic, "home-3", "B", ago(3))
    with changing(clinic, "test") as register:
        assert "home-3" in withdraw_patient(register, "A", NOW).to_visit
    for _ in ("deleted", "refused"):
        assert [min(days_held(clinic, "home-3", table)) for table in ("hours", "events")] == [ago(3)] * 2
        assert min(days_held(clinic, "home-3", "days")) >= ago(3)
        send(clinic, copy, machine="two", name="home-3")


def test_a_copied_card_that_first_reports_after_a_withdrawal_brings_only_its_own_patients_days(clinic):
    _, copy = copied_card(clinic)
    assign(clinic, "home-3", "B", ago(3))
    with changing(clinic, "test") as register:
        withdraw_patient(register, "A", NOW)
    send(clinic, copy, machine="two", name="home-3")
    assert Archive(clinic).snapshots("home-3")[0].hours == copy.within(Period(ago(3), TODAY)).hours


def test_a_withdrawal_on_a_device_reaches_the_persons_own_laughs_on_a_copied_card(clinic):
    whole, copy = copied_card(clinic)
    send(clinic, copy, machine="two", name="home-3")
    gone = DeviceSnapshot(heartbeat=whole.heartbeat, withdrawals=[Withdrawal("ann", "all", int(NOW))])
    send(clinic, gone, machine="one")
    assert min(days_held(clinic, "home-3", "events")) == ago(3) > min(days_held(clinic, "home-3"))


@pytest.mark.parametrize(("is_assigned", "is_copy_first"), [(True, False), (True, True), (False, False)])
def test_a_withdrawal_on_a_copied_card_leaves_the_original_whole(clinic, is_assigned, is_copy_first):
    heard = [EventCount(row.hour, "laugh", "ann", "mic", "det", 1, 60) for row in home(10).hours]
    whole = replace(home(10, check_every=0), events=heard)
    homes = [{"machine": "one"}, {"machine": "two", "name": "home-3"}]
    for each in reversed(homes) if is_copy_first else homes:
        send(clinic, whole, **each)
    if is_assigned:
        assign(clinic, "home-1", "A", ago(20))
    gone = DeviceSnapshot(heartbeat=whole.heartbeat, withdrawals=[Withdrawal("ann", "all", int(NOW))])
    send(clinic, gone, **homes[1])  # as when a technician clears the last home's resident from the copy
    assert [Archive(clinic).snapshots(name)[0].events for name in ("home-1", "home-3")] == [heard, []]


def test_a_patient_with_no_device_of_their_own_is_not_silent_but_can_be_overdue(clinic):
    send(clinic, with_checks(did("ann", 30), did("bob", 30), did("ann", 1), days=32))
    assign(clinic, "home-1", "A", ago(40))
    assign(clinic, "home-1", "C", ago(0))
    with changing(clinic, "test") as register:
        register.link("home-1", "bob", register.enrol("B").code)
    assert [(flag.kind, flag.patient) for flag in flags(clinic)] == [("checks_overdue", "B")]
    for code, right in ("A", []), ("B", ["checks_overdue"]):
        found = Archive(clinic).patient_findings(code, Request(now=NOW + 9 * DAY_S))
        assert ([flag.kind for flag in find_flags(found)], "no_word" in found.covered.seconds) == (
            right,
            False,
        )


def test_a_withdrawal_on_a_device_that_has_moved_is_flagged_for_its_patient(clinic):
    send(clinic, whole := with_checks(did("ann", 5)))
    assign(clinic, "home-1", "A", ago(20))
    assign(clinic, "home-1", "B", ago(2))
    send(clinic, DeviceSnapshot(heartbeat=whole.heartbeat, withdrawals=[Withdrawal("ann", "all", int(NOW))]))
    with changing(clinic, "test") as register:
        register.retire("home-1", TODAY)
    assert [(flag.kind, flag.patient) for flag in flags(clinic)] == [("withdrawal", "A")]


def test_corrections_are_logged_and_bad_values_change_nothing(clinic):
    day = local_day(NOW, home(1).zone)
    with changing(clinic, "nurse") as register:
        register.enrol(" P 01 ", birth_year=1950, sex="F", diagnosis="Parkinson's Disease", note="x")
        register.enrol("p 01", birth_year=1951, note="")
        register.rate("P 01", day, 31)
        register.rate("P 01", day, 32)
    for details in ({"birth_year": 51}, {"sex": "2"}, {"note": "\0"}):
        with pytest.raises(InputError), changing(clinic, "nurse") as register:
            register.enrol("P 01", **details)
    with clinic.connect() as connection:
        assert list_patients(connection) == [Patient("P 01", 1951, "female", "pd")]
        assert ratings_of(connection, "P 01") == [(day, 32)]
        logged = [(row.who, row.detail) for row in audit.entries(connection, {"patient": "P 01"})]
    assert logged[0] == ("nurse", f"UPDRS of {day}: 31 → 32")
    assert logged[2] == ("nurse", "birth_year: 1950 → 1951; note: x → none")


def test_a_person_with_a_voice_print_and_no_check_is_known(clinic):
    copied_card(clinic)
    assert [Archive(clinic).knows(who) for who in ("ann", "bob")] == [True, False]
