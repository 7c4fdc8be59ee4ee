import numpy as np
import pytest

from laughline.detect.speaker import direction
from laughline.models.card import MODEL_FILE
from laughline.models.registry import find_model
from laughline.models.runtime import Session
from laughline_export.voiceprint import corpus
from laughline_export.voiceprint.backend import fit_backend
from laughline_export.voiceprint.discriminant import SIZE, fit_discriminant
from laughline_export.voiceprint.speech_backend import linear_graph
from laughline_export.voiceprint.trials import VoiceTrial, score


def test_nobody_is_in_two_splits_and_no_older_person_is_learnt(shared):
    splits = {name: {row[:2] for row in rows} for name, rows in corpus._recordings(shared / "data").items()}
    assert sum(map(len, splits.values())) == len(set.union(*splits.values()))
    assert corpus.ELDERS not in {name for name, _ in splits["train"]}
    assert len(splits["calibration"]) > 50


def test_speech_is_set_against_like_voices_and_unheard_speech_is_lost():
    a, b, c = np.eye(3, dtype=np.float32)
    trials = [
        VoiceTrial("read", False, [[(9, a)]], [[(8, a)], []]),
        VoiceTrial("read", False, [[(9, b)]], [[(6, b), (2, a)]]),
        VoiceTrial("read", True, [], [[(8, a)], [(8, c)]]),
    ]
    scores = score(trials)
    assert (scores.people, scores.kept(0.5), scores.mistaken(0.5)) == pytest.approx((2, 1.75 / 3, 0.25 / 2))
    assert score(trials, strangers=[[(8, a)], [(8, c)]]).mistaken(0.5) == 0.25


def test_each_pair_of_people_and_each_whole_reading_is_scored_apart():
    a, b, c = np.eye(3, dtype=np.float32)
    trials = [
        VoiceTrial("read", False, [[(1, a)]], [[(8, a)]], reading=2 * a),
        VoiceTrial("read", False, [[]], [[(6, a), (2, b)]], reading=b),
        VoiceTrial("read", False, [[]], [[(8, c)]]),
    ]
    scores = score(trials)
    assert scores.mistaken_by_pair(0.5).tolist() == [0.75, 0]
    assert (scores.own_readings, scores.other_readings) == ([1], [0])


def test_a_linear_graph_computes_its_layer():
    rng = np.random.default_rng(0)
    weights, bias, rows = rng.normal(size=(3, 5)), rng.normal(size=3), rng.normal(size=(2, 5))
    assert np.allclose(Session(linear_graph(weights, bias)).run(rows), rows @ weights.T + bias, atol=0.01)


def test_a_laugh_is_never_tested_on_a_print_that_holds_it():
    a, b = np.eye(2, dtype=np.float32)
    assert score([VoiceTrial(corpus.BURSTS, True, [[(1, b)], [(1, a)]], [[(1, a)], [(1, b)]])]).kept(0.1) == 0


def test_the_discriminant_keeps_the_voice_and_drops_the_microphone():
    rng, width = np.random.default_rng(0), SIZE + 20
    voices, who = rng.standard_normal((300, width)), rng.integers(300, size=(100, 24))
    microphones = 5 * rng.standard_normal((100, 4)) @ rng.standard_normal((4, width))
    heard = voices[who] + microphones[:, None] + rng.standard_normal((100, 24, width))
    weights, bias = fit_discriminant(heard.reshape(-1, width), who.ravel(), microphones)

    def embedded(voice, microphone):
        return direction([weights @ (voices[voice] + microphones[microphone]) + bias])

    assert embedded(0, 0) @ embedded(0, 1) > 0.9
    assert embedded(0, 0) @ embedded(1, 0) < 0.3


def test_the_backend_keeps_the_voice_and_drops_what_all_laughs_share_and_what_varies_most():
    rng = np.random.default_rng(0)
    shared, room = np.eye(SIZE)[:2]
    voices = 0.03 * rng.standard_normal((2000, SIZE))
    backend = fit_backend(voices + shared + 0.5 * rng.standard_normal((2000, 1)) * room)

    def likeness(one, other):
        return backend.normalise(one + shared) @ backend.normalise(other + shared)

    assert likeness(voices[0] + 0.5 * room, voices[0] - 0.5 * room) > 0.9
    assert abs(likeness(voices[0] + 0.5 * room, voices[1] + 0.5 * room)) < 0.25


def test_prints_and_laughs_are_both_normalised_before_they_are_scored():
    a, b, shared = np.eye(3, dtype=np.float32)
    trials = [
        VoiceTrial(corpus.BURSTS, True, [[(1, each + shared)]], [[(1, each + shared)]]) for each in (a, b)
    ]
    scores = score(trials, normalise=lambda embedding: embedding + shared)
    assert (scores.own[:, 0].tolist(), scores.others[:, 0].tolist()) == ([5, 5], [4, 4])


def test_the_shipped_model_is_small_and_credits_its_teacher():
    model = find_model("voice")
    assert (model.directory / MODEL_FILE).stat().st_size < 2_500_000
    assert "Resemblyzer" in model.card.training.credits[0]
    assert model.card.warnings == []
