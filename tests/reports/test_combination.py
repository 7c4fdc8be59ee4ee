import json
import time

import numpy as np
import pytest
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression

from laughline.cli.models import install_model
from laughline.cli.report import export, report
from laughline.data.scores import Observation, Score
from laughline.data.visits import Visit
from laughline.device.store.visits import save_visit
from laughline.models.card import MODEL_FILE, Card, Training
from laughline_clinic.cli.collect import collect
from laughline_export.bundle import describe, to_onnx, write_model
from tests.reports.test_commands import SCORE, observations, page, rows, run
from tests.support.checks import consent
from tests.support.homes import REAL, check, save


@pytest.fixture
def state(tmp_path):
    """A whole visit, one whose vowel another model scored, and one whose parts are different people's."""
    now = time.time()
    laughs = {"kind": "posed_laugh", "model": REAL.id, "score": 0.9, "score_n": 6, "score_sd": 0.1}
    vowel = {"model": "vowel-1", "score": 0.7, "score_n": 3, "score_sd": 0.1}
    return save(
        tmp_path / "state",
        REAL,
        check("a", now - 90, **laughs),
        check("b", now - 90, **vowel),
        check("c", now - 60, **laughs),
        check("d", now - 60, **vowel | {"model": "vowel-2"}),
        check("e", now - 30, **laughs),
        check("f", now - 30, pseudonym="p2", **vowel),
    )


def install_combiner(state, labels="real"):
    """Return the installed model, and its score of the whole visit."""
    pairs = np.random.default_rng(0).random((60, 2))
    fitted = LogisticRegression().fit(pairs, (pairs[:, 0] > 0.5) * 1)
    graph = to_onnx(fitted, pairs)
    card = Card(
        kind="combined",
        name="Test combination",
        labels=labels,
        features={"laugh_model": REAL.id, "vowel_model": "vowel-1"},
        inputs=["laugh_score", "vowel_score"],
        threshold=0.5,
        training=Training("Random numbers", [], "None", "A regression"),
        evaluation={"auc": 0.91},
        graphs={MODEL_FILE: describe(graph, np.full(2, 0.5))},
    )
    written = write_model(state.parent / "model", card, {MODEL_FILE: graph})
    run(install_model, state, written.directory)
    return written, fitted.predict_proba([[0.9, 0.7]])[0, 1]


def scores(state, *arguments):
    return [(row["source"], float(row["value"])) for row in rows(state, *arguments) if row["model"]]


def test_without_a_combined_model_the_scores_stand_side_by_side(state):
    assert set(scores(state)) == {("posed_laugh", 0.9), ("vowel", 0.7)}
    assert "vowel, combined" not in page(state)
    assert ">0.80<" not in page(state)


def test_a_combined_model_scores_one_persons_visit_and_the_score_reaches_the_clinic(state, tmp_path):
    before = json.loads(run(report, state, "--json"))["heard"]
    model, expected = install_combiner(state)
    added = [value for source, value in scores(state) if source == "posed_laugh_and_vowel"]
    assert added == [pytest.approx(expected, abs=1e-5)]
    assert json.loads(run(report, state, "--json"))["heard"] == before
    for words in ("posed laughs and vowel, combined", f"Evidence for {model.id}", "<small>3 checks</small>"):
        assert words in page(state)
    run(export, state, "--out", tmp_path / "stick.jsonl")
    for _ in range(2):
        run(collect, tmp_path / "clinic", tmp_path / "stick.jsonl")
    assert sorted(scores(tmp_path / "clinic")) == sorted(scores(state))


@pytest.mark.parametrize(("labels", "n"), [("real", 1), ("simulated", 0)])
def test_only_a_real_combination_leaves_as_fhir(state, labels, n):
    install_combiner(state, labels)
    assert sum("combined" in each["method"]["text"] for each in observations(state, SCORE)) == n


def test_a_visit_is_combined_as_it_is_stored_and_a_damaged_model_holds_nothing_back(state):
    pseudonym = consent(state).pseudonym

    def store_a_visit():
        visit = Visit(pseudonym=pseudonym, at=int(time.time()), clock_trusted=True, microphone="mic")
        for task, model, value in ("posed_laugh", REAL, 0.9), ("vowel", replace(REAL, id="vowel-1"), 0.7):
            visit.add(task, [Observation(kind="", measures={}, score=Score(value, None, model))])
        save_visit(state, visit)
        return [row["source"] for row in rows(state) if row["visit"] == visit.id]

    install_combiner(state)
    assert sorted(store_a_visit()) == ["posed_laugh", "posed_laugh_and_vowel", "vowel"]
    (state / "models" / "combined" / MODEL_FILE).write_bytes(b"")
    assert sorted(store_a_visit()) == ["posed_laugh", "vowel"]


def test_a_reader_runs_no_model(state):
    install_combiner(state)
    before = scores(state)
    (state / "models" / "combined" / MODEL_FILE).write_bytes(b"")
    assert scores(state) == before
