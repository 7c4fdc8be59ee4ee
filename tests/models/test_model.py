import json
import shutil

import numpy as np
import pytest

from laughline import LaughDetector, ModelError
from laughline.models.model import Model
from laughline.models.registry import SHIPPED
from laughline.models.runtime import Session


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda card: card.update(format=4), "newer Laughline"),
        (lambda card: card.pop("threshold"), "threshold"),
        (lambda card: card["features"].update(front_end=0), "cannot match"),
        (lambda card: card["inputs"].reverse(), "cannot match"),
        (lambda card: card["graphs"]["model.onnx"].update(sha256="0"), "damaged"),
        (lambda card: card["graphs"]["model.onnx"].update(known_output=[0.3, 0.3, 0.4]), "wrong answer"),
        (lambda card: card["graphs"]["network.onnx"].update(known_output=[0.0] * 6), "wrong answer"),
        (lambda card: card["graphs"].update({"../x.onnx": card["graphs"]["model.onnx"]}), "not a valid"),
    ],
)
def test_an_unsound_model_is_refused(tmp_path, change, cause):
    folder = shutil.copytree(SHIPPED / "detector", tmp_path / "detector")
    card = json.loads((folder / "card.json").read_text())
    change(card)
    (folder / "card.json").write_text(json.dumps(card))
    with pytest.raises(ModelError, match=cause):
        LaughDetector(Model(folder))


def test_a_quantised_network_passes_its_check_with_another_processors_rounding(monkeypatch):
    exact, rng = Session.run, np.random.default_rng(0)
    monkeypatch.setattr(Session, "run", lambda self, x: exact(self, x * rng.normal(1, 1e-4, x.shape)))
    graph = Model(SHIPPED / "detector").card.graphs["network.onnx"]
    session = Model(SHIPPED / "detector").sessions["network.onnx"]
    output = session.run(np.resize(graph.known_input, graph.input_shape)).ravel()
    assert np.abs(output[: len(graph.known_output)] - graph.known_output).max() > 1e-3


def test_nan_is_never_scored():
    model = Model(SHIPPED / "detector")
    with pytest.raises(ValueError, match="finite"):
        model.score(np.full(len(model.card.inputs), np.nan))


def test_the_shipped_models_total_under_30_mb():
    assert sum(path.stat().st_size for path in SHIPPED.glob("*/*") if path.suffix != ".pyc") < 30_000_000
