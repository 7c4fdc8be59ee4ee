import shutil

import msgspec
import numpy as np
import pytest

from laughline.data.errors import ModelError
from laughline.models.registry import SHIPPED, find_model
from laughline.screening.screener import Screener, find_screener
from laughline.screening.speech import observe
from laughline_export.bundle import write_model
from laughline_export.evaluation.metrics import auc
from laughline_export.speech.recordings import audio, manifest
from tests.support.speech import speech


def score(samples):
    return observe([samples], find_screener("speech", None)).score.value


def test_a_flatter_voice_and_longer_pauses_each_raise_the_score():
    usual = score(speech())
    assert score(speech(f0_sd=3.5)) < usual < score(speech(f0_sd=1.5)) < score(speech(f0_sd=0.3))
    assert usual < score(speech(pause_s=1.2))


def test_the_cards_figure_is_what_the_agent_gives_the_italian_readers(shared):
    rows, model = manifest(shared / "data/italian", task="reading"), find_model("speech")
    labels, scores = np.array([(row["label"] == "pd", score(audio(row))) for row in rows]).T
    assert auc(labels.astype(int), scores) == pytest.approx(model.evidence.evaluation["auc"], abs=0.005)
    assert model.card.standing == "external"
    assert min(each["auc"] for each in model.evidence.evaluation["conditions"].values()) >= 0.8


def test_a_model_that_reads_an_unknown_measure_is_refused(tmp_path):
    card = msgspec.structs.replace(find_model("speech").card, inputs=["f0_hz", "log_words"])
    with pytest.raises(ModelError, match="does not measure log_words"):
        Screener(write_model(shutil.copytree(SHIPPED / "speech", tmp_path / "model"), card, {}))
