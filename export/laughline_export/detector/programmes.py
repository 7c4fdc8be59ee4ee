"""Half a minute of a living room: talk, live or broadcast, with laughs in it and over it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.random import Generator

from laughline.audio import SAMPLE_RATE, Samples
from laughline_export.augment import across_a_room, add_noise, colour
from laughline_export.detector.broadcast import through_a_loudspeaker, transmitted
from laughline_export.detector.corpus import Source
from laughline_export.detector.scenes import SceneMixer, Subject, levelled, random_gain
from laughline_export.detector.voices import without_pauses

ProgrammePart = Literal[
    "laugh in talk", "laugh over a broadcast", "broadcast laugh", "audience", "look-alike in talk"
]

LOOK_ALIKES: tuple[Subject, ...] = ("exclamation", "distress", "cough")

_TURNS = 5
_TURN_S, _LAUGH_S = (3.0, 7.0), 3.0


class Event(NamedTuple):
    part: ProgrammePart
    source: Source
    start: int  # in samples
    stop: int


@dataclass(frozen=True)
class Programme:
    samples: Samples
    talker: Source
    events: list[Event]


def conversation(mixer: SceneMixer, rng: Generator) -> Programme:
    """Return the talk of people in the room, who laugh about as loudly as they talk."""
    talk = _turns(mixer, rng, ["laugh in talk"] * _TURNS)
    heard = across_a_room(talk.samples, rng, mixer.responses) if rng.random() < 0.5 else talk.samples
    return Programme(recorded(heard, rng), talk.talker, talk.events)


def television(mixer: SceneMixer, rng: Generator) -> Programme:
    """Return a comedian with an audience, and a viewer who laughs over them."""
    is_played = rng.random() < 0.65  # the rest stand for a set so good that it sounds like the studio
    parts: list[ProgrammePart | None] = [
        "audience",
        "audience",
        None,
        None,
        "broadcast laugh" if is_played else None,
    ]
    return _watched(mixer, rng, parts, is_played=is_played, is_transmitted=True)


def talk_show(mixer: SceneMixer, rng: Generator) -> Programme:
    """Return guests who laugh one at a time, so that only the set's sound tells them from the viewer."""
    parts: list[ProgrammePart | None] = ["broadcast laugh", "broadcast laugh", "broadcast laugh", None, None]
    return _watched(mixer, rng, parts, is_played=True, is_transmitted=rng.random() < 0.5)


def _watched(
    mixer: SceneMixer,
    rng: Generator,
    parts: list[ProgrammePart | None],
    *,
    is_played: bool,
    is_transmitted: bool,
) -> Programme:
    show = _turns(mixer, rng, [parts[index] for index in rng.permutation(_TURNS)])
    heard, events = show.samples, list(show.events)
    if mixer.has("music") and rng.random() < 0.3:
        heard = heard + np.resize(mixer.fill("music", 10 * SAMPLE_RATE), len(heard)) * random_gain(
            rng, -24, -10
        )
    heard = transmitted(heard, rng) if is_transmitted else heard
    if is_played:
        heard = across_a_room(through_a_loudspeaker(heard, rng), rng, mixer.responses)
    heard = levelled(heard)
    for start in rng.integers(len(heard) - 4 * SAMPLE_RATE, size=4).tolist():
        laugh, source = mixer.sound("laugh", _LAUGH_S)
        laugh = np.pad(laugh, (0, SAMPLE_RATE // 2))[: 4 * SAMPLE_RATE]
        stop = start + len(laugh)
        if all(stop + SAMPLE_RATE < event.start or event.stop + SAMPLE_RATE < start for event in events):
            laugh = across_a_room(laugh, rng, mixer.responses) if rng.random() < 0.7 else laugh
            heard[start:stop] += levelled(laugh) * random_gain(rng, 2, 12)
            events.append(Event("laugh over a broadcast", source, start, stop))
    return Programme(recorded(heard, rng), show.talker, events)


def drama(mixer: SceneMixer, rng: Generator) -> Programme:
    """Return talk with gasps, shouts and coughs in it, which would otherwise pass for laughs."""
    talk = _turns(mixer, rng, ["look-alike in talk"] * _TURNS)
    heard = transmitted(talk.samples, rng) if rng.random() < 0.5 else talk.samples
    if rng.random() < 0.5:
        heard = through_a_loudspeaker(heard, rng) if rng.random() < 0.5 else heard
        heard = across_a_room(heard, rng, mixer.responses)
    return Programme(recorded(heard, rng), talk.talker, talk.events)


def recorded(samples: Samples, rng: Generator) -> Samples:
    """Return a sound as a microphone in a home would give it."""
    heard = add_noise(colour(samples, rng), rng, snr_db=rng.uniform(12, 40))
    return heard / (2 * np.abs(heard).max() + 1e-9)


def _turns(mixer: SceneMixer, rng: Generator, parts: list[ProgrammePart | None]) -> Programme:
    """Return turns of talk, each followed by its part, if any."""
    manner: Subject = "heated speech" if rng.random() < 0.5 else "speech"
    samples, events, at = np.zeros(75 * SAMPLE_RATE, np.float32), [], 0
    for part in parts:
        talk, talker = mixer.sound(manner, rng.uniform(*_TURN_S))
        talk = without_pauses(talk, range_db=rng.uniform(28, 45))
        samples[at : at + len(talk)] += talk * random_gain(rng, -2, 2)
        at += len(talk) + int(rng.uniform(0, 0.3) * SAMPLE_RATE)
        if part is not None:
            sound, source = _sound_of(part, mixer, rng)
            samples[at : at + len(sound)] += sound
            events.append(Event(part, source, at, at + len(sound)))
            at += int(len(sound) * rng.uniform(0.5 if part == "audience" else 0.9, 1.1))
    return Programme(samples[: at + 2 * SAMPLE_RATE], talker, events)


def _sound_of(part: ProgrammePart, mixer: SceneMixer, rng: Generator) -> tuple[Samples, Source]:
    if part == "look-alike in talk":
        subjects = [subject for subject in LOOK_ALIKES if mixer.has(subject)]
        sound, source = mixer.sound(subjects[rng.integers(len(subjects))], rng.uniform(0.5, _LAUGH_S))
        return sound * random_gain(rng, -6, 10), source
    if part != "audience":
        laugh, source = mixer.sound("laugh", _LAUGH_S)
        return laugh * random_gain(rng, *((-6, 8) if part == "laugh in talk" else (-6, 2))), source
    if rng.random() < 0.6:
        crowd, source = mixer.sound("crowd", _LAUGH_S)
        return crowd * random_gain(rng, -18, 2), source
    laugh, source = mixer.sound("laugh", _LAUGH_S)  # one of a small audience, far from the microphone
    return across_a_room(laugh, rng, mixer.responses) * random_gain(rng, -22, -8), source
