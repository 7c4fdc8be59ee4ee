"""Devices' stores for the tests of reports and of the fleet."""

import time
from datetime import UTC, date, datetime, timedelta
from functools import reduce

from laughline.analysis.simulation import Story, simulate
from laughline.data.records import Abstention, Coverage, DailyStats, Person, SeriesKey
from laughline.data.scores import ModelEvidence
from laughline.data.sounds import LAUGH, SCORE
from laughline.data.study import StudyEvent
from laughline.data.visits import TaskResult
from laughline.device.store.database import open_store, transaction
from laughline.device.store.tables import put

NOW = datetime(2026, 6, 15, 12, tzinfo=UTC).timestamp()
NAME = "Maria Quintanilla"
REAL = ModelEvidence(
    "site-1", "laugh", "site", "real", 0.5, {"auc": 0.86, "sensitivity": 0.83, "specificity": 0.83}, []
)
STAND_IN = ModelEvidence(
    "trial-1", "laugh", "trial", "stand_in", 0.5, {"auc": 0.9}, ["Says nothing of disease."]
)


def home(days=10, *, now=NOW, seed=0, name="home-1", **story):
    return simulate(Story(name, days=days, **story), now=now, seed=seed)


def live_home(days=10, **story):
    return home(days, now=time.time(), **story)


def save(state, *records, snapshot=None):
    """Put records, and a snapshot's, in a device's store. Each person is called NAME."""
    records = [*(snapshot.rows() if snapshot else []), *records]
    with open_store(state) as connection, transaction(connection):
        for pseudonym in {row.pseudonym for row in records if isinstance(row, TaskResult)} - {None}:
            put(connection, Person(pseudonym, NAME))
        for record in records:
            put(connection, record)
        connection.execute("UPDATE device SET first_heard = (SELECT min(hour) FROM hours)")
    return state


def days_ago(n):
    return (datetime.now(UTC) - timedelta(n)).date()


def hour(at, seconds=3600.0, laughs=0, *, reason="listening", microphone="mic", trusted=True):
    at = datetime.fromisoformat(at).timestamp() if isinstance(at, str) else at
    return Coverage(int(at) // 3600 * 3600, reason, microphone, "det", seconds, laughs, 0, trusted)


def day(when, measure, values, *, microphone="mic", source="microphone", **key):
    key = SeriesKey(source=source, microphone=microphone, detector="det", **key)
    when, edges = date.fromisoformat(str(when)), LAUGH.measures.get(measure, SCORE).edges
    return reduce(DailyStats.merge, (DailyStats.of(key, when, measure, value, edges) for value in values))


def abstention(when, reason, n, *, model=REAL.id, microphone="mic"):
    key = {"source": "microphone", "microphone": microphone, "detector": "det", "model": model}
    return Abstention(day=date.fromisoformat(str(when)), reason=reason, n=n, **key)


def check(key, at, **fields):
    usual = {"pseudonym": "p1", "clock_trusted": True, "kind": "vowel", "microphone": "mic", "n": 3}
    return TaskResult(
        id=key,
        at=int(at),
        **{**usual, "visit": f"{fields.get('pseudonym')}-{int(at)}", "measures": {"f0_hz": 150.0}, **fields},
    )


def events_of(result, *values):
    """Return a task's study events, from the measures and features of each."""
    common = {"check_id": result.id, "pseudonym": result.pseudonym, "at": result.at}
    return [
        StudyEvent(number=n, measures=measures, features=features, **common)
        for n, (measures, features) in enumerate(values)
    ]
