"""A voice print from guided checks, with real readers."""

import pytest

from laughline.device.store import voices
from laughline.device.store.visits import discard_visit
from laughline.host.settings import KioskSettings
from tests.support.checks import Visit, real_laughs, real_reading
from tests.support.rig import Rig

MAN, WOMAN = "03d574", "21e086"


@pytest.fixture
def rig(tmp_path):
    return Rig(tmp_path, kiosk=KioskSettings(tasks=("reading", "laughs")))


def after_reading(rig, reading):
    visit = Visit(rig)
    visit.wait(3.5)
    visit.read(reading)
    return visit


def the_print(rig):
    [(_, stored)] = voices.enrolled(rig.settings.state_path)
    return stored


def test_checks_make_a_print_refresh_it_and_notice_another_voice(rig, tmp_path, shared):
    reading = real_reading(shared, MAN, 48)
    voices.agree(tmp_path, "Ana", everyday_speech=False, now=0)
    view = after_reading(rig, reading[:384_000]).laugh(real_laughs(shared))
    first = the_print(rig)
    assert (view.voice_print, bool(first.speech), bool(first.laugh)) == ("learnt", True, True)

    assert after_reading(rig, reading[384_000:]).act("end_laughs").voice_print is None
    second = the_print(rig)
    assert (second.speech != first.speech, second.refreshed > first.refreshed) == (True, True)

    assert after_reading(rig, real_reading(shared, WOMAN)).act("end_laughs").voice_print == "mismatched"
    assert (the_print(rig).speech, the_print(rig).mismatched) == (second.speech, True)


def test_no_print_comes_of_a_check_without_consent_or_of_one_that_is_discarded(rig, tmp_path, shared):
    reading = real_reading(shared, seconds=18)
    assert after_reading(rig, reading).act("end_laughs").saved == ["reading"]
    assert voices.enrolled(tmp_path) == []
    voices.agree(tmp_path, "Ana", everyday_speech=False, now=0)
    rig.ask("check_cancel", id=after_reading(rig, reading).id, why="discarded")
    assert not the_print(rig).speech


def test_laughs_alone_leave_a_print_waiting_for_a_reading(rig, tmp_path, shared):
    voices.agree(tmp_path, "Ana", everyday_speech=False, now=0)
    visit = Visit(rig)
    visit.wait(3.5)
    visit.act("skip_reading")
    assert visit.laugh(real_laughs(shared)[:128_000]).voice_print == "waiting"


def test_a_print_goes_with_the_check_that_made_it_whoever_discards_that(rig, tmp_path, shared):
    voices.agree(tmp_path, "Ana", everyday_speech=True, now=0)
    first, second, third = (
        after_reading(rig, real_reading(shared, who, 22)).act("end_laughs").id for who in (MAN, MAN, WOMAN)
    )
    made = the_print(rig)
    discard_visit(tmp_path, second)
    assert (the_print(rig), made.mismatched) == (made, True)
    discard_visit(tmp_path, third)
    assert (the_print(rig).speech, the_print(rig).mismatched) == (made.speech, False)
    discard_visit(tmp_path, first)
    assert (the_print(rig).speech, the_print(rig).everyday_speech) == ("", True)
    assert not any(made.speech.encode() in path.read_bytes() for path in tmp_path.glob("laughline.db*"))
