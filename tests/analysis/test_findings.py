from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from laughline.analysis.findings import Findings, Request
from laughline.data.errors import InputError
from laughline.data.records import Replay
from laughline.data.scores import NO_LAUGH_MODEL
from laughline.data.snapshot import DeviceSnapshot
from laughline.reports.html.pages import patient_page
from laughline.reports.summary import summarise
from tests.support.homes import NOW, REAL, STAND_IN, abstention, check, day, home, hour

BEAT = replace(home(1).heartbeat, time_zone="UTC", first_heard=None, simulated=False)
SCORE = "screening_score"


def found(snapshot=None, *, first=None, last=None, zone="UTC", **rows):
    snapshot = snapshot or DeviceSnapshot(heartbeat=replace(BEAT, time_zone=zone), **rows)
    return Findings(snapshot, Request(now=NOW, first=first, last=last))


def text(*arguments, **options):
    return summarise(found(*arguments, **options)).text()


def test_nothing_changed_reads_differently_from_nothing_heard():
    steady = text(home(80, check_every=0))
    deaf = text(home(80, check_every=0, outages=((35, 0, "microphone_dead"),)))
    assert "no sustained change" in steady
    assert "Nothing needs attention" in steady
    assert "no sustained change" not in deaf
    assert "not enough data to judge change" in deaf
    assert "Under an hour of listening in the last 3 days (last state: microphone dead)" in deaf


def test_a_change_says_what_moved_and_not_why():
    said = text(home(110, shifts={"burst_rate_hz": (40, 0.8)}))
    assert "burst rate fell from 4." in said
    assert "It does not say why" in said


def test_a_short_period_is_still_judged_against_the_first_weeks():
    assert "burst rate fell" in text(home(110, shifts={"burst_rate_hz": (40, 0.8)}), first=date(2026, 6, 10))
    assert "burst rate" not in text(home(110, shifts={"burst_rate_hz": (40, 0.8)}), last=date(2026, 5, 1))


def test_too_little_listening_gives_no_rate():
    said = text(hours=[hour(NOW - 3600, 600.0)])
    assert "not enough data for a rate" in said
    assert "0.00" not in said


def test_muted_time_is_not_in_the_rate():
    assert "3.00 an hour" in text(hours=[hour(NOW - 7200, laughs=3), hour(NOW - 3600, reason="muted")])


@pytest.mark.parametrize(
    ("zone", "when", "hours"),
    [
        ("Europe/Madrid", date(2026, 3, 29), 23),
        ("Europe/Madrid", date(2025, 10, 26), 25),
        ("America/Santiago", date(2025, 9, 7), 23),
        ("Asia/Kolkata", date(2026, 3, 29), 24),
    ],
)
def test_every_second_of_a_local_day_is_accounted_for(zone, when, hours):
    noon = datetime(when.year, when.month, when.day, 12, tzinfo=ZoneInfo(zone)).timestamp()
    rows = [hour(noon - 5 * 86_400), hour(noon, 1000.0, 2)]
    covered = found(hours=rows, zone=zone, first=when, last=when).covered
    assert dict(covered.seconds) == {"listening": 1000, "not_running": hours * 3600 - 1000}
    assert covered.laughs == 2


@given(st.sampled_from(["Asia/Kathmandu", "Australia/Lord_Howe", "America/St_Johns"]), st.integers(1, 12))
def test_two_periods_that_meet_share_no_hour_and_lose_none(zone, cut):
    rows = [
        hour(datetime(2026, 3, 30, tzinfo=ZoneInfo("UTC")).timestamp() + i * 3600, laughs=1)
        for i in range(400)
    ]
    before = found(hours=rows, zone=zone, last=date(2026, 4, cut)).covered
    after = found(hours=rows, zone=zone, first=date(2026, 4, cut + 1)).covered
    assert (before.laughs + after.laughs, before.listening + after.listening) == (400, 400 * 3600)


def test_time_since_the_last_heartbeat_is_unknown_rather_than_not_running():
    result = found(home(20, silent_days=9))
    assert result.covered.seconds["no_word"] == 9 * 86_400
    assert "not_running" not in result.covered.seconds
    assert "No word from the device for 9 days" in summarise(result).attention[0]


def test_a_wrong_clock_is_marked_and_does_not_stretch_the_page():
    result = found(hours=[hour(3600, trusted=False), hour(NOW - 3600, trusted=False), hour(NOW - 86_400)])
    assert result.period.length <= 2
    assert "not synchronised for 1 hour" in summarise(result).text()
    assert "put 1 hour outside" in summarise(result).text()
    assert 'class="untrusted rim"' in patient_page(result)


def test_a_period_past_the_limit_is_refused():
    with pytest.raises(InputError, match="at most 3,660 days"):
        found(first=date(1990, 1, 1))


def test_a_first_day_after_the_last_is_refused():
    with pytest.raises(InputError, match="the first day, 2026-06-02, is after the last, 2026-06-01"):
        found(first=date(2026, 6, 2), last=date(2026, 6, 1))


def test_scores_are_not_pooled_across_models_microphones_or_sources():
    days = [
        day("2026-06-01", SCORE, [0.1] * 5, model=REAL.id),
        day("2026-06-02", SCORE, [0.3] * 5, model=REAL.id),
        day("2026-06-03", SCORE, [0.6] * 5, model=REAL.id, microphone="other"),
        day("2026-06-04", SCORE, [0.7] * 5, model=STAND_IN.id),
        day("2026-06-04", SCORE, [0.9] * 5, model=REAL.id, source="replay"),
    ]
    result = found(days=days, models=[REAL, STAND_IN], first=date(2026, 6, 1))
    assert [round(scores.mean, 2) for scores in result.scores.values()] == [0.2, 0.6, 0.7, 0.9]
    page = patient_page(result)
    for words in ("new microphone", "stand-in labels", "10 laughs on 2 days", "about 5 in 100 positives"):
        assert words in page


def test_checks_pool_only_within_a_person_and_a_kind():
    scored = {"model": REAL.id, "score_n": 5, "score_sd": 0.1}
    checks = [
        check("a", NOW - 9, kind="posed_laugh", score=0.2, **scored),
        check("b", NOW - 9, kind="spontaneous_laugh", score=0.4, **scored),
        check("c", NOW - 8, pseudonym=None, score=0.6, **scored),
        check("d", NOW - 7, pseudonym=None, score=0.8, **scored),
    ]
    pools = list(found(checks=checks, models=[REAL]).scores.values())
    assert [scores.mean for scores in pools] == [0.2, 0.4, 0.6, 0.8]
    assert pools[0].interval == pytest.approx((0.2 - 0.1242, 0.2 + 0.1242), abs=1e-4)


def test_abstentions_alone_give_no_score():
    rows = [abstention("2026-06-15", "noisy", 7)]
    assert "7: the laugh was too faint" in patient_page(found(abstentions=rows, models=[REAL]))


def test_a_change_of_microphone_is_one_visible_break():
    rows = [hour(NOW - 86_400, microphone="z"), hour(NOW - 3600, microphone="a")]
    rows += [hour(NOW - 7200, 1800.0, microphone=name) for name in "az"]
    result = found(hours=rows)
    assert result.breaks == [(date(2026, 6, 15), "microphone", "a")]
    assert "new microphone</text>" in patient_page(result)


def test_replayed_files_are_charted_and_kept_out_of_the_room():
    result = found(replays=[Replay(date(2026, 6, 15), "det", 2, 90.0, 7)])
    page = patient_page(result)
    assert "7 laughs in 2 files" in page
    assert 'class="bar"' in page
    assert result.covered.laughs == 0
    assert NO_LAUGH_MODEL in summarise(result).text()


def test_medication_timing_needs_three_checks_for_a_mean():
    doses = {"under_1h": [100, 110, 120], "over_6h": [777]}
    checks = [
        check(str(f0), NOW - f0 * 3600, medication=dose, measures={"f0_hz": f0})
        for dose, pitches in doses.items()
        for f0 in pitches
    ]
    table = patient_page(found(checks=checks)).split("<caption>Means by time")[1].split("</table>")[0]
    assert ">110<" in table
    assert "777" not in table
    assert "not enough data" in table


def test_a_guided_score_takes_five_scored_laughs():
    def laughs(key, n):
        return check(key, NOW - n, kind="posed_laugh", model=REAL.id, score=0.87, score_n=n, score_sd=0.01)

    few = found(checks=[laughs("a", 1), laughs("b", 3)], models=[REAL])
    assert "0.87" not in patient_page(few)
    assert "2 checks of 4 laughs" in patient_page(few)
    assert "is positive" not in summarise(few).text()
    (scores,) = found(checks=[laughs("a", 2), laughs("b", 3)], models=[REAL]).scores.values()
    assert (scores.mean, scores.points) == (0.87, [])
    said = text(checks=[laughs("a", 5)], models=[REAL])
    assert "(0.87 from 1 check of 5 laughs, 95% interval 0.86 to 0.88): the latest screening scores" in said


def test_laughs_in_an_hour_that_was_heard_twice_are_counted_and_give_no_rate():
    rows = [hour(NOW - 3600, reason="muted", trusted=False), hour(NOW - 3600, 0.0, 3, trusted=False)]
    said = text(hours=rows)
    assert "heard 3 laughs in the room: not enough data for a rate" in said
    assert "daily rates may be wrong" in said
    assert "3 laughs, clock not synchronised</title>" in patient_page(found(hours=rows))
