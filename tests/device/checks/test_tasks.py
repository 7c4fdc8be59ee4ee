"""Each guided task, on the simulated listener with real voices."""

import numpy as np
import pytest

from laughline.data.errors import InputError
from laughline.data.sounds import TASKS
from laughline.data.visits import TaskResult
from laughline.device.checks.take import COUNTDOWN_S, TAKE_S
from laughline.device.checks.tasks.reading import READING_S
from laughline.device.checks.tasks.vowel import TAKES
from laughline.host.settings import KioskSettings, load_settings
from laughline.screening.screener import find_screener
from laughline.screening.speech import observe
from tests.support.checks import Visit, at_peak, real_cough, real_laughs, real_reading, real_vowels
from tests.support.rig import ROOM_TONE, Rig
from tests.support.sounds import noise
from tests.support.speech import speech, tune

SECOND = np.zeros(16_000, np.float32)


@pytest.fixture(scope="module")
def laughs(shared):
    return real_laughs(shared)[:128_000]


def begin(state_dir, *tasks, **kiosk):
    visit = Visit(Rig(state_dir, kiosk=KioskSettings(tasks=tasks, **kiosk)))
    visit.wait(3.5)
    return visit


@pytest.mark.parametrize("name", sorted({task.guide for task in TASKS.values()} - {""}))
def test_every_task_in_the_registry_can_open_a_check(tmp_path, name):
    view = begin(tmp_path, name).view
    assert (view.stage.endswith("_ready"), view.waits) == (True, True)


@pytest.mark.parametrize("tasks", ['["singing"]', '["vowel", "vowel"]', "[]"])
def test_a_wrong_list_of_tasks_is_refused(tmp_path, tasks):
    (tmp_path / "laughline.toml").write_text(f"[kiosk]\ntasks = {tasks}")
    with pytest.raises(InputError, match="tasks"):
        load_settings(tmp_path / "laughline.toml")


def test_the_default_check_leaves_time_for_its_questions_within_four_minutes():
    assert 3 + TAKES * (COUNTDOWN_S + TAKE_S) + READING_S + KioskSettings().laugh_seconds < 200


def test_a_vowel_is_taken_after_a_breath_a_cough_or_a_word_and_a_pause(tmp_path, shared):
    visit = begin(tmp_path, "vowel")
    preludes = noise(1.2, -45), real_cough(shared), at_peak(real_reading(shared)[80_000:96_000])
    for prelude, vowel in zip(preludes, real_vowels(shared), strict=True):
        assert visit.take(np.concatenate([prelude, SECOND, vowel])).retry is None
    [result] = visit.rig.stored(TaskResult)
    assert (result.n, result.measures["phonation_s"] > 4) == (3, True)


def test_a_soft_vowel_gets_advice_and_loses_the_measures_that_the_room_would_spoil(tmp_path, shared):
    visit = begin(tmp_path, "vowel")
    view = visit.take(at_peak(real_vowels(shared)[0], 0.012))
    assert (view.count, view.was_soft) == (1, True)
    visit.act("end_vowels")
    [result] = visit.rig.stored(TaskResult)
    assert ("f0_hz" in result.measures, "hnr_db" in result.measures) == (True, False)


def test_a_reading_that_nobody_finishes_ends_by_itself_and_is_measured_as_a_file_is(tmp_path, shared):
    visit, reading = begin(tmp_path, "reading"), real_reading(shared)
    visit.act("read")
    assert visit.play(reading).stage == "reading"
    assert visit.wait(35).saved == ["reading"]
    [result], alone = visit.rig.stored(TaskResult), observe([reading], find_screener("speech", None))
    for name in ("f0_hz", "f0_sd_semitones", "speech_rate_hz"):
        assert result.measures[name] == pytest.approx(alone.measures[name], rel=0.03)
    assert (result.language, result.score) == ("en", pytest.approx(alone.score.value, abs=0.03))


def test_a_slow_start_and_a_long_pause_do_not_end_a_reading(tmp_path):
    visit = begin(tmp_path, "reading")
    visit.act("read")
    assert visit.play(np.concatenate([*[SECOND] * 9, speech(6), *[SECOND] * 8, speech(6)])).stage == "reading"


def test_a_reader_who_pauses_is_asked_and_may_read_on_without_a_touch(tmp_path):
    visit = begin(tmp_path, "reading")
    visit.act("read")
    visit.play(speech(18))
    assert (visit.wait(5).stage, visit.wait(15).stage) == ("reading_paused", "reading_paused")
    assert visit.play(speech(6)).stage == "reading"
    assert (visit.wait(5).stage, visit.act("end_reading").saved) == ("reading_paused", ["reading"])


def test_a_slow_reader_is_asked_and_is_not_cut_off(tmp_path):
    visit = begin(tmp_path, "reading")
    visit.act("read")
    assert visit.play(np.tile(speech(10), 8)).stage == "reading_paused"
    assert visit.act("end_reading").saved == ["reading"]


def test_a_reading_of_under_half_of_the_story_is_too_short(tmp_path):
    assert observe([speech(11)], find_screener("speech", None)).problem is None
    assert begin(tmp_path, "reading").read(speech(11)).retry == "too_short"


def test_a_radio_is_no_reading_but_a_reader_is_heard_once_it_is_off(tmp_path, shared):
    visit = Visit(Rig(tmp_path, kiosk=KioskSettings(tasks=("reading",))))
    radio = real_reading(shared)
    assert visit.play(radio[80_000:160_000]).stage == "room_loud"
    visit.act("accept_room")
    visit.rig.microphone.queued = radio
    visit.wait(4)
    assert (visit.read(radio).retry, visit.rig.stored(TaskResult)) == ("noise", [])
    visit.wait(4)
    assert visit.read(radio).saved == ["reading"]


def test_each_bad_reading_gets_its_own_retry(tmp_path):
    visit = begin(tmp_path, "reading")
    for problem, samples in {"silence": ROOM_TONE[:48_000], "too_short": speech(5), "music": tune()}.items():
        assert (visit.read(samples).stage, visit.view.retry) == ("reading_ready", problem)
    assert (visit.act("skip_reading").stage, visit.rig.stored(TaskResult)) == ("done", [])


@pytest.mark.parametrize(
    ("walk_up", "actions"),
    [(True, ["watch"]), (True, ["pose"]), (True, ["watch", "end_laughs"]), (False, ["watch"])],
)
def test_the_next_persons_laughs_are_not_kept_for_one_who_walked_away(tmp_path, laughs, walk_up, actions):
    visit = begin(tmp_path, "reading", "laughs", walk_up=walk_up, laugh_seconds=12)
    visit.read(speech(13))
    visit.act(actions[0])
    assert visit.play(laughs).count > 0
    visit.act(*actions[1:])
    assert visit.wait(4).stage == "still_there"
    assert (visit.wait(45).stop, [result.kind for result in visit.rig.stored(TaskResult)]) == (
        "left",
        ["reading"],
    )


def test_long_videos_ask_now_and_then_and_keep_only_what_was_confirmed(tmp_path, laughs, monkeypatch):
    monkeypatch.setattr("laughline.device.checks.tasks.laughs.ASK_EVERY_S", 12)
    visit = begin(tmp_path, "laughs", walk_up=True, laughs_wanted=50)
    visit.act("watch")
    confirmed = visit.play(laughs).count
    assert (visit.wait(3).stage, visit.act("present").stage) == ("still_there", "laughing")
    assert visit.play(laughs).count > confirmed > 0
    visit.rig.ask("check_cancel", id=visit.id, why="left")
    assert [result.n for result in visit.rig.stored(TaskResult)] == [confirmed]


@pytest.mark.parametrize("was_confirmed", [False, True])
def test_someone_else_drops_every_part_since_the_last_yes(tmp_path, laughs, monkeypatch, was_confirmed):
    monkeypatch.setattr("laughline.device.checks.tasks.laughs.ASK_EVERY_S", 10)
    visit = begin(tmp_path, "reading", "laughs", walk_up=True, laughs_wanted=50)
    visit.read(speech(13))
    visit.act("pose")
    if was_confirmed:
        visit.wait(11)
        visit.act("present")
    assert (visit.play(laughs).count > 0, visit.wait(1).stage) == (True, "still_there")
    visit.rig.ask("check_cancel", id=visit.id, why="someone_else")
    assert [result.kind for result in visit.rig.stored(TaskResult)] == (["reading"] if was_confirmed else [])
