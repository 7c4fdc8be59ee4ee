"""Patients against controls, for each measure: the table that a paper opens with."""

import math
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np
from scipy import stats

from laughline.data.errors import InputError
from laughline.data.sounds import MEASURED_KINDS, SCORE
from laughline.data.visits import Medication
from laughline_export.data.cohort import LABEL_NAMES
from laughline_export.screening.measurement import Measured

_CONTROL, _PATIENT = 0, 1
_MIN_PEOPLE = 2  # in each group, for a spread


def compare_groups(
    measured: Sequence[Measured], states: dict[int, Medication | None]
) -> list[dict[str, Any]]:
    """Return a row for each measure of each task, language, text and patients' medication state.

    `states` is by the manifest's row. A person counts once, by the mean of their usable recordings.
    """
    by_task = defaultdict(list)
    for each in measured:
        if each.recording.label in LABEL_NAMES and each.row["problem"] is None:
            by_task[each.row["task"], each.row["language"] or "", each.row["text"] or ""].append(each)
    rows = []
    for (task, language, text), recordings in sorted(by_task.items()):
        controls = [each for each in recordings if each.recording.label == _CONTROL]
        by_state = defaultdict(list)
        for each in recordings:
            if each.recording.label == _PATIENT:
                by_state[states[each.recording.row] or ""].append(each)
        for state, patients in sorted(by_state.items()):
            group = {"task": task, "language": language, "text": text, "medication": state}
            rows += [group | row for row in _each_measure(patients, controls)]
    if not rows:
        raise InputError(
            "a summary needs two patients and two controls with usable recordings of one task and text"
        )
    return rows


def _each_measure(patients: list[Measured], controls: list[Measured]) -> list[dict[str, Any]]:
    rows = []
    for measure in (*MEASURED_KINDS[patients[0].kind].measures.values(), SCORE):
        of_patients, of_controls = _by_person(patients, measure.name), _by_person(controls, measure.name)
        if min(len(of_patients), len(of_controls)) >= _MIN_PEOPLE:
            named = {"measure": measure.name, "label": measure.label, "unit": measure.unit}
            rows.append(named | _comparison(of_patients, of_controls))
    adjusted = stats.false_discovery_control([row["p"] for row in rows]) if rows else []
    return [row | {"p_adjusted": p} for row, p in zip(rows, adjusted, strict=True)]


def _by_person(recordings: list[Measured], name: str) -> list[float]:
    values = defaultdict(list)
    for each in recordings:
        if (value := each.row.get(name)) is not None:
            values[each.recording.subject].append(value)
    return [fmean(own) for own in values.values()]


def _comparison(patients: list[float], controls: list[float]) -> dict[str, Any]:
    row: dict[str, Any] = {}
    for name, values in (("pd", patients), ("control", controls)):
        row |= {f"{name}_n": len(values), f"{name}_mean": fmean(values), f"{name}_sd": np.std(values, ddof=1)}
    freedom = len(patients) + len(controls) - 2
    squares = (len(patients) - 1) * row["pd_sd"] ** 2 + (len(controls) - 1) * row["control_sd"] ** 2
    small_sample = 1 - 3 / (4 * freedom - 1)  # Hedges' correction
    difference = row["pd_mean"] - row["control_mean"]
    test = stats.mannwhitneyu(patients, controls)
    return row | {
        "hedges_g": small_sample * difference / math.sqrt(squares / freedom) if squares else None,
        "auc": test.statistic / (len(patients) * len(controls)),
        "p": test.pvalue if squares or difference else 1.0,
    }
