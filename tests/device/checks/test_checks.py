"""Whole checks on the simulated listener, with real voices, the real child process and the real store."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from laughline.data.errors import InputError
from laughline.data.measures import MEASURES_BY_NAME
from laughline.data.records import DailyStats, Withdrawal
from laughline.data.scores import ModelEvidence
from laughline.data.sounds import LAUGH
from laughline.data.study import StudyEvent
from laughline.data.visits import TaskResult
from laughline.data.vowel_inputs import INPUT_NAMES
from laughline.device.store.database import DATABASE_FILE, open_store
from laughline.device.store.withdrawal import withdraw
from laughline.features.settings import BANKS
from laughline.host.settings import KioskSettings, QuietHours
from laughline.pipeline import Pipeline
from laughline.screening.laugh import read_study_features
from tests.support.checks import Visit, consent, real_laughs, real_reading, real_vowels
from tests.support.in_process import run
from tests.support.laugh_models import laugh_model
from tests.support.rig import ROOM_TONE, Rig
from tests.support.sounds import noise
from tests.support.speech import speech

ISSUED = "572468"


@pytest.fixture(scope="module")
def vowels(shared):
    return real_vowels(shared)


@pytest.fixture(scope="module")
def laughs(shared):
    return real_laughs(shared)


def at_the_laughs(rig, **options):
    visit = Visit(rig, **options)
    visit.wait(3.5)
    assert visit.act("end_vowels", "skip_reading").stage == "laugh_ready"
    return visit


def test_a_whole_check_is_stored_for_its_person_and_not_for_the_room(tmp_path, shared, vowels, laughs):
    rig = Rig(tmp_path, kiosk=KioskSettings(laughs_wanted=2))
    visit = Visit(rig, language="it")
    assert visit.wait(3.5).stage == "vowel_ready"
    assert [visit.take(vowel).stage for vowel in vowels] == ["vowel_ready", "vowel_ready", "reading_ready"]
    assert visit.read(real_reading(shared)).stage == "laugh_ready"
    assert rig.stored(TaskResult) == []
    visit.act("watch")
    rig.microphone.queued = laughs + noise(len(laughs) / 16_000, -66)
    while visit.wait(0.5).stage == "laughing":
        pass
    assert (visit.act("present").stage, visit.view.saved) == (
        "done",
        ["vowel", "reading", "spontaneous_laugh"],
    )

    vowel, reading, laugh = rig.stored(TaskResult)
    assert (reading.language, reading.text, reading.visit, reading.code) == ("it", "market", visit.id, "")
    assert {(c.pseudonym, c.medication, c.microphone) for c in (vowel, laugh)} == {
        (visit.person.pseudonym, "1_to_3h", "simulated")
    }
    assert (vowel.n, laugh.n) == (3, 2)
    assert set(vowel.measures) == set(MEASURES_BY_NAME)
    assert 4 < vowel.measures["phonation_s"] < 5.1
    assert (vowel.score, vowel.abstained) == (None, "unvalidated")
    assert [model.kind for model in rig.stored(ModelEvidence)] == ["speech"]
    assert {"duration_s", "level_db"} <= set(laugh.measures) <= set(LAUGH.measures)
    assert (laugh.score, laugh.abstained) == (None, "no_model")
    assert (rig.laughs(), rig.stored(DailyStats), rig.stored(StudyEvent)) == (0, [], [])
    assert rig.seconds()["guided_check"] > 30


def test_each_bad_take_gets_its_own_retry_and_is_left_out(tmp_path, vowels):
    visit = Visit(rig := Rig(tmp_path))
    visit.wait(3.5)
    bad_takes = {
        "silence": ROOM_TONE,
        "too_short": vowels[1][16_000:28_000],
        "clipping": np.clip(vowels[0][:40_000] * 12, -1, 1),
        "noise": noise(5, -25),
    }
    for problem, samples in bad_takes.items():
        view = visit.take(samples)
        assert (view.stage, view.retry, view.count) == ("vowel_ready", problem, 0)
    assert (visit.take(vowels[0]).retry, visit.view.count) == (None, 1)
    assert visit.act("end_vowels", "skip_reading", "end_laughs").saved == ["vowel"]
    assert [check.n for check in rig.stored(TaskResult)] == [1]


def test_a_loud_room_gets_advice_and_another_try(tmp_path):
    rig = Rig(tmp_path)
    rig.microphone.queued = noise(3.5, -38)
    visit = Visit(rig)
    assert visit.wait(4).stage == "room_loud"
    assert visit.act("measure_room").stage == "room"
    assert visit.wait(3.5).stage == "vowel_ready"


def test_a_room_too_noisy_for_the_listener_does_not_stop_a_person_who_carries_on(tmp_path):
    rig = Rig(tmp_path)
    rig.microphone.background = noise(10, -25)
    rig.run(20)
    assert rig.listener.condition.reason == "too_noisy"
    visit = Visit(rig)
    assert visit.wait(3.5).stage == "room_loud"
    visit.act("accept_room")
    assert visit.wait(11).stage == "vowel_ready"


def test_lost_audio_costs_one_take_and_not_the_check(tmp_path):
    visit = Visit(rig := Rig(tmp_path))
    visit.wait(3.5)
    visit.act("take")
    visit.wait(4)
    rig.microphone.overflows = True
    assert (visit.wait(0.5).stage, visit.view.retry) == ("vowel_ready", "gap")


def test_a_child_that_dies_costs_one_take(tmp_path, vowels, monkeypatch):
    visit = Visit(Rig(tmp_path))
    visit.wait(3.5)
    with monkeypatch.context() as patch:
        patch.setattr("sys.executable", "false")
        assert visit.take(vowels[0]).retry == "unmeasured"
    assert visit.take(vowels[0]).count == 1
    visit.act("end_vowels")


def test_a_second_tap_does_not_skip_a_second_part(tmp_path):
    visit = Visit(Rig(tmp_path))
    visit.wait(3.5)
    assert visit.act("end_vowels", "end_vowels").stage == "reading_ready"


def test_skipping_every_part_stores_nothing_and_claims_nothing(tmp_path):
    view = at_the_laughs(rig := Rig(tmp_path)).act("end_laughs")
    assert (view.stage, view.saved, rig.stored(TaskResult)) == ("done", [], [])


def test_time_up_with_no_laugh_offers_another_try(tmp_path):
    visit = at_the_laughs(Rig(tmp_path, kiosk=KioskSettings(laugh_seconds=5)))
    visit.act("watch")
    assert (visit.wait(6).stage, visit.view.retry) == ("laugh_ready", "no_laughs")


def test_time_up_keeps_the_laughs_so_far(tmp_path, laughs):
    visit = at_the_laughs(Rig(tmp_path, kiosk=KioskSettings(laughs_wanted=50, laugh_seconds=30)))
    visit.act("pose")
    assert visit.play(laughs).stage == "laughing"
    assert visit.wait(30).saved == ["posed_laugh"]


def test_posed_laughs_never_join_spontaneous_ones(tmp_path, laughs):
    visit = at_the_laughs(Rig(tmp_path, kiosk=KioskSettings(laughs_wanted=50)))
    visit.act("watch")
    assert visit.play(laughs).count > 0
    assert (visit.act("pose").count, visit.view.posed) == (0, True)


def test_an_installed_model_scores_the_laughs(tmp_path, laughs):
    model = laugh_model(tmp_path / "model", bank="hfcc")
    rig = Rig(tmp_path / "state", pipeline=Pipeline(None, [model]))
    at_the_laughs(rig).laugh(laughs)
    [check] = rig.stored(TaskResult)
    assert (check.model, check.abstained) == (model.id, None)
    assert 0 <= check.score <= 1
    assert 1 <= check.score_n <= check.n
    assert rig.stored(ModelEvidence) == [model.evidence]


def test_study_consent_keeps_each_laughs_three_banks_and_its_copies_in_other_rooms(tmp_path, laughs):
    at_the_laughs(rig := Rig(tmp_path), study=True).laugh(laughs)
    [check], kept = rig.stored(TaskResult), rig.stored(StudyEvent)
    assert [laugh.check_id for laugh in kept] == [check.id] * check.n
    for laugh in kept:
        assert {bank: len(laugh.features[bank]) for bank in BANKS} == dict.fromkeys(BANKS, 156)
        heard, copies = read_study_features(laugh.features)
        assert heard is not None
        assert len(laugh.features) == len(BANKS) + 1 + sum(map(bool, copies)) > len(BANKS) + 1
        assert laugh.features["mfcc"] != laugh.features["bfcc"]


def test_leaving_the_study_during_a_check_keeps_no_features(tmp_path, laughs):
    visit = at_the_laughs(rig := Rig(tmp_path), study=True)
    withdraw(tmp_path, [Withdrawal(visit.person.pseudonym, "study", 0)])
    assert visit.laugh(laughs).saved == ["posed_laugh"]
    assert rig.stored(StudyEvent) == []


def test_a_check_needs_recorded_consent(tmp_path):
    with pytest.raises(InputError, match="consent"):
        Rig(tmp_path).ask("check_start", pseudonym="nobody", medication="not_sure")


@pytest.mark.parametrize(
    "settings", [{"kiosk": KioskSettings(walk_up=True)}, {"quiet_hours": [QuietHours("11:00", "13:00")]}]
)
def test_a_closed_microphone_opens_for_the_check_alone(tmp_path, settings):
    rig = Rig(tmp_path, **settings)
    assert not rig.microphone.is_wanted
    visit = at_the_laughs(rig)
    assert rig.microphone.is_wanted
    visit.act("end_laughs")
    assert not rig.microphone.is_wanted


def _go_silent(visit):
    visit.rig.microphone.background = np.zeros(16_000, np.float32)
    visit.wait(4)


def _go_faint(visit):
    steps = np.random.default_rng(0).integers(-1, 2, 160_000)
    visit.rig.microphone.background = (steps / 32_768).astype(np.float32)
    visit.wait(11)


def _unplug(visit):
    visit.rig.microphone.is_plugged = False
    visit.wait(1)


@pytest.mark.parametrize(
    ("happen", "why"),
    [
        (lambda visit: visit.rig.ask("check_cancel", id=visit.id), "cancelled"),
        (lambda visit: visit.rig.ask("check_cancel", id=visit.id, why="discarded"), "discarded"),
        (lambda visit: visit.rig.listener.stop(), "not_running"),
        (lambda visit: visit.rig.run(11), "closed"),
        (lambda visit: visit.rig.ask("mute"), "muted"),
        (_go_silent, "microphone_dead"),
        (_go_faint, "microphone_dead"),
        (_unplug, "microphone_dead"),
        (lambda visit: visit.rig.ask("erase"), "erased"),
        (lambda visit: Visit(visit.rig), "lost"),
    ],
)
def test_a_check_that_is_cut_short_keeps_its_finished_tasks_alone_and_says_why(tmp_path, laughs, happen, why):
    rig = Rig(tmp_path, kiosk=KioskSettings(tasks=("reading", "laughs"), laughs_wanted=50))
    visit = Visit(rig)
    visit.wait(3.5)
    visit.read(speech(13))
    visit.act("watch")
    assert visit.play(laughs[:128_000]).count > 0
    happen(visit)
    view = visit.act("end_laughs")
    assert (view.stage, view.stop) == ("stopped", why)
    kept = [] if why in ("discarded", "erased") else ["reading"]
    assert (view.saved, [result.kind for result in rig.stored(TaskResult)], rig.laughs()) == (kept, kept, 0)


def test_a_muted_device_starts_no_check(tmp_path):
    rig = Rig(tmp_path)
    rig.ask("mute")
    assert Visit(rig).view.stop == "muted"
    assert not rig.microphone.is_wanted


def test_a_closed_page_is_recalled_for_a_while(tmp_path):
    Visit(rig := Rig(tmp_path))
    rig.run(11)
    assert rig.ask("check_recall")["was_cut_short"]
    rig.run(300)
    assert not rig.ask("check_recall")["was_cut_short"]


def test_a_check_waits_for_a_busy_database(tmp_path, laughs):
    visit = at_the_laughs(rig := Rig(tmp_path))
    with closing(sqlite3.connect(tmp_path / DATABASE_FILE)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert visit.laugh(laughs).stage == "saving"
    assert visit.wait(1.5).stage == "done"
    assert len(rig.stored(TaskResult)) == 1


def test_a_check_that_cannot_be_stored_says_so(tmp_path, laughs):
    visit = at_the_laughs(rig := Rig(tmp_path))
    withdraw(tmp_path, [Withdrawal(visit.person.pseudonym, "all", 0)])
    visit.laugh(laughs)
    assert (visit.wait(10).stop, rig.stored(TaskResult)) == ("not_saved", [])


def test_stop_asks_what_to_keep_and_can_be_taken_back(tmp_path):
    visit = Visit(rig := Rig(tmp_path, kiosk=KioskSettings(tasks=("reading", "vowel"))))
    visit.wait(3.5)
    visit.read(speech(13))
    assert visit.act("stop", "stop", "end_vowels").stage == "stopping"
    assert (visit.wait(30).stage, rig.stored(TaskResult)) == ("stopping", [])
    assert (visit.view.can_keep, visit.act("resume").stage) == (True, "vowel_ready")


def test_stop_offers_to_keep_the_laughs_that_a_resident_has_posed(tmp_path, laughs):
    visit = at_the_laughs(rig := Rig(tmp_path))
    visit.act("pose")
    assert (visit.play(laughs[:128_000]).count > 0, visit.act("stop").stage) == (True, "stopping")
    assert rig.ask("check_cancel", id=visit.id)["saved"] == ["posed_laugh"]


def test_stop_asks_even_while_there_is_nothing_to_keep(tmp_path):
    visit = Visit(Rig(tmp_path))
    assert (visit.act("stop").stage, visit.view.can_keep) == ("stopping", False)
    visit.act("resume")
    assert visit.wait(3.5).stage == "vowel_ready"


def test_a_check_goes_on_after_the_listener_has_frozen(tmp_path):
    visit = Visit(rig := Rig(tmp_path))
    visit.wait(3.5)
    visit.act("take")
    rig.sleep(20)
    assert visit.wait(1).stage == "vowel_ready"


def test_a_spoken_request_for_quiet_is_not_taken_for_the_rooms_noise(tmp_path):
    visit = Visit(Rig(tmp_path), is_spoken=True)
    visit.play(speech(3))
    assert visit.wait(3).stage == "vowel_ready"


@pytest.mark.parametrize(
    ("issued_codes", "name", "is_sent"), [(True, ISSUED, True), (True, "1002", False), (False, ISSUED, False)]
)
def test_only_a_code_that_the_clinic_issued_goes_with_the_check(tmp_path, issued_codes, name, is_sent):
    rig = Rig(tmp_path, kiosk=KioskSettings(walk_up=True, issued_codes=issued_codes, tasks=("reading",)))
    visit = Visit(rig, name=name)
    visit.wait(3.5)
    visit.read(speech(13))
    assert [result.code for result in rig.stored(TaskResult)] == [name * is_sent]


@pytest.mark.parametrize("was_asked_about_voice", [True, False])
def test_a_study_keeps_vowels_and_reading_only_of_those_who_were_asked(
    tmp_path, vowels, was_asked_about_voice
):
    rig = Rig(tmp_path)
    consent(tmp_path, study=True)
    with open_store(tmp_path) as connection:
        connection.execute(
            "UPDATE consents SET wording = ? WHERE purpose = 'study'", [2 if was_asked_about_voice else 1]
        )
    visit = Visit(rig)
    visit.wait(3.5)
    visit.take(vowels[0])
    visit.act("end_vowels")
    visit.read(speech(13))
    assert visit.act("end_laughs").saved == ["vowel", "reading"]
    kept = [{name: len(values) for name, values in each.features.items()} for each in rig.stored(StudyEvent)]
    assert kept == [{"vowel": len(INPUT_NAMES)}, {}] * was_asked_about_voice
    (listed,) = json.loads(run("consent", "list", "--json", "--state-dir", tmp_path))
    assert listed["laughs"] == {"spontaneous": 0, "posed": 0}
