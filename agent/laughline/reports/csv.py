"""The CSV export: one value in each row, and its data dictionary."""

import csv
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product
from typing import TextIO

from laughline.analysis.coverage import ledger
from laughline.analysis.intervals import mean_interval
from laughline.data.period import Period, local_day, local_time
from laughline.data.problems import MODEL_REASONS
from laughline.data.records import Abstention, DailyStats
from laughline.data.scores import NO_LAUGH_MODEL, ModelEvidence
from laughline.data.snapshot import DeviceSnapshot
from laughline.data.sounds import LAUGH, SCORE, SOUND_KINDS, TASKS, task_named
from laughline.data.visits import TaskResult
from laughline.spreadsheet import as_text
from laughline.wording import MEDICATION, NO_WORD, REASONS, TERMS, term, too_few

Row = dict[str, object]

COLUMNS = {
    "device": "The device's name at the clinic, or else its id",
    "record": "What the row is about",
    "source": "Where the sound came from. Never pool across sources",
    "person": "A pseudonym. Empty for the room, and for takes with no person named",
    "check": "The id that the rows of one task of a guided check share",
    "day": "The home's local date. An hour belongs to the day on which it starts",
    "time": "The start of the hour, or the moment of the check, with the home's offset from UTC",
    "clock_trusted": "false if the device's clock was not synchronised, so that the date may be wrong",
    "measure": "What `value` is",
    "value": "A total, or a mean. Empty means no value, never zero",
    "unit": "A UCUM code; 1 is a plain number",
    "n": "The laughs or takes behind a mean",
    "sd": "Their standard deviation",
    "low": "The lower end of the mean's 95% interval",
    "high": "The upper end of the mean's 95% interval",
    "reason": "How the time was spent, why there is no score, or what was withdrawn",
    "medication": "Time since the last dose",
    "microphone": "A code made from its name. Never pool across microphones",
    "detector": "The model that found the laughs",
    "model": "The model that gave the score. Never pool across models",
    "model_labels": "What that model learnt from. Unless `real`, its scores say nothing about disease",
    "note": "What must be said beside the value",
    "kind": "The kind of sound",
    "visit": "The id that the tasks of one guided check share",
    "language": "Of speech. Never pool across languages",
    "model_standing": "Why that model may score. If `unvalidated`, its scores say nothing about disease",
    "patient": "At a clinic, the study code of the patient whose row it is, or in whose home it was heard",
}
# Tasks of different kinds of sound, in the order in which a combined model names them.
_BY_KIND = [
    ["", *(code for code, task in TASKS.items() if task.sound is kind)] for kind in SOUND_KINDS.values()
]
_COMBINATIONS = ["_and_".join(filter(None, codes)) for codes in product(*_BY_KIND) if any(codes)]
_CODES = {
    "record": {
        "hour": "An hour's seconds under one reason, or the laughs heard in them",
        "event": "What else an hour of listening held: a broadcast, or one person's own sounds",
        "day": "A measure over a finished day of five laughs or more",
        "replay": "A day's totals of replayed files",
        "check": "A measure of one guided check",
        "withdrawal": "A person withdrew: erase their rows (`all`), or their study features (`study`). "
        "With no `person`, erase all of the patient's",
        "notice": "Why something is absent, or how often a voice print errs",
    },
    "source": {
        "microphone": "Everyday sound. With no `person`, it may be anyone's",
        "replay": "Replayed audio files",
        **{code: f"A guided check: {task_named(code).label.lower()}" for code in _COMBINATIONS},
    },
    "reason": {code: label for code, label in REASONS.items() if code != NO_WORD}
    | {code: text for kind in reversed(SOUND_KINDS.values()) for code, text in kind.reasons.items()}
    | MODEL_REASONS,
    "medication": {code: label for code, label in MEDICATION.items() if code},
}
_CODES["reason"]["clipped"] = f"of time, {REASONS['clipped']}; of a score, {LAUGH.reasons['clipped']}"


def write_csv(snapshots: Iterable[DeviceSnapshot], period: Period, file: TextIO) -> None:
    writer, as_cell = csv.writer(file), lru_cache(4096, typed=True)(cell)  # most cells repeat
    writer.writerow(COLUMNS)
    for snapshot in snapshots:
        blank = dict.fromkeys(COLUMNS, "") | {
            "device": cell(snapshot.device),
            "patient": cell(snapshot.patient),
        }
        for row in _rows(snapshot, period):
            cells = blank | {"unit": term(str(row["measure"])).unit if "measure" in row else ""}
            cells.update(zip(row, map(as_cell, row.values()), strict=True))
            writer.writerow(cells.values())


def write_dictionary(file: TextIO) -> None:
    writer = csv.writer(file)
    writer.writerow(["column", "code", "meaning", "unit"])
    for column, meaning in COLUMNS.items():
        writer.writerow([column, "", meaning, ""])
        writer.writerows([column, code, text, ""] for code, text in _CODES.get(column, {}).items())
        if column == "measure":
            writer.writerows([column, code, each.label, each.unit] for code, each in TERMS.items())


def cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.10g}"
    return as_text(value) if isinstance(value, str) else value


def _rows(snapshot: DeviceSnapshot, period: Period) -> Iterator[Row]:
    within, models = snapshot.within(period), {model.id: model for model in snapshot.models}
    if not snapshot.heartbeat.has_laugh_model:
        yield {"record": "notice", "measure": SCORE.name, "note": NO_LAUGH_MODEL}
    for detector in dict.fromkeys(row.detector for row in within.events if row.subject):
        yield {"record": "notice", "detector": detector, "note": snapshot.voice_evidence(detector)}
    for each in snapshot.withdrawals:
        yield {
            "record": "withdrawal",
            "person": each.pseudonym,
            "reason": each.scope,
            **_when(each.at, snapshot),
        }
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


def _when(at: float, snapshot: DeviceSnapshot) -> Row:
    return {"day": local_day(at, snapshot.zone).isoformat(), "time": local_time(at, snapshot.zone)}


def _hours(snapshot: DeviceSnapshot, period: Period) -> Iterator[Row]:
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


def _events(snapshot: DeviceSnapshot) -> Iterator[Row]:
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


def _series(row: DailyStats | Abstention, models: dict[str, ModelEvidence]) -> Row:
    fields = {name: getattr(row, name) for name in ("day", "kind", "source", "microphone", "detector")}
    return {"record": "day", "person": row.subject, **fields, **_model(row.model, models)}


def _model(name: str | None, models: dict[str, ModelEvidence]) -> Row:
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


def _statistics(day: DailyStats) -> Row:
    sd = day.sd
    low, high = mean_interval(day.mean, sd, day.n, is_share=day.measure == SCORE.name) or (None, None)
    return {"measure": day.measure, "value": day.mean, "n": day.n, "sd": sd, "low": low, "high": high}


def _check(check: TaskResult, snapshot: DeviceSnapshot, models: dict[str, ModelEvidence]) -> Iterator[Row]:
    common = {"record": "check", "source": check.kind, "person": check.pseudonym, "check": check.id}
    fields = {
        name: getattr(check, name)
        for name in ("clock_trusted", "medication", "microphone", "visit", "language")
    }
    row: Row = {**common, "kind": check.sound.name, **fields, **_when(check.at, snapshot)}
    for measure, value in check.measures.items():
        yield {**row, "measure": measure, "value": value, "n": check.n}
    ends = (
        None
        if check.score is None
        else mean_interval(check.score, check.score_sd, check.score_n, is_share=True)
    )
    low, high = ends or (None, None)
    score = {"value": check.score, "n": check.score_n, "sd": check.score_sd, "low": low, "high": high}
    row |= {**score, **_model(check.model, models), "measure": SCORE.name, "reason": check.abstained}
    if check.has_few_scores:
        row["note"] = f"{too_few(check.sound).capitalize()}. {row.get('note', '')}".strip()
    yield row
