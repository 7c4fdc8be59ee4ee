from datetime import timedelta

import pytest
from msgspec.structs import replace

from laughline.analysis.findings import Request
from laughline.analysis.overview import overview
from laughline.data.period import DAY_S, today
from laughline.data.treatments import Treatment
from laughline_clinic.db.connection import writing
from laughline_clinic.register.archive import Archive
from laughline_clinic.register.changes import changing
from laughline_clinic.register.linking import link
from laughline_clinic.register.patients import enrol
from laughline_clinic.register.treatments import record_treatment
from laughline_clinic.register.withdrawal import discard_visit
from laughline_clinic.review.findings import home_findings, patient_findings
from laughline_clinic.review.overviews import kept_overviews, refresh
from laughline_clinic.review.queue import queue, review
from tests.support.clinics import ago, assign, change, flags, send
from tests.support.homes import NOW, REAL, check, home


def score(clinic, days_from_now, *values):
    """Send a day's checks, and return the positive flags that then need review."""
    now = NOW + days_from_now * DAY_S
    checks = [
        check(f"{days_from_now}-{i}", now - 99 + i, model=REAL.id, score=value, score_n=3)
        for i, value in enumerate(values)
    ]
    send(clinic, replace(home(2, now=now, check_every=0), checks=checks, models=[REAL]), now=now)
    if checks and (patient := Archive(clinic).patient_of("home-1", now)):
        change(clinic, link, "home-1", "p1", patient)
    return [flag for flag in flags(clinic, now) if flag.kind == "positive_score"]


def act(clinic, flag, action, **options):
    with writing(clinic) as connection:
        review(connection, "nurse", flag.id, action, "Phoned.", **options)


def test_a_closed_flag_comes_back_only_on_new_evidence(clinic):
    assign(clinic, "home-1", "A", ago(9))
    (flag,) = score(clinic, 0, 0.9)
    act(clinic, flag, "close")
    assert score(clinic, 1, 0.9) == score(clinic, 2, 0.1, 0.1, 0.1) == []
    (again,) = score(clinic, 3, 0.9, 0.9, 0.9)
    assert (again.id, again.onset) == (flag.id, str(ago(-3)))


def test_a_clinical_flag_stands_until_reviewed_and_a_technical_one_goes_with_its_cause(clinic):
    assign(clinic, "home-1", "A", ago(9))
    score(clinic, 0, 0.9)
    assert "silent" in [flag.kind for flag in flags(clinic, NOW + 3 * DAY_S)]
    (flag,) = score(clinic, 4, 0.1, 0.1, 0.1)
    assert not flag.active
    assert "silent" not in [flag.kind for flag in flags(clinic, NOW + 4 * DAY_S)]
    act(clinic, flag, "acknowledge")
    assert score(clinic, 5) == []


def test_a_new_episode_that_arrives_all_at_once_reopens_a_closed_flag(clinic):
    assign(clinic, "home-1", "A", ago(9))
    act(clinic, *score(clinic, 0, 0.9), "close")
    flags(clinic, later := NOW + 20 * DAY_S)
    values = enumerate([0.1] * 3 + [0.95] * 4, 1)
    checks = [check(f"s{i}", NOW + i * DAY_S, model=REAL.id, score=value, score_n=3) for i, value in values]
    send(clinic, replace(home(2, now=later, check_every=0), checks=checks), now=later)
    assert "positive_score" in [flag.kind for flag in flags(clinic, later)]


def test_discarding_anothers_visit_leaves_a_standing_flag(clinic):
    score(clinic, 0, 0.9)
    (flag,) = score(clinic, 1, 0.1, 0.1, 0.1)
    send(clinic, replace(home(2, check_every=0), checks=[other := check("o", NOW, pseudonym="p2")]))
    with changing(clinic, "test") as register:
        discard_visit(register, other.visit)
    assert flag in flags(clinic, NOW + DAY_S)


def test_a_snoozed_flag_returns_on_its_day(clinic):
    send(clinic, home(3))
    (flag,) = flags(clinic)
    act(clinic, flag, "snooze", days=3)
    with clinic.connect() as connection:
        assert [len(queue(connection, today() + timedelta(days))) for days in (2, 3)] == [0, 1]


def test_a_flag_follows_a_corrected_assignment(clinic):
    assign(clinic, "home-1", "A", ago(9))
    score(clinic, 0, 0.9)
    assign(clinic, "home-1", "B", ago(9), "p1", yes=True)
    assert [flag.patient for flag in flags(clinic, everything=True)] == ["B"]


def test_nothing_is_worked_out_again_until_something_changes(clinic):
    send(clinic, home(3))
    assign(clinic, "home-1", "A", ago(9))
    assert [bool(refresh(clinic, NOW + seconds)) for seconds in (0, 60, DAY_S)] == [True, False, True]


def test_a_home_and_its_only_patient_share_their_trends(clinic, monkeypatch):
    send(clinic, whole := home(90))
    assign(clinic, "home-1", "A", ago(100), whole.checks[0].pseudonym)
    archive, request = Archive(clinic), Request(now=NOW)
    afresh, device = patient_findings(archive, "A", request).trends, home_findings(archive, "home-1", request)
    assert len({trend.pool.subject for trend in device.trends}) == 2
    monkeypatch.setattr("laughline.analysis.findings.follow_all", lambda *_: pytest.fail("worked out again"))
    assert repr(patient_findings(archive, "A", request, device).trends) == repr(afresh)


def test_a_diagnosed_patient_raises_no_screening_flag_and_a_lodger_still_does(clinic):
    assign(clinic, "home-1", "A", ago(9))
    change(clinic, enrol, "A", diagnosis="PD")
    assert score(clinic, 0, 0.9) == []
    assert not overview(home_findings(Archive(clinic), "home-1", Request(now=NOW))).flags
    lodger = check("other", NOW - 9, pseudonym="p2", model=REAL.id, score=0.9, score_n=3)
    send(clinic, replace(home(2, check_every=0), checks=[lodger]))
    assert [flag.patient for flag in flags(clinic) if flag.kind == "positive_score"] == [None]


def test_a_positive_check_with_an_untrusted_clock_is_flagged_by_its_arrival(clinic):
    assign(clinic, "home-1", "A", ago(9))
    undated = check("c", NOW - 5 * DAY_S, clock_trusted=False, model=REAL.id, score=0.9, score_n=3)
    send(clinic, replace(home(8, check_every=0), checks=[undated], models=[REAL]))
    change(clinic, link, "home-1", "p1", "A")
    send(clinic, home(2, now=NOW + DAY_S, check_every=0), now=NOW + DAY_S)
    (flag,) = [flag for flag in flags(clinic, NOW + DAY_S) if flag.kind == "positive_score"]
    assert (flag.patient, flag.onset) == ("A", str(ago(0)))


def test_a_new_baseline_ends_a_change_for_the_patient_and_their_home(clinic):
    send(clinic, whole := home(120, shifts={"laughs_per_hour": (50, 0.3)}))
    assign(clinic, "home-1", "A", ago(130), whole.checks[0].pseudonym)

    def statuses():
        refresh(clinic, NOW)
        with clinic.connect() as connection:
            return {line.status for line in kept_overviews(connection, ["home-1", "patient/A"]).values()}

    assert statuses() == {"changed"}
    change(clinic, record_treatment, "A", Treatment(ago(48), "medication", "", starts_baseline=True))
    assert statuses() == {"steady"}
