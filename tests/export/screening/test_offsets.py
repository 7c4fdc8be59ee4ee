"""A laugh model in each setting, on cohorts whose one input is the effect plus what the room adds."""

import re
from dataclasses import replace

import numpy as np
import pytest

from laughline.data.problems import LAUGH_SETTINGS
from laughline.models.model import Model
from laughline.screening.screener import shifted
from laughline_export.data.cohort import Cohort, Example, ModelInputs, Participant
from laughline_export.screening.plan import TrainingPlan
from laughline_export.screening.train import train_model
from laughline_export.screening.validation import ScoredCohort, validate_model

PLAN = TrainingPlan(learners=("logistic",), permutations=19)


def cohort_in(rooms, people=400, seed=0):
    """`rooms` gives each version's setting, the effect that is left there, and what the room adds."""
    rng, rows = np.random.default_rng(seed), []
    for number in range(people):
        own, *copies = (rng.normal([effect * (number % 2) + added]) for _, effect, added in rooms)
        example = Example(own, copies=copies, settings=[setting for setting, *_ in rooms])
        rows.append((Participant(f"{number:04}", number % 2), example))
    return Cohort(ModelInputs("laugh", "laugh", {}, ["x"]), rows)


def flagged(model, cohort, setting):
    """Return the share of controls and of patients that are flagged in a cohort of one version."""
    scores = np.array([model.score(example.inputs) for _, example in cohort.rows])
    flags = shifted(scores, model.card.offset_in(setting)) >= model.card.threshold
    return flags[cohort.labels == 0].mean(), flags[cohort.labels == 1].mean()


def test_a_room_that_mimics_the_effect_does_not_flag_the_healthy(tmp_path):
    close, far = ("close", 4, 0), ("far_in_noise", 2, 3)
    model = train_model(cohort_in([close, far, far, far]), PLAN, tmp_path)
    healthy, weakened = flagged(model, cohort_in([far], 10_000, seed=1), "far_in_noise")
    assert healthy == pytest.approx(0.10, abs=0.04)
    stated = model.card.evaluation["settings"]["far_in_noise"]
    assert (stated["sensitivity"], stated["specificity"]) == pytest.approx((weakened, 1 - healthy), abs=0.08)
    healthy, weakened = flagged(model, cohort_in([close], 1000, seed=2), "close")
    assert healthy < 0.05 < 0.8 < weakened


def test_a_model_scores_only_in_its_own_setting_and_where_it_held(tmp_path):
    cohort = cohort_in([("close", 4, 0), ("far", 3, 1), ("far_in_noise", 0, 3)])
    card = train_model(cohort, PLAN, tmp_path).card
    assert list(card.setting_offsets) == ["close", "far"]
    assert "Close by in noise, it was not tested, and gives no score." in card.evaluation["summary"]
    assert "Across a room in noise, it did not hold" in card.evaluation["summary"]


def test_a_model_of_far_laughs_alone_gives_no_score_close_by(tmp_path):
    assert list(train_model(cohort_in([("far", 3, 1)], 40), PLAN, tmp_path).card.setting_offsets) == ["far"]


def test_a_validation_keeps_the_other_settings_figures_and_closes_one_that_fails(tmp_path):
    close, far, blurred = ("close", 4, 0), ("far", 3, 1), ("far_in_noise", 3, 1)
    model = train_model(cohort_in([close, far, blurred], 60), PLAN, tmp_path / "trained")
    near, lost = cohort_in([close], 120, seed=1), cohort_in([("far_in_noise", 0, 2)], 40, seed=2)
    cohort = replace(near, rows=near.rows[40:] + lost.rows)
    scores = np.array([model.score(example.inputs) for _, example in cohort.rows])
    validate_model(model, ScoredCohort(cohort, scores, {"0001": 1, "0002": 0}, []), tmp_path / "tested")
    tested = Model(tmp_path / "tested")
    assert [each for each in LAUGH_SETTINGS if tested.card.offset_in(each) is not None] == ["close", "far"]
    said = tested.evidence.essentials().evaluation["summary"]
    assert re.search(r"Close by, it flagged [^.]* of patients and cleared [^.]* of controls\.", said)
    assert re.search(r"Across a quiet room, it flagged [^.]* of controls, in simulated rooms\.", said)
    assert "Across a room in noise, it did not hold" in said
