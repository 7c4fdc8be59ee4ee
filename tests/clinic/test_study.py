"""A study's features, from a device to the clinic and out again."""

from importlib.metadata import version

import msgspec
import pytest

from laughline.data.records import Withdrawal
from laughline.data.visits import Visit
from laughline.device.listener.snapshot import read_snapshot
from laughline.device.store.people import record_consent
from laughline.device.store.visits import save_visit
from laughline.device.store.withdrawal import withdraw
from laughline.host.settings import FleetSettings, Settings
from laughline.models.registry import find_model
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.intake.collector import take_messages
from laughline_clinic.register.archive import Archive
from laughline_clinic.register.study import study_checks
from tests.support.homes import NOW, check, events_of
from tests.support.in_process import run

TELL_TALE = 0.7182818284


def do_check(state, name, key, *, study=True):
    pseudonym = record_consent(
        state, name, *(["checks", "study"] if study else ["checks"]), now=NOW
    ).pseudonym
    result = check(key, NOW, pseudonym=pseudonym, kind="posed_laugh")
    visit = Visit(pseudonym=pseudonym, at=int(NOW), clock_trusted=True, microphone="mic", results=[result])
    laughs = events_of(result, *(({"pitch_hz": None}, {"mfcc": [TELL_TALE, n]}) for n in range(3)))
    save_visit(state, visit, laughs)
    return pseudonym


def message(state):
    settings = Settings(state_dir=str(state), time_zone="UTC", fleet=FleetSettings("", username="home-1"))
    return "home-1", msgspec.json.encode(read_snapshot(settings, study=True))


def deliver(database, *messages):
    with open_clinic(str(database)) as engine:
        assert not any(receipt.refused for receipt in take_messages(engine, messages, now=NOW))


def in_study(database):
    with open_clinic(str(database)) as engine, engine.connect() as connection:
        found = study_checks(connection)
    return {each.result.id: [event.features["mfcc"] for event in each.events] for each in found}


def test_only_those_who_consented_have_features_at_the_clinic_and_a_repeat_doubles_none(database, tmp_path):
    do_check(tmp_path, "Ana", "a")
    do_check(tmp_path, "Ben", "b", study=False)
    deliver(database, message(tmp_path), message(tmp_path))
    assert in_study(database) == {"a": [[TELL_TALE, 0], [TELL_TALE, 1], [TELL_TALE, 2]]}


@pytest.mark.parametrize("scope", ["study", "all"])
def test_a_withdrawal_removes_features_and_bars_late_ones(database, tmp_path, scope):
    ana = do_check(tmp_path, "Ana", "a")
    do_check(tmp_path, "Ben", "b")
    deliver(database, before := message(tmp_path))
    withdraw(tmp_path, [Withdrawal(ana, scope, 0)])
    deliver(database, message(tmp_path))
    assert list(in_study(database)) == ["b"]
    deliver(database, before)
    assert list(in_study(database)) == ["b"]


def test_someone_may_join_again_and_leave_again_whatever_the_clock_says(database, tmp_path):
    ana = do_check(tmp_path, "Ana", "first")
    before = message(tmp_path)
    withdraw(tmp_path, [Withdrawal(ana, "study", int(NOW) + 999)])
    do_check(tmp_path, "Ana", "second")
    deliver(database, rejoined := message(tmp_path), before)
    assert list(in_study(database)) == ["second"]
    withdraw(tmp_path, [Withdrawal(ana, "study", 5)])
    deliver(database, message(tmp_path), rejoined)
    assert in_study(database) == {}


def test_features_travel_in_the_clinics_file_and_in_no_other_export(database, tmp_path):
    ana, device = do_check(tmp_path / "device", "Ana", "a"), ("--state-dir", tmp_path / "device")
    run("export", *device, "--out", stick := tmp_path / "stick.jsonl")
    assert stick.stat().st_mode & 0o777 == 0o600
    run("collect", stick, "--database", database, "--device", "home-1")
    assert list(in_study(database)) == ["a"]
    clinic = "--database", database, "--device", "home-1"
    for source, forms in (device, ["csv", "fhir"]), (clinic, ["csv", "fhir", "jsonl"]):
        run("report", *source, "--out", page := tmp_path / "page.html")
        shown = [page.read_text(), *(run("export", *source, "--format", form) for form in forms)]
        assert not any(str(TELL_TALE)[:6] in text for text in shown)
    withdraw(tmp_path / "device", [Withdrawal(ana, "study", 5)])
    run("export", *device, "--out", later := tmp_path / "later.jsonl")
    run("collect", later, stick, "--database", database)
    assert in_study(database) == {}


def test_withdrawn_features_leave_no_trace_in_the_file(tmp_path):
    ana = do_check(state := tmp_path / "device", "Ana", "a")
    deliver(database := tmp_path / "clinic.db", message(state))
    assert str(TELL_TALE).encode() in database.read_bytes()
    withdraw(state, [Withdrawal(ana, "study", 5)])
    deliver(database, message(state))
    assert str(TELL_TALE).encode() not in database.read_bytes()


def test_the_heartbeat_gives_the_version_and_the_models(tmp_path):
    deliver(database := tmp_path / "clinic.db", message(tmp_path / "device"))
    with open_clinic(str(database)) as engine:
        beat = Archive(engine).heartbeat("home-1")
    assert (beat.version, beat.models["detector"]) == (version("laughline"), find_model("detector").id)
