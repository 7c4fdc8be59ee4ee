"""The days on which a device began to hear differently."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import pairwise, zip_longest
from typing import NamedTuple
from zoneinfo import ZoneInfo

from laughline.data.period import local_day
from laughline.data.records import Coverage, split_detector

PRINTS = "set of voice prints"


class Break(NamedTuple):
    day: date
    what: str  # "microphone", "detector" or PRINTS
    name: str  # the new one, unless it is a set of prints


class _Equipment(NamedTuple):
    microphone: str
    detector: str
    prints: str


def find_breaks(hours: Iterable[Coverage], zone: ZoneInfo) -> list[Break]:
    breaks = []
    for (_, old), (hour, new) in pairwise(_in_order_of_use(hours)):
        day = local_day(hour, zone)
        if new.microphone != old.microphone:
            breaks.append(Break(day, "microphone", new.microphone))
        if new.detector != old.detector:
            breaks.append(Break(day, "detector", new.detector))
        if new.prints != old.prints:
            breaks.append(Break(day, PRINTS, ""))
    return list(dict.fromkeys(breaks))


def _in_order_of_use(hours: Iterable[Coverage]) -> Iterator[tuple[int, _Equipment]]:
    """Yield each equipment with the hour in which it came into use.

    The order within an hour is not stored, so what was in use comes first, and what the next hour uses last.
    """
    by_hour: dict[int, list[_Equipment]] = defaultdict(list)
    for row in hours:
        if row.reason == "listening":
            detector, voice_model, prints = split_detector(row.detector)
            by_hour[row.hour].append(_Equipment(row.microphone, detector, voice_model + prints))
    starts, in_use = sorted(by_hour), None
    for hour, next_hour in zip_longest(starts, starts[1:]):
        following = by_hour.get(next_hour, [])
        for equipment in sorted(by_hour[hour], key=lambda each: (each != in_use, each in following)):
            if equipment != in_use:
                in_use = equipment
                yield hour, equipment
