"""Two tables that are ready for analysis: a row for each patient and day, and a row for each visit."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import TextIO

from laughline.analysis.checks import nearest_rating
from laughline.analysis.days import HomeDay, home_days
from laughline.analysis.findings import Findings
from laughline.analysis.totals import LaughCount
from laughline.data.patients import Patient, Rating
from laughline.data.period import Period, local_day, local_time
from laughline.data.records import HOUR_S, DailyStats
from laughline.data.scores import ModelEvidence
from laughline.data.snapshot import DeviceSnapshot
from laughline.data.sounds import SCORE
from laughline.data.visits import visits_of
from laughline.reports.csv import CsvRow, cell
from laughline.reports.evidence import mark
from laughline.reports.table_columns import DAY_COLUMNS, VISIT_COLUMNS

__all__ = ["DAY_COLUMNS", "VISIT_COLUMNS", "day_rows", "visit_rows", "write_table"]


def write_table(columns: Iterable[str], rows: Iterable[CsvRow], file: TextIO) -> None:
    writer, blank = csv.writer(file), dict.fromkeys(columns, "")
    writer.writerow(blank)
    for row in rows:  # most cells are empty, and a DictWriter would look up each of them
        cells = blank | {name: cell(value) for name, value in row.items() if name in blank}
        writer.writerow(cells.values())


def day_rows(patient: Patient, found: Findings, period: Period) -> Iterator[CsvRow]:
    for day, home in home_days(found).items():
        if period.holds(day):
            row = _of_patient(patient, day) | {
                "day": day,
                "simulated": found.heartbeat.simulated,
                "visits": home.visits,
                "clock_trusted": home.clock_trusted,
                "listening_hours": home.room.listening_s / HOUR_S,
            }
            yield row | _heard(home) | _means(home.statistics, found.models)


def _heard(home: HomeDay) -> CsvRow:
    row: CsvRow = {}
    if home.setup:
        row["microphone"], row["detector"] = home.setup
    if home.setup or home.room.laughs:
        row |= _laughs("room", home.room)
    if home.own:
        row |= _laughs("own", home.own)
    if "speech" in home.events:
        row["own_speech_minutes"] = home.events["speech"].seconds / 60
    if "broadcast" in home.events:
        row["broadcast_hours"] = home.events["broadcast"].seconds / HOUR_S
    return row


def visit_rows(
    snapshot: DeviceSnapshot, period: Period, patient: Patient | None, ratings: Sequence[Rating]
) -> Iterator[CsvRow]:
    models, zone = {model.id: model for model in snapshot.models}, snapshot.zone
    for visit in visits_of(snapshot.within(period).checks):
        day = local_day(visit.at, zone)
        row: CsvRow = {"visit": visit.id, "device": snapshot.device, "person": visit.pseudonym, "day": day}
        row |= {"time": local_time(visit.at, zone), "simulated": snapshot.heartbeat.simulated}
        row |= {name: getattr(visit, name) for name in ("clock_trusted", "medication", "microphone")}
        if patient and visit.pseudonym:  # takes with no person named may be anyone's
            row |= _of_patient(patient, day)
            if nearest := nearest_rating(ratings, day):
                row |= {"updrs": nearest.updrs, "updrs_day": nearest.day, "updrs_label": nearest.label}
        occasion = dict(row)
        for result in visit.results:
            name = "combined" if result.is_combined else result.kind
            if f"{name}_n" in row and not result.is_combined:  # a second text or language gets its own row
                yield row
                row = dict(occasion)
            row |= {f"{name}_{column}": value for column, value in {"n": result.n, **result.measures}.items()}
            row |= {"language": result.language} if result.language else {}
            row |= {"text": result.text} if result.kind == "reading" else {}
            if result.model and result.score is not None and not result.has_few_scores:
                row |= _score(name, result.score, result.model, models)
        yield row


def _of_patient(patient: Patient, day: date) -> CsvRow:
    age = day.year - patient.birth_year if patient.birth_year else None
    return {"patient": patient.code, "age": age, "sex": patient.sex, "diagnosis": patient.diagnosis}


def _laughs(whose: str, heard: LaughCount) -> CsvRow:
    return {f"{whose}_laughs": heard.laughs, f"{whose}_laughs_per_hour": heard.rate}


def _means(statistics: Iterable[DailyStats], models: Mapping[str, ModelEvidence]) -> CsvRow:
    """Return a day's means. Of two models' scores, the one that scored more events is given."""
    row: CsvRow = {}
    for each in sorted(statistics, key=lambda each: each.n):
        name = f"{'own' if each.subject else 'room'}_{each.kind}"
        if each.measure == SCORE.name:
            row |= _score(name, each.mean, each.model, models)
        else:
            row |= {f"{name}_{each.measure}": each.mean, f"{name}_n": each.n}
    return row


def _score(name: str, value: float, model: str, models: Mapping[str, ModelEvidence]) -> CsvRow:
    return {f"{name}_score": value, f"{name}_model": model, f"{name}_model_caution": mark(models.get(model))}
