import subprocess
import sys

import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression

from laughline import ModelError, measure_speech, measure_vowel
from laughline.features.vowel.inputs import model_inputs
from laughline.features.vowel.phonation import analyse
from laughline.models.card import MODEL_FILE, read_card
from laughline_export.bundle import describe, to_onnx, write_model
from laughline_export.data.vowels import VowelReader
from tests.support.sounds import write_audio
from tests.support.speech import speech
from tests.support.vowel_models import UNVALIDATED_MODEL
from tests.support.vowels import vowel

WITH_ANOTHER_SPEECH_MEASURE = """
import sys
from laughline.data import measures, speech
speech.SPEECH_MEASURES = (measures.Measure("breaths", "Breaths", "1"), *speech.SPEECH_MEASURES)
import laughline
heard = laughline.measure_speech(sys.argv[1])
print(next(iter(heard.measures)), heard.score.value)
"""
WITH_ANOTHER_KIND = """
import sys
from laughline.data import measures, sounds
force = {"force_db": measures.Measure("force_db", "Force", "dB")}
sounds.SOUND_KINDS["cough"] = sounds.SoundKind("cough", "cough", "coughs", force, ("force_db",), {})
from pathlib import Path
from laughline.cli.main import laughline
from laughline.screening.inputs import measure_inputs
from laughline.screening.screener import find_screener
model, state = sys.argv[1:]
for command in (["install", model], ["list"]):
    laughline.main(["models", *command, "--state-dir", state], standalone_mode=False)
screener = find_screener("cough", Path(state))
print(screener.score(lambda: measure_inputs({"force_db": 2}, screener.input_names)).value)
"""


def model_of(folder, inputs, kind="vowel"):
    """Write a model whose log-odds are a half of its first input."""
    rows = np.eye(2, len(inputs))
    regression = LogisticRegression().fit(rows, [1, 0])
    regression.coef_, regression.intercept_ = rows[:1] / 2, np.zeros(1)
    graph = to_onnx(regression, rows)
    card = replace(read_card(UNVALIDATED_MODEL), kind=kind, inputs=inputs, trained_by="site", validations=[])
    return write_model(
        folder, replace(card, graphs={MODEL_FILE: describe(graph, rows[0])}), {MODEL_FILE: graph}
    )


def python(code, *arguments):
    return subprocess.check_output([sys.executable, "-c", code, *arguments], text=True)


@pytest.mark.parametrize("names", [["log_f0_hz", "c1_skewness"], ["log_f0_hz", "dfa", "jitter_rap_percent"]])
def test_a_vowel_model_is_given_the_inputs_that_its_card_names(tmp_path, names):
    score = measure_vowel(vowel(f0_hz=144), model_of(tmp_path, names).directory).score.value
    assert score / (1 - score) == pytest.approx(144**0.5, rel=0.01)


def test_a_model_that_names_an_unknown_vowel_input_is_refused(tmp_path):
    with pytest.raises(ModelError, match="does not measure log_words"):
        measure_vowel(vowel(), model_of(tmp_path, ["dfa", "log_words"]).directory)


def test_a_studys_stored_inputs_are_looked_up_by_name_too():
    phonation, names = analyse(vowel()).phonation, ("dd3_log_sd", "gne", "log_f0_hz")
    stored = {"vowel": model_inputs(phonation).tolist()}
    assert VowelReader(names=names).stored({}, stored).inputs == pytest.approx(model_inputs(phonation, names))
    assert VowelReader(names=("log_dfa",)).stored({}, stored).problem == "unfamiliar"


def test_a_new_speech_measure_changes_no_score(tmp_path):
    path = write_audio(tmp_path / "a.wav", speech(13))
    first_measure, score = python(WITH_ANOTHER_SPEECH_MEASURE, path).split()
    assert first_measure == "breaths"
    assert float(score) == pytest.approx(measure_speech(path).score.value, abs=1e-5)


def test_a_kind_that_is_only_listed_has_its_model_installed_listed_and_run(tmp_path):
    model = model_of(tmp_path / "model", ["force_db"], kind="cough")
    printed = python(WITH_ANOTHER_KIND, model.directory, tmp_path / "state")
    assert f"(installed, {model.id})" in printed
    assert float(printed.split()[-1]) == pytest.approx(1 / (1 + np.exp(-1)))
