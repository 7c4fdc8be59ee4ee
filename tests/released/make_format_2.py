"""Writes format_2/. It runs under commit 6f8e577 alone, from the root of that checkout:

    python path/to/make_format_2.py path/to/format_2

The CSV files are what that commit exported. All the data is simulated.
"""

import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from datetime import date
from pathlib import Path

sys.path.insert(0, ".")

import msgspec
from laughline.clinic.database import open_clinic
from laughline.clinic.overviews import refresh
from laughline.clinic.register import changing
from laughline.clinic.reviews import queue, review
from laughline.clinic.withdrawal import discard_visit, withdraw_patient
from laughline.listener.snapshot import read_snapshot
from laughline.settings import FleetSettings, Settings
from laughline.store import people, voices
from laughline.store.visits import save_visit
from laughline.sync.outbox import mark, open_outbox

from laughline.data.period import DAY_S
from laughline.data.records import Withdrawal
from laughline.data.snapshot import DeviceSnapshot, Heartbeat
from laughline.data.visits import StudyFeatures, Visit
from laughline.data.voices import Voice
from tests.support.clinics import send
from tests.support.commands import laughline
from tests.support.homes import NOW, REAL, check, day, hour, save
from tests.support.servers import postgresql

out, scratch = Path(sys.argv[1]).resolve(), Path(tempfile.mkdtemp())
PERIOD = ["--from", "2026-06-01", "--to", "2026-06-15"]


def dump_sqlite(database, name):
    with closing(sqlite3.connect(database)) as connection:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        (out / name).write_text("\n".join([*connection.iterdump(), f"PRAGMA user_version = {version};\n"]))


def make_device():
    """Ana is in the study and has a print, Eva agreed to a print alone, and Luis withdrew."""
    state = save(
        scratch / "state",
        *(hour(NOW - 3600 * ago, laughs=ago) for ago in range(1, 4)),
        day("2026-06-14", "duration_s", [1, 1.5, 2, 2.5, 3]),
    )
    ana, luis = (people.record_consent(state, name, study=True, now=NOW - DAY_S) for name in ("Ana", "Luis"))
    voice = Voice(model="voice", speech=(0.5,) * 8, laugh=(), speech_threshold=0.5)
    voices.enrol(state, "Ana", voice, everyday_speech=True, now=NOW)
    voices.enrol(state, "Eva", voice, everyday_speech=False, now=NOW)
    result = check("laughs", NOW - 60, pseudonym=ana.pseudonym, kind="posed_laugh", measures={"bursts": 6})
    visit = Visit(
        pseudonym=ana.pseudonym, at=result.at, clock_trusted=True, microphone="mic", results=[result]
    )
    laughs = [
        StudyFeatures("laughs", {"pitch_hz": 200 + n}, dict.fromkeys(["mfcc", "hfcc", "bfcc"], [n] * 156))
        for n in range(2)
    ]
    save_visit(state, visit, laughs)
    people.withdraw(state, [Withdrawal(luis.pseudonym, "all", int(NOW))])

    (settings_file := scratch / "settings.toml").write_text(f'state_dir = "{state}"\ntime_zone = "UTC"\n')
    for name, form in ("stick.jsonl", "jsonl"), ("device.csv", "csv"):
        (out / name).write_text(
            laughline("export", "--settings", settings_file, "--format", form, *PERIOD).stdout
        )
    laughline("backup", "--out", out / "backup.zip", "--settings", settings_file)
    laughline("consent", "export", "--out", out / "study.json", "--settings", settings_file)
    settings = Settings(
        state_dir=str(state), time_zone="UTC", fleet=FleetSettings("broker", username="home-1")
    )
    snapshot = read_snapshot(settings, study=True)
    (out / "message.json").write_bytes(msgspec.json.encode(snapshot))
    with open_outbox(state) as outbox:
        owner = f"home-1/{snapshot.heartbeat.store}".encode()
        outbox.confirm("clinic", (mark(owner, msgspec.json.encode(row)) for row in snapshot.hours))
    shutil.copytree(state / "outbox", out / "outbox", dirs_exist_ok=True)
    shutil.copy(state / "consent.json", out)
    dump_sqlite(state / "laughline.db", "device.sql")


def make_join_file():
    laughline("clinic", "setup", "--dir", scratch / "clinic", "--host", "localhost")
    settings = "--settings", scratch / "clinic/laughline.toml"
    laughline("clinic", "add-device", "home-1", "--out", file := scratch / "join.json", *settings)
    (out / "join.json").write_text(json.dumps(json.loads(file.read_text()) | {"password": "none"}, indent=1))


def june(day_of_month, hour_of_day=10):
    return NOW + (day_of_month - 15) * DAY_S + (hour_of_day - 12) * 3600


def store(device, store_id, first, last, *people_by_day, machine="one", **fields):
    """Return a store that listened for an hour on each of some days of June."""
    beat = Heartbeat(
        store=store_id,
        name=device,
        at=june(last, 11),
        clock_trusted=True,
        time_zone="UTC",
        first_heard=june(first),
        reason="listening",
        has_laugh_model=False,
        machine=machine,
    )
    checks = [check(f"{who}-{when}", june(when), pseudonym=who, **fields) for who, when in people_by_day]
    hours = [hour(june(when), laughs=when) for when in range(first, last + 1)]
    return DeviceSnapshot(heartbeat=beat, hours=hours, checks=checks, models=[REAL])


def fill_clinic(engine):
    stores = [
        store(
            "alone",
            "s-alone",
            1,
            15,
            ("ann", 2),
            ("ann", 9),
            ("ann", 10),
            model=REAL.id,
            score=0.9,
            score_n=3,
        ),
        store("alone", "s-other-home", 10, 15, ("stranger", 11), machine="two"),
        store("couple", "s-couple", 2, 15, ("bob", 3), ("spouse", 4)),
        store("unsure", "s-unsure", 2, 15, ("one", 3), ("other", 4)),
        store("erased", "s-before", 2, 7, ("dan", 3)),
        store("erased", "s-after", 8, 15, ("eve", 8), ("eve", 12)),
        store("not-erased", "s-both", 2, 15, ("fay", 3), ("gus", 12)),
        store("retired", "s-retired", 2, 6, ("hal", 3)),
        store("reused", "s-withdrawn", 2, 7, ("ivy", 3)),
        store("kiosk", "s-kiosk", 2, 2, ("visitor", 2), code="005724"),
    ]
    for each in stores:
        send(engine, each)
    assignments = [
        ("alone", "A", 2), ("couple", "B", 1), ("unsure", "C", 1), ("erased", "D", 1), ("erased", "E", 9),
        ("not-erased", "F", 1), ("not-erased", "G", 9), ("retired", "H", 1), ("reused", "I", 1),
        ("unheard", "J", 14),
    ]  # fmt: skip
    with changing(engine, "nurse") as register:
        for device, code, first in assignments:
            register.enrol(code, diagnosis="pd")
            register.assign(device, code, date(2026, 6, first))
        register.rate("A", date(2026, 6, 3), 31)
        register.link("couple", "bob", "B")
        register.link("couple", "spouse", None)
        register.retire("retired", date(2026, 6, 7))
        discard_visit(register, stores[0].checks[2].visit)
        withdraw_patient(register, "I", june(7))
    send(engine, store("reused", "s-reused", 10, 15, ("jan", 11)))  # it is confirmed, and dropped
    refresh(engine, NOW)
    with engine.begin() as connection:
        positive = next(
            each for each in queue(connection, date(2026, 6, 15)) if each.kind == "positive_score"
        )
        review(connection, "nurse", positive.id, "close", "Seen")


make_device()
make_join_file()
with postgresql() as new_database:
    for database in str(scratch / "clinic.db"), (url := new_database()):
        with open_clinic(database) as engine:
            fill_clinic(engine)
    lines = subprocess.check_output(["pg_dump", "--inserts", "--no-owner", "--no-comments", url], text=True)
kept = (line for line in lines.splitlines() if line and line[0] not in "-\\")
(out / "clinic.postgresql.sql").write_text("".join(f"{line}\n" for line in kept))
dump_sqlite(scratch / "clinic.db", "clinic.sqlite.sql")
exported = laughline("export", "--database", scratch / "clinic.db", *PERIOD).stdout.splitlines(keepends=True)
(out / "clinic.csv").write_text("".join(line for line in exported if ",not_running," not in line))
