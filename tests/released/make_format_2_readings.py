"""Writes format_2_readings/. It runs under commit 6f8e577 alone, from the root of that checkout:

    python path/to/make_format_2_readings.py path/to/format_2_readings

Ana has three simulated readings in Italian from the kiosk, and three from files. All score 0.9.
"""

import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

sys.path.insert(0, ".")

import msgspec
from laughline.clinic.database import open_clinic
from laughline.listener.snapshot import read_snapshot
from laughline.settings import FleetSettings, Settings
from laughline.store import people
from laughline.store.visits import save_visit

from laughline.data.period import DAY_S
from laughline.data.scores import Observation, Score
from laughline.data.visits import Visit
from laughline.models.registry import find_model
from tests.support.clinics import send
from tests.support.homes import NOW

out, scratch = Path(sys.argv[1]).resolve(), Path(tempfile.mkdtemp())
state, model = scratch / "state", find_model("speech", None)
ana = people.record_consent(state, "Ana", study=False, now=NOW - 9 * DAY_S)
heard = Observation(kind="speech", measures={"f0_sd_semitones": 1.2}, score=Score(0.9, None, model.evidence))
for ago, microphone in enumerate(3 * ["mic", "files"], 1):
    at = int(NOW - ago * DAY_S)
    visit = Visit(pseudonym=ana.pseudonym, at=at, clock_trusted=True, microphone=microphone)
    visit.add("reading", [heard], language="it")
    save_visit(state, visit)
fleet = FleetSettings("broker", username="home-1")
snapshot = read_snapshot(Settings(state_dir=str(state), time_zone="UTC", fleet=fleet))
with open_clinic(str(scratch / "clinic.db")) as engine:
    send(engine, snapshot)

out.mkdir(exist_ok=True)
(out / "message.json").write_bytes(msgspec.json.encode(snapshot))
(out / "card.json").write_bytes(msgspec.json.encode(model.card))
for database, name in (state / "laughline.db", "device.sql"), (scratch / "clinic.db", "clinic.sqlite.sql"):
    with closing(sqlite3.connect(database)) as connection:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        (out / name).write_text("\n".join([*connection.iterdump(), f"PRAGMA user_version = {version};\n"]))
