"""One row of measures and a score for each recording of a manifest."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

from laughline.data.errors import InputError
from laughline.screening.screener import Screener
from laughline_export.data.cohort import LABEL_NAMES, Example
from laughline_export.data.extraction import SoundReader, attempt
from laughline_export.data.manifest import MISSING_FILE, ListedRecording, Manifest

# Where a row names no kind of sound: the reader to try next, after each one's problem.
_NEXT_READER = {
    **{("speech", problem): "vowel" for problem in ("vowel", "too_short", "music", "noise")},
    ("vowel", "laughter"): "laugh",
}
_GUESSING_ORDER = ("speech", "vowel", "laugh")

Outcome = list[Example] | InputError


def measure_recordings(
    manifest: Manifest, readers: Mapping[str, SoundReader], screeners: Mapping[str, Screener]
) -> list[dict[str, Any]]:
    """Return the rows in the manifest's order. A file that cannot be read gets one too, with its `error`."""
    found = _read_all(manifest, readers)
    paths = dict(zip(manifest.table.rows, manifest.table.text("path"), strict=True))
    return [
        {"path": paths[each.row], **_row(each, kind, outcome, screeners[kind])}
        for each, (kind, outcome) in sorted(found.items(), key=lambda item: item[0].row)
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


def _row(recording: ListedRecording, kind: str, outcome: Outcome, screener: Screener) -> dict[str, Any]:
    """Return a recording's row. One with several laughs has their mean measures and score."""
    examples = [Example(np.empty(0), "unreadable")] if isinstance(outcome, InputError) else outcome
    scores = [screener.score(partial(np.asarray, each.inputs), each.problem) for each in examples]
    score = _mean([each.value for each in scores])
    model = screener.model.evidence if screener.model else None
    problems = [each.problem for each in examples]
    names = dict.fromkeys(name for each in examples for name in each.measures)
    return {
        "subject": recording.subject,
        "label": LABEL_NAMES.get(recording.label),
        "task": recording.task or kind,
        "language": recording.language,
        "sounds": sum(bool(each.measures) for each in examples),
        "problem": None if None in problems else _commonest(problems),
        "screening_score": score,
        "abstained": None if score is not None else _commonest([each.abstained for each in scores]),
        "model": model and model.id,
        "threshold": model and model.cutoff(recording.task or "reading", recording.language or ""),
        "standing": model and model.standing,
        "model_labels": model and model.labels,
        "error": str(outcome) if isinstance(outcome, InputError) else None,
        **{name: _mean([each.measures.get(name) for each in examples]) for name in names},
    }


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _commonest(reasons: Sequence[str | None]) -> str | None:
    return Counter(reasons).most_common(1)[0][0]
