"""Readings and cut-offs from before texts had names. make_format_2_readings.py wrote the fixtures."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from laughline.data.messages import read_message
from laughline.data.scores import ModelEvidence
from laughline.data.visits import TaskResult
from laughline.device.store.database import open_store
from laughline.device.store.tables import select
from laughline.models.model import Model
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.register.archive import Archive
from tests.support.cutoffs import SHIPPED

FIXTURES = Path(__file__).with_name("format_2_readings")


def load(path, name):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((FIXTURES / name).read_text())


def from_device(folder):
    load(folder / "laughline.db", "device.sql")
    with open_store(folder) as connection:
        return select(connection, TaskResult), select(connection, ModelEvidence)


def from_message(folder):
    snapshot = read_message("home-1", (FIXTURES / "message.json").read_bytes())
    return snapshot.checks, snapshot.models


def from_clinic(folder):
    load(folder / "clinic.db", "clinic.sqlite.sql")
    with open_clinic(str(folder / "clinic.db"), create=False) as engine:
        (snapshot,) = Archive(engine).placed("home-1")
    return snapshot.checks, snapshot.models


@pytest.mark.parametrize("read", [from_device, from_message, from_clinic])
def test_a_kiosks_reading_is_of_its_story_and_the_shipped_cut_off_fits_no_stored_one(read, tmp_path):
    checks, (model,) = read(tmp_path)
    assert {(each.language, each.score, each.model) for each in checks} == {("it", 0.9, SHIPPED.id)}
    from_files_by_text = sorted((each.text, each.microphone == "files") for each in checks)
    assert from_files_by_text == 3 * [("", True)] + 3 * [("market", False)]
    assert [model.cutoff("reading", "it", text) for text in ("ramarro", "market", "")] == [0.5, None, None]


def test_a_sites_copy_of_the_shipped_model_keeps_its_id_and_each_cut_off_gets_its_text(tmp_path):
    card = json.loads((FIXTURES / "card.json").read_text())
    for language, source, threshold in ("en", "the clinic's database", 0.7), ("es", "healthy.csv", 0.6):
        cutoff = {"threshold": threshold, "scope": {"language": language, "task": "reading"}}
        card["validations"].append({"where": "site", "data": f"21, in {source}.", "evaluation": {}, **cutoff})
    (tmp_path / "card.json").write_text(json.dumps(card))
    shutil.copy(SHIPPED.directory / "model.onnx", tmp_path)
    model = Model(tmp_path)
    assert (model.id, model.card.warnings) == (SHIPPED.id, SHIPPED.card.warnings)
    assert {msgspec.structs.astuple(each.scope): each.threshold for each in model.evidence.cutoffs} == {
        ("it", "reading", "ramarro"): 0.5,
        ("en", "reading", "market"): 0.7,
        ("es", "reading", ""): 0.6,
    }
