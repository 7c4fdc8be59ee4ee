"""What is stated of a person's guided checks besides their trends."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace

from laughline.data.patients import Rating
from laughline.data.visits import TaskResult
from laughline.data.wording import MEDICATION

MIN_CHECKS = 3  # for a chart, or a mean
RATING_DAYS = 90  # how far from a visit its rating may be


class DoseMeans(NamedTuple):
    """The checks of one task that were done at one microphone, and as long after a dose."""

    microphone: str
    medication: str | None
    n: int
    means: dict[str, float]  # of the measures that enough of them gave


def means_by_medication(checks: Sequence[TaskResult]) -> list[DoseMeans]:
    """Group one person's checks of one task, language and text."""
    groups: dict[str, dict[str | None, list[TaskResult]]] = defaultdict(lambda: defaultdict(list))
    for check in checks:
        groups[check.microphone][check.medication].append(check)
    return [
        DoseMeans(microphone, medication, len(own[medication]), _means(own[medication]))
        for microphone, own in groups.items()
        for medication in MEDICATION
        if medication in own
    ]


def _means(checks: Iterable[TaskResult]) -> dict[str, float]:
    values = defaultdict(list)
    for check in checks:
        for name, value in check.measures.items():
            values[name].append(value)
    return {name: fmean(each) for name, each in values.items() if len(each) >= MIN_CHECKS}


def nearest_rating(ratings: Iterable[Rating], day: date) -> Rating | None:
    near = [rating for rating in ratings if abs(rating.day - day).days <= RATING_DAYS]
    return min(near, key=lambda rating: abs(rating.day - day), default=None)


def by_arrival(check: TaskResult, arrived_at: float) -> TaskResult:
    """Date a check by the moment of its arrival, if its own clock is not to be trusted."""
    return check if check.clock_trusted else replace(check, at=int(arrived_at))
