"""Models and settings, from the clinic's command line to devices, through the real broker."""

from datetime import time as clock_time

import msgspec
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from msgspec.structs import replace
from sqlalchemy import select, update

from laughline.data.errors import InputError, ModelError
from laughline.data.rollouts import Change, Plan, SignedPlan
from laughline.data.scores import ModelEvidence
from laughline.data.tables import from_rows
from laughline.device.store.rollouts import Rollouts, in_force, read_rollouts, write_rollouts
from laughline.device.sync import rollouts as on_device
from laughline.host.settings import QuietHours, load_settings
from laughline.link.signatures import sign
from laughline.link.transport import Account, LinkError
from laughline.models.card import CARD_FILE, read_card
from laughline.models.registry import SHIPPED, models_in_use
from laughline_clinic.db import schema
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.fleet.setup import signing_key
from tests.support import cutoffs
from tests.support.laugh_models import laugh_model
from tests.support.pilot import running_pilot

on_both_databases = pytest.mark.parametrize("pilot", ["sqlite", "postgresql"], indirect=True)


@pytest.fixture(scope="module")
def pilot(request, tmp_path_factory):
    is_postgresql = getattr(request, "param", None) == "postgresql"
    url = request.getfixturevalue("new_postgresql_database")() if is_postgresql else None
    with running_pilot(tmp_path_factory.mktemp("pilot"), url) as running:
        yield running


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """The second is large enough to travel in several parts."""
    folder = tmp_path_factory.mktemp("models")
    for seed, figures in enumerate([{}, {"padding": "x" * 300_000}, {}]):
        laugh_model(folder / str(seed), seed=seed, evaluation={"auc": 0.5, **figures})
    return [(folder / str(seed), read_card(folder / str(seed)).id) for seed in range(3)]


def roll_out(pilot, *arguments):
    return pilot.clinic("roll-out", *arguments).splitlines()[-1].split()[1]


def laugh(state):
    return models_in_use(state).get("laugh")


def settings_of(state):
    return in_force(load_settings(state_dir=state))


def change_database(pilot, statement):
    with open_clinic(pilot.settings.clinic_database) as engine, engine.begin() as connection:
        result = connection.execute(statement)
        return result.first() if result.returns_rows else None


def offer(state, signed):
    settings = load_settings(state_dir=state)
    return on_device.apply_plan(
        signed, settings, Account(settings), lambda wanted: pytest.fail("it downloaded")
    )


@on_both_databases
def test_a_model_reaches_the_devices_named_and_each_rollback_brings_the_one_before(pilot, models):
    state, other = pilot.add("chosen"), pilot.add("passed-over")
    pilot.on("chosen", "models", "install", models[0][0])
    first = roll_out(pilot, "--model", models[1][0], "--device", "chosen")
    assert pilot.states("chosen") == ["waiting"]
    pilot.sync("chosen", "passed-over")
    assert (laugh(state), laugh(other), pilot.states("chosen")) == (models[1][1], None, ["applied"])
    second = roll_out(pilot, "--model", models[2][0], "--device", "chosen", "--device", "passed-over")
    pilot.sync("chosen", "passed-over")
    assert (laugh(state), pilot.states("chosen")) == (models[2][1], ["replaced", "applied"])
    pilot.clinic("roll-back", second)
    assert pilot.states("chosen") == ["waiting", "rolling back"]
    pilot.sync("chosen", "passed-over")
    assert (laugh(state), laugh(other)) == (models[1][1], None)
    pilot.clinic("roll-back", first)
    pilot.sync("chosen")
    assert (laugh(state), pilot.states("chosen")) == (models[0][1], ["rolled back"] * 2)


def test_a_cut_off_that_is_rolled_out_and_back_leaves_the_others_at_the_clinic(pilot, tmp_path):
    def after_sync():
        pilot.sync("reader")
        table = schema.metadata.tables["models"]
        columns = select(*(table.c[name] for name in ModelEvidence.__struct_fields__))
        (found,) = from_rows(ModelEvidence, [change_database(pilot, columns.where(table.c.kind == "speech"))])
        return [found.cutoff("reading", code, "ramarro") for code in ("it", "en")]

    cutoffs.store_evidence(pilot.add("reader"), cutoffs.SHIPPED)
    english = cutoffs.with_cutoffs(tmp_path / "en", ("en", 0.8))
    number = roll_out(pilot, "--model", english.directory, "--device", "reader")
    assert after_sync() == [0.5, 0.8]
    pilot.clinic("roll-back", number)
    assert after_sync() == [0.5, None]


@pytest.mark.parametrize("other", ["own", "sent"])
def test_a_cut_off_is_taken_back_though_a_model_of_another_id_returns(pilot, tmp_path, other):
    cutoffs.store_evidence(state := pilot.add(other), cutoffs.SHIPPED)
    cutoffs.with_cutoffs(folder := tmp_path / "other")
    (folder / CARD_FILE).write_bytes(msgspec.json.encode(replace(cutoffs.SHIPPED.card, threshold=0.6)))
    if other == "own":
        pilot.on(other, "models", "install", folder)
    else:
        roll_out(pilot, "--model", folder, "--device", other)
        pilot.sync(other)
    english = cutoffs.with_cutoffs(tmp_path / "en", ("en", 0.8))
    number = roll_out(pilot, "--model", english.directory, "--device", other)
    pilot.sync(other)
    assert cutoffs.stored_cutoffs(state) == [0.5, 0.8]
    pilot.clinic("roll-back", number)
    pilot.sync(other)
    assert (models_in_use(state)["speech"], cutoffs.stored_cutoffs(state)) == (
        read_card(folder).id,
        [0.5, None],
    )


def test_cut_offs_are_taken_back_from_a_device_that_missed_the_earlier_of_two_rollouts(pilot, tmp_path):
    cutoffs.store_evidence(state := pilot.add("missed"), cutoffs.SHIPPED)
    cutoffs.with_cutoffs(folder := tmp_path / "own")
    (folder / CARD_FILE).write_bytes(msgspec.json.encode(replace(cutoffs.SHIPPED.card, threshold=0.6)))
    pilot.on("missed", "models", "install", folder)
    sent = [cutoffs.with_cutoffs(tmp_path / str(each), ("en", each)).directory for each in (0.7, 0.8)]
    numbers = [roll_out(pilot, "--model", each, "--device", "missed") for each in sent]
    pilot.sync("missed")
    for number, english in zip(reversed(numbers), (0.7, None), strict=True):
        pilot.clinic("roll-back", number)
        pilot.sync("missed")
        assert cutoffs.stored_cutoffs(state) == [0.5, english]


def test_a_model_installed_by_hand_is_shown_and_outlasts_a_rollback(pilot, models):
    state, number = pilot.add("by-hand"), roll_out(pilot, "--model", models[0][0], "--device", "by-hand")
    pilot.sync("by-hand")
    pilot.on("by-hand", "models", "install", models[2][0])
    pilot.sync("by-hand")
    assert pilot.states("by-hand") == ["changed"]
    again = roll_out(pilot, "--model", models[0][0], "--device", "by-hand")
    pilot.sync("by-hand")
    assert laugh(state) == models[0][1]
    for each in (again, number):
        pilot.clinic("roll-back", each)
    pilot.sync("by-hand")
    assert laugh(state) == models[2][1]


@on_both_databases
def test_a_setting_for_all_reaches_later_devices_and_can_be_taken_from_one(pilot):
    early, number = pilot.add("early"), roll_out(pilot, "--setting", "Kiosk.Language = es", "--all")
    late = pilot.add("late")
    pilot.clinic("roll-back", number, "--device", "early")
    pilot.sync("early", "late")
    assert [settings_of(state).kiosk.language for state in (early, late)] == ["en", "es"]
    pilot.clinic("roll-back", number)
    pilot.sync("late")
    pilot.add("last")
    assert (settings_of(late).kiosk.language, pilot.states("last")) == ("en", [])


def test_the_households_mute_quiet_hours_and_retention_win(pilot):
    state = pilot.add("strict")
    pilot.on("strict", "mute")
    muted = (state / "mute.json").read_bytes()
    for setting in ("quiet_hours=13:00-14:00", "retention_days=900"):
        roll_out(pilot, "--setting", setting, "--device", "strict")
    pilot.sync("strict")
    own = {"quiet_hours": [QuietHours("22:00", "07:00")], "retention_days": 60}
    settings = in_force(msgspec.structs.replace(load_settings(state_dir=state), **own))
    quiet = [any(clock_time(hour, 30) in each for each in settings.quiet_hours) for hour in (23, 13, 15)]
    assert (quiet, settings.retention_days, settings_of(state).retention_days) == (
        [True, True, False],
        60,
        900,
    )
    assert (state / "mute.json").read_bytes() == muted


def test_a_clinic_can_only_shorten_a_checks_listening_and_reaches_a_listener_that_ran_before_joining(pilot):
    before = load_settings(state_dir=pilot.folder / "early")
    assert pilot.add("early") == before.state_path
    for setting in ("kiosk.idle_seconds=90000", "kiosk.laugh_seconds=30"):
        roll_out(pilot, "--setting", setting, "--device", "early")
    pilot.sync("early")
    assert (in_force(before).kiosk.idle_seconds, in_force(before).kiosk.laugh_seconds) == (120, 30)


FORBIDDEN = {
    "microphone": "USB",
    "time_zone": "Asia/Tokyo",
    "trust_clock": "true",
    "state_dir": "elsewhere",
    "kiosk.walk_up": "false",
    "kiosk.study": "true",
    "kiosk.issued_codes": "true",
    "fleet.every_minutes": "1",
    "retention_days": "1",
    "quiet_hours": "",
    "kiosk.language": "xx",
}


def test_the_clinic_refuses_to_send_what_a_device_would_refuse(pilot, tmp_path):
    pilot.add("spared")
    for key, value in FORBIDDEN.items():
        with pytest.raises(InputError, match=key):
            roll_out(pilot, "--setting", f"{key}={value}", "--device", "spared")
    laugh_model(tmp_path / "three", classes=3)
    for folder in (SHIPPED / "detector", tmp_path / "three", tmp_path):
        with pytest.raises(ModelError):
            roll_out(pilot, "--model", folder, "--device", "spared")
    with pytest.raises(InputError, match="no login to nobody"):
        roll_out(pilot, "--setting", "kiosk.language=es", "--device", "spared", "--device", "nobody")
    assert pilot.states("spared") == []


def test_a_device_keeps_its_limits_even_under_the_clinics_own_signature(pilot):
    state = pilot.add("limited")
    changes = [Change(n, "setting", *each) for n, each in enumerate(FORBIDDEN.items())]
    changes += [
        Change(90, "model", "detector", "0", 1),
        Change(91, "model", "voice", "0", 1),
        Change(92, "unmute", "", ""),
    ]
    assert offer(state, sign(Plan("limited", 2**50, changes), signing_key(pilot.settings)))
    assert list(read_rollouts(state).progress.outcomes.values()) == ["unusable"] * len(changes)
    write_rollouts(state, Rollouts(settings=FORBIDDEN))
    assert settings_of(state) == load_settings(state_dir=state)


def test_a_plan_that_is_altered_old_or_anothers_changes_nothing(pilot):
    state, key = pilot.add("wary"), signing_key(pilot.settings)
    number = roll_out(pilot, "--setting", "kiosk.laughs_wanted=7", "--device", "wary")
    old = SignedPlan(
        *change_database(pilot, select(*schema.plans.c["plan", "signature"]).filter_by(device="wary"))
    )
    change_database(
        pilot, update(schema.plans).filter_by(device="wary").values(plan=old.plan.replace('"7"', '"9"'))
    )
    pilot.sync("wary")
    assert pilot.states("wary") == ["refused"]
    pilot.clinic("roll-back", number)
    pilot.sync("wary")
    changes = [Change(1, "setting", "kiosk.laughs_wanted", "8")]
    for signed in (
        old,
        sign(Plan("other", 2**50, changes), key),
        sign(Plan("wary", 2**50, changes), Ed25519PrivateKey.generate()),
    ):
        offer(state, signed)
        assert settings_of(state) == load_settings(state_dir=state)


def test_a_model_that_was_altered_at_the_clinic_is_not_installed(pilot, tmp_path):
    laugh_model(tmp_path / "model", seed=9)
    state = pilot.add("altered")
    roll_out(pilot, "--model", tmp_path / "model", "--device", "altered")
    rollout = change_database(pilot, select(schema.rollouts).order_by(schema.rollouts.c.id.desc()))
    own = schema.bundles.c.bundle == rollout.value
    data = change_database(pilot, select(schema.bundles).where(own)).data
    change_database(
        pilot, update(schema.bundles).where(own).values(data=data.replace(b"simulated", b"real     "))
    )
    with pytest.raises(LinkError, match="as the clinic signed it"):
        pilot.sync("altered")
    assert laugh(state) is None


def test_a_model_that_a_device_cannot_use_is_refused_and_tried_again_after_an_upgrade(
    pilot, models, monkeypatch
):
    def refuse(model):
        raise ModelError("this agent cannot match its features")

    state = pilot.add("older")
    roll_out(pilot, "--model", models[0][0], "--device", "older")
    with monkeypatch.context() as older:
        older.setattr("laughline.screening.screener.verify", refuse)
        pilot.sync("older")
    pilot.sync("older")
    assert (laugh(state), pilot.states("older")) == (None, ["refused"])
    write_rollouts(state, msgspec.structs.replace(read_rollouts(state), version="0.0.1"))
    pilot.sync("older")
    assert (laugh(state), pilot.states("older")) == (models[0][1], ["applied"])


def test_a_power_cut_during_an_install_does_not_lose_the_devices_own_model(pilot, models, monkeypatch):
    state, switch = pilot.add("cut"), on_device._switch

    def cut(*arguments):
        switch(*arguments)
        raise OSError("the power went")

    pilot.on("cut", "models", "install", models[0][0])
    roll_out(pilot, "--model", models[2][0], "--device", "cut")
    with monkeypatch.context() as failing, pytest.raises(OSError, match="power"):
        failing.setattr(on_device, "_switch", cut) or pilot.sync("cut")
    pilot.sync("cut")
    pilot.on("cut", "leave", "--yes")
    assert laugh(state) == models[0][1]
