"""The registry of the kinds of sound, and of the guided tasks that ask for them."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from laughline.data import measures, problems, speech
from laughline.data.measures import Measure

SCORE = Measure("screening_score", "Screening score", "1", measures.TENTHS)
RATE = Measure("laughs_per_hour", "Laugh rate", "/h")


class SoundKind(NamedTuple):
    name: str
    event: str  # what one of them is called
    measures: Mapping[str, Measure]  # all that may be stored
    watched: tuple[str, ...]  # what a clinician reads first, and what is followed for change
    min_scored: int  # events behind a score that is shown
    reasons: Mapping[str, str]  # for no score, by code. The codes are stored and sent, so they never change


class Task(NamedTuple):
    label: str
    sound: SoundKind
    guide: str = ""  # the module in checks/tasks/ that asks for it, if the kiosk can


def _kind(
    name: str,
    event: str,
    stored: tuple[Measure, ...],
    watched: tuple[Measure, ...],
    min_scored: int,
    reasons: Mapping[str, str],
) -> SoundKind:
    by_name = {measure.name: measure for measure in stored}
    return SoundKind(name, event, by_name, tuple(each.name for each in watched), min_scored, reasons)


LAUGH = _kind(
    "laugh", "laugh", measures.LAUGH_MEASURES, measures.WATCHED_LAUGH_MEASURES, 5, problems.LAUGH_REASONS
)
VOWEL = _kind(
    "vowel",
    "take",
    (*measures.PLAIN_MEASURES, *measures.RETIRED_MEASURES),
    measures.CLINICAL_MEASURES,
    1,
    problems.VOWEL_REASONS,
)
SPEECH = _kind(
    "speech", "stretch", speech.SPEECH_MEASURES, speech.WATCHED_SPEECH_MEASURES, 1, speech.SPEECH_REASONS
)
SOUND_KINDS = {kind.name: kind for kind in (LAUGH, VOWEL, SPEECH)}

TASKS = {
    "vowel": Task("Sustained vowel", VOWEL, "vowel"),
    "spontaneous_laugh": Task("Spontaneous laughs", LAUGH, "laughs"),
    "posed_laugh": Task("Posed laughs", LAUGH, "laughs"),
    "reading": Task("Reading", SPEECH, "reading"),
    "talk": Task("Talk", SPEECH),
}


def sound_named(name: str) -> SoundKind:
    """A clinic may hold a kind that only a later release knows. It is shown, but not followed."""
    return SOUND_KINDS.get(name) or SoundKind(name, "event", {}, (), 1, {})


@cache
def task_named(name: str) -> Task:
    """Return a task, or the combination that a name such as `posed_laugh_and_vowel` stands for."""
    first, *others = name.split("_and_")
    task = TASKS.get(first) or Task(first, sound_named(first))
    return Task(f"{' and '.join([task.label, *others])}, combined", task.sound) if others else task
