import json

import pytest

from laughline.data.errors import ModelError
from laughline.data.records import DailyStats
from laughline.data.scores import NO_LAUGH_MODEL
from laughline.data.sounds import SCORE
from laughline.device.store.database import open_store
from laughline.device.store.tables import select
from laughline.sample import SAMPLE_FILE
from tests.support.commands import laughline
from tests.support.in_process import run
from tests.support.laugh_models import laugh_model


def test_a_laugh_model_is_absent_then_installed_shown_and_removed(tmp_path):
    state = ["--state-dir", tmp_path / "state"]
    assert NO_LAUGH_MODEL in run("models", "list", *state)
    assert not (tmp_path / "state").exists()

    model = laugh_model(tmp_path / "model", caveats=["No better than chance."])
    assert "! No better than chance." in run("models", "install", model.directory, *state)
    listed = {entry["kind"]: entry for entry in json.loads(run("models", "list", "--json", *state))}
    assert (listed["laugh"]["id"], listed["laugh"]["source"]) == (model.id, "installed")
    shown = json.loads(run("models", "show", "Laugh", "--json", *state))
    assert (shown["id"], shown["warnings"]) == (model.id, model.card.warnings)

    run("models", "remove", "laugh", *state)
    assert "No laugh screening model" in laughline("models", "show", "laugh", *state, status=1).stderr


def test_the_listener_scores_with_an_installed_model_and_repeats_its_caveats(tmp_path):
    state = ["--state-dir", tmp_path / "state"]
    model = laugh_model(tmp_path / "model", bank="hfcc", caveats=["No better than chance."])
    run("models", "install", model.directory, *state)
    assert "No better than chance." in laughline("listen", "--input", SAMPLE_FILE, *state).stdout
    with open_store(tmp_path / "state") as connection:
        assert select(connection, DailyStats, "model = ? AND measure = ?", model.id, SCORE.name)
    for form in ("text", "csv", "json"):
        printed = run("scan", SAMPLE_FILE, "--model", model.directory, "--format", form)
        assert all(warning in printed for warning in model.card.warnings)


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        ("vowel_table", "cannot be used on recordings"),
        ("vowel", "cannot match"),
        ("detector", "cannot match"),
    ],
)
def test_a_model_that_no_device_can_feed_is_refused(tmp_path, kind, message):
    with pytest.raises(ModelError, match=message):
        run(
            "models", "install", laugh_model(tmp_path, kind=kind).directory, "--state-dir", tmp_path / "state"
        )
    assert not (tmp_path / "state").exists()


def test_the_detectors_credits_are_short_on_the_screen_and_whole_in_json():
    shown = run("models", "show", "detector")
    assert len(shown.splitlines()) < 70
    assert "the rest is in card.json" in " ".join(shown.split())
    assert run("models", "show", "detector", "--json").count("ESC-50") > 100
