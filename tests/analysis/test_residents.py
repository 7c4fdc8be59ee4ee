from datetime import date, timedelta

import pytest
from msgspec.structs import replace

from laughline.analysis.findings import Findings, Request
from laughline.analysis.flags import find_flags
from laughline.data.period import DAY_S
from laughline.data.records import DailyStats, EventCount
from laughline.models.registry import find_model
from laughline.reports.html.pages import patient_page
from laughline.reports.summary import summarise
from tests.support.homes import NOW, home

VOICE = find_model("voice").evidence.essentials()
TODAY = date(2026, 6, 15)


def with_resident(days=70, *, matched=lambda ago: 1, spread=lambda ago: 3, failed_days=0):
    """A resident who laughs `matched` times, and talks for as many minutes, in each hour of listening."""
    snapshot, setup = home(days, check_every=0), {"microphone": "mic", "detector": f"det+{VOICE.id}"}
    events = []
    for row in (row for row in snapshot.hours if row.reason == "listening"):
        ago = (NOW - row.hour) / DAY_S
        kinds = [("laugh", matched(ago), row.seconds), ("speech", 8 * matched(ago), 60 * matched(ago))]
        kinds += [("voice_mismatch", 0, row.seconds)] * (ago < failed_days)
        events += [EventCount(row.hour, kind, "p1", n=n, seconds=s, **setup) for kind, n, s in kinds]
    talk = [
        DailyStats(
            kind="speech", subject="p1", source="microphone", day=TODAY - timedelta(ago), **setup,
            measure="f0_sd_semitones", n=20, mean=spread(ago) + 0.1 * (ago * 7 % 5), squares=4, histogram=(),
        )
        for ago in range(1, days)
    ]  # fmt: skip
    snapshot = replace(snapshot, events=events, days=snapshot.days + talk, models=[VOICE])
    return Findings(snapshot, Request(now=NOW, names={"p1": "Ana"}))


def own_flags(found):
    return [flag for flag in find_flags(found) if flag.subject == "p1"]


def test_the_report_shows_the_resident_apart_with_both_error_rates():
    found = with_resident()
    page, figures = patient_page(found), find_model("voice").card.evaluation
    assert own_flags(found) == []
    assert "(1.00 an hour) and spoke for 15 min a day" in summarise(found).text()
    for text in (
        "Laughs in the room",
        "Ana, everyday laughs",
        "Ana, everyday speech",
        "Minutes spoken a day",
    ):
        assert text in page
    for kind in ("speech", "laugh"):
        assert f"kept {figures[f'{kind}_kept']:.0%}" in page
        assert f"took {figures[f'{kind}_mistaken']:.1%}" in page


def test_a_flatter_voice_is_flagged_as_theirs():
    [flag] = own_flags(with_resident(spread=lambda ago: 2.4 if ago < 21 else 3))
    assert flag.kind == "change"
    assert flag.reason.startswith("Everyday speech: pitch spread (SD) fell")


@pytest.mark.parametrize(
    ("story", "days_ago"), [({"failed_days": 3}, 3), ({"matched": lambda ago: int(ago > 20)}, 19)]
)
def test_a_print_that_stopped_matching_is_flagged(story, days_ago):
    [flag] = [flag for flag in own_flags(with_resident(**story)) if flag.kind == "voice_mismatch"]
    assert flag.onset == TODAY - timedelta(days_ago)


def test_a_week_away_is_no_mismatch():
    found = with_resident(matched=lambda ago: int(ago > 8))
    assert "voice_mismatch" not in [flag.kind for flag in own_flags(found)]


def test_enrolment_starts_a_new_series_for_the_room_and_says_so():
    snapshot = home(20, check_every=0)
    hours = [
        replace(row, detector=row.detector + "+voice-1+0a" * (row.hour > NOW - 5 * DAY_S))
        for row in snapshot.hours
    ]
    found = Findings(replace(snapshot, hours=hours), Request(now=NOW))
    assert len(found.rates) == 2
    assert "The set of voice prints changed on 10 Jun 2026" in summarise(found).text()


@pytest.mark.parametrize(("silent_days", "is_flagged"), [(40, True), (8, False)])
def test_a_resident_who_still_laughs_but_has_stopped_speaking_is_flagged(silent_days, is_flagged):
    snapshot = with_resident(100).history
    events = [
        replace(row, n=0, seconds=0) if row.kind == "speech" and row.hour > NOW - silent_days * DAY_S else row
        for row in snapshot.events
    ]
    days = [row for row in snapshot.days if row.kind != "speech" or row.day < TODAY - timedelta(silent_days)]
    found = Findings(replace(snapshot, events=events, days=days), Request(now=NOW))
    onsets = [flag.onset for flag in own_flags(found) if flag.kind == "no_speech"]
    assert onsets == ([TODAY - timedelta(silent_days - 1)] if is_flagged else [])
