import json

import numpy as np
import pytest

from laughline.data.errors import InputError
from laughline.data.records import Withdrawal
from laughline.data.visits import StudyFeatures, Visit
from laughline.device.store.database import open_store
from laughline.device.store.people import every_pseudonym, find_person, record_consent, withdraw
from laughline.device.store.study_export import read_export, study_export, write_export
from laughline.device.store.visits import save_visit
from laughline.features.settings import BANKS, CepstralSettings
from laughline_export.data.exports import read_exports
from laughline_export.data.laughs import LaughReader
from tests.support.cohorts import write_table
from tests.support.commands import laughline
from tests.support.in_process import run

READER = LaughReader(copies=2)


def do_check(state, pseudonym, rng, *, shift=0, kind="spontaneous_laugh"):
    visit = Visit(pseudonym=pseudonym, at=0, clock_trusted=True, microphone="")
    measures, result = {"pitch_hz": rng.uniform(150, 400), "voiced_share": rng.uniform()}, visit.add(kind, [])
    features = [{bank: rng.normal(shift, 1, 156).tolist() for bank in BANKS} for _ in range(2)]
    save_visit(state, visit, [StudyFeatures(result.id, measures, each) for each in features])


def export_to(path, state):
    with open_store(state) as connection:
        write_export(path, study_export(connection))


@pytest.fixture
def people(tmp_path, monkeypatch):
    """Twelve participants have each done a check, on the device in tmp_path/state."""
    rng, rows, state = np.random.default_rng(0), [["subject", "label"]], tmp_path / "state"
    monkeypatch.setattr(
        "laughline.device.store.people.new_id", lambda: rng.bytes(8).hex()
    )  # they decide the folds
    for number in range(12):
        pseudonym = record_consent(state, f"Code {number}", study=True, now=1e9).pseudonym
        do_check(state, pseudonym, rng, shift=number % 2)
        rows.append([pseudonym.upper(), "pd" if number % 2 else "control"])
    export_to(tmp_path / "first.json", state)
    return write_table(tmp_path / "people.csv", rows)


def test_features_are_kept_only_after_study_consent(tmp_path):
    state = ["--state-dir", tmp_path]
    for options, kept in [([], 0), (["--study"], 2)]:
        person = json.loads(run("consent", "record", "Ana", *options, "--json", *state))
        do_check(tmp_path, person["pseudonym"], np.random.default_rng(0), kind="posed_laugh")
        (listed,) = json.loads(run("consent", "list", "--json", *state))
        assert listed["laughs"] == {"posed": kept, "spontaneous": 0}


def test_an_export_leaves_out_the_unfit_laughs_that_the_first_release_stored(tmp_path):
    pseudonym = record_consent(tmp_path, "Ana", study=True, now=0).pseudonym
    visit = Visit(pseudonym=pseudonym, at=0, clock_trusted=True, microphone="")
    result, fit = visit.add("posed_laugh", []), {"duration_s": 1, "level_db": 30, "clipped_share": 0}
    changes = [{"pitch_hz": 222}, {"duration_s": 0.3}, {"level_db": 12}, {"clipped_share": 0.02}]
    features = dict.fromkeys(BANKS, [0.5] * 156)
    save_visit(tmp_path, visit, [StudyFeatures(result.id, fit | each, features) for each in changes])
    run("consent", "export", "--out", tmp_path / "a.json", "--state-dir", tmp_path)
    assert [laugh.pitch_hz for laugh in read_export(tmp_path / "a.json").laughs] == [222]


def test_training_and_the_study_read_an_export(tmp_path, people):
    run("consent", "export", "--out", export := tmp_path / "a.json", "--state-dir", tmp_path / "state")
    assert "Code" not in export.read_text()
    assert export.stat().st_mode & 0o077 == 0
    small = [export, "--people", people, "--trees", 8, "--permutations", 19, "--jobs", 1, "--json"]
    trained = json.loads(run("train", "laugh", *small, "--out", tmp_path / "model"))
    assert (trained["evaluation"]["laughs"], trained["evaluation"]["elicitation"]) == (24, "spontaneous")
    assert trained["evaluation"]["auc"] > 0.9
    studied = run("study", "laugh", *small, "--folds", 2, "--gaussian-vectors", 100, "--out", tmp_path / "s")
    assert json.loads(studied)["per_person"]["auc"] > 0.9


def test_withdrawal_erases_the_features_from_the_device_and_its_exports(tmp_path, people):
    state, export = ["--state-dir", tmp_path / "state"], tmp_path / "a.json"
    run("consent", "export", "--out", export, *state)
    first = read_export(export).laughs[0]
    trace = repr(first.features["mfcc"][0]).encode()
    assert trace in (tmp_path / "state/laughline.db").read_bytes()

    laughline("consent", "withdraw", "code 0", *state, input="n\n", status=130)
    assert len(read_export(export).laughs) == 24
    (damaged := tmp_path / "state/damaged-1").symlink_to("a disk that has gone")
    said = run("consent", "withdraw", "code 0", "--yes", *state)
    assert str(export) in said
    assert str(damaged) in said
    damaged.unlink()
    assert not any(trace in path.read_bytes() for path in [export, *(tmp_path / "state").iterdir()])
    assert len(read_export(export).laughs) == 22
    assert (
        "no consent is recorded" in laughline("consent", "withdraw", "code 0", "-y", *state, status=1).stderr
    )


def test_an_older_export_neither_repeats_laughs_nor_brings_back_a_withdrawn_person(tmp_path, people):
    (gone,) = every_pseudonym(tmp_path / "state", "Code 0")
    withdraw(tmp_path / "state", [Withdrawal(gone, "study", 10**9)])
    export_to(tmp_path / "second.json", tmp_path / "state")
    cohort = read_exports([tmp_path / "first.json", tmp_path / "second.json"], people, READER)
    assert len(cohort.labels) == 22
    assert gone.upper() not in cohort.subjects
    changed = cohort.versions[:, 1] != cohort.versions[:, 0]
    assert np.flatnonzero(changed.any(axis=0)).tolist() == list(range(13))  # a microphone moves the means


def test_posed_and_spontaneous_laughs_are_never_pooled(tmp_path, people):
    with open_store(tmp_path / "state") as connection:
        pseudonym = find_person(connection, "Code 0").pseudonym
        do_check(tmp_path / "state", pseudonym, np.random.default_rng(1), kind="posed_laugh")
        write_export(export := tmp_path / "both.json", study_export(connection))
    with pytest.raises(InputError, match="choose one kind"):
        read_exports([export], people, READER)
    assert len(read_exports([export], people, READER, elicitation="spontaneous").labels) == 24


def test_an_export_that_cannot_be_used_says_why(tmp_path, people):
    export = tmp_path / "first.json"
    with pytest.raises(InputError, match="other settings"):
        read_exports([export], people, LaughReader(CepstralSettings(filters=20)))
    *rows, last = people.read_text().splitlines()
    people.write_text("\n".join(rows))
    with pytest.raises(InputError, match=f"no row gives the label of {last[:16].lower()}"):
        read_exports([export], people, READER)
    export.write_text('{"study_export_format": 2}')
    with pytest.raises(InputError, match="newer Laughline"):
        read_export(export)


def test_a_person_may_rejoin_and_a_second_withdrawal_holds_too(tmp_path, people):
    def laughs_in(*names):
        return len(read_exports([tmp_path / f"{name}.json" for name in names], people, READER).labels)

    (pseudonym,) = every_pseudonym(state := tmp_path / "state", "Code 0")
    withdraw(state, [Withdrawal(pseudonym, "study", 10**9)])
    record_consent(state, "Code 0", study=True, now=2e9)
    for seed, name in enumerate(["rejoined", "later"], 1):
        do_check(state, pseudonym, np.random.default_rng(seed))
        export_to(tmp_path / f"{name}.json", state)
    withdraw(state, [Withdrawal(pseudonym, "study", 3 * 10**9)])
    export_to(tmp_path / "left.json", state)
    assert laughs_in("first", "rejoined", "later") == 22 + 4
    assert laughs_in("later", "left") == 22


def test_training_finds_out_first_that_it_cannot_write(tmp_path, people, monkeypatch):
    monkeypatch.setattr("laughline_export.cli.train.train_model", lambda *_: pytest.fail("trained"))
    with pytest.raises(NotADirectoryError):
        run("train", "laugh", tmp_path / "first.json", "--people", people, "--out", people / "model")
