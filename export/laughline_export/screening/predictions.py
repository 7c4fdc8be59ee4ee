"""Tables with a row for each person or recording. They name people, so only their owner may read them."""

import csv
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from laughline.data.cells import as_text
from laughline_export.data.cohort import LABEL_NAMES, Cohort
from laughline_export.evaluation.assessment import HeldOut

PREDICTIONS_FILE = "predictions.csv"

_NEGATIVE = re.compile(r"-\d+([.,]\d+)?")  # a number in a column of text, and no formula


def predictions(cohort: Cohort, repeats: Sequence[HeldOut]) -> list[dict[str, Any]]:
    """Return each person's score and threshold, as means over the repeats."""
    scores = cohort.means(np.mean([each.scores for each in repeats], axis=0))
    thresholds = cohort.means(np.mean([each.thresholds for each in repeats], axis=0))
    counts = np.unique(cohort.subjects, return_counts=True)[1]
    persons = {person.subject: person for person, _ in reversed(cohort.rows)}  # as at their first recording
    return [
        {
            "subject": str(name),
            "label": LABEL_NAMES[persons[name].label],
            "score": score,
            "threshold": threshold,
            "flagged": int(score >= threshold),
            "scored": count,
            **{column: getattr(persons[name], column) for column in ("age", "sex", "site", "updrs")},
            "label_origin": cohort.origin,
        }
        for name, score, threshold, count in zip(cohort.names, scores, thresholds, counts, strict=True)
    ]


def write_rows(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    """Write a CSV file with a column for every key, in the order of first use. None is an empty cell."""
    with open(path, "w", newline="", encoding="utf-8", opener=_private) as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows({key: _cell(value) for key, value in row.items()} for row in rows)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _cell(value: Any) -> Any:
    if isinstance(value, float | np.floating):
        return f"{value:.6g}"
    return as_text(value) if isinstance(value, str) and not _NEGATIVE.fullmatch(value) else value
