"""Verdicts that were once wrong."""

import re
from datetime import date, datetime, timedelta

import numpy as np
import pytest
from msgspec.structs import replace

from laughline.analysis.consultation import consultation
from laughline.analysis.findings import Findings, Request
from laughline.analysis.overview import overview
from laughline.data.consent import Consent
from laughline.data.period import DAY_S
from laughline.data.records import EventCount
from laughline.data.scores import Cutoff, CutoffScope
from laughline.data.snapshot import DeviceSnapshot
from laughline.data.sounds import SCORE
from laughline.data.treatments import Treatment
from laughline.data.wording import day_name
from laughline.reports.html.pages import patient_page
from laughline.reports.summary import summarise
from tests.support.homes import NOW, REAL, check, day, home, hour

TODAY = date(2026, 6, 15)


def found(snapshot, **request):
    return Findings(snapshot, Request(now=NOW, **request))


def flags(snapshot, **request):
    return {flag.kind: flag for flag in overview(found(snapshot, **request)).flags}


def checked(*checks, model=REAL):
    return replace(home(3, check_every=0), checks=list(checks), models=[model])


def scored(ago, score, **fields):
    return check(f"{ago}-{fields}", NOW - ago * DAY_S, model=REAL.id, score=score, score_n=3, **fields)


def test_one_day_of_listening_after_two_months_muted_is_not_enough_data():
    result = found(home(130, check_every=0, outages=((61, 2, "muted"),)))
    assert overview(result).status == "unknown"
    assert (
        "not enough data to judge change, since it listened on 3 of the last 28 days (muted for"
        in summarise(result).text()
    )


def test_three_months_with_no_laugh_need_attention():
    result = found(home(90, laughs_an_hour=0, check_every=0))
    assert overview(result).status == "attention"
    assert "No laugh was heard in 1,3" in summarise(result).attention[0]
    assert "no_laughs" not in flags(home(90, laughs_an_hour=0.2, check_every=0))


def test_a_dead_microphone_and_overdue_checks_each_have_a_flag():
    snapshot = home(60, outages=((62 / 24, 0, "microphone_dead"),))
    raised = flags(replace(snapshot, checks=[each for each in snapshot.checks if each.at < NOW - 20 * DAY_S]))
    assert raised["microphone_dead"].reason == "Microphone dead for 62 h of the last week, since 13 Jun 2026."
    assert raised["checks_overdue"].reason.startswith("No guided check for 24 days. The last of 6 was on")
    assert "checks_overdue" not in flags(snapshot)


def test_a_flag_stands_after_the_microphone_is_changed_until_the_new_series_has_a_verdict():
    def pitch_rose(new_microphone):
        return home(200, check_every=0, shifts={"pitch_hz": (140, 1.3)}, new_microphone=new_microphone)

    assert "laugh pitch rose from 2" in flags(pitch_rose(30))["change"].reason
    later = found(pitch_rose(91))
    assert overview(later).status == "steady"
    said = summarise(later).text()
    assert "no sustained change as of 14 Jun 2026" in said
    assert "flagged earlier, but not now: laugh pitch" in said
    assert "still stands" not in said


def vowels(values, *, every=7, until=0, **fields):
    """Return checks of one person, the last of them `until` days ago."""
    return [
        check(
            f"v{i}",
            NOW - (until + every * i) * DAY_S,
            measures={"hnr_db": value + 0.3 * (i * 7 % 5 - 2)},
            **fields,
        )
        for i, value in enumerate(reversed(values))
    ]


def test_a_change_gives_both_dates_and_is_set_against_the_minimal_detectable_change():
    flag = flags(checked(*vowels([20] * 20 + [12] * 6)))["change"]
    assert flag.onset == date(2026, 5, 11)
    assert "It began about 11 May 2026, and was flagged on 25 May 2026." in flag.reason
    assert "more than the 5.41 dB by which two takes may differ" in flag.reason
    assert "less than the 5.41 dB" in flags(checked(*vowels([20] * 20 + [16] * 6)))["change"].reason


def test_a_further_fall_is_a_flag_of_its_own_and_the_first_keeps_its_key():
    snapshot = checked(*vowels([20] * 20 + [15] * 10 + [10] * 4))
    (first,) = [
        flag for flag in overview(found(snapshot, last=TODAY - timedelta(35))).flags if flag.is_clinical
    ]
    same, further = overview(found(snapshot)).flags
    assert (same.series, same.onset) == (first.series, first.onset)
    assert further.series != first.series
    assert further.onset == TODAY - timedelta(21)


def test_no_change_says_what_it_could_have_seen_and_is_not_said_of_far_out_values():
    steady, unusual = (found(checked(*vowels([20] * 20 + [last]))) for last in (20, 12))
    assert overview(steady).status == "steady"
    assert re.search(r"a shift of about \d\.\d SDs for four weeks would have shown", summarise(steady).text())
    assert (overview(unusual).status, overview(unusual).flags) == ("unusual", [])
    assert "no sustained change" not in summarise(unusual).text()
    assert "Nothing needs attention" not in summarise(unusual).text()
    assert "No change" not in patient_page(unusual)


@pytest.mark.parametrize(("days", "how"), [(16, {"is_monitored": False}), (17, {"by_file": True})])
def test_a_home_that_is_not_heard_says_since_when(days, how):
    result = Findings(home(120, silent_days=days), Request(now=NOW), **how)
    line, words = overview(result), f"Not heard since {day_name(TODAY - timedelta(days))}."
    assert line.status == "unheard"
    assert words in line.notes
    assert words in summarise(result).attention
    assert "no sustained change" not in summarise(result).text()


@pytest.mark.parametrize("wrong_time", [86_400, NOW + 400 * DAY_S])
def test_a_positive_check_with_an_untrusted_clock_is_flagged_by_its_arrival(wrong_time):
    negative = [scored(ago, 0.4) for ago in (7, 14, 21)]
    positive = replace(scored(0, 0.95), at=int(wrong_time), clock_trusted=False)
    flag = flags(checked(*negative, positive), arrivals={positive.id: NOW - DAY_S})["positive_score"]
    assert flag.onset == TODAY - timedelta(1)
    assert "when it arrived" in flag.reason


@pytest.mark.parametrize(
    ("every", "waited", "is_overdue"), [(30, 19, False), (30, 38, True), (7, 15, True), (0, 300, False)]
)
def test_checks_are_overdue_by_the_homes_own_schedule(every, waited, is_overdue):
    snapshot = checked(*vowels([20] * 3, until=waited))
    snapshot = replace(snapshot, heartbeat=replace(snapshot.heartbeat, check_every_days=every))
    assert ("checks_overdue" in flags(snapshot)) == is_overdue


def test_no_check_is_expected_of_someone_who_has_stopped_them():
    snapshot = checked(*vowels([20] * 3, until=30))
    agreed = Consent(pseudonym="p1", purpose="checks", at=NOW - 99 * DAY_S, wording=1)
    assert "checks_overdue" in flags(replace(snapshot, consents=[agreed]))
    stopped = replace(agreed, ended_at=NOW - 29 * DAY_S)
    assert "checks_overdue" not in flags(replace(snapshot, consents=[stopped]))


@pytest.mark.parametrize("effect", [0, 2])
def test_a_step_neither_makes_nor_hides_the_effect_of_a_dose(effect):
    doses = ["over_6h", "over_6h", "1_to_3h"] * 8 + ["1_to_3h", "1_to_3h", "over_6h"] * 4
    values = [
        20 - (10 if i >= 24 else 0) + (effect if dose == "1_to_3h" else 0) for i, dose in enumerate(doses)
    ]
    checks = [replace(each, medication=dose) for each, dose in zip(vowels(values), doses[::-1], strict=True)]
    lines = [line for sound in consultation(found(checked(*checks))) for line in sound.lines]
    (line,) = [line for line in lines if line.trend.measure == "hnr_db"]
    assert (line.state, line.dose_effect) == ("changed", pytest.approx(effect, abs=0.4))


def test_a_new_television_habit_raises_no_flag():
    quiet, since = home(150, check_every=0), NOW - 60 * DAY_S
    evenings = [row for row in quiet.hours if row.hour > since and row.reason == "listening"][::5]
    heard = [replace(row, laughs=row.laughs + 9) if row in evenings else row for row in quiet.hours]
    longer = [
        replace(row, mean=row.mean * 1.5) if row.day > TODAY - timedelta(59) else row for row in quiet.days
    ]
    fooled = replace(quiet, hours=heard, days=longer)
    assert "change" in flags(fooled)
    played = [
        EventCount(row.hour, "broadcast", "", row.microphone, row.detector, 0, 1500) for row in evenings
    ]
    result = found(replace(fooled, events=played))
    assert overview(result).status == "steady"
    assert result.covered.laugh_rate == pytest.approx(found(quiet).covered.laugh_rate, rel=0.05)
    assert "The rate leaves out those hours" in summarise(result).text()


def test_monthly_checks_can_be_judged():
    snapshot = checked(*vowels([20] * 12, every=30, until=20))
    monthly = replace(snapshot, heartbeat=replace(snapshot.heartbeat, check_every_days=30))
    assert overview(found(monthly)).status == "steady"


def test_a_diagnosed_patient_has_no_screening_flag_and_a_trusted_score_is_followed():
    checks = [scored(7 * i, (0.9 if i < 5 else 0.6) + 0.01 * (i % 3)) for i in range(25)]
    assert set(flags(checked(*checks))) == {"positive_score"}
    (flag,) = flags(checked(*checks), diagnosed={"p1"}).values()
    assert "screening score rose from 0.61 to 0.91" in flag.reason
    assert "Screening score" in patient_page(found(checked(*checks), diagnosed={"p1"}))
    assert flags(checked(*checks, model=replace(REAL, standing="unvalidated")), diagnosed={"p1"}) == {}


def test_a_clinician_can_start_a_new_baseline():
    snapshot, then = checked(*vowels([20] * 20 + [15] * 14)), TODAY - timedelta(7 * 13)
    assert "change" in flags(snapshot, treatments=[Treatment(then, "dbs")])
    restarted = found(snapshot, treatments=[Treatment(then, "dbs", starts_baseline=True)])
    assert overview(restarted).status == "steady"
    means = [trend.track.baseline.mean for trend in restarted.trends if trend.measure == "hnr_db"]
    assert means == pytest.approx([20, 15], abs=0.2)
    just_now = found(snapshot, treatments=[Treatment(TODAY - timedelta(3), "dbs", starts_baseline=True)])
    assert overview(just_now).status == "unknown"


def test_a_home_is_judged_as_of_the_last_day_and_never_past_today():
    silent = home(60, check_every=0, silent_days=20)
    assert "for 10 days" in flags(silent, last=TODAY - timedelta(10))["silent"].reason
    assert flags(silent, last=TODAY - timedelta(25)) == {}
    back_again = home(60, check_every=0, outages=((30, 10, "not_running"),))
    assert "silent" in flags(back_again, last=TODAY - timedelta(15))
    assert summarise(found(silent, last=TODAY + timedelta(90))) == summarise(found(silent))


def test_recent_positive_checks_are_not_hidden_by_a_long_past():
    past = [scored(ago, 0.1) for ago in range(4, 40)]
    flag = flags(checked(*past, *(scored(ago, 0.8) for ago in (3, 2, 1))))["positive_score"]
    assert (flag.subject, flag.onset) == ("p1", TODAY - timedelta(2))
    assert "0.80 from 3 checks of 9 takes" in flag.reason
    assert "positive_score" not in flags(
        checked(*(scored(ago, 0.9) for ago in range(4, 40)), *(scored(ago, 0.1) for ago in (3, 2, 1)))
    )


def test_only_a_trusted_model_flags_and_only_where_its_cut_off_was_set():
    reading = scored(1, 0.9, kind="reading", language="en", text="market")
    for change, is_flagged in [
        ({}, True),
        ({"standing": "unvalidated"}, False),
        ({"labels": "simulated"}, False),
        ({"cutoff_scope": [Cutoff(CutoffScope("it", "reading", "market"), 0.5)]}, False),
        ({"cutoff_scope": [Cutoff(CutoffScope("en", "reading"), 0.5)]}, False),
        ({"cutoff_scope": [Cutoff(CutoffScope("en", "reading", "ramarro"), 0.5)]}, False),
        ({"cutoff_scope": [Cutoff(CutoffScope("en", "reading", "market"), 0.5)]}, True),
    ]:
        assert ("positive_score" in flags(checked(reading, model=replace(REAL, **change)))) == is_flagged


def test_checks_before_and_after_a_dose_are_compared_and_never_pooled():
    before = [
        scored(ago, 0.8, medication="over_6h", measures={"hnr_db": 12 + ago % 3}) for ago in range(1, 90, 2)
    ]
    after = [
        scored(ago, 0.1, medication="1_to_3h", measures={"hnr_db": 20 + ago % 3}) for ago in range(2, 40, 2)
    ]
    result = found(checked(*before, *after))
    assert {pool.dose: round(scores.mean, 2) for pool, scores in result.scores.items()} == {
        "before": 0.8,
        "after": 0.1,
    }
    assert [(flag.kind, flag.reason[:29]) for flag in overview(result).flags] == [
        ("positive_score", "Sustained vowel before a dose")
    ]
    table = patient_page(result).split("<caption>Means by time")[1].split("</table>")[0]
    assert ">13.0<" in table
    assert ">21.1<" in table


def test_a_walk_up_kiosk_lists_whom_to_call_back():
    visitors = [scored(i % 30, 0.9 if i <= 100 else 0.1, pseudonym=f"visitor-{i}") for i in range(200)]
    kiosk = DeviceSnapshot(
        heartbeat=replace(home(1).heartbeat, reason="ambient_off"),
        hours=[hour(NOW - 3600 * ago, reason="ambient_off") for ago in range(1, 31 * 24)],
        checks=visitors,
        models=[REAL],
    )
    page = patient_page(found(kiosk))
    assert "101 people are flagged, and should be called back." in page
    assert page.split("<caption>People to call back")[1].split("</table>")[0].count("Person visitor-") == 101
    assert "visitor-101" not in page


@pytest.mark.parametrize("watches_lately", [True, False])
def test_a_television_in_the_liveliest_hours_moves_no_rate_when_the_habit_begins_or_ends(watches_lately):
    usual, rng = home(150, check_every=0), np.random.default_rng(0)

    def is_evening(row):
        return 18 <= datetime.fromtimestamp(row.hour, usual.zone).hour < 22

    listening = [row for row in usual.hours if row.reason == "listening"]
    hours = [replace(row, laughs=int(rng.poisson(4 if is_evening(row) else 0.8))) for row in listening]
    watched = [row for row in hours if is_evening(row) and (row.hour > NOW - 60 * DAY_S) == watches_lately]
    played = [EventCount(row.hour, "broadcast", "", row.microphone, row.detector, 0, 1500) for row in watched]
    assert "change" not in flags(replace(usual, hours=hours, events=played))
    fewer = [
        replace(row, laughs=0) if row.hour > NOW - 60 * DAY_S and row.hour % 7200 else row for row in hours
    ]
    assert "laugh rate fell" in flags(replace(usual, hours=fewer, events=played))["change"].reason


def test_everyday_scores_that_follow_the_seat_are_not_followed_for_change():
    usual = home(100, check_every=0)
    scores = [
        day(
            TODAY - timedelta(ago),
            SCORE.name,
            [(0.55 if ago > 40 else 0.8) + ago % 3 / 50] * 8,
            subject="p1",
            model=REAL.id,
        )
        for ago in range(1, 100)
    ]
    moved = replace(usual, days=usual.days + scores, models=[REAL])
    assert "screening score rose" in flags(moved, diagnosed={"p1"})["change"].reason
    anywhere = replace(REAL, evaluation=REAL.evaluation | {"scores_across_rooms": True})
    assert "change" not in flags(replace(moved, models=[anywhere]), diagnosed={"p1"})
