"""The data dictionary: what each column and each code of the CSV files means."""

import csv
from collections.abc import Iterator
from itertools import product
from typing import TextIO

from laughline.data.problems import MODEL_REASONS
from laughline.data.sounds import LAUGH, SOUND_KINDS, TASKS, task_named
from laughline.data.wording import MEDICATION, NO_WORD, REASONS, TERMS
from laughline.reports.table_columns import DAY_COLUMNS, VISIT_COLUMNS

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
    "stay": "The id of the device's time in one home. Each erasure begins a new one",
    "text": "The name of the text that was read; the kiosk's is `market`. Never pool across texts",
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
        "discard": "A guided check that was deleted. Delete its `visit` from your earlier copies",
        "check": "A measure of one guided check",
        "withdrawal": "A person withdrew: erase their rows (`all`), or their study features (`study`). "
        "With no `person`, erase all of the patient's",
        "notice": "Why something is absent, or how often a voice print errs",
    },
    "source": {
        "microphone": "Everyday sound. With no `person`, it may be anyone's",
        "replay": "Replayed audio files",
        **{code: f"A guided check: {task_named(code).label.lower()}" for code in (*_COMBINATIONS, *TASKS)},
    },
    "reason": {code: label for code, label in REASONS.items() if code != NO_WORD}
    | {code: text for kind in reversed(SOUND_KINDS.values()) for code, text in kind.reasons.items()}
    | MODEL_REASONS,
    "medication": {code: label for code, label in MEDICATION.items() if code},
}
_CODES["reason"]["clipped"] = f"of time, {REASONS['clipped']}; of a score, {LAUGH.reasons['clipped']}"


def write_dictionary(file: TextIO) -> None:
    writer = csv.writer(file)
    writer.writerow(["column", "code", "meaning", "unit", "file"])
    writer.writerows([*row, "values.csv"] for row in _value_rows())
    for name, columns in ("days.csv", DAY_COLUMNS), ("visits.csv", VISIT_COLUMNS):
        writer.writerows([column, "", each.words, each.unit, name] for column, each in columns.items())


def _value_rows() -> Iterator[list[str]]:
    for column, meaning in COLUMNS.items():
        yield [column, "", meaning, ""]
        yield from ([column, code, text, ""] for code, text in _CODES.get(column, {}).items())
        if column == "measure":
            yield from ([column, code, each.label, each.unit] for code, each in TERMS.items())
