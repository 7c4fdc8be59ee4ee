"""Scores rows in the paper's format with a model that was trained on that format."""

from pathlib import Path
from typing import Any

import numpy as np

from laughline.data.errors import ModelError
from laughline.models.model import Model
from laughline_export.data.runs import COLUMNS, SEX, read_rows

_UNFAMILIAR = "These values are unlike the training table's; measures from audio are on other scales."


def score_table(path: Path, model: Model) -> list[dict[str, Any]]:
    """Return each person's mean score over their rows, in the order of their names."""
    if model.card.inputs != [*COLUMNS, SEX]:
        raise ModelError(f"{model.directory}: its inputs are not the columns of the paper's table")
    _, subjects, rows = read_rows(path)
    found = []
    for name in np.unique(subjects).tolist():
        scores = [model.score(row) for row in rows[subjects == name] if model.is_familiar(row)]
        score = round(float(np.mean(scores)), 4) if scores else None
        found.append(
            {"subject": name, "screening_score": score, "abstained": None if scores else _UNFAMILIAR}
        )
    return found
