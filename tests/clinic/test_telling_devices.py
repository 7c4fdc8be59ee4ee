"""A withdrawal at the clinic reaches the device, through the real broker."""

import time
from datetime import date

import pytest
from msgspec.structs import replace

from laughline.data.records import EventCount
from laughline.data.visits import Visit
from laughline.data.voices import Voice
from laughline.device.listener.snapshot import read_snapshot
from laughline.device.store import voices
from laughline.device.store.database import set_aside
from laughline.device.store.people import record_consent
from laughline.device.store.visits import save_visit
from laughline.device.sync import sender
from laughline.host.settings import load_settings
from laughline.link.transport import Account
from tests.support.homes import check, day, days_ago, events_of, save
from tests.support.pilot import running_pilot

NOW = time.time()


@pytest.fixture(scope="module")
def pilot(tmp_path_factory):
    with running_pilot(tmp_path_factory.mktemp("pilot")) as running:
        yield running


def resident(state, name, mark):
    """Store all that a device can hold of a person, and return their pseudonym and what would betray it."""
    who = record_consent(state, name, "checks", "study", now=NOW).pseudonym
    voice = Voice(model="voice", speech=(mark,) * 8, laugh=(), speech_threshold=0.5)
    voice_print = voices.enrol(state, name, voice, everyday_speech=True, now=NOW)
    result = check(f"check-of-{who}", NOW, pseudonym=who, kind="posed_laugh")
    visit = Visit(pseudonym=who, at=int(NOW), clock_trusted=True, microphone="mic", results=[result])
    save_visit(state, visit, events_of(result, ({}, {"mfcc": [mark]})))
    save(
        state,
        EventCount(int(NOW) // 3600 * 3600, "laugh", who, f"heard-{who}", "det", 5, 9.0),
        day(days_ago(2), "pitch_hz", [200] * 5, subject=who, microphone=f"heard-{who}"),
    )
    return who, [name, voice_print.speech, result.id, str(mark), f"heard-{who}"]


def withdrawn_home(pilot, name):
    """Return the state folder of a couple, of whom one has withdrawn, and the traces of each."""
    state = pilot.add(name)
    patient, theirs = resident(state, "Maria Quintanilla", 0.7182818)
    _, spouses = resident(state, "Benito Quiroga", 0.1415926)
    pilot.sync(name)
    pilot.clinic("enrol", code := f"P-{name}")
    pilot.clinic("assign", name, code, "--from", date(2020, 1, 1))
    pilot.clinic("link", name, patient, code)
    pilot.clinic("withdraw", code, "--yes")
    return state, theirs, spouses


def found_in(state, traces):
    stored = b"".join(path.read_bytes() for path in state.rglob("*") if path.is_file())
    return [trace for trace in traces if trace.encode() in stored]


def test_a_device_with_nothing_to_send_erases_that_person_whole_and_no_other(pilot):
    state, theirs, spouses = withdrawn_home(pilot, "quiet")
    assert found_in(state, theirs) == theirs
    assert "confirmed 1 row" in pilot.on("quiet", "sync", "--once")  # the withdrawal itself
    assert (found_in(state, theirs), found_in(state, spouses)) == ([], spouses)


def test_it_erases_them_from_a_database_that_was_set_aside_too(pilot):
    state, theirs, spouses = withdrawn_home(pilot, "damaged")
    set_aside(state)
    pilot.sync("damaged")
    assert (found_in(state, theirs), len(found_in(state, spouses))) == ([], len(spouses) - 1)  # but the print


def test_it_does_so_even_when_the_clinic_refuses_its_messages(pilot, monkeypatch):
    state, theirs, _ = withdrawn_home(pilot, "too-new")
    gather = sender.gather
    monkeypatch.setattr(sender, "gather", lambda *arguments: replace(gather(*arguments), format=99))
    with pytest.raises(sender.RefusalError, match="newer format"):
        pilot.sync("too-new")
    assert found_in(state, theirs) == []


def test_the_clinic_does_not_say_that_a_retired_device_will_erase_them(pilot):
    said = {}
    for name in ("in-use", "retired"):
        resident(pilot.add(name), "Maria Quintanilla", 0.5)
        pilot.sync(name)
        pilot.clinic("enrol", name)
        pilot.clinic("assign", name, name, "--from", date(2020, 1, 1))
        if name == "retired":
            pilot.clinic("retire", name)
        said[name] = f"{name} will erase them" in pilot.clinic("withdraw", name, "--yes")
    assert said == {"in-use": True, "retired": False}


def test_a_restored_backup_does_not_bring_them_back(pilot, tmp_path):
    state, theirs, _ = withdrawn_home(pilot, "restored")
    pilot.on("restored", "backup", "--out", tmp_path / "before.zip")
    settings = load_settings(state_dir=state)
    sender.send_withdrawals(settings, Account(settings), wait_s=60)  # as `doctor` does
    pilot.on("restored", "restore", tmp_path / "before.zip", "--yes")
    assert (found_in(state, theirs), len(read_snapshot(settings).checks)) == ([], 1)
