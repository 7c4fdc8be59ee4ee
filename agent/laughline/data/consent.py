"""What a person agreed to, when, and in which words."""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from laughline.data.fields import Count, Name, WholeMoment

Purpose = Literal["listening", "checks", "study", "voice_print", "everyday_speech"]
PURPOSES: dict[str, str] = {
    "listening": "listening between checks",
    "checks": "guided checks",
    "study": "the study",
    "voice_print": "a voice print",
    "everyday_speech": "everyday speech",
}
VOICE_PURPOSES = ("voice_print", "everyday_speech")
# The version of each question that is asked today. Raise it when the question's meaning changes.
# Version 0 stands for words that were not recorded.
WORDINGS: dict[Purpose, int] = {
    "listening": 1,
    "checks": 1,
    "study": 2,
    "voice_print": 1,
    "everyday_speech": 1,
}
# The tasks whose features each wording of the study's question covers. A new task needs a new wording.
STUDY_TASKS = {
    1: frozenset({"spontaneous_laugh", "posed_laugh"}),
    2: frozenset({"spontaneous_laugh", "posed_laugh", "vowel", "reading"}),
}


class Consent(Struct, frozen=True):
    """One yes. It is kept after it has ended, since it covers what was given until then."""

    pseudonym: Name  # empty for the household
    purpose: Name
    at: WholeMoment
    wording: Count
    ended_at: WholeMoment | None = None


def in_force(consents: Iterable[Consent], pseudonym: str) -> dict[str, Consent]:
    """Return a person's latest consent to each purpose, unless it has ended."""
    own = sorted((each for each in consents if each.pseudonym == pseudonym), key=lambda each: each.at)
    latest = {each.purpose: each for each in own}
    return {purpose: each for purpose, each in latest.items() if each.ended_at is None}


def stopped_at(consents: Sequence[Consent], pseudonym: str, purpose: str) -> int | None:
    """Return when a person's consent to a purpose ended. None if they never agreed, or still do."""
    if purpose in in_force(consents, pseudonym):
        return None
    own = (each for each in consents if (each.pseudonym, each.purpose) == (pseudonym, purpose))
    return max((each.ended_at for each in own if each.ended_at is not None), default=None)


def study_tasks(consents: dict[str, Consent]) -> frozenset[str]:
    """Return the tasks whose features may be kept, given a person's consents that are in force."""
    if "study" not in consents:
        return frozenset()
    return STUDY_TASKS.get(consents["study"].wording, frozenset())
