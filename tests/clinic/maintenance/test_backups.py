"""Backup files, the nightly folder, and restores with no service running."""

import gzip
import io
import random
import re
import shutil
import sqlite3
import tarfile
import threading
import time
import zlib
from contextlib import closing, suppress
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import select

from laughline.data.errors import InputError, LaughlineError
from laughline.data.records import Withdrawal
from laughline.data.snapshot import DeviceSnapshot
from laughline_clinic.db import schema
from laughline_clinic.db.connection import open_clinic
from laughline_clinic.intake import collector
from laughline_clinic.maintenance import nightly
from laughline_clinic.maintenance.backup_file import copied, unpacked
from laughline_clinic.maintenance.checkup import examine_clinic
from laughline_clinic.register.patients import enrol
from tests.clinic.maintenance.conftest import Office, lose
from tests.released.test_format_2 import PERIOD, values
from tests.support.clinics import ago, assign, change, days_of, did, flags, send, stay, visits
from tests.support.commands import laughline
from tests.support.environment import ROOT
from tests.support.in_process import run

RELEASED = ROOT / "tests/released"


def everything(engine, *but):
    with engine.connect() as connection:
        return {
            name: connection.execute(select(table).order_by(*table.primary_key)).all()
            for name, table in schema.metadata.tables.items()
            if name not in but
        }


def fill(office):
    with office.opened() as engine:
        for n in (1, 2):
            send(
                engine,
                stay(f"s{n}", 3, 0, did(f"p{n}", 2), did(f"p{n}", 1), name=f"home-{n}", machine=f"m{n}"),
            )
            assign(engine, f"home-{n}", f"P-{n}", ago(3), f"p{n}")
            change(engine, enrol, f"P-{n}", note=f"the note of patient {n}")


def backed_up(office):
    fill(office)
    office.clinic("backup", "--out", file := office.folder / "clinic.backup")
    return file


def begin_empty(office):
    run("clinic", "setup", "--dir", office.folder / "clinic")
    office.clinic("enrol", "P-9")


def next_night(office, monkeypatch):
    """Run the nightly backup a day later, and return what the folder then holds."""
    now = time.time() + 86_400
    monkeypatch.setattr(time, "time", lambda: now)
    office.clinic("nightly")
    return [each.path for each in nightly.saved(office.settings)]


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_backup_is_private_and_gives_back_every_row_and_key(office):
    office.clinic("add-device", "home-1", "--out", office.folder / "home-1.json")
    office.clinic("roll-out", "--model", ROOT / "models/laughline_models/speech", "--all")
    file = backed_up(office)
    assert file.stat().st_mode & 0o777 == 0o600
    changing = "clinic", "audit", "flags", "overviews"
    with office.opened() as engine:
        before = everything(engine, *changing)
    office.clinic("updrs", "P-1", "30", "--on", ago(1))
    shutil.move(office.folder / "clinic/signing.key", lost := office.folder / "lost.key")
    with pytest.raises(InputError, match="key is missing"):
        office.clinic("nightly")
    with pytest.raises(InputError, match="--yes"):
        office.clinic("restore", file)
    replaced = re.search(r"saved in (\S+)\.\n", office.clinic("restore", file, "--yes"))[1]
    with office.opened() as engine:
        assert everything(engine, *changing) == before
    assert (office.folder / "clinic/signing.key").read_bytes() == lost.read_bytes()
    office.clinic("enrol", "P-3")  # the numbers of changes and entries go on
    office.clinic("restore", replaced, "--yes")
    assert "UPDRS 30" in office.clinic("patients")


def test_a_copy_is_of_one_moment_though_the_collector_writes(office):
    done, sizes = threading.Event(), set()

    def collect(engine):
        for n in range(1000):
            send(engine, stay(f"s{n}", 0, 0, name=f"home-{n}"))
            if done.wait(0.01):
                return

    with office.opened() as engine:
        (writer := threading.Thread(target=collect, args=[engine])).start()
        try:
            while len(sizes) < 3:
                with copied(engine) as (path, _), open_clinic(str(path)) as copy:
                    rows = everything(copy)
                assert len(rows["hours"]) == 12 * len(rows["stores"]) == 12 * len(rows["stays"])
                sizes.add(len(rows["stores"]))
        finally:
            done.set()
            writer.join()


def unzipped(content):
    with suppress(OSError, EOFError, zlib.error):
        return gzip.decompress(content)


def test_a_damaged_cut_or_foreign_file_is_refused_and_nothing_changes(sqlite_office, tmp_path_factory):
    whole, rng = backed_up(sqlite_office).read_bytes(), random.Random(0)
    other = Office(tmp_path_factory.mktemp("other"))
    bad = [
        b"",
        b"code\nP-1\n",
        (RELEASED / "format_2/backup.zip").read_bytes(),
        backed_up(other).read_bytes(),
    ]
    bad += [whole[:n] for n in (1, 100, len(whole) // 2, len(whole) - 1)]
    for at in [*rng.sample(range(10, len(whole)), 20), len(whole) - 6]:
        changed = whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :]
        if unzipped(changed) != unzipped(whole):  # within a run of zeros, two codes can mean the same
            bad.append(changed)
    for database in None, b"no database" * 100:
        with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w:gz") as tar:
            member = tarfile.TarInfo("var/lib/laughline-clinic/clinic.db" if database else "../escaped")
            member.size = len(database or b"")
            tar.addfile(member, io.BytesIO(database or b""))
        bad.append(archive.getvalue())
    before, file = files_of(sqlite_office.folder), other.folder / "bad"
    for content in bad:
        file.write_bytes(content)
        with pytest.raises(InputError, match=f"^{file}: .*Nothing was changed"):
            sqlite_office.clinic("restore", file, "--yes")
    for precious in ("clinic.db", "signing.key"):
        with pytest.raises(InputError, match="is no backup"):
            sqlite_office.clinic("backup", "--out", sqlite_office.folder / "clinic" / precious)
    assert files_of(sqlite_office.folder) == before


def test_a_backup_is_not_restored_into_a_folder_that_has_no_clinic(sqlite_office, tmp_path):
    with pytest.raises(InputError, match="no clinic is set up"):
        run("clinic", "restore", backed_up(sqlite_office), "--yes", "--state-dir", tmp_path / "wrong")
    assert not (tmp_path / "wrong").exists()


def archive_of(database, file):
    with tarfile.open(file, "w:gz") as tar:
        tar.add(database, "var/lib/laughline-clinic/clinic.db")
    return file


@pytest.mark.parametrize(("number", "database"), [(1, "sqlite"), (2, "postgresql")], indirect=["database"])
def test_an_earlier_releases_backup_goes_through_the_migrations(database, tmp_path, number):
    with closing(sqlite3.connect(old := tmp_path / "old.db")) as connection:
        connection.executescript((RELEASED / f"format_{number}/clinic.sqlite.sql").read_text())
    where = "--database", database, "--state-dir", tmp_path
    run("clinic", "restore", archive_of(old, tmp_path / "old.tar.gz"), "--yes", *where)
    restored = values(run("export", *where, *PERIOD))
    assert len(restored) > 10
    assert restored == values(run("export", "--database", old, *PERIOD))
    with closing(sqlite3.connect(old)) as connection, connection:
        connection.execute("UPDATE clinic SET format = 99")
    with pytest.raises(InputError, match="newer Laughline"):
        run("clinic", "restore", archive_of(old, tmp_path / "new.tar.gz"), "--yes", *where)


def damage(database):
    if "://" in database:
        with psycopg.connect(database) as connection:
            connection.execute("DROP TABLE users, hours")
    else:
        whole = Path(database).read_bytes()
        Path(database).write_bytes(whole[:20_000].ljust(len(whole), b"\xff"))


def test_what_was_decided_since_holds_though_the_database_is_damaged(office):
    file = backed_up(office)
    for old, new in ("P-1", "swap"), ("P-2", "P-1"), ("swap", "P-2"):
        office.clinic("rename", old, new)
    office.clinic("withdraw", "P-2", "--yes")  # who is P-1 in the backup
    office.clinic("withdraw", "P-1", "--keep-data")
    with office.opened() as engine:
        office.clinic("discard", did("p2", 2).visit, "--yes")
        send(engine, stay("s3", 1, 0, name="home-3", machine="m3"))
        assign(engine, "home-3", "P-3", ago(1))
        decided = everything(engine, "clinic", "audit", "flags", "overviews", "changes", "hours", "models")
    damage(office.settings.clinic_database)
    with pytest.raises(LaughlineError):
        office.clinic("nightly")
    assert "stay as they last were" in office.clinic("restore", file, "--yes")
    with office.opened() as engine:
        assert (
            everything(engine, "clinic", "audit", "flags", "overviews", "changes", "hours", "models")
            == decided
        )
        assert "patient 1" not in str(everything(engine))
        send(engine, stay("s3", 1, 0, name="home-3", machine="m3"))
        assert send(engine, stay("s1", 3, 0, did("p1", 1), name="home-1", machine="m1")).declined > 0
        assert (visits(engine, "P-1"), days_of(engine, "P-3")) == (["p21"], [1, 0])


def test_a_silent_devices_withdrawal_and_an_erased_note_outlast_a_restore(sqlite_office):
    fill(office := sqlite_office)
    with office.opened() as engine:
        office.clinic("review", flags(engine, time.time())[0].id, "close", "--note", "ring the daughter")
        office.clinic("backup", "--out", file := office.folder / "clinic.backup")
        office.clinic("erase-note", re.search(r"daughter \(entry (\d+)", office.clinic("log"))[1])
        beat = stay("s1", 3, 0, machine="m1").heartbeat
        send(engine, DeviceSnapshot(heartbeat=beat, withdrawals=[Withdrawal("p1", "all", int(beat.at))]))
    Path(office.settings.clinic_database).unlink()
    begin_empty(office)
    office.clinic("restore", file, "--yes")
    with office.opened() as engine:
        assert (visits(engine, "P-1"), visits(engine, "P-2")) == ([], ["p21", "p22"])
    assert b"daughter" not in Path(office.settings.clinic_database).read_bytes()


def test_what_an_erased_or_retired_device_sent_since_is_kept_or_else_said_to_be_lost(office):
    def days():
        with office.opened() as engine:
            return days_of(engine, "P-1"), days_of(engine, "P-2"), visits(engine, "P-1")

    with office.opened() as engine:
        for n in (1, 2):
            send(engine, stay(f"s{n}", 5, 4, name=f"home-{n}", machine=f"m{n}"))
            assign(engine, f"home-{n}", f"P-{n}", ago(5))
        office.clinic("backup", "--out", file := office.folder / "clinic.backup")
        send(engine, stay("s1", 5, 2, did("p1", 3), did("p1", 2), name="home-1", machine="m1"))
        send(engine, stay("s2", 5, 2, name="home-2", machine="m2"))
        send(engine, stay("erased", 0, 0, name="home-1", machine="m1"))
    office.clinic("link", "home-1", "p1", "P-1")
    office.clinic("discard", did("p1", 2).visit, "--yes")
    office.clinic("retire", "home-2")
    assert "home-" not in office.clinic("restore", file, "--yes")
    assert days() == ([5, 4, 3, 2], [5, 4, 3, 2], ["p13"])
    damage(office.settings.clinic_database)
    said = office.clinic("restore", file, "--yes")
    assert "What home-1 sent between the backup and a later `erase` is lost" in said
    assert "Nothing comes over the network from home-2" in said


def test_rows_that_a_restore_replaced_before_their_receipt_are_asked_for_again(sqlite_office, monkeypatch):
    file, replies = backed_up(sqlite_office), collector.Replies

    def restore_first(*arguments):
        sqlite_office.clinic("restore", file, "--yes")
        return replies(*arguments)

    with sqlite_office.opened() as engine:
        with monkeypatch.context() as patched:
            patched.setattr(collector, "Replies", restore_first)
            lost = send(engine, stay("s1", 9, 8, machine="m1"))
        assert send(engine, stay("s1", 0, 0, machine="m1")).clinic != lost.clinic


def test_nightly_backups_are_pruned_and_none_outlasts_a_withdrawal(sqlite_office, monkeypatch):
    def night():
        return next_night(office, monkeypatch)

    fill(office := sqlite_office)
    monkeypatch.setattr(nightly, "KEPT", 3)
    first, second, third, fourth = (night() for _ in range(4))
    assert (len(third), fourth[1:]) == (3, third[:2])
    assert first[0] in second
    assert fourth[0].parent.stat().st_mode & 0o777 == 0o700
    office.clinic("withdraw", "P-1", "--yes")
    (only,) = night()
    with unpacked(only) as backup:
        held = (backup.folder / "clinic.db").read_bytes()
    assert (b"of patient 1" in held, b"of patient 2" in held) == (False, True)
    Path(office.settings.clinic_database).unlink()
    begin_empty(office)
    assert all(only in night() for _ in range(4))  # an empty database's backups do not push it out
    assert (
        "If that one was lost"
        in {each.check: each.text for each in examine_clinic(office.settings)}["backup"]
    )


def test_no_command_but_restore_and_setup_begins_a_database_in_place_of_a_lost_one(office):
    file, database = backed_up(office), office.settings.clinic_database
    (export := office.folder / "home.jsonl").touch()
    lose(database)
    for command in ("collect",), ("collect", export), ("clinic", "serve"), ("clinic", "enrol", "P-9"):
        with pytest.raises(InputError, match=r"database is lost.*clinic restore"):
            office.at_clinic(*command)
    if "://" not in database:
        Path(database).touch()  # as a running service leaves it, when it connects again
        with pytest.raises(InputError, match="database is lost"):
            office.clinic("enrol", "P-9")
    office.clinic("restore", file, "--yes")
    assert "P-2" in office.clinic("patients")
    lose(database)
    begin_empty(office)
    assert "P-2" not in office.clinic("patients")


def test_what_an_empty_database_took_from_a_withdrawn_patient_leaves_the_backups_after_a_restore(
    sqlite_office, monkeypatch
):
    file = backed_up(office := sqlite_office)
    office.clinic("withdraw", "P-1", "--yes")
    lose(office.settings.clinic_database)
    begin_empty(office)
    with office.opened() as engine:
        send(engine, stay("s1", 3, 0, name="home-1", machine="m1"))
    next_night(office, monkeypatch)
    assert Path(re.search(r"saved in (\S+)\.\n", office.clinic("restore", file, "--yes"))[1]).exists()
    (only,) = next_night(office, monkeypatch)
    with unpacked(only) as backup:
        assert (days_of(backup.engine, "P-1"), days_of(backup.engine, "P-2")) == ([], [3, 2, 1, 0])


def test_a_restore_of_the_wrong_database_can_be_undone_while_backups_last(sqlite_office, monkeypatch):
    file = backed_up(office := sqlite_office)
    office.clinic("withdraw", "P-1", "--yes")
    lose(office.settings.clinic_database)
    begin_empty(office)
    office.clinic("backup", "--out", empty := office.folder / "empty.backup")
    office.clinic("restore", file, "--yes")
    monkeypatch.setattr(nightly, "KEPT", 3)
    replaced = Path(re.search(r"saved in (\S+)\.\n", office.clinic("restore", empty, "--yes"))[1])
    assert [replaced in next_night(office, monkeypatch) for _ in range(3)] == [True, True, False]


def test_doctor_checks_a_clinic(sqlite_office, monkeypatch):
    def results():
        return {each.check: each.result for each in examine_clinic(office.settings)}

    fill(office := sqlite_office)
    shown = laughline("doctor", "--settings", office.settings_file, status=1).stdout
    assert [line.split()[:2] for line in shown.splitlines()] == [
        ["failed", "services"],
        ["ok", "database"],
        ["ok", "disk"],
        ["ok", "certificate"],
        ["warning", "backup"],
        ["skipped", "releases"],
        ["skipped", "mail"],
    ]
    office.clinic("nightly")
    assert results()["backup"] == "ok"
    later = time.time() + 3 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    monkeypatch.setattr(
        shutil, "disk_usage", lambda path, real=shutil.disk_usage: real(path)._replace(free=9)
    )
    (office.folder / "clinic/broker/broker.crt").write_text("cut")
    assert [results()[name] for name in ("backup", "disk", "certificate")] == ["failed"] * 3
    damage(office.settings.clinic_database)
    assert results()["database"] == "failed"
    assert "restore the latest backup" in list(examine_clinic(office.settings))[1].text
    Path(office.settings.clinic_database).unlink()
    assert "If it was lost, restore" in list(examine_clinic(office.settings))[1].text
