"""Writes format_1/. It runs under commit 0121b91 alone, from the root of that checkout:

    python path/to/make_format_1.py path/to/format_1

device.csv is what that commit exported of the device. All the data is simulated.
"""

import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

sys.path.insert(0, ".")

import msgspec
import numpy as np
from laughline.fleet.collector import take_messages
from laughline.fleet.database import open_clinic
from laughline.reports.extract import read_extract
from laughline.scoring.card import FOREST_FILE, Card, Training
from laughline.scoring.install import install
from laughline.scoring.registry import find_model
from laughline.settings import FleetSettings, Settings
from laughline.store import people, records
from laughline.store.database import open_store
from sklearn.linear_model import LogisticRegression
from tests.fleet.servers import postgresql
from tests.reports.homes import NOW, check, day, hour, save

from laughline_export.bundle import describe, to_onnx, write_model
from tests.support.commands import laughline
from tests.support.laugh_models import laugh_model

out, scratch = Path(sys.argv[1]).resolve(), Path(tempfile.mkdtemp())
state, vowel = scratch / "state", find_model("vowel")
laugh = install(laugh_model(scratch / "laugh", labels="real").directory, state, id)
pairs = np.random.default_rng(0).random((60, 2))
graph = to_onnx(LogisticRegression().fit(pairs, pairs[:, 0] > 0.5), pairs)
card = Card(
    kind="combined",
    name="Test combination",
    labels="real",
    inputs=["laugh_score", "vowel_score"],
    threshold=0.5,
    features={"laugh_model": laugh.id, "vowel_model": vowel.id},
    training=Training("Random numbers", [], "", ""),
    evaluation={"auc": 0.9},
    graphs={FOREST_FILE: describe(graph, np.full(2, 0.5))},
)
install(write_model(scratch / "combined", card, {FOREST_FILE: graph}).directory, state, id)

save(
    state,
    *(hour(NOW - 3600 * ago, laughs=ago) for ago in range(1, 5)),
    hour(NOW - 5 * 3600, 60.0, reason="muted", trusted=False),
    day("2026-06-14", "duration_s", [1, 1.5, 2, 2.5, 3]),
    day("2026-06-14", "screening_score", [0.2] * 5, model=laugh.id),
    records.Abstention("2026-06-14", "microphone", "mic", "det", laugh.id, "noisy", 2),
    records.Replay("2026-06-14", "det", 1, 30.0, 4),
)
with open_store(state) as connection:
    ana, luis = (people.record_consent(connection, name, study=True, now=NOW) for name in ("Ana", "Luis"))
    visit = {"pseudonym": ana.pseudonym, "medication": "1_to_3h", "score_sd": 0.05}
    checks = [
        check("vowel", NOW - 60, model=vowel.id, score=0.9, score_n=3, measures={"gne": 0.7}, **visit),
        check(
            "laughs",
            NOW - 60,
            kind="posed_laugh",
            model=laugh.id,
            score=0.2,
            score_n=5,
            measures={"bursts": 6},
            **visit,
        ),
        check("file", NOW - 30, pseudonym=None, abstained="No vowel model is installed."),
    ]
    features = records.StudyLaugh(
        "laughs", {"pitch_hz": 200}, dict.fromkeys(["mfcc", "hfcc", "bfcc"], [0.5] * 156)
    )
    people.add_checks(connection, checks, models=[vowel, laugh], study_laughs=[features])
    people.withdraw(connection, luis.pseudonym, study_only=False, now=NOW)

settings = Settings(state_dir=str(state), time_zone="UTC", fleet=FleetSettings("broker", username="home-1"))
message = msgspec.json.encode(read_extract(settings))
(out / "message.json").write_bytes(message)
(scratch / "settings.toml").write_text(f'state_dir = "{state}"\ntime_zone = "UTC"\n')
period = ["--from", "2026-06-14", "--to", "2026-06-15"]
for name, form in ("stick.jsonl", "jsonl"), ("device.csv", "csv"):
    exported = laughline("export", "--settings", scratch / "settings.toml", "--format", form, *period)
    (out / name).write_text(exported.stdout)

with postgresql() as new_database:
    for database in str(scratch / "clinic.db"), (url := new_database()):
        with open_clinic(database) as engine:
            take_messages(engine, [("home-1", message), ("home-1", b"{")], now=NOW)
    dump = ["pg_dump", "--inserts", "--no-owner", "--no-comments", url]
    lines = subprocess.check_output(dump, text=True).splitlines()
(out / "clinic.postgresql.sql").write_text(
    "".join(f"{line}\n" for line in lines if line and line[0] not in "-\\")
)

for database, name in (state / "laughline.db", "device.sql"), (scratch / "clinic.db", "clinic.sqlite.sql"):
    with closing(sqlite3.connect(database)) as connection:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        (out / name).write_text("\n".join([*connection.iterdump(), f"PRAGMA user_version = {version};\n"]))
for kind in "laugh", "combined":
    shutil.copytree(state / "models" / kind, out / "models" / kind, dirs_exist_ok=True)
