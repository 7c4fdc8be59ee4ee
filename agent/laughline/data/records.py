"""What is kept of ambient sound, and of people. Times are Unix seconds; days are the home's own."""

import math
from bisect import bisect_right
from datetime import date
from functools import lru_cache
from typing import Annotated, Literal, NamedTuple, Self

from msgspec import Meta, Struct
from msgspec.structs import replace

from laughline.data.fields import Count, HourStart, Name, Seconds, Value, WholeMoment

HOUR_S = 3600
HOUR_ROUNDING_S = 0.5  # two clocks, read one after the other, never quite agree on an hour's length
MIN_EVENTS = 5  # fewer say too little about a day, and too much about each event

Reason = Literal[
    "listening",
    "muted",
    "quiet_hours",
    "microphone_dead",
    "too_noisy",
    "clipped",
    "overrun",
    "guided_check",
    "ambient_off",
    "not_running",  # never stored: it is whatever the other reasons leave of an hour
]
_HourSeconds = Annotated[float, Meta(ge=0, le=HOUR_S + 1)]


class Device(Struct, frozen=True):
    id: str  # of its stay in this home
    first_heard: float | None  # the span of the coverage ledger
    last_heard: float | None
    machine: str  # the code of the computer that the stay is on
    adopted_at: int  # when it was last said to be at home on another computer, or under another name


class Coverage(Struct, frozen=True):
    """An hour of UTC's seconds under one reason, and the room's laughs in them."""

    hour: HourStart
    reason: Reason
    microphone: Name
    detector: Name
    seconds: _HourSeconds
    laughs: Count = 0
    overruns: Count = 0
    clock_trusted: bool = True

    def merge(self, other: Self) -> Self:
        return replace(
            self,
            seconds=self.seconds + other.seconds,
            laughs=self.laughs + other.laughs,
            overruns=self.overruns + other.overruns,
            clock_trusted=self.clock_trusted and other.clock_trusted,
        )


class EventCount(Struct, frozen=True):
    """What an hour of listening held besides the room's laughs: a broadcast, or a person's own sounds."""

    hour: HourStart
    kind: Name
    subject: Name  # a pseudonym, or empty for the room
    microphone: Name
    detector: Name
    n: Count = 0
    seconds: Seconds = 0

    def merge(self, other: Self) -> Self:
        return replace(self, n=self.n + other.n, seconds=self.seconds + other.seconds)


class Replay(Struct, frozen=True):
    day: date  # when the files were replayed
    detector: Name
    files: Count
    seconds: Seconds
    laughs: Count

    def merge(self, other: Self) -> Self:
        files, laughs = self.files + other.files, self.laughs + other.laughs
        return replace(self, files=files, seconds=self.seconds + other.seconds, laughs=laughs)


class ReplayedFile(Struct, frozen=True):
    """A file that has been counted, and is not to be counted again. It never leaves the device."""

    sha256: Name
    day: date


class DetectorName(NamedTuple):
    """The parts of a row's `detector`. Those after the first are empty where no voice print took part."""

    model: str
    voice_model: str = ""
    prints: str = ""  # codes for how laughs were attributed and, on the room's rows, to which people


@lru_cache(256)
def split_detector(detector: str) -> DetectorName:
    return DetectorName(*detector.split("+", 2))


class SeriesKey(Struct, frozen=True, kw_only=True):
    """What must match for two values to be pooled."""

    kind: Name = "laugh"  # a key of SOUND_KINDS
    subject: Name = ""  # a pseudonym, or empty for the room
    source: Name  # `microphone`, `replay`, or a guided task
    microphone: Name
    detector: Name
    model: Name = ""  # empty for a plain measure


class DailyStats(SeriesKey, frozen=True, kw_only=True):
    """All that is kept of one measure of a day's events."""

    day: date
    measure: Name
    n: Annotated[int, Meta(ge=1, le=10**9)]
    mean: Value
    squares: Annotated[float, Meta(ge=0, le=1e18)]  # the sum of squared distances from the mean
    histogram: Annotated[tuple[Count, ...], Meta(max_length=64)]

    @classmethod
    def of(cls, key: SeriesKey, day: date, measure: str, value: float, edges: tuple[float, ...]) -> Self:
        """Return the statistics of one value. `edges` lie between the histogram's bins."""
        histogram = tuple(int(i == bisect_right(edges, value)) for i in range(len(edges) + 1))
        return cls(
            **key_fields(key), day=day, measure=measure, n=1, mean=value, squares=0, histogram=histogram
        )

    def merge(self, other: Self) -> Self:
        n, shift = self.n + other.n, other.mean - self.mean
        squares = self.squares + other.squares + shift**2 * self.n * other.n / n
        histogram = tuple(a + b for a, b in zip(self.histogram, other.histogram, strict=False))
        return replace(self, n=n, mean=self.mean + shift * other.n / n, squares=squares, histogram=histogram)

    @property
    def sd(self) -> float | None:
        return math.sqrt(self.squares / (self.n - 1)) if self.n > 1 else None

    def may_leave(self, today: date) -> bool:
        """Whether these may leave the device: only a finished day's do, and never those of a few events."""
        return self.day < today and self.n >= MIN_EVENTS


class Abstention(SeriesKey, frozen=True, kw_only=True):
    """A day's events that got no score, for one reason."""

    day: date
    reason: Name
    n: Count

    def merge(self, other: Self) -> Self:
        return replace(self, n=self.n + other.n)


class Person(Struct, frozen=True):
    pseudonym: str
    name: str  # a profile's name or a participant's code; it never leaves the device


class Withdrawal(Struct, frozen=True):
    """Kept so that a clinic can be told to erase its copy."""

    pseudonym: Name
    scope: Literal["study", "all"]
    at: WholeMoment
    # It was made by someone who has this person's name after an erasure, and may be another home's.
    is_namesake: bool = False


def key_fields(record: SeriesKey) -> dict[str, str]:
    return {name: getattr(record, name) for name in SeriesKey.__struct_fields__}
