import shutil

import numpy as np
import pytest
from msgspec.structs import replace

from laughline.data.records import split_detector
from laughline.data.voices import VoicePrint, pack
from laughline.detect.detector import load_detector
from laughline.detect.speaker import Matcher, VoiceEncoder
from laughline.models.registry import find_model
from laughline.pipeline import Pipeline
from laughline_export.bundle import write_model
from laughline_export.voiceprint.corpus import read_rooms, read_speakers
from laughline_export.voiceprint.trials import ELSEWHERE, hearing, run_trials
from tests.support.rig import ONE_LAUGH
from tests.support.voices import voice_of

RELEASED_MODEL = "voice-e882a97aa9ee"  # which the prints in people's homes name


def print_of(laugh):
    return VoicePrint(pseudonym="ana", refreshed=0, model=RELEASED_MODEL, laugh=pack(laugh))


def with_backend(folder, backend):
    shipped = find_model("voice")
    shutil.copytree(shipped.directory, folder)
    return write_model(folder, replace(shipped.card, backend=backend), {})


def listening(model):
    pipeline = Pipeline(None, [model])
    pipeline.recognise([print_of(voice_of(ONE_LAUGH).laugh)])
    return pipeline


def subjects(pipeline):
    return [laugh.subject for laugh in pipeline.push(ONE_LAUGH) + pipeline.flush()]


def test_another_backend_keeps_the_stored_prints_and_starts_new_series(tmp_path):
    shipped = find_model("voice")
    stricter = with_backend(tmp_path / "stricter", shipped.card.backend | {"threshold": 0.3})
    pipelines = [listening(model) for model in (shipped, stricter, with_backend(tmp_path / "none", None))]
    assert [subjects(each) for each in pipelines] == [["ana"]] * 3
    names = {each.series_name(subject) for each in pipelines for subject in ("ana", "")}
    assert len(names) == 6
    assert {split_detector(name).voice_model for name in names} == {RELEASED_MODEL}


def test_a_card_with_no_backend_goes_on_with_its_series(tmp_path):
    pipeline = listening(with_backend(tmp_path / "none", None))
    name = f"{pipeline.detector.model.id}+{RELEASED_MODEL}"
    assert (pipeline.series_name("ana"), pipeline.series_name()) == (name, f"{name}+779f6fe2")


@pytest.mark.parametrize("damage", [{"centre": "AAAA"}, {"axes": "AAA="}, {"threshold": "high"}, {"new": 1}])
def test_a_damaged_backend_is_refused_and_laughs_stay_the_rooms(tmp_path, damage):
    pipeline = listening(with_backend(tmp_path / "voice", find_model("voice").card.backend | damage))
    assert "backend is damaged" in pipeline.faults["voice"]
    assert subjects(pipeline) == [""]


def test_across_a_room_a_print_keeps_many_of_its_own_laughs_and_few_of_other_peoples(shared):
    model, data = find_model("voice"), shared / "data"
    people, encoder = read_speakers(data, "calibration", only="laugh")[:20], VoiceEncoder(model)
    hear, rng = hearing(load_detector(), model), np.random.default_rng(0)
    trials = run_trials(people, read_rooms(data, "train"), hear, rng)[ELSEWHERE]
    kept, taken = [], []
    for trial in trials:
        strangers = [
            laugh for each in trials if each is not trial for heard in each.tests for _, laugh in heard
        ]
        for enrolment, heard in zip(trial.enrolments, trial.tests, strict=True):
            if enrolment:
                stored = print_of(np.mean([laugh for _, laugh in enrolment], axis=0).tolist())
                matcher = Matcher(encoder, [stored], "laugh")
                kept += [bool(matcher.whose(laugh)) for _, laugh in heard]
                taken += [bool(matcher.whose(laugh)) for laugh in strangers]
    assert np.mean(kept) > 0.45
    assert np.mean(taken) < 0.05
