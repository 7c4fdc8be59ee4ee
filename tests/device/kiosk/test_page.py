"""What the page's script does: taps, keys, idleness, videos and speech."""

import re

import pytest
from playwright.sync_api import expect

from laughline.device.checks.take import COUNTDOWN_S
from laughline.device.checks.view import Recollection, View
from laughline.device.listener.status import Live
from tests.device.kiosk.touch import (
    centre,
    expect_heading,
    expect_screen,
    tap,
    tap_twice,
    touch,
    write_video,
)
from tests.support.checks import consent
from tests.support.commands import wait_for
from tests.support.environment import program

NOTE_SOUNDS = """
  Object.assign(window, {playing: new Set(), longest: 0});
  const {start, stop} = AudioBufferSourceNode.prototype;
  Object.assign(AudioBufferSourceNode.prototype, {
    start() { playing.add(this); longest = Math.max(longest, this.buffer.duration); start.call(this); },
    stop() { playing.delete(this); stop.call(this); },
  });
"""


def test_the_home_screen_follows_the_device(page, serve, listener):
    page.goto(serve())
    expect_heading(page, "Listening")
    listener.recollection, listener.live = Recollection(can_hear=False), Live(reason="microphone_dead")
    page.clock.fast_forward(2000)
    expect_heading(page, "Can’t hear")
    tap(page, "Language")
    tap(page, "Español")
    expect_heading(page, "No oye nada")


def test_a_burst_of_taps_mutes_once(page, serve, listener):
    page.goto(serve())
    x, y = centre(page, "Mute")
    touch(page, *((0.2 * n, [(x + 7 * n, y)]) for n in range(5)))
    expect_heading(page, "Muted. For how long?")
    tap_twice(page, "4 hours", then="home")
    expect(page.locator(".status")).to_contain_text(re.compile(r"muted until \d\d:\d\d"))
    assert [request["seconds"] for request in listener.asked("mute")] == [None, 4 * 3600]
    assert listener.asked("unmute") == []


def test_a_slow_second_tap_does_not_answer_the_next_question(page, serve, listener):
    page.goto(f"{serve(walk_up=True)}/who")
    tap(page, "7")
    tap_twice(page, "Next", then="code_confirm")
    tap_twice(page, "Yes, that’s mine", then="consent")
    tap_twice(page, "Yes, I agree", then="medication")
    assert listener.asked("check_start") == []


def test_a_trembling_finger_enters_each_digit_once(page, serve, listener):
    page.goto(f"{serve(walk_up=True)}/who")
    (x, y), five = centre(page, "2"), centre(page, "5")
    burst = [(0.25 * n, [(x + 5 * n, y)]) for n in range(5)]
    slide = (3, [five, (five[0] + 10, five[1] + 25), (five[0] + 20, five[1] + 45)])
    touch(page, *burst, (2, [(x, y)]), slide)
    expect(page.get_by_label("Your code")).to_have_value("225")


def test_a_keyboard_alone_gets_to_the_check_and_a_code_stays_text(page, serve, listener):
    code = """<img src=x>"{0}'"""
    page.goto(serve(walk_up=True))

    def press(tabs, then):
        for key in ["Tab"] * tabs + ["Enter"]:
            page.keyboard.press(key)
        expect_screen(page, then)
        expect(page.get_by_role("heading", level=1)).to_be_focused()

    press(2, "code")
    page.keyboard.type(code)
    press(0, "code_confirm")
    expect(page.locator(".code")).to_have_text(code)
    press(2, "consent")
    press(2, "medication")
    press(5, "room")
    assert listener.asked("check_start")[0]["medication"] == "takes_none"


def test_an_idle_screen_warns_then_goes_home_and_keeps_nothing_of_the_person(
    page, serve, listener, state_dir
):
    consent(state_dir, "Anastasia")
    page.goto(f"{serve(check_every_days=0)}/profile/?lang=es")
    history = page.evaluate("history.length")
    tap(page, "Anastasia")
    expect_screen(page, "profile")
    page.clock.fast_forward(95_000)
    tap(page, "Sigo aquí")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.clock.fast_forward(60_000)
    expect_screen(page, "profile")
    page.clock.fast_forward(61_000)
    expect_heading(page, "Listening")
    assert "Anastasia" not in page.content()
    assert page.evaluate("[history.length, localStorage.length, document.cookie]") == [history, 0, ""]


def test_idleness_stops_a_waiting_check_but_not_one_that_is_listening(page, serve, listener):
    listener.view = View(id="1", stage="laughing", posed=True, wanted=5)
    page.goto(f"{serve()}/check/1")
    page.clock.fast_forward(170_000)
    listener.view = View(id="1", stage="laugh_ready", waits=True)
    expect_screen(page, "laugh_ready")
    assert listener.asked("check_cancel") == []
    page.clock.fast_forward(121_000)
    expect_screen(page, "home")
    assert wait_for(lambda: listener.asked("check_cancel"))[0]["why"] == "left"


@pytest.mark.parametrize("headphones", [False, True])
def test_videos_are_silent_unless_headphones_are_fitted(page, serve, listener, tmp_path, headphones):
    folder = write_video(tmp_path / "videos/cat.webm").parent
    (folder / "broken.mp4").write_text("not a video")
    listener.view = View(id="1", stage="laugh_ready")
    page.goto(f"{serve(videos=str(folder), headphones=headphones)}/check/1")
    tap(page, "I’m ready")
    assert wait_for(lambda: listener.asked("check_act"))[0]["action"] == "watch"
    listener.view = View(id="1", stage="laughing", wanted=5)
    video = page.get_by_label("A funny video")
    wait_for(lambda: video.evaluate("(video) => video.currentTime > 0 && !video.paused"))
    expect(video).to_have_js_property("muted", not headphones)
    video.evaluate("(video) => video.muted = false")
    expect(video).to_have_js_property("muted", not headphones)


def test_if_no_video_plays_the_laughs_are_posed(page, serve, listener, tmp_path):
    (tmp_path / "broken.mp4").write_text("not a video")
    listener.view = View(id="1", stage="laughing", wanted=5)
    page.goto(f"{serve(videos=str(tmp_path))}/check/1")
    assert wait_for(lambda: listener.asked("check_act"))[0]["action"] == "pose"


def test_a_second_resident_is_added_by_touch(page, serve, listener, state_dir):
    consent(state_dir)
    page.goto(f"{serve()}/add")
    for key in ["E", "J–R", "S–Z", "V", "A–I", "A", "Next"]:
        tap(page, key)
    expect(page.locator(".whose")).to_have_text("Eva")
    expect_screen(page, "consent")


def test_a_name_that_is_in_use_stays_in_the_field_for_an_initial(page, serve, listener, state_dir):
    consent(state_dir, name := 'Ana "<b>')
    page.goto(f"{serve()}/add")
    page.get_by_label("Your name").fill(name)
    tap(page, "Next")
    expect_heading(page, "That name is in use. Add an initial.")
    page.keyboard.type(" M")
    expect(page.get_by_label("Your name")).to_have_value(f"{name} M")


def test_a_check_goes_on_after_the_server_restarts_and_the_icon_shows_meanwhile(page, serve, listener):
    page.goto(f"{serve()}/check/1")
    page.route("**/*", lambda route: route.abort())
    expect_screen(page, "offline")
    assert page.locator(".status use").evaluate("(icon) => icon.getBBox().width") > 10
    page.unroute("**/*")
    expect_screen(page, "room")


def test_the_screen_speaks_when_asked_to_but_never_while_the_microphone_measures(page, serve, listener):
    program("espeak-ng")
    page.add_init_script(NOTE_SOUNDS)
    said = []
    page.on(
        "request", lambda request: "/speech?" in request.url and said.append(request.post_data_json["text"])
    )
    page.goto(serve())
    tap(page, "Speak to me")
    page.wait_for_function("() => playing.size === 1")
    assert said[0].startswith("Listening. Counting laughs.")
    assert "The buttons are: Mute. Start a check." in said[0]

    listener.view = View(id="1", stage="vowel_ready", waits=True, wanted=3)
    page.goto(page.url + "check/1?speak=1")
    listener.view = View(id="1", stage="countdown", wanted=3)
    page.wait_for_function("() => longest > 0")
    assert page.evaluate("longest") < COUNTDOWN_S - 0.8
    for stage in ("take", "reading", "reading_paused", "laughing"):
        listener.view = View(id="1", stage=stage, posed=True, wanted=3)
        expect_screen(page, stage)
        assert page.evaluate("playing.size") == 0
    assert said[1:] == ["Breathe in, and say ah."]
