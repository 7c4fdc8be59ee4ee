"""The CSV export: one value in each row."""

import csv
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TextIO

from laughline.analysis.coverage import ledger
from laughline.analysis.scores import check_interval, day_interval
from laughline.data.cells import as_text
from laughline.data.period import Period, local_day, local_time
from laughline.data.records import Abstention, DailyStats
from laughline.data.scores import NO_LAUGH_MODEL, ModelEvidence
from laughline.data.snapshot import DeviceSnapshot
from laughline.data.sounds import SCORE
from laughline.data.visits import TaskResult
from laughline.data.wording import term, too_few
from laughline.reports.dictionary import COLUMNS

CsvRow = dict[str, object]


def write_csv(snapshots: Iterable[DeviceSnapshot], period: Period, file: TextIO) -> None:
    writer, as_cell = csv.writer(file), lru_cache(4096, typed=True)(cell)  # most cells repeat
    writer.writerow(COLUMNS)
    for snapshot in snapshots:
        blank = dict.fromkeys(COLUMNS, "") | {
            "device": cell(snapshot.device),
            "patient": cell(snapshot.patient),
            "stay": cell(snapshot.heartbeat.store),
        }
        for row in _rows(snapshot, period):
            cells = blank | {"unit": term(str(row["measure"])).unit if "measure" in row else ""}
            cells.update(zip(row, map(as_cell, row.values()), strict=True))
            writer.writerow(cells.values())


def cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, bool):
        return str(value).lower()
    return as_text(value) if isinstance(value, str) else value


def _rows(snapshot: DeviceSnapshot, period: Period) -> Iterator[CsvRow]:
    within, models = snapshot.within(period), {model.id: model for model in snapshot.models}
    if not (snapshot.heartbeat.has_laugh_model or snapshot.is_retraction):
        yield {"record": "notice", "measure": SCORE.name, "note": NO_LAUGH_MODEL}
    for detector in dict.fromkeys(row.detector for row in within.events if row.subject):
        yield {"record": "notice", "detector": detector, "note": snapshot.voice_evidence(detector)}
    for each in (each for each in snapshot.withdrawals if not each.is_namesake):
        yield {
            "record": "withdrawal",
            "person": each.pseudonym,
            "reason": each.scope,
            **_when(each.at, snapshot),
        }
    for discard in snapshot.discards:
        yield {"record": "discard", "visit": discard.visit}
    yield from _hours(snapshot, period)
    yield from _events(within)
    for day in within.days:
        yield _series(day, models) | _statistics(day)
    for row in within.abstentions:
        yield _series(row, models) | {"measure": "abstentions", "value": row.n, "reason": row.reason}
    for replay in within.replays:
        common = {"record": "replay", "source": "replay", "day": replay.day, "detector": replay.detector}
        for measure in ("files", "seconds", "laughs"):
            yield {**common, "measure": measure, "value": getattr(replay, measure), "note": "replayed"}
    for check in within.checks:
        yield from _check(check, snapshot, models)


def _when(at: float, snapshot: DeviceSnapshot) -> CsvRow:
    return {"day": local_day(at, snapshot.zone).isoformat(), "time": local_time(at, snapshot.zone)}


def _hours(snapshot: DeviceSnapshot, period: Period) -> Iterator[CsvRow]:
    for hour in ledger(snapshot, period):
        common = {"record": "hour", "source": "microphone", **_when(hour.hour, snapshot)}
        common |= {
            name: getattr(hour, name) for name in ("clock_trusted", "reason", "microphone", "detector")
        }
        yield {**common, "measure": "seconds", "value": hour.seconds}
        if hour.reason == "listening":
            yield {**common, "measure": "laughs", "value": hour.laughs}
        if hour.overruns:
            yield {**common, "measure": "overruns", "value": hour.overruns}


def _events(snapshot: DeviceSnapshot) -> Iterator[CsvRow]:
    for row in snapshot.events:
        common = {
            "record": "event",
            "source": "microphone",
            "person": row.subject,
            **_when(row.hour, snapshot),
        }
        common |= {"kind": row.kind, "microphone": row.microphone, "detector": row.detector}
        yield {**common, "measure": f"{row.kind}_seconds", "value": row.seconds}
        if row.kind == "laugh":
            yield {**common, "measure": "own_laughs", "value": row.n}


def _series(row: DailyStats | Abstention, models: dict[str, ModelEvidence]) -> CsvRow:
    fields = {name: getattr(row, name) for name in ("day", "kind", "source", "microphone", "detector")}
    return {"record": "day", "person": row.subject, **fields, **_model(row.model, models)}


def _model(name: str | None, models: dict[str, ModelEvidence]) -> CsvRow:
    if not name:
        return {}
    if name not in models:
        return {"model": name, "model_labels": "unknown"}
    model = models[name]
    return {
        "model": name,
        "model_labels": model.labels,
        "model_standing": model.standing,
        "note": " ".join(model.warnings),
    }


def _statistics(day: DailyStats) -> CsvRow:
    low, high = day_interval(day) or (None, None)
    return {"measure": day.measure, "value": day.mean, "n": day.n, "sd": day.sd, "low": low, "high": high}


def _check(check: TaskResult, snapshot: DeviceSnapshot, models: dict[str, ModelEvidence]) -> Iterator[CsvRow]:
    common = {"record": "check", "source": check.kind, "person": check.pseudonym, "check": check.id}
    fields = {
        name: getattr(check, name)
        for name in ("clock_trusted", "medication", "microphone", "visit", "language", "text")
    }
    row: CsvRow = {**common, "kind": check.sound.name, **fields, **_when(check.at, snapshot)}
    for measure, value in check.measures.items():
        yield {**row, "measure": measure, "value": value, "n": check.n}
    low, high = check_interval(check) or (None, None)
    score = {"value": check.score, "n": check.score_n, "sd": check.score_sd, "low": low, "high": high}
    row |= {**score, **_model(check.model, models), "measure": SCORE.name, "reason": check.abstained}
    if check.has_few_scores:
        row["note"] = f"{too_few(check.sound).capitalize()}. {row.get('note', '')}".strip()
    yield row
