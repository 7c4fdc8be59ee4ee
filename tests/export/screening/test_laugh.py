import json
from dataclasses import replace

import numpy as np
import pytest

from laughline.features.echo import LOG_LENGTH
from laughline.models.model import Model
from laughline.screening.inputs import laugh_settings
from laughline.screening.screener import Screener
from laughline_export.data.laughs import LaughReader
from laughline_export.data.simulation import SimulatedPerson
from laughline_export.evaluation.metrics import auc
from laughline_export.screening.plan import TrainingPlan
from laughline_export.screening.train import train_model
from tests.export.cohorts import read_rows
from tests.support.cohorts import read_laughs, synthetic_cohort, synthetic_laugh
from tests.support.in_process import run
from tests.support.sounds import write_audio


def test_a_trained_model_scores_new_people_with_the_bank_that_its_card_names(tmp_path):
    manifest, out = synthetic_cohort(tmp_path / "cohort", people=24), tmp_path / "model"
    small = ["--trees", 40, "--permutations", 19, "--jobs", 1]
    printed = run(
        "train", "laugh", manifest, "--out", out, "--bank", "BFCC", "--hop-ms", 15, "--json", *small
    )
    screener = Screener(Model(out))
    settings = laugh_settings(screener.model)
    card = screener.model.card
    assert json.loads(printed)["evaluation"]["auc"] == card.evaluation["auc"] > 0.9
    assert (settings.bank, settings.framing.hop_samples) == ("bfcc", 240)
    assert "simulated" in card.warnings[0]
    assert "simulated-001" not in (out / "card.json").read_text()

    people = read_rows(out / "predictions.csv")
    held_out = np.array([[row["label"] == "pd", float(row["score"])] for row in people]).T
    assert (len(people), auc(*held_out)) == (24, pytest.approx(card.evaluation["auc"], abs=1e-3))

    def score(samples):
        (laugh,) = LaughReader(settings, prosody=True)(write_audio(tmp_path / "new.wav", samples))
        return screener.score(lambda: laugh.inputs, laugh.problem, laugh.setting)

    rng = np.random.default_rng(0)
    control, patient = (
        score(SimulatedPerson(synthetic_laugh(99), 99, ill).laugh(rng)) for ill in (False, True)
    )
    assert control.value < card.threshold < patient.value
    assert score(0.3 * np.sin(np.arange(16_000) * 2.0)).abstained == "unfamiliar"
    (laugh,) = LaughReader(settings, prosody=True)(tmp_path / "cohort" / read_rows(manifest)[0]["path"])
    longer = laugh.inputs + np.log(3) * (np.array(card.inputs) == LOG_LENGTH)
    assert (screener.model.is_familiar(laugh.inputs), screener.model.is_familiar(longer)) == (True, False)


def test_a_model_no_better_than_chance_is_written_and_says_so(tmp_path):
    cohort = read_laughs(synthetic_cohort(tmp_path, people=12))
    across_the_effect = [(replace(who, label=n // 12), laugh) for n, (who, laugh) in enumerate(cohort.rows)]
    card = train_model(
        replace(cohort, rows=across_the_effect), TrainingPlan(trees=8, permutations=19), tmp_path
    ).card
    assert not card.evaluation["permutation"]["passed"]
    assert any("did not beat its permutation test" in warning for warning in card.warnings)
