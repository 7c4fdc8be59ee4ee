import numpy as np
import pytest

from laughline import LaughDetector
from laughline.detect import STEP_SAMPLES, second_stage
from laughline.detect.encoder import ENCODER_STEPS
from laughline.detect.history import History
from laughline.detect.second_stage import SAVED_CALLS, STEPS_PER_CALL, SecondStage
from tests.support.rig import FOUR_LAUGHS


class StepNumbers:
    """Stands in for the encoder, and gives each step's first sample as its logit."""

    def run(self, batch):
        return batch.reshape(1, ENCODER_STEPS, STEP_SAMPLES)[..., :1]


@pytest.fixture
def stage():
    audio = History(200 * STEP_SAMPLES)
    audio.write(0, np.arange(200).repeat(STEP_SAMPLES))
    return SecondStage(StepNumbers(), audio)


@pytest.mark.parametrize("now", [68, 100])
def test_a_short_candidate_gets_the_logits_of_its_own_steps(stage, now):
    assert stage.logits(np.ones(8), 50, now).ravel().tolist() == list(range(50, 58))


def test_a_long_candidate_is_heard_at_its_most_laugh_like_part(stage):
    laughter = np.r_[np.full(60, 0.2), np.ones(10), np.full(30, 0.2)]
    assert stage.logits(laughter, 20, 130).ravel().tolist() == list(range(69, 101))


def test_candidates_without_end_are_encoded_no_faster_than_the_limit(stage):
    steps = range(40, 40 + 45_000, 13)  # an hour, with as many candidates as the segmenter can give
    calls = sum(stage.logits(np.ones(3), now - 13, now) is not None for now in steps)
    assert calls == pytest.approx(SAVED_CALLS + 45_000 / STEPS_PER_CALL, abs=1)


def test_a_long_quiet_saves_no_more_than_the_limit(stage):
    calls = sum(stage.logits(np.ones(3), 10**6 - 13, 10**6) is not None for _ in range(100))
    assert calls == SAVED_CALLS


def test_laughs_over_the_limit_are_still_found_by_the_small_network(monkeypatch):
    monkeypatch.setattr(second_stage, "SAVED_CALLS", 0)
    monkeypatch.setattr(second_stage, "encode", lambda *_: pytest.fail("the encoder ran"))
    detector = LaughDetector()
    assert len(detector.push(FOUR_LAUGHS) + detector.flush()) == 4
