"""The columns of the tables of days and of visits, each with what it means."""

from collections.abc import Iterable
from typing import NamedTuple

from laughline.analysis.checks import RATING_DAYS
from laughline.data.measures import Measure
from laughline.data.sounds import LAUGH, SOUND_KINDS, SPEECH, TASKS, SoundKind
from laughline.data.speech import WATCHED_SPEECH_MEASURES


class Meaning(NamedTuple):
    words: str
    unit: str = ""  # a UCUM code


def _score(prefix: str, of_what: str) -> dict[str, Meaning]:
    return {
        f"{prefix}_score": Meaning(
            f"{of_what}: the mean screening score, from 0 to 1. It is no diagnosis", "1"
        ),
        f"{prefix}_model": Meaning(f"{of_what}: the model that gave the score. Never pool across models"),
        f"{prefix}_model_caution": Meaning(
            f"{of_what}: if this is not empty, the score says nothing about disease"
        ),
    }


def _means(prefix: str, of_what: str, sound: SoundKind, measures: Iterable[Measure]) -> dict[str, Meaning]:
    return {
        f"{prefix}_n": Meaning(f"{of_what}: the means' count, with each {sound.event} as one", "1"),
        **{
            f"{prefix}_{each.name}": Meaning(f"{of_what}, mean: {each.label}", each.unit) for each in measures
        },
        **(_score(prefix, of_what) if sound.name in SOUND_KINDS else {}),
    }


_PATIENT = {
    "patient": Meaning("The patient's study code"),
    "age": Meaning("The row's year less the patient's year of birth", "a"),
    "sex": Meaning("The patient's sex, as the register has it"),
    "diagnosis": Meaning("`pd` for Parkinson's disease, `control`, or another diagnosis as it was typed"),
}
_DAY = {"day": Meaning("The home's local date")}
_TRUST = {
    "simulated": Meaning("true if the row is of no real home or person"),
    "clock_trusted": Meaning(
        "false if the device's clock was not synchronised, so that the date may be wrong"
    ),
}
DAY_COLUMNS = {
    **_PATIENT,
    **_DAY,
    **_TRUST,
    "microphone": Meaning("The microphone that listened longest. The means and scores are of this one alone"),
    "detector": Meaning(
        "The model that found the laughs for longest. The means and scores are of this one alone"
    ),
    "listening_hours": Meaning("The time listened, by all of the day's microphones", "h"),
    "broadcast_hours": Meaning("The time in which a television or radio seemed to play", "h"),
    "room_laughs": Meaning("The laughs that matched no voice print, and may be anyone's", "1"),
    "room_laughs_per_hour": Meaning(
        "Those laughs in each hour listened, but for the hours with a broadcast. Empty with under an hour",
        "/h",
    ),
    "own_laughs": Meaning("The laughs that matched the patient's voice print", "1"),
    "own_laughs_per_hour": Meaning(
        "Those laughs in each hour listened for them. Empty with under an hour", "/h"
    ),
    "own_speech_minutes": Meaning("The time of talk that matched the patient's voice print", "min"),
    "visits": Meaning("The number of guided checks", "1"),
    **_means("room_laugh", "Laughs in the room", LAUGH, LAUGH.measures.values()),
    **_means("own_laugh", "The patient's everyday laughs", LAUGH, LAUGH.measures.values()),
    **_means("own_speech", "The patient's everyday speech", SPEECH, WATCHED_SPEECH_MEASURES),
}
VISIT_COLUMNS = {
    **_PATIENT,
    "visit": Meaning("The id that the tasks of one guided check share"),
    "device": Meaning("The device's name at the clinic, or else its id"),
    "person": Meaning("A pseudonym. Empty for takes with no person named"),
    **_DAY,
    "time": Meaning("The moment of the check, with the home's offset from UTC"),
    **_TRUST,
    "medication": Meaning("Time since the last dose, in the codes of values.csv"),
    "microphone": Meaning("A code made from its name. Never pool across microphones"),
    "language": Meaning("The language of the speech. Never pool across languages"),
    "text": Meaning("The name of the text that was read; the kiosk's is `market`. Never pool across texts"),
    "updrs": Meaning(f"The patient's nearest UPDRS score, if there is one within {RATING_DAYS} days", "1"),
    "updrs_day": Meaning("The date of that score"),
    "updrs_label": Meaning("That score's scale, part and ON or OFF state. Never pool across labels"),
    **{
        column: meaning
        for name, task in TASKS.items()
        for column, meaning in _means(name, task.label, task.sound, task.sound.measures.values()).items()
    },
    **_score("combined", "Several tasks of the visit together"),
}
