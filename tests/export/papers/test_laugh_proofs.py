"""No patients' laughs are public, so the machinery is proved three ways. The benchmark runs them in full."""

import numpy as np
import pytest

from laughline.features.settings import CepstralSettings
from laughline_export.evaluation.folds import subject_folds
from laughline_export.evaluation.metrics import auc
from laughline_export.papers.laugh.experiments import StudyProtocol, scores_of
from laughline_export.papers.laugh.study import main_result
from tests.support.cohorts import laugh_cohort, read_laughs, real_laughs, vowel_manifest

SETTINGS = CepstralSettings()
PROTOCOL = StudyProtocol(trees=30, permutations=19)


@pytest.fixture(scope="module")
def sources(shared):
    return real_laughs(shared)


def study(manifest, protocol=PROTOCOL):
    cohort = read_laughs(manifest)
    return cohort, main_result(cohort, SETTINGS, protocol)


def test_real_patients_vowels_are_told_apart_and_age_is_flagged(shared, tmp_path):
    _, results = study(vowel_manifest(shared, tmp_path / "vowels.csv"))
    assert results["per_person"]["auc"] == pytest.approx(0.78, abs=0.08)
    assert results["confounds"]["age"]["flagged"]
    assert not results["confounds"]["sex"]["flagged"]
    assert any(caveat.startswith("Age alone") for caveat in results["caveats"])


def test_an_effect_planted_in_real_laughs_is_found(sources, tmp_path):
    manifest = laugh_cohort(tmp_path, sources, planted=True, people=48, laughs=2)
    _, results = study(manifest, StudyProtocol(trees=30, permutations=39))
    assert results["per_person"]["auc_interval"][0] > 0.6
    assert results["permutation"]["passed"]


def test_random_labels_on_near_copies_come_out_at_chance(sources, tmp_path):
    cohort, results = study(laugh_cohort(tmp_path, sources, planted=False))
    low, high = results["per_laugh"]["auc_interval"]
    assert low < 0.5 < high
    assert "did not beat its permutation test" in results["caveats"][0]

    by_clip = subject_folds(cohort.labels, np.arange(len(cohort.labels)).astype(str))
    leaked = scores_of("forest", cohort.versions[:, 0], cohort.labels, by_clip, PROTOCOL)
    assert auc(cohort.labels, leaked) > 0.9  # the trap is real: a split by clip falls into it
