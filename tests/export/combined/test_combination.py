from dataclasses import replace

import numpy as np
import pytest

from laughline.errors import InputError
from laughline.scoring.model import Model
from laughline.voice.combination import combined_score
from laughline_export.cli.combined import study_combined
from laughline_export.cohort.manifest import read_manifest
from laughline_export.combined import train
from laughline_export.combined.cohort import Paired, read_paired
from laughline_export.combined.stacking import evaluate
from laughline_export.laugh.screening_forest import TrainingSet
from laughline_export.vowel.nested import Takes
from laughline_export.vowel.train import Plan
from tests.export.vowel.cohorts import run, vowel_rows, write_manifest
from tests.support.cohorts import synthetic_laugh
from tests.support.sounds import write_audio

QUICK = Plan(learners=("logistic",), copies=0, repeats=1)


def made_up(effect):
    """Half of the patients show in their laughs, and the other half in their vowels."""
    person = np.arange(80)
    labels, names = person % 2, (person + 10).astype(str)
    laughs, vowels = np.random.default_rng(0).standard_normal((2, 80, 1, 4))
    laughs[person % 4 == 1] += effect
    vowels[person % 4 == 3] += effect
    return Paired(None, None, TrainingSet(laughs, labels, names, 10, 0), Takes(vowels, labels, names), [])


def test_the_combination_wins_when_each_task_knows_something_else():
    found = evaluate(made_up(4), QUICK)
    assert found["beats_both"]
    assert found["auc"] > 0.95 > 0.88 > max(found["laugh"]["auc"], found["vowel"]["auc"])


def test_it_gains_nothing_from_noise():
    found = evaluate(made_up(0), QUICK)
    assert not found["beats_both"]
    assert found["auc"] < 0.65


def test_the_exported_model_combines_only_the_two_models_that_it_learnt_from(tmp_path):
    rows = [[*row, "vowel"] for row in vowel_rows(tmp_path)]
    for n, (_, subject, label, _) in enumerate(list(rows)):
        rows.append([write_audio(tmp_path / f"l{n}.wav", synthetic_laugh(n)).name, subject, label, "laugh"])
    paired = read_paired(read_manifest(write_manifest(tmp_path, rows, "task")), QUICK, probed=True)
    model = train.train_combined(
        replace(paired, laughs=replace(paired.laughs, trees=10)), QUICK, tmp_path / "m"
    )
    laugh, vowel = (Model(tmp_path / "m" / kind, kind).id for kind in ("laugh", "vowel"))
    low, high = (combined_score(model, laugh=(laugh, 0.5), vowel=(vowel, score)) for score in (0.1, 0.9))
    assert low < 0.5 < high
    assert combined_score(model, laugh=(laugh, 0.5), vowel=("vowel-another", 0.9)) is None
    assert combined_score(model, laugh=(laugh, None), vowel=(vowel, 0.9)) is None
    assert combined_score(None, laugh=(laugh, 0.5), vowel=(vowel, 0.9)) is None


def test_a_manifest_without_both_tasks_is_refused(tmp_path):
    manifest = write_manifest(tmp_path, [[*row, "vowel"] for row in vowel_rows(tmp_path)], "task")
    with pytest.raises(InputError, match="too few people have both"):
        run(study_combined, manifest, "--out", tmp_path / "study", "--jobs", 1)
