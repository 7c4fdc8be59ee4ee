"""The words, units and number formats that every output shares."""

from collections.abc import Iterable
from datetime import date

from laughline.data.measures import Measure
from laughline.data.problems import MODEL_REASONS
from laughline.data.records import HOUR_S, SeriesKey
from laughline.data.sounds import MEASURED_KINDS, RATE, SCORE, SoundKind, task_named

NOT_ENOUGH = "not enough data"
NO_CAUSE = "A flag says what moved. It does not say why."
NO_WORD = "no_word"  # time since a device last reached the clinic

TERMS = {
    measure.name: measure
    for measure in (
        Measure("seconds", "Time", "s"),
        Measure("laughs", "Laughs", "1"),
        RATE,
        Measure("overruns", "Gaps in the audio", "1"),
        Measure("files", "Files replayed", "1"),
        Measure("abstentions", "Events that were not scored", "1"),
        Measure("broadcast_seconds", "Time with a television or radio playing", "s"),
        Measure("laugh_seconds", "Time in which a person's laughs were listened for", "s"),
        Measure("own_laughs", "A person's own laughs", "1"),
        Measure("voice_mismatch_seconds", "Time listened with a voice print that no longer fits", "s"),
        Measure("speech_seconds", "Time that a person spoke", "s"),
        *(measure for kind in MEASURED_KINDS.values() for measure in kind.measures.values()),
        SCORE,
    )
}
REASONS = {
    "listening": "listening",
    "guided_check": "guided check",
    "too_noisy": "too noisy",
    "clipped": "too loud",
    "overrun": "audio lost",
    "microphone_dead": "microphone dead",
    "muted": "muted",
    "quiet_hours": "quiet hours",
    "ambient_off": "checks only",
    "not_running": "not running",
    NO_WORD: "no word from the device",
}
MEDICATION = {
    "under_1h": "under 1 h",
    "1_to_3h": "1 to 3 h",
    "3_to_6h": "3 to 6 h",
    "over_6h": "over 6 h",
    "on": "ON",
    "off": "OFF",
    "takes_none": "takes none",
    "not_sure": "not sure",
    None: "not asked",
}


def term(measure: str) -> Measure:
    return TERMS.get(measure) or Measure(measure, measure, "1")


def phrase(measure: str) -> str:
    """Return a measure's label as it stands within a sentence."""
    name, _, variant = term(measure).label.partition(", ")
    return name[:1].lower() + name[1:] + (f" ({variant})" if variant else "")


def source_label(key: SeriesKey) -> str:
    if key.source == "replay":
        return "Replayed files"
    if key.source != "microphone":
        return task_named(key.source).label
    if not key.subject:
        return "Laughs in the room"
    return "Everyday laughs" if key.kind == "laugh" else f"Everyday {key.kind}"


def speech_label(language: str, text: str) -> str:
    """Return what sets speech apart, such as `market, en`, or nothing if neither was stated."""
    return ", ".join(filter(None, [text, language]))


def abstention(reason: str, sound: SoundKind) -> str:
    """Say why there is no score. Format 1 stored some reasons as sentences, which stand as they are."""
    return sound.reasons.get(reason) or MODEL_REASONS.get(reason) or reason.replace("_", " ")


def too_few(sound: SoundKind) -> str:
    return f"{NOT_ENOUGH}: a score takes {sound.min_scored} scored {sound.event}s"


def number(value: float) -> str:
    """Write a value with about three significant digits, and at most two decimals."""
    if abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{value:.1f}" if abs(value) >= 10 else f"{value:.2f}"


def amount(value: float, measure: str) -> str:
    return f"{number(value)} {term(measure).sign}".strip().replace(" %", "%")


def difference(value: float, measure: str) -> str:
    """Write the size of a difference. That between two percentages is in points."""
    return f"{number(value)} points" if term(measure).unit == "%" else amount(value, measure)


def length(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 2 * HOUR_S else f"{seconds / HOUR_S:,.0f} h"


def count(n: int, noun: str) -> str:
    if n == 1:
        return f"1 {noun}"
    return f"{n:,} {noun}es" if noun.endswith("ch") else f"{n:,} {noun}s"


def day_name(day: date | int) -> str:
    """Name a date, or a date's ordinal."""
    day = date.fromordinal(day) if isinstance(day, int) else day
    return f"{day.day} {day:%b %Y}"


def listed(items: Iterable[str]) -> str:
    *others, last = list(items) or [""]
    return f"{', '.join(others)} and {last}" if others else last


def printable(text: str) -> str:
    """Keep a device's text from steering a terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
