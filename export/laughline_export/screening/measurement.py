"""One row of measures and a score for each recording of a manifest."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from laughline.data.cells import key
from laughline.data.errors import InputError
from laughline.data.scores import Observation
from laughline.screening.screener import Screener
from laughline.spreadsheets.reading import Table
from laughline_export.data.cohort import LABEL_NAMES, Example
from laughline_export.data.extraction import SoundReader, attempt
from laughline_export.data.manifest import MISSING_FILE, ListedRecording, Manifest

# Where a row names no kind of sound: the reader to try next, after each one's problem.
_NEXT_READER = {
    **{("speech", problem): "vowel" for problem in ("vowel", "too_short", "music", "noise")},
    ("vowel", "laughter"): "laugh",
}
_GUESSING_ORDER = ("speech", "vowel", "laugh")
_RESTATED = ("path", "subject", "label", "task", "language", "text")  # columns that a row has already

Outcome = list[Example] | InputError


class Measured(NamedTuple):
    """One recording of a manifest, with each sound that was found in it."""

    recording: ListedRecording
    kind: str
    observations: list[Observation]
    row: dict[str, Any]


def measure_recordings(
    manifest: Manifest, readers: Mapping[str, SoundReader], screeners: Mapping[str, Screener]
) -> list[Measured]:
    """Measure the recordings, in the manifest's order. One that cannot be read has an `error` in its row."""
    found = _read_all(manifest, readers)
    paths = dict(zip(manifest.table.rows, manifest.table.text("path"), strict=True))
    measured = []
    for each, (kind, outcome) in sorted(found.items(), key=lambda item: item[0].row):
        observations = _observations(kind, outcome, screeners[kind])
        error = str(outcome) if isinstance(outcome, InputError) else None
        row = {"path": paths[each.row], **_row(each, kind, observations, screeners[kind], error)}
        measured.append(Measured(each, kind, observations, row))
    return measured


def with_manifest_columns(measured: Sequence[Measured], table: Table) -> list[dict[str, Any]]:
    """Return the rows, with the manifest's other columns after the path. A title in use gets `manifest_`."""
    written = table.as_written()
    taken = {key(name) for each in measured for name in each.row}
    titles = {
        title: f"manifest_{title}" if key(title) in taken else title
        for title, name in zip(written[table.rows[0]], table.header, strict=True)
        if name not in _RESTATED and any(cells[title] for cells in written.values())
    }
    return [
        {"path": each.row["path"]}
        | {new: written[each.recording.row][title] for title, new in titles.items()}
        | each.row
        for each in measured
    ]


def _read_all(
    manifest: Manifest, readers: Mapping[str, SoundReader]
) -> dict[ListedRecording, tuple[str, Outcome]]:
    """Return each recording's kind of sound and examples. One of no stated kind is first read as speech."""
    found: dict[ListedRecording, tuple[str, Outcome]] = {}
    waiting = defaultdict(list)
    for each in manifest.recordings:
        kind = str(each.sound) if each.sound in readers else "speech"
        if each.identity:
            waiting[kind].append(each)
        else:
            found[each] = kind, InputError(f"{each.path}: {MISSING_FILE}")
    for kind in dict.fromkeys([*_GUESSING_ORDER, *readers]):
        outcomes = attempt(replace(manifest, recordings=waiting[kind]), readers[kind])
        for each, outcome in zip(waiting[kind], outcomes, strict=True):
            if isinstance(outcome, InputError) or not outcome:
                found.setdefault(each, (kind, outcome))
                continue
            problem = outcome[0].problem
            if each.sound not in readers and (other := _NEXT_READER.get((kind, problem or ""))):
                waiting[other].append(each)
            was_speech_after_all = each in found and problem == "speech"
            if not was_speech_after_all:
                found[each] = kind, outcome
    return found


def _observations(kind: str, outcome: Outcome, screener: Screener) -> list[Observation]:
    examples = [Example(np.empty(0), "unreadable")] if isinstance(outcome, InputError) else outcome
    scores = [
        screener.score(partial(np.asarray, each.inputs), each.problem, each.setting) for each in examples
    ]
    return [
        Observation(kind=kind, measures=dict(each.measures), problem=each.problem, score=score)
        for each, score in zip(examples, scores, strict=True)
    ]


def _row(
    recording: ListedRecording, kind: str, heard: list[Observation], screener: Screener, error: str | None
) -> dict[str, Any]:
    """Return a recording's row. One with several laughs has their mean measures and score."""
    scores = [each.score for each in heard]
    score = _mean([each.value for each in scores])
    model = screener.model.evidence if screener.model else None
    problems = [each.problem for each in heard]
    names = dict.fromkeys(name for each in heard for name in each.measures)
    return {
        "subject": recording.subject,
        "label": LABEL_NAMES.get(recording.label),
        "task": recording.task or kind,
        "language": recording.language,
        "text": (recording.text_read or None) if kind in ("speech", "syllables") else None,
        "sounds": sum(bool(each.measures) for each in heard),
        "problem": None if None in problems else _commonest(problems),
        "screening_score": score,
        "abstained": None if score is not None else _commonest([each.abstained for each in scores]),
        "model": model and model.id,
        "threshold": model
        and model.cutoff(recording.task or "reading", recording.language or "", recording.text_read),
        "standing": model and model.standing,
        "model_labels": model and model.labels,
        "error": error,
        **{name: _mean([each.measures.get(name) for each in heard]) for name in names},
    }


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _commonest(reasons: Sequence[str | None]) -> str | None:
    return Counter(reasons).most_common(1)[0][0]
