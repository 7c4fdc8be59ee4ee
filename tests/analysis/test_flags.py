"""Verdicts that were once wrong."""

from datetime import date, timedelta

from msgspec.structs import replace

from laughline.analysis.findings import Findings, Request
from laughline.analysis.overview import overview
from laughline.data.period import DAY_S
from laughline.data.scores import Cutoff, CutoffScope
from laughline.data.snapshot import DeviceSnapshot
from laughline.reports.html.pages import patient_page
from laughline.reports.summary import summarise
from tests.support.homes import NOW, REAL, check, home, hour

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


def test_a_flag_stands_after_the_microphone_is_changed():
    flag = flags(home(160, check_every=0, shifts={"pitch_hz": (100, 1.3)}, new_microphone=60))["change"]
    assert "laugh pitch rose from 2" in flag.reason
    assert "21 days up to 16 Apr 2026 with the first 28" in flag.reason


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
    reading = scored(1, 0.9, kind="reading", language="en")
    for change, is_flagged in [
        ({}, True),
        ({"standing": "unvalidated"}, False),
        ({"labels": "simulated"}, False),
        ({"cutoff_scope": [Cutoff(CutoffScope("it", "reading"), 0.5)]}, False),
        ({"cutoff_scope": [Cutoff(CutoffScope("en", "reading"), 0.5)]}, True),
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
