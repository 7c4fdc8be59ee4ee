"""The sounds that accuracy is measured on, made from the test splits."""

import csv
import zlib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from laughline.audio import SAMPLE_RATE, Samples
from laughline.audio.files import read_file
from laughline.detect import SLOT_SAMPLES
from laughline.detect.bouts import first_span
from laughline_export.augment import active_rms, add_noise, apply_impulse_response, reverberate
from laughline_export.detector.broadcast import through_a_loudspeaker
from laughline_export.detector.corpus import Source, find_sources
from laughline_export.detector.scenes import sounding_slots
from laughline_export.detector.voices import weakened
from tests.support.yamnet import Spans

_LEAD_S, _TALK_S, _BREATH_S, _TELEVISION_S = 5, 4, 0.1, 12
_ROOMS_PER_LAUGH = 3
_ROOM_SNR_DB, _ABOVE_TELEVISION_DB = 20, 5
_BY_LABEL = {
    "amusement": "amusement", "conversation": "meeting", "acted_speech": "cartoon", "radio_speech": "radio",
    "tv_talk": "television", "standup": "stand-up",
}  # fmt: skip
_BY_ROLE = {
    "laugh": "close", "distress": "distress", "exclamation": "exclamation", "cough": "cough", "cry": "baby",
    "call": "noise", "other": "noise", "speech": "read speech", "music": "music",
}  # fmt: skip


class BenchmarkSound(NamedTuple):
    condition: str
    group: str  # the person or recording that it came from
    samples: Samples
    laughs: Spans = ()


def sounds(shared: Path, every: Mapping[str, int] | None = None) -> Iterator[BenchmarkSound]:
    """Yield every sound or, for each condition in `every`, those made from every nth recording."""
    maker = _Maker(shared / "data")
    for condition, sources in maker.sources.items():
        if every is None or condition in every:
            for source in sources[:: every[condition] if every else 1]:
                yield from maker.sounds(condition, source)


def close_and_far(shared: Path) -> Iterator[tuple[Samples, Samples]]:
    """Yield each laugh and burst of amusement twice: close by, and across a measured room."""
    maker = _Maker(shared / "data")
    for source in maker.sources["close"] + maker.sources["amusement"]:
        samples = _late(read_file(source.path))
        yield add_noise(samples, maker.rng, snr_db=50), maker.in_a_room(samples)


def broadcasts_and_talk(shared: Path) -> Iterator[BenchmarkSound]:
    """Yield two minutes of each kind of speech in each test room: broadcasts on a loudspeaker, talk live."""
    maker = _Maker(shared / "data")
    for room in range(len(maker.rooms)):
        for kind in ("radio", "television", "stand-up", "read speech", "meeting"):
            speech = maker.excerpt(kind, 120)
            if is_broadcast := kind in ("radio", "television", "stand-up"):
                speech = through_a_loudspeaker(speech, maker.rng)
            yield BenchmarkSound(
                "broadcast" if is_broadcast else "live", str(room), maker.in_a_room(speech, room)
            )


class _Maker:
    def __init__(self, data: Path) -> None:
        self.rng, self._data, self._read = np.random.default_rng(0), data, cache(read_file)
        self.rooms = [read_file(source.path) for source in find_sources(data / "rooms", "test")]
        self.sources: dict[str, list[Source]] = {}
        for folder in ("laughs", "bursts", "home"):
            for source in find_sources(data / folder, "test"):
                if condition := _BY_LABEL.get(source.label) or _BY_ROLE.get(source.role):
                    self.sources.setdefault(condition, []).append(source)
        self.sources["vowel"] = [
            Source(data / "italian" / row["path"], row["task"], row["subject"], "")
            for row in _rows(data / "italian/manifest.csv")
            if row["label"] == "pd" and row["task"] in ("vowel_a", "syllables_pa")
        ]

    def sounds(self, condition: str, source: Source) -> Iterator[BenchmarkSound]:
        # A seed for each recording, so that a subset has the same sounds as the whole.
        self.rng = np.random.default_rng(zlib.crc32(source.path.relative_to(self._data).as_posix().encode()))
        samples, group = read_file(source.path), source.group
        if condition == "meeting":
            marks = [m for m in _rows(self._data / "laughs/ami_laughs.csv") if source.path.match(m["path"])]
            yield BenchmarkSound(
                condition, group, samples, [(float(m["start"]), float(m["end"])) for m in marks]
            )
        elif condition == "close":
            yield from self._laugh(samples, group)
        else:
            yield BenchmarkSound(condition, group, samples)
        if condition in ("amusement", "distress"):
            yield BenchmarkSound(f"{condition} in a room", group, self.in_a_room(_late(samples)))
        if condition in ("close", "amusement"):
            yield BenchmarkSound(
                "weakened in a room", group, self.in_a_room(_late(weakened(samples, self.rng)))
            )
        if condition in ("radio", "television", "stand-up"):
            played = through_a_loudspeaker(samples, self.rng)
            yield BenchmarkSound("broadcast in a room", group, self.in_a_room(played))

    def in_a_room(self, samples: Samples, room: int | None = None) -> Samples:
        response = self.rooms[self.rng.integers(len(self.rooms)) if room is None else room]
        return add_noise(apply_impulse_response(samples, response), self.rng, snr_db=_ROOM_SNR_DB)

    def excerpt(self, condition: str, seconds: float) -> Samples:
        """Return that much of a condition's recordings, at one level, from a random one onwards."""
        sources, parts, length = self.sources[condition], [], int(seconds * SAMPLE_RATE)
        first = self.rng.integers(len(sources))
        while sum(map(len, parts)) < length:
            part = self._read(sources[(first + len(parts)) % len(sources)].path)
            parts.append(part * np.float32(0.05 / active_rms(part)))
        return np.concatenate(parts)[:length]

    def _laugh(self, clip: Samples, group: str) -> Iterator[BenchmarkSound]:
        rng, late = self.rng, _late(clip)
        clean = add_noise(late, rng, snr_db=50)
        yield BenchmarkSound("close", group, clean)
        yield BenchmarkSound("quiet", group, np.round(clean * 10 ** (-30 / 20) * 32768) / 32768)
        for room in rng.choice(len(self.rooms), _ROOMS_PER_LAUGH, replace=False):
            yield BenchmarkSound("room", group, self.in_a_room(late, room))
        start, stop = first_span(sounding_slots(clip).astype(float))
        laugh = clip[start * SLOT_SAMPLES : stop * SLOT_SAMPLES]
        yield BenchmarkSound("in talk", group, *self._in_talk(laugh))
        yield BenchmarkSound("over television", group, *self._with_television(laugh, is_viewers=True))
        yield BenchmarkSound("on television", group, *self._with_television(laugh, is_viewers=False))
        echoing = reverberate(late, rng, rt60_s=0.6, direct_db=0)
        yield BenchmarkSound("noisy room", group, add_noise(echoing, rng, snr_db=10))

    def _in_talk(self, laugh: Samples) -> tuple[Samples, Spans]:
        """Set a laugh into running speech, at the speech's own level."""
        talkers = [source for source in self.sources["read speech"] if "librispeech" in source.path.parts]
        talk = self._read(talkers[self.rng.integers(len(talkers))].path)
        samples, span = _set_into(laugh, np.resize(talk, 2 * _TALK_S * SAMPLE_RATE), _TALK_S)
        return add_noise(samples, self.rng, snr_db=40), span

    def _with_television(self, laugh: Samples, *, is_viewers: bool) -> tuple[Samples, Spans]:
        """Return a programme in a measured room, with a laugh in it, or a viewer's laugh over it."""
        rng, seconds = self.rng, len(laugh) / SAMPLE_RATE
        show = self.excerpt(("radio", "television")[rng.integers(2)], _TELEVISION_S + seconds + 3)
        if not is_viewers:
            show, span = _set_into(laugh, show, _TELEVISION_S)
            return self.in_a_room(through_a_loudspeaker(show, rng)), span
        heard = self.in_a_room(through_a_loudspeaker(show, rng))
        laugh = apply_impulse_response(
            np.pad(laugh, (0, SAMPLE_RATE)), self.rooms[rng.integers(len(self.rooms))]
        )
        gain = active_rms(heard) / active_rms(laugh) * 10 ** (_ABOVE_TELEVISION_DB / 20)
        heard[_TELEVISION_S * SAMPLE_RATE :][: len(laugh)] += gain * laugh
        return heard, [(_TELEVISION_S, _TELEVISION_S + seconds)]


def _late(samples: Samples) -> Samples:
    """Put silence before a sound, since a stream's first seconds are not gated as a home's would be."""
    return np.pad(samples, (_LEAD_S * SAMPLE_RATE, SAMPLE_RATE))


def _set_into(laugh: Samples, talk: Samples, at_s: int) -> tuple[Samples, Spans]:
    padded = np.pad(laugh * (active_rms(talk) / active_rms(laugh)), int(_BREATH_S * SAMPLE_RATE))
    start = at_s + _BREATH_S
    return np.insert(talk, at_s * SAMPLE_RATE, padded), [(start, start + len(laugh) / SAMPLE_RATE)]


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open() as file:
        return list(csv.DictReader(file))
