import json

import numpy as np
import pytest

from laughline.data.errors import InputError
from laughline.data.records import Withdrawal
from laughline.data.visits import Visit
from laughline.device.store.consent_file import pseudonyms_of
from laughline.device.store.database import open_store
from laughline.device.store.people import find_person, record_consent
from laughline.device.store.study_export import LEDGER_FILE
from laughline.device.store.visits import discard_visit, save_visit
from laughline.device.store.withdrawal import withdraw
from laughline.features.settings import BANKS, CepstralSettings
from laughline.link.study_file import read_study_file
from laughline_export.data.exports import read_exports
from laughline_export.data.laughs import LaughReader
from tests.support.cohorts import write_table
from tests.support.commands import laughline
from tests.support.homes import events_of
from tests.support.in_process import run

READER = LaughReader(copies=2)


def do_check(state, pseudonym, rng, *, shift=0, kind="spontaneous_laugh"):
    visit = Visit(pseudonym=pseudonym, at=0, clock_trusted=True, microphone="")
    measures, result = {"pitch_hz": rng.uniform(150, 400), "voiced_share": rng.uniform()}, visit.add(kind, [])
    features = [{bank: rng.normal(shift, 1, 156).tolist() for bank in BANKS} for _ in range(2)]
    save_visit(state, visit, events_of(result, *((measures, each) for each in features)))


def export_to(path, state):
    """Write an export that the device does not know of, as a copy on a workstation is."""
    run("consent", "export", "--out", state / "export.jsonl", "--state-dir", state)
    (state / "export.jsonl").rename(path)
    (state / LEDGER_FILE).unlink()


def laughs_of(path):
    return [event for snapshot in read_study_file(path) for event in snapshot.study_events]


@pytest.fixture
def people(tmp_path, monkeypatch):
    """Twelve participants have each done a check, on the device in tmp_path/state."""
    rng, rows, state = np.random.default_rng(0), [["subject", "label"]], tmp_path / "state"
    monkeypatch.setattr(
        "laughline.device.store.people.new_id", lambda: rng.bytes(8).hex()
    )  # they decide the folds
    for number in range(12):
        pseudonym = record_consent(state, f"Code {number}", "checks", "study", now=1e9).pseudonym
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
    pseudonym = record_consent(tmp_path, "Ana", "checks", "study", now=0).pseudonym
    visit = Visit(pseudonym=pseudonym, at=0, clock_trusted=True, microphone="")
    result, fit = visit.add("posed_laugh", []), {"duration_s": 1, "level_db": 30, "clipped_share": 0}
    changes = [{"pitch_hz": 222}, {"duration_s": 0.3}, {"level_db": 12}, {"clipped_share": 0.02}]
    features = dict.fromkeys(BANKS, [0.5] * 156)
    save_visit(tmp_path, visit, events_of(result, *((fit | each, features) for each in changes)))
    run("consent", "export", "--out", tmp_path / "a.json", "--state-dir", tmp_path)
    assert [laugh.measures["pitch_hz"] for laugh in laughs_of(tmp_path / "a.json")] == [222]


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
    first = laughs_of(export)[0]
    trace = repr(first.features["mfcc"][0]).encode()
    assert trace in (tmp_path / "state/laughline.db").read_bytes()

    laughline("consent", "withdraw", "code 0", *state, input="n\n", status=130)
    assert len(laughs_of(export)) == 24
    (damaged := tmp_path / "state/damaged-1").symlink_to("a disk that has gone")
    said = run("consent", "withdraw", "code 0", "--yes", *state)
    assert str(export) in said
    assert str(damaged) in said
    damaged.unlink()
    assert not any(trace in path.read_bytes() for path in [export, *(tmp_path / "state").iterdir()])
    assert len(laughs_of(export)) == 22
    assert (
        "no consent is recorded" in laughline("consent", "withdraw", "code 0", "-y", *state, status=1).stderr
    )


def test_an_older_export_neither_repeats_laughs_nor_brings_back_a_withdrawn_person(tmp_path, people):
    (gone,) = pseudonyms_of(tmp_path / "state", "Code 0")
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
    export_to(export := tmp_path / "both.json", tmp_path / "state")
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
    export.write_text('{"record": "heartbeat", "format": 99, "records": 0}')
    with pytest.raises(InputError, match="newer Laughline"):
        read_study_file(export)


def test_a_person_may_rejoin_and_a_second_withdrawal_holds_too(tmp_path, people):
    def laughs_in(*names):
        return len(read_exports([tmp_path / f"{name}.json" for name in names], people, READER).labels)

    (pseudonym,) = pseudonyms_of(state := tmp_path / "state", "Code 0")
    withdraw(state, [Withdrawal(pseudonym, "study", 10**9)])
    record_consent(state, "Code 0", "checks", "study", now=2e9)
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


def test_a_discarded_check_leaves_the_devices_exports_and_the_copies_that_are_read_with_a_later_one(
    tmp_path, people
):
    state, export = tmp_path / "state", tmp_path / "known.jsonl"
    run("consent", "export", "--out", export, "--state-dir", state)
    discarded = read_study_file(export)[0].checks[0]
    assert discard_visit(state, discarded.visit) == {export: True}
    assert [event.check_id == discarded.id for event in laughs_of(export)] == [False] * 22
    assert len(read_exports([tmp_path / "first.json", export], people, READER).labels) == 22


def test_someone_who_stops_leaves_what_they_gave_and_gives_no_more(tmp_path):
    state, rng = ["--state-dir", tmp_path], np.random.default_rng(0)
    ana = record_consent(tmp_path, "Ana", "checks", "study", now=0).pseudonym
    do_check(tmp_path, ana, rng)
    run("backup", "--out", backup := tmp_path / "before.zip", *state)
    run("consent", "withdraw", "Ana", "--study-only", "--keep-data", *state)
    do_check(tmp_path, ana, rng)
    (listed,) = json.loads(run("consent", "list", "--json", *state))
    assert (listed["laughs"]["spontaneous"], listed["study_consented"]) == (2, None)
    assert listed["consents"] == [{"purpose": "checks", "day": "1970-01-01", "wording": 1}]

    run("consent", "withdraw", "Ana", "--keep-data", *state)
    run("restore", backup, "--yes", *state)
    with pytest.raises(InputError, match="consent to checks"):
        do_check(tmp_path, ana, rng)
    assert json.loads(run("consent", "list", "--json", *state))[0]["laughs"]["spontaneous"] == 2


def test_a_task_that_the_studys_question_did_not_name_keeps_no_features(tmp_path):
    ana = record_consent(tmp_path, "Ana", "checks", "study", now=0).pseudonym
    for task in ("reading", "talk"):
        do_check(tmp_path, ana, np.random.default_rng(0), kind=task)
    export_to(export := tmp_path / "study.jsonl", tmp_path)
    assert [check.kind for check in read_study_file(export)[0].checks] == ["reading"]
