"""Devices and a collector, through the real broker."""

import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from unittest.mock import Mock

import msgspec
import pytest
from sqlalchemy import func, select

from laughline.data.errors import LaughlineError
from laughline.data.messages import MAX_MESSAGE_BYTES
from laughline.data.records import Withdrawal
from laughline.data.snapshot import joined
from laughline.device.listener.snapshot import read_snapshot
from laughline.device.store import receipts
from laughline.device.store.database import open_store
from laughline.device.store.erasure import OUTBOX_FOLDER, erase
from laughline.device.store.retention import enforce_retention
from laughline.device.store.withdrawal import withdraw
from laughline.device.sync import sender
from laughline.host.settings import load_settings
from laughline.link.transport import Account, Link, LinkError
from laughline_clinic.db import schema
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.intake.exclusion import Drops, SecondCollectorError
from laughline_clinic.register.archive import Archive
from tests.support import servers
from tests.support.commands import LAUGHLINE, laughline, wait_for
from tests.support.environment import ROOT, program
from tests.support.homes import NAME, check, day, days_ago, hour, live_home, save
from tests.support.in_process import run


@pytest.fixture(scope="module")
def broker():
    with servers.broker(["collector", "home-1", "home-2"]) as running:
        yield running


@contextmanager
def running(log, *arguments):
    with log.open("w") as file:
        process = subprocess.Popen([*LAUGHLINE, *map(str, arguments)], stderr=file)
    try:
        yield process
    finally:
        process.kill()
        process.wait()
    assert "Traceback" not in log.read_text()


@contextmanager
def collector(broker, database, folder):
    settings, log = broker.settings("collector", folder / "clinic"), folder / "collector.log"
    with running(log, "collect", "--settings", settings, "--database", database) as process:
        wait_for(lambda: "collecting from" in log.read_text(), 90)
        yield process


@pytest.fixture
def clinic(broker, tmp_path):
    with collector(broker, database := str(tmp_path / "clinic.db"), tmp_path):
        yield database


def device(broker, folder, days=5, name="home-1", **fleet):
    return broker.settings(name, save(folder / name, snapshot=live_home(days, check_every=2)), **fleet)


def sync(path, **options):
    settings = load_settings(path)
    return sender.sync_once(settings, Account(settings), **options).confirmed


def contents(snapshot):
    return sorted(msgspec.json.encode(row) for row in snapshot.rows())


def on_device(path):
    return contents(read_snapshot(load_settings(path)))


def at_clinic(database, name="home-1"):
    with open_clinic(database, create=False) as engine:
        return contents(joined(Archive(engine).snapshots(name)))


def count(database, column=schema.hours.c.hour, total=func.count):
    with open_clinic(database, create=False) as engine, engine.connect() as connection:
        return connection.scalar(select(total(column)))


def after_message(monkeypatch, actions):
    """Make sync send small messages, and do something as the receipt of each numbered one arrives."""
    deliver, sent = sender._deliver, []

    def delivering(*arguments):
        sent.append(deliver(*arguments))
        actions.get(len(sent), lambda: None)()
        return sent[-1]

    monkeypatch.setattr(sender, "_ROWS_BYTES", 10_000)
    monkeypatch.setattr(sender, "_deliver", delivering)


def test_weeks_offline_arrive_whole_though_the_broker_and_collector_are_killed(
    broker, database, tmp_path, monkeypatch
):
    path, counts = device(broker, tmp_path, 45), []
    with collector(broker, database, tmp_path) as process:
        after_message(monkeypatch, {3: broker.kill, 6: process.kill})
        with pytest.raises(LinkError):
            sync(path)
        counts.append(count(database))
        broker.start()
        wait_for(lambda: (tmp_path / "collector.log").read_text().count("collecting from") == 2)
        with pytest.raises(LinkError):
            sync(broker.settings("home-1", tmp_path / "home-1", receipt_seconds=4))
    with collector(broker, database, tmp_path):
        assert 0 < sync(broker.settings("home-1", tmp_path / "home-1")) < len(on_device(path))
        assert at_clinic(database) == on_device(path)
        assert counts[0] < count(database)
        assert sync(path) == 0


def test_the_brokers_word_is_not_delivery_and_the_service_keeps_trying(broker, tmp_path):
    path, database = device(broker, tmp_path, receipt_seconds=2), str(tmp_path / "clinic.db")
    with running(log := tmp_path / "sync.log", "sync", "--settings", path):
        wait_for(lambda: "collector is not running" in log.read_text(), 90)
        with collector(broker, database, tmp_path) as process:
            process.send_signal(signal.SIGSTOP)  # it holds a message, and is killed before it stores it
            wait_for(lambda: "sent no receipt" in log.read_text(), 90)
        with collector(broker, database, tmp_path):
            wait_for(lambda: "the clinic confirmed" in log.read_text(), 120)
    assert at_clinic(database) == on_device(path)


def test_only_what_changed_is_sent_and_retention_destroys_nothing(broker, clinic, tmp_path):
    path, state = device(broker, tmp_path, 12), tmp_path / "home-1"
    assert f"confirmed {len(on_device(path))} rows" in laughline("sync", "--once", "--settings", path).stdout
    before = at_clinic(clinic)
    with open_store(state) as connection:
        zone = load_settings(path).zone
        enforce_retention(connection, state, days=3, now=time.time(), clock_trusted=True, zone=zone)
    save(state, hour(time.time() + 3600, 5.0))
    assert sync(path) == 1
    assert set(at_clinic(clinic)) == set(before) | set(on_device(path))
    assert sync(path, everything=True) == len(on_device(path))
    assert len(at_clinic(clinic)) == len(before) + 1
    assert [file.stat().st_mode & 0o777 for file in (state / OUTBOX_FOLDER).iterdir()] == [0o660]
    assert b"Quintanilla" not in (tmp_path / "clinic.db").read_bytes()


def test_a_sync_reads_only_recent_days_and_those_since_an_old_one_changed(
    broker, clinic, tmp_path, monkeypatch
):
    path, state, periods = device(broker, tmp_path, 30), tmp_path / "home-1", []
    sync(path)
    monkeypatch.setattr(
        sender, "read_snapshot", lambda *given: periods.append(given[1]) or read_snapshot(*given)
    )
    assert sync(path) == 0
    save(state, check("from an old recording", time.time() - 20 * 86_400, pseudonym=None))
    with monkeypatch.context() as patch:
        patch.setattr(sender, "_deliver", Mock(side_effect=LinkError("the line is down")))
        with pytest.raises(LinkError):
            sync(path)
    assert (sync(path), sync(path)) == (1, 0)
    assert at_clinic(clinic) == on_device(path)
    assert [(days_ago(0) - period.first).days for period in periods] == pytest.approx([2, 20, 20, 2], abs=1)


def test_a_day_is_sent_once_it_is_over_however_long_the_line_was_down(broker, clinic, tmp_path, monkeypatch):
    path, now = device(broker, tmp_path), time.time()
    save(tmp_path / "home-1", day(days_ago(-1), "bursts", [3] * 5))
    sync(path)
    before = count(clinic, schema.days.c.day)
    monkeypatch.setattr(sender.time, "time", lambda: now + 9 * 86_400)
    sync(path)
    assert count(clinic, schema.days.c.day) > before
    assert at_clinic(clinic) == on_device(path)


def test_an_erasure_during_sync_stops_it_and_costs_the_clinic_nothing(broker, clinic, tmp_path, monkeypatch):
    path, state, before = device(broker, tmp_path, 30), tmp_path / "home-1", []
    after_message(monkeypatch, {4: lambda: (before.extend(at_clinic(clinic)), erase(state))})
    sync(path)
    assert at_clinic(clinic) == before
    save(state, hour(time.time() + 3600, 5.0))  # it starts after the first store has ended
    assert sync(path) == 1
    assert at_clinic(clinic) == sorted(before + on_device(path))


def test_a_withdrawal_reaches_the_clinic_even_after_an_erasure(broker, clinic, tmp_path):
    sync(path := device(broker, tmp_path))
    assert count(clinic, schema.checks.c.id) == 2
    withdraw(
        tmp_path / "home-1", [Withdrawal(read_snapshot(load_settings(path)).checks[0].pseudonym, "all", 9)]
    )
    erase(tmp_path / "home-1")
    sync(path)
    assert count(clinic, schema.checks.c.id) == 0
    assert not receipts.has_unconfirmed_withdrawal(tmp_path / "home-1")


def test_a_withdrawal_goes_at_once_and_the_command_says_whether_it_arrived(broker, tmp_path):
    path, database = device(broker, tmp_path), str(tmp_path / "clinic.db")
    with collector(broker, database, tmp_path):
        sync(path)
        assert "clinic has confirmed" in run("consent", "withdraw", NAME, "--yes", "--settings", path)
        assert count(database, schema.checks.c.id) == 0
    assert not receipts.has_unconfirmed_withdrawal(tmp_path / "home-1")
    run("consent", "record", "Luis", "--settings", path)
    assert "has not been told yet" in run("consent", "withdraw", "Luis", "--yes", "--settings", path)
    assert receipts.has_unconfirmed_withdrawal(tmp_path / "home-1")


def test_a_whole_folder_put_back_learns_of_the_withdrawal_from_the_clinic(broker, clinic, tmp_path):
    path, state = device(broker, tmp_path), tmp_path / "home-1"
    shutil.copytree(state, tmp_path / "copy")
    run("consent", "withdraw", NAME, "--yes", "--settings", path)
    shutil.rmtree(state)
    shutil.copytree(tmp_path / "copy", state)
    sync(path)
    assert (count(clinic, schema.checks.c.id), read_snapshot(load_settings(path)).checks) == (0, [])


def test_a_row_that_the_clinic_refuses_holds_up_no_other(broker, clinic, tmp_path):
    path = device(broker, tmp_path)
    sound = on_device(path)
    save(tmp_path / "home-1", day(days_ago(3), "screening_score", [7] * 5))
    with pytest.raises(LaughlineError, match="all but 1 row arrived"):
        sync(path)
    assert at_clinic(clinic) == sound


def test_a_new_database_at_the_clinic_is_sent_everything(broker, tmp_path):
    path = device(broker, tmp_path)
    for database in str(tmp_path / "first.db"), str(tmp_path / "second.db"):
        with collector(broker, database, tmp_path):
            sync(path)
        assert at_clinic(database) == on_device(path)


def test_the_access_rules_hold_a_device_to_its_own_topics(broker, clinic, tmp_path):
    account = Account(load_settings(broker.settings("home-2", tmp_path / "home-2")))
    for topic in ("laughline/data/home-1", "laughline/receipt/home-1", "laughline/receipt/home-2"):
        with Link.open(account, "laughline/receipt/home-2") as link:
            link.publish(topic, b"{}")
            with pytest.raises(LinkError, match="Not authorized"):
                link.receive(30)
    with Link.open(account, "#") as link:
        assert sync(device(broker, tmp_path)) > 0
        assert link.receive(0.5) == []


def test_refusals_are_counted_and_reach_the_device(broker, clinic, tmp_path):
    account = Account(load_settings(broker.settings("home-2", tmp_path / "home-2")))
    with Link.open(account, "laughline/receipt/home-2") as link:
        for payload, fault in (b"{", "malformed"), (bytes(MAX_MESSAGE_BYTES + 1), "oversized"):
            with pytest.raises(LaughlineError, match=fault):
                sender._deliver(payload, link, account)
    assert count(clinic, schema.refusals.c.n, func.sum) == 2


def test_a_wrong_password_or_an_untrusted_certificate_is_named(broker, tmp_path):
    with pytest.raises(LinkError, match="refused the login"):
        sync(device(broker, tmp_path, 1, password_file=broker.folder / "home-2"))
    with pytest.raises(LinkError, match="certificate is not trusted"):
        sync(device(broker, tmp_path, 1, ca_file=servers.make_certificate(broker.folder, "other")))


def test_the_fleet_is_off_by_default(tmp_path):
    assert "the fleet is off" in laughline("sync", "--state-dir", tmp_path / "state", status=1).stderr
    assert not (tmp_path / "state").exists()


def test_the_unit_is_valid_and_hardened(tmp_path):
    unit = tmp_path / "laughline-sync.service"
    text = (ROOT / "systemd" / unit.name).read_text()
    unit.write_text(text.replace("/opt/laughline/bin/laughline", "/bin/true"))
    for command in (["verify", "--recursive-errors=no"], ["security", "--offline=true", "--threshold=20"]):
        subprocess.run([program("systemd-analyze"), *command, unit], check=True, capture_output=True)


def test_a_second_collector_is_refused_on_this_computer_and_of_two_computers_one_gives_way(broker, tmp_path):
    database = str(tmp_path / "clinic.db")
    with collector(broker, database, tmp_path) as first:
        refused = laughline("collect", "--settings", broker.settings("collector", tmp_path / "b"), status=1)
        assert "already running on this computer" in refused.stderr
        assert (tmp_path / "collector.log").read_text().count("collecting from") == 1
        own_copy = shutil.copy(broker.folder / "collector", tmp_path / "password")
        elsewhere = broker.settings("collector", tmp_path / "c", password_file=own_copy)
        with running(tmp_path / "c.log", "collect", "--settings", elsewhere, "--database", database) as other:
            wait_for(lambda: first.poll() or other.poll(), 90)
            assert sync(path := device(broker, tmp_path)) == len(on_device(path)) == len(at_clinic(database))
    assert sum("can have only one" in log.read_text() for log in tmp_path.glob("*.log")) == 1


def test_the_collector_that_was_there_first_stays_and_a_broker_that_restarts_ends_none():
    first, second, alone = Drops(), Drops(), Drops()
    for held_s in 3600, 2, 2, 2:
        first.note(held_s)
    for held_s in [2, None] * 10:
        alone.note(held_s)
    second.note(2)
    second.note(2)
    with pytest.raises(SecondCollectorError):
        second.note(2)
