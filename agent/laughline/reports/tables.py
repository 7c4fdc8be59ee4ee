"""Two tables that are ready for analysis: a row for each patient and day, and a row for each visit."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import TextIO

from laughline.analysis.daily import MIN_RATE_S
from laughline.analysis.findings import Findings
from laughline.data.patients import Patient, Rating
from laughline.data.period import Period, local_day, local_days, local_time
from laughline.data.records import HOUR_S, DailyStats, EventCount, split_detector
from laughline.data.scores import ModelEvidence
from laughline.data.snapshot import DeviceSnapshot
from laughline.data.sounds import LAUGH, SCORE, SPEECH, TASKS
from laughline.data.visits import visits_of
from laughline.reports.csv import Row, cell
from laughline.reports.evidence import mark

_RATING_DAYS = 90  # how far from a visit its UPDRS score may be
_PATIENT = ("patient", "age", "sex", "diagnosis")
_SCORE = ("score", "model", "model_caution")
_AMBIENT = {"room_laugh": LAUGH.measures, "own_laugh": LAUGH.measures, "own_speech": SPEECH.watched}
DAY_COLUMNS = (
    *_PATIENT, "day", "simulated", "clock_trusted", "microphone", "detector", "listening_hours",
    "broadcast_hours", "room_laughs", "room_laughs_per_hour",
    "own_laughs", "own_laughs_per_hour", "own_speech_minutes", "visits",
    *(f"{name}_{column}" for name, measures in _AMBIENT.items() for column in ("n", *measures, *_SCORE)),
)  # fmt: skip
VISIT_COLUMNS = (
    *_PATIENT, "visit", "device", "person", "day", "time", "simulated", "clock_trusted", "medication",
    "microphone", "language", "updrs", "updrs_day",
    *(f"{name}_{column}" for name, task in TASKS.items() for column in ("n", *task.sound.measures, *_SCORE)),
    *(f"combined_{column}" for column in _SCORE),
)  # fmt: skip


def write_table(columns: Sequence[str], rows: Iterable[Row], file: TextIO) -> None:
    writer = csv.DictWriter(file, columns, extrasaction="ignore")
    writer.writeheader()
    writer.writerows({name: cell(value) for name, value in row.items()} for row in rows)


def day_rows(patient: Patient, found: Findings, period: Period) -> Iterator[Row]:
    """On a day with two microphones or detectors, the values are those of the one that listened longer."""
    heard: dict[date, dict[tuple[str, str], list[float]]] = defaultdict(lambda: defaultdict(lambda: [0, 0]))
    hours = found.within.hours
    for when, hour in zip(local_days((hour.hour for hour in hours), found.zone), hours, strict=True):
        if hour.reason == "listening":
            totals = heard[when][hour.microphone, hour.detector]
            totals[:] = totals[0] + hour.seconds, totals[1] + hour.laughs
    events: dict[tuple[object, ...], EventCount] = {}
    for event in found.within.events:
        key = found.day_of(event.hour), *_setup(event.microphone, event.detector), event.kind
        events[key] = events[key].merge(event) if key in events else event
    statistics = defaultdict(list)
    for each in found.within.days:
        if each.source == "microphone":
            statistics[each.day, *_setup(each.microphone, each.detector)].append(each)
    visits = Counter(found.day_of(visit.at) for visit in visits_of(found.within.checks))
    for day in sorted(filter(period.holds, {*found.days, *visits})):
        row = _of_patient(patient, day) | {
            "day": day,
            "simulated": found.heartbeat.simulated,
            "visits": visits[day],
            "clock_trusted": not (day in found.days and found.days[day].untrusted_hours),
            "listening_hours": 0,
        }
        if setups := heard.get(day):
            (microphone, detector), (seconds, laughs) = max(setups.items(), key=lambda each: each[1])
            row |= {"microphone": microphone, "detector": detector, "listening_hours": seconds / HOUR_S}
            row |= _laughs("room", laughs, seconds)
            setup = _setup(microphone, detector)
            if own := events.get((day, *setup, "laugh")):
                row |= _laughs("own", own.n, own.seconds)
            for kind, column, unit_s in (
                ("speech", "own_speech_minutes", 60),
                ("broadcast", "broadcast_hours", HOUR_S),
            ):
                if counted := events.get((day, *setup, kind)):
                    row[column] = counted.seconds / unit_s
            row |= _means(
                (each for each in statistics[day, *setup] if each.subject or each.detector == detector),
                found.models,
            )
        yield row


def visit_rows(
    snapshot: DeviceSnapshot, period: Period, patient: Patient | None, ratings: Sequence[Rating]
) -> Iterator[Row]:
    models = {model.id: model for model in snapshot.models}
    for visit in visits_of(snapshot.within(period).checks):
        day = local_day(visit.at, snapshot.zone)
        row: Row = {"visit": visit.id, "device": snapshot.device, "person": visit.pseudonym, "day": day}
        row |= {"time": local_time(visit.at, snapshot.zone), "simulated": snapshot.heartbeat.simulated}
        row |= {name: getattr(visit, name) for name in ("clock_trusted", "medication", "microphone")}
        if patient and visit.pseudonym:  # takes with no person named may be anyone's
            row |= _of_patient(patient, day)
            nearest = min(ratings, key=lambda rating: abs(rating.day - day), default=None)
            if nearest and abs(nearest.day - day).days <= _RATING_DAYS:
                row |= {"updrs": nearest.updrs, "updrs_day": nearest.day}
        for result in visit.results:
            name = "combined" if result.is_combined else result.kind
            row |= {f"{name}_{column}": value for column, value in {"n": result.n, **result.measures}.items()}
            row |= {"language": result.language} if result.language else {}
            if result.model and result.score is not None and not result.has_few_scores:
                row |= _score(name, result.score, result.model, models)
        yield row


def _setup(microphone: str, detector: str) -> tuple[str, str]:
    """With voice prints, a `detector` also names them, and differently for the room and a resident."""
    return microphone, split_detector(detector).model


def _of_patient(patient: Patient, day: date) -> Row:
    age = patient.birth_year and day.year - patient.birth_year
    return dict(zip(_PATIENT, (patient.code, age, patient.sex, patient.diagnosis), strict=True))


def _laughs(whose: str, n: float, seconds: float) -> Row:
    rate = n * HOUR_S / seconds if seconds >= MIN_RATE_S else None
    return {f"{whose}_laughs": n, f"{whose}_laughs_per_hour": rate}


def _means(statistics: Iterable[DailyStats], models: Mapping[str, ModelEvidence]) -> Row:
    """Of two models' scores on one day, the one that scored more events is given."""
    row: Row = {}
    for each in sorted(statistics, key=lambda each: each.n):
        name = f"{'own' if each.subject else 'room'}_{each.kind}"
        if each.measure == SCORE.name:
            row |= _score(name, each.mean, each.model, models)
        else:
            row |= {f"{name}_{each.measure}": each.mean, f"{name}_n": each.n}
    return row


def _score(name: str, value: float, model: str, models: Mapping[str, ModelEvidence]) -> Row:
    values = value, model, mark(models.get(model))
    return {f"{name}_{column}": each for column, each in zip(_SCORE, values, strict=True)}
