"""The return to the data from before an upgrade undoes what the release did, and nothing that people did."""

import sqlite3
from contextlib import closing

import pytest

from laughline.data.records import Coverage, Person, Withdrawal
from laughline.data.scores import Observation
from laughline.data.visits import Discard, TaskResult, Visit
from laughline.device.listener.ambient import read_ambient, write_ambient
from laughline.device.listener.mute import Mute, read_mute, write_mute
from laughline.device.store import voices
from laughline.device.store.database import DATABASE_FILE, open_store, set_aside, set_aside_copies
from laughline.device.store.erasure import erase
from laughline.device.store.people import consents_of, record_consent
from laughline.device.store.schema import FORMAT_VERSION
from laughline.device.store.tables import select
from laughline.device.store.visits import discard_visit, save_visit
from laughline.device.system.upgrades.data_copy import remove_copy, return_to_copy, save_copy
from laughline.models.registry import models_in_use
from tests.support.environment import ROOT
from tests.support.homes import NOW, hour, save
from tests.support.in_process import run
from tests.support.voices import enrol, made_up


def stored(state, record):
    with open_store(state) as connection:
        return select(connection, record)


def on_disk(state):
    return b"".join(path.read_bytes() for path in state.rglob("*") if path.is_file())


def add_check(state, name):
    pseudonym = record_consent(state, name, "checks", now=0).pseudonym
    visit = Visit(pseudonym=pseudonym, at=0, clock_trusted=True, microphone="usb")
    visit.add("posed_laugh", [Observation(kind="laugh", measures={"duration_s": 1})])
    save_visit(state, visit)
    return visit


def migrate_badly(state):
    with closing(sqlite3.connect(state / DATABASE_FILE)) as connection:
        connection.executescript(f"DROP TABLE hours; PRAGMA user_version = {FORMAT_VERSION + 1}")


@pytest.fixture
def state(tmp_path):
    state = save(tmp_path / "state", hour(NOW, laughs=7))
    enrol(state, "Rosalind", made_up(), True)
    return state


def test_the_data_its_prints_and_its_models_come_back_after_a_bad_migration(state):
    run("models", "install", ROOT / "models/laughline_models/speech", "--state-dir", state)
    before = stored(state, Coverage), voices.enrolled(state), models_in_use(state)
    save_copy(state)
    (state / "models/speech/card.json").write_text("of a later format")
    migrate_badly(state)
    for _ in range(2):  # as after a power cut
        return_to_copy(state)
    remove_copy(state)
    assert (stored(state, Coverage), voices.enrolled(state), models_in_use(state)) == before
    assert (state / "models/speech").is_symlink()


@pytest.mark.parametrize("is_file_spoilt", [False, True])
def test_what_the_household_took_back_meanwhile_stays_taken_back(state, is_file_spoilt):
    visits = {name: add_check(state, name) for name in ("Benedicta", "Casimiro", "Dorotea")}
    (_, voice_print), *_ = voices.enrolled(state)
    write_ambient(state, is_allowed=True)
    save_copy(state)

    run("consent", "withdraw", "Benedicta", "--yes", "--state-dir", state)
    run("consent", "withdraw", "Casimiro", "--keep-data", "--yes", "--state-dir", state)
    voices.forget(state, "Rosalind", now=NOW)
    discard_visit(state, visits["Dorotea"].id)
    discard_visit(state, (later := add_check(state, "Dorotea")).id)
    write_mute(state, Mute())
    write_ambient(state, is_allowed=False)
    migrate_badly(state)
    if is_file_spoilt:
        (state / "consent.json").write_text('{"withdrawals": "of a later format"}')
    return_to_copy(state)

    assert b"Benedicta" not in on_disk(state)
    assert voice_print.speech[16:40].encode() not in on_disk(state)
    assert [each.pseudonym for each in stored(state, Withdrawal)] == [visits["Benedicta"].pseudonym]
    assert consents_of(state, visits["Casimiro"].pseudonym) == {}
    assert [each.visit for each in stored(state, TaskResult)] == [visits["Casimiro"].id]
    assert {each.visit for each in stored(state, Discard)} == {visits["Dorotea"].id, later.id}
    assert (read_mute(state), read_ambient(state)) == (Mute(), False)
    assert [each.laughs for each in stored(state, Coverage)] == [7]


@pytest.mark.parametrize("is_migrated", [False, True])
def test_an_erasure_meanwhile_erases_the_copy_too(state, is_migrated):
    save_copy(state)
    erase(state)
    assert b"Rosalind" not in on_disk(state)
    if is_migrated:
        migrate_badly(state)
    return_to_copy(state)
    assert stored(state, Person) == stored(state, Coverage) == []


def test_a_database_that_the_release_damaged_is_replaced_and_is_not_taken_for_an_erasure(state):
    (earlier := state / "damaged-1").mkdir()
    save_copy(state)
    set_aside(state)
    (state / DATABASE_FILE).write_bytes(b"not a database" * 100)
    return_to_copy(state)
    assert [each.laughs for each in stored(state, Coverage)] == [7]
    assert set_aside_copies(state) == [earlier]
