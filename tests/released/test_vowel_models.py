"""A site's copy of a vowel model, in each released format. make_vowel_models.py wrote the fixtures."""

import json
import subprocess
import sys

import pytest

from laughline import measure_vowel
from laughline.data.scores import UNVALIDATED
from laughline.models.install import install
from laughline.screening.screener import find_screener, verify
from tests.support.sounds import write_audio
from tests.support.vowel_models import RELEASED
from tests.support.vowels import vowel

pytestmark = pytest.mark.parametrize("folder", [RELEASED / "format_1", RELEASED / "format_2"], ids=["1", "2"])

# A later release, which takes one more measure of a vowel and lists it first.
WITH_ANOTHER_MEASURE = """
import sys
from laughline.data import measures
measures.PLAIN_MEASURES = (measures.Measure("peak", "Peak", "1"), *measures.PLAIN_MEASURES)
measures.MEASURES_BY_NAME = {each.name: each for each in measures.PLAIN_MEASURES}
measures.MEASURE_NAMES = ("peak", *measures.MEASURE_NAMES)
from laughline.features.vowel import measures as code
known = code.plain_measures
code.plain_measures = lambda phonation: {"peak": float(phonation.signal.max()), **known(phonation)}
import laughline
take = laughline.measure_vowel(sys.argv[1], sys.argv[2])
print(take.measures["peak"], take.score.value)
"""


def take(seed):
    return vowel(f0_hz=110 + 9 * seed, tremor=0.3 + 2 * (seed % 2), seed=seed)


def test_it_keeps_its_id_and_its_scores(folder):
    expected = json.loads((folder / "expected.json").read_text())
    scores = [measure_vowel(take(seed), folder).score for seed in range(4)]
    assert [score.value for score in scores] == pytest.approx(expected["scores"], abs=1e-3)
    assert scores[0].model.id == expected["id"]


def test_a_copy_of_the_telephone_model_installs_but_is_marked_and_scores_only_when_named(folder, tmp_path):
    model = install(folder, tmp_path, verify)
    assert UNVALIDATED in model.evidence.warnings
    assert not model.evidence.is_trusted
    assert find_screener("vowel", tmp_path).model is None
    assert find_screener("vowel", tmp_path, [model]).model is model


def test_a_new_vowel_measure_changes_no_score(folder, tmp_path):
    path = write_audio(tmp_path / "a.wav", take(1))
    printed = subprocess.check_output([sys.executable, "-c", WITH_ANOTHER_MEASURE, path, folder])
    peak, score = map(float, printed.split())
    assert peak > 0
    assert score == pytest.approx(measure_vowel(path, folder).score.value, abs=1e-5)
