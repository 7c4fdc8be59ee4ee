import numpy as np
import pytest

from laughline.data.scores import FAILED_HERE, UNVALIDATED
from laughline.models.card import Domain, Validation
from laughline.models.install import install
from laughline.screening.screener import Screener, find_screener, verify
from tests.support.laugh_models import laugh_model


def validation(where, auc, low, **more):
    return Validation(where=where, data="People", evaluation={"auc": auc, "auc_interval": [low, 1]}, **more)


@pytest.mark.parametrize(
    ("value", "problem", "expected"),
    [
        (1, None, (1, None)),
        (-1, None, (0, None)),
        (1, "short", (None, "short")),
        (3, None, (None, "unfamiliar")),
        (np.nan, None, (None, "unfamiliar")),
    ],
)
def test_it_scores_or_abstains_with_a_reason(tmp_path, value, problem, expected):
    model = laugh_model(tmp_path, domain=Domain([0] * 156, [1] * 156, 2))
    score = Screener(model).score(lambda: np.full(156, value, float), problem)
    assert (score.value, score.abstained) == pytest.approx(expected)
    assert score.model.id == model.id


@pytest.mark.parametrize(
    ("labels", "auc", "lowest", "validations", "standing"),
    [
        ("real", 0.69, 0.5, [], "unvalidated"),
        ("real", 0.69, 0.51, [], "site"),
        ("real", 0.70, 0.4, [], "site"),
        ("real", 0.4, 0.2, [validation("site", 0.8, 0.6)], "site"),
        ("simulated", 0.4, 0.2, [], "site"),
    ],
)
def test_a_sites_own_model_must_have_beaten_chance(tmp_path, labels, auc, lowest, validations, standing):
    evaluation = {"auc": auc, "auc_interval": [lowest, 0.9]}
    model = laugh_model(tmp_path, labels=labels, evaluation=evaluation, validations=validations)
    assert model.card.standing == standing


HEALTHY_ONLY = Validation(where="site", data="Controls", evaluation={"specificity": 0.9}, threshold=0.8)


@pytest.mark.parametrize(
    ("trained_by", "validations", "standing"),
    [
        ("site", [], "site"),
        ("project", [], "unvalidated"),
        ("project", [validation("elsewhere", 0.70, 0.51)], "external"),
        ("project", [validation("elsewhere", 0.69, 0.6)], "unvalidated"),
        ("project", [validation("elsewhere", 0.9, 0.5)], "unvalidated"),
        ("project", [validation("site", 0.8, 0.6), validation("elsewhere", 0.33, 0.2)], "site"),
        ("project", [validation("elsewhere", 0.8, 0.6), validation("site", 0.5, 0.3)], "unvalidated"),
        ("project", [validation("site", 0.9, 0.8, labels="simulated")], "unvalidated"),
        ("project", [HEALTHY_ONLY], "unvalidated"),
    ],
)
def test_only_a_model_that_held_scores_unless_it_is_named(tmp_path, trained_by, validations, standing):
    model = laugh_model(tmp_path / "model", labels="real", trained_by=trained_by, validations=validations)
    install(model.directory, tmp_path, verify)
    by_default = find_screener("laugh", tmp_path).score(lambda: np.ones(156))
    named = find_screener("laugh", tmp_path, [model]).score(lambda: np.ones(156))
    holds = standing != "unvalidated"
    assert (by_default.value, by_default.abstained) == ((1, None) if holds else (None, "unvalidated"))
    assert (named.value, named.model.standing, named.model.is_trusted) == (1, standing, holds)
    tested_here = any(v.where == "site" and v.labels == "real" and "auc" in v.evaluation for v in validations)
    expected = set() if holds else {FAILED_HERE if tested_here else UNVALIDATED}
    assert {FAILED_HERE, UNVALIDATED}.intersection(named.model.warnings) == expected
