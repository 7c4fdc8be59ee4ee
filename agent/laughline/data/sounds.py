"""The one list of the kinds of sound, and of the guided tasks that ask for them."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from laughline.data import measures, problems, speech, syllables, vowel_inputs
from laughline.data.measures import Measure
from laughline.data.scores import NO_LAUGH_MODEL

SCORE = Measure("screening_score", "Screening score", "1", measures.TENTHS)
RATE = Measure("laughs_per_hour", "Laugh rate", "/h")


class SoundKind(NamedTuple):
    name: str  # also the kind of the model that scores it
    event: str  # what one of them is called
    plural: str
    measures: Mapping[str, Measure]  # all that may be stored
    watched: tuple[str, ...]  # what a clinician reads first, and what is followed for change
    reasons: Mapping[str, str]  # for no score, by code. The codes are stored and sent, so they never change
    title: str = ""  # on a patient's summary
    leading: tuple[str, ...] = ()  # the measures that the summary shows even when nothing moved, in order
    min_scored: int = 1  # events behind a score that is shown
    no_model_advice: str = "No model is installed."
    no_model_code: str = "no_model"
    front_end: int = 1  # raised whenever an input of its models changes its meaning
    other_inputs: tuple[str, ...] = ()  # what a model may read besides the measures and their logarithms


class TaskKind(NamedTuple):
    label: str
    sound: SoundKind
    guide: str = ""  # the module in checks/tasks/ that asks for it, if the kiosk can


def _by_name(*listed: Measure) -> dict[str, Measure]:
    return {measure.name: measure for measure in listed}


LAUGH = SoundKind(
    name="laugh",
    event="laugh",
    plural="laughs",
    measures=_by_name(*measures.LAUGH_MEASURES),
    watched=tuple(each.name for each in measures.WATCHED_LAUGH_MEASURES),
    reasons=problems.LAUGH_REASONS,
    title="Laughs",
    leading=(RATE.name, "duration_s"),
    min_scored=5,
    no_model_advice=NO_LAUGH_MODEL,
)
VOWEL = SoundKind(
    name="vowel",
    event="take",
    plural="vowels",
    measures=_by_name(*measures.PLAIN_MEASURES, *measures.RETIRED_MEASURES),
    watched=tuple(each.name for each in measures.CLINICAL_MEASURES),
    reasons=problems.VOWEL_REASONS,
    title="Vowels",
    leading=("hnr_db", "jitter_local_percent", "tremor_depth_percent"),
    no_model_advice=problems.ADVICE["unvalidated"],
    no_model_code="unvalidated",  # none ships, because none has held elsewhere
    other_inputs=(*vowel_inputs.MOVEMENT_NAMES, *vowel_inputs.SHAPE_NAMES),
)
SPEECH = SoundKind(
    name="speech",
    event="stretch",
    plural="speech",
    measures=_by_name(*speech.SPEECH_MEASURES),
    watched=tuple(each.name for each in speech.WATCHED_SPEECH_MEASURES),
    reasons=speech.SPEECH_REASONS,
    title="Speech",
    leading=("f0_sd_semitones", "speech_rate_hz", "loudness_sd_db"),
    no_model_advice="The speech model is missing from this installation; install Laughline again.",
)
SYLLABLES = SoundKind(
    name="syllables",
    event="take",
    plural="syllables",
    measures=_by_name(*syllables.SYLLABLE_MEASURES),
    watched=tuple(each.name for each in syllables.SYLLABLE_MEASURES),
    reasons={},
    title="Repeated syllables",
    leading=tuple(each.name for each in syllables.SYLLABLE_MEASURES),
)
SOUND_KINDS = {kind.name: kind for kind in (LAUGH, VOWEL, SPEECH)}  # those that a model can score
MEASURED_KINDS = SOUND_KINDS | {SYLLABLES.name: SYLLABLES}

TASKS = {
    "vowel": TaskKind("Sustained vowel", VOWEL, "vowel"),
    "spontaneous_laugh": TaskKind("Spontaneous laughs", LAUGH, "laughs"),
    "posed_laugh": TaskKind("Posed laughs", LAUGH, "laughs"),
    "reading": TaskKind("Reading", SPEECH, "reading"),
    "talk": TaskKind("Talk", SPEECH, "talk"),
    "syllables": TaskKind("Repeated syllables", SYLLABLES, "syllables"),
}


def sound_named(name: str) -> SoundKind:
    """Return a kind of sound. One that only a later release knows is shown at a clinic, but not followed."""
    return MEASURED_KINDS.get(name) or SoundKind(name, "event", name, measures={}, watched=(), reasons={})


@cache
def task_named(name: str) -> TaskKind:
    """Return a task, or the combination that a name such as `posed_laugh_and_vowel` stands for."""
    first, *others = name.split("_and_")
    task = TASKS.get(first) or TaskKind(first, sound_named(first))
    return TaskKind(f"{' and '.join([task.label, *others])}, combined", task.sound) if others else task
