"""Short scenes to learn from: one sound, in a changed voice, alone or amid talk, music and noise."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage

from laughline.audio import SAMPLE_RATE, Samples
from laughline.detect import SLOT_SAMPLES, SLOTS_PER_STEP
from laughline.detect.levels import levels_db, quietest_db
from laughline.detect.network import HEADS
from laughline_export.augment import active_rms, add_noise, at_speed, reverberate
from laughline_export.detector import voices
from laughline_export.detector.broadcast import transmitted
from laughline_export.detector.corpus import CorpusClip, Role, Source

Subject = Role | Literal["heated speech", "vowel", "syllables"]

_MADE_FROM: dict[Subject, Role] = {
    "heated speech": "speech", "vowel": "speech", "syllables": "speech", "crowd": "laugh",
}  # fmt: skip
_REPEATED: dict[Subject, float] = {"cough": 0.2, "call": 0.25, "other": 0.2, "cry": 0.1, "distress": 0.04}
_HEADS_OF: dict[Subject, tuple[str, ...]] = {
    "laugh": ("laugh",), "ambiguous": ("laugh",), "crowd": ("laugh", "crowd"), "cough": ("cough",),
    "cry": ("cry",), "distress": ("cry",), "speech": ("speech",), "heated speech": ("speech",),
}  # fmt: skip
_FADE = np.linspace(0, 1, 240, dtype=np.float32)
_PAUSE_SLOTS = 15  # a pause this short is part of the sound


@dataclass(frozen=True)
class Scene:
    samples: Samples
    subject: Subject
    source: Source
    sounding: NDArray[np.bool_]  # the slots in which the subject sounds
    talk: NDArray[np.bool_]  # the slots in which someone else speaks

    def labels(self) -> NDArray[np.float32]:
        """Return (steps, HEADS): the share of each step in which each head's sound is heard."""
        slots = np.zeros((len(self.sounding), len(HEADS)), np.float32)
        slots[:, HEADS.index("speech")] = self.talk
        for head in _HEADS_OF.get(self.subject, ()):
            slots[self.sounding, HEADS.index(head)] = 1
        return np.asarray(slots.reshape(-1, SLOTS_PER_STEP, len(HEADS)).mean(axis=1), np.float32)


def sounding_slots(samples: Samples) -> NDArray[np.bool_]:
    levels = levels_db(samples)
    peak_db = levels.max()
    loud = np.pad(levels > np.clip(quietest_db(levels) + 8, peak_db - 28, peak_db - 10), _PAUSE_SLOTS)
    closed: NDArray[np.bool_] = ndimage.binary_closing(loud, np.ones(_PAUSE_SLOTS))
    return closed[_PAUSE_SLOTS:-_PAUSE_SLOTS]


def random_gain(rng: Generator, low_db: float, high_db: float) -> np.float32:
    return np.float32(10 ** (rng.uniform(low_db, high_db) / 20))


def levelled(sound: Samples) -> Samples:
    """Return the sound at unit level, with no click at either end."""
    sound = np.pad(sound, (0, max(0, 2 * len(_FADE) - len(sound)))) / np.float32(active_rms(sound) + 1e-9)
    sound[: len(_FADE)] *= _FADE
    sound[-len(_FADE) :] *= _FADE[::-1]
    return sound


class SceneMixer:
    """Draws sounds and scenes from a set of clips. A group's share grows more slowly than its length."""

    def __init__(self, clips: Sequence[CorpusClip], rng: Generator) -> None:
        self._rng = rng
        self.responses = [clip.samples for clip in clips if clip.source.role == "room"]
        self._clips: dict[Role, list[CorpusClip]] = {}
        group_s: dict[tuple[Role, str], float] = defaultdict(float)
        for clip in clips:
            self._clips.setdefault(clip.source.role, []).append(clip)
            group_s[clip.source.role, clip.source.group] += clip.seconds
        self._weights = {}
        for role, members in self._clips.items():
            damping = 0.2 if role in ("other", "music") else 0.5  # one home has many noises, but one voice
            shares = [clip.seconds / group_s[role, clip.source.group] ** damping for clip in members]
            self._weights[role] = np.cumsum(shares)

    def has(self, subject: Subject) -> bool:
        return _MADE_FROM.get(subject, subject) in self._clips

    def subjects(self, shares: dict[Subject, float], count: int) -> list[Subject]:
        """Draw subjects by their shares, among those that the clips can give."""
        subjects = [subject for subject in shares if self.has(subject)]
        weights = np.array([shares[subject] for subject in subjects])
        return [
            subjects[index] for index in self._rng.choice(len(subjects), count, p=weights / weights.sum())
        ]

    def scene(self, subject: Subject, seconds: float) -> Scene:
        rng, length = self._rng, int(seconds * SAMPLE_RATE)
        sound, source = self.sound(subject, seconds)
        sound = sound[:length]
        start = int(rng.integers(length - len(sound) + 1))
        stop = start + len(sound)
        samples = np.pad(sound, (start, length - stop))
        sounding, talk = sounding_slots(samples), np.zeros(length // SLOT_SAMPLES, bool)
        is_talk = subject in ("speech", "heated speech")
        if self.has("speech") and rng.random() < (0.5 if is_talk or subject == "crowd" else 0.25):
            manner: Subject = (
                "heated speech" if subject == "heated speech" or rng.random() < 0.2 else "speech"
            )
            speech = self.fill(manner, length) * random_gain(rng, -6, 12)
            # Mostly the talk stops for the sound; sometimes it carries on beneath it.
            before, after = (int(rng.uniform(-0.03, 0.2) * SAMPLE_RATE) for _ in range(2))
            beneath = min(1, rng.uniform(0.15, 0.9) / (active_rms(speech) + 1e-9))
            gain = np.ones(length, np.float32)
            gain[max(0, start - before) : stop + after] = beneath if rng.random() < 0.35 else 0
            speech *= ndimage.uniform_filter1d(gain, 400)
            talk = sounding_slots(speech + samples) & ~sounding
            samples = samples + speech
        backgrounds: dict[Role, float] = {"other": 0.1, "music": 0.15 if is_talk else 0.04}
        for background, chance in backgrounds.items():
            if self.has(background) and rng.random() < chance:
                samples = samples + self.fill(background, length) * random_gain(rng, -28, -10)
        samples = add_noise(samples, rng, snr_db=rng.uniform(30, 60))
        if rng.random() < (0.45 if is_talk else 0.12):  # telephones compress and code, too
            samples = transmitted(samples, rng)
        return Scene(samples / (2 * np.abs(samples).max() + 1e-9), subject, source, sounding, talk)

    def sound(self, subject: Subject, seconds: float) -> tuple[Samples, Source]:
        """Return a sound at unit level and of about that length or less, and where it came from."""
        rng, length = self._rng, int(seconds * SAMPLE_RATE)
        if subject == "heated speech":
            return self._heated(seconds)
        if subject == "crowd":
            return self._crowd(length)
        if subject in ("vowel", "syllables"):
            speech, source = self._voiced("speech", 1.5)
            make = voices.sustained if subject == "vowel" else voices.syllable_train
            return levelled(make(np.pad(speech, 1600), int(length * rng.uniform(0.7, 1)), rng)), source
        if rng.random() < _REPEATED.get(subject, 0):
            return self._repeated(subject)
        if subject == "cough" and rng.random() < 0.06:
            return levelled(voices.sniffs(rng)), self._pick("cough").source
        if subject == "cough" and self.has("speech") and rng.random() < 0.12:
            return self._throat_clearing()
        # Short excerpts matter too: a laugh in talk is often three notes.
        sound, source = self._voiced(subject, rng.uniform(0.5, 1.4) if rng.random() < 0.25 else seconds)
        if subject == "laugh" and rng.random() < 0.05:  # a friend joins in
            sound = sound + self.fill("laugh", len(sound)) * np.float32(rng.uniform(0.2, 0.8))
        return sound, source

    def fill(self, subject: Subject, length: int) -> Samples:
        """Return exactly `length` samples of one sound, repeated if need be."""
        seconds = length / SAMPLE_RATE
        sound, _ = self._heated(seconds) if subject == "heated speech" else self._voiced(subject, seconds)  # type: ignore[arg-type]
        return np.resize(sound, length)

    def _heated(self, seconds: float) -> tuple[Samples, Source]:
        """Make a quarrel of the corpus's calmly read speech: higher, faster and strained."""
        rng = self._rng
        speed = rng.uniform(1.1, 1.85)
        sound, source = self._excerpt("speech", 1.5 * seconds * speed)
        sound = voices.without_pauses(sound, range_db=rng.uniform(22, 40))
        sound = at_speed(sound, speed)[: int(seconds * SAMPLE_RATE)]
        if rng.random() < 0.6:
            sound = voices.theatrical(sound, rng)
        sound = voices.revoiced(sound, rng, breath=0, formant_scale=rng.uniform(0.84, 1.15) / speed)
        if self.has("distress") and rng.random() < 0.25:
            shout, _ = self._excerpt("distress", 2)
            sound = voices.in_the_voice_of(sound, voices.without_pauses(shout, range_db=12))
        return levelled(voices.strained(sound, rng) if rng.random() < 0.75 else sound), source

    def _crowd(self, length: int) -> tuple[Samples, Source]:
        """Return a recorded audience, or else 4 to 20 laughs that start together in a hall."""
        rng = self._rng
        if "crowd" in self._clips and rng.random() < 0.35:
            return self._voiced("crowd", length / SAMPLE_RATE)
        crowd = np.zeros(length, np.float32)
        for _ in range(int(4 * 5 ** rng.random())):
            laugh, source = self._excerpt("laugh", length / SAMPLE_RATE)
            laugh = levelled(at_speed(laugh, rng.uniform(0.9, 1.1)))
            onset = int(np.argmax(np.abs(laugh) > 1))
            start = min(int(rng.exponential(0.3) * SAMPLE_RATE), length // 2)
            laugh = laugh[onset : onset + length - start]
            crowd[start : start + len(laugh)] += laugh * random_gain(rng, -8, 0)
        return levelled(reverberate(crowd, rng, direct_db=rng.uniform(-10, 3))), source

    def _repeated(self, role: Role) -> tuple[Samples, Source]:
        """Repeat a cough, a bark or a knock in a laugh's rhythm, so that rhythm alone proves nothing."""
        rng = self._rng
        sound, source = self._voiced(role, 1)
        sound = sound[max(0, int(np.argmax(np.abs(sound) > 0.3 * np.abs(sound).max())) - 400) :]
        period = rng.uniform(0.16, 0.5) * SAMPLE_RATE
        decay = np.exp(np.arange(len(sound), dtype=np.float32) * np.float32(-rng.uniform(0, 3) / period))
        notes = [
            levelled(at_speed((sound * decay)[: int(period * rng.uniform(0.85, 1.2))], speed))
            * np.float32(rng.uniform(0.5, 1))
            for speed in rng.uniform(0.93, 1.07, rng.integers(2, 8))
        ]
        return np.concatenate(notes), source

    def _throat_clearing(self) -> tuple[Samples, Source]:
        """Make throat clearing, which the corpus lacks, of one to three rasping grunts and coughs."""
        rng, parts = self._rng, []
        for _ in range(rng.integers(1, 4)):
            sound, source = self._voiced("speech" if rng.random() < 0.5 else "cough", rng.uniform(0.2, 0.45))
            grunt = levelled(voices.rasping(sound, rng))
            parts.append(np.pad(grunt, (0, int(rng.integers(SAMPLE_RATE // 8)))))
        return np.concatenate(parts), source

    def _voiced(self, role: Role, seconds: float) -> tuple[Samples, Source]:
        rng = self._rng
        speed = float(np.exp(np.clip(rng.normal(0, 1), -2.4, 2.4) * 0.13))
        sound, source = self._excerpt(role, seconds * speed)
        sound = at_speed(sound, speed)
        if rng.random() < (0.4 if role == "speech" else 0.15):
            sound = voices.theatrical(sound, rng)
        is_voice = role not in ("other", "music")
        # Not laughs alone, or else any weak or muffled voice would pass for one.
        if is_voice and rng.random() < (0.2 if role == "laugh" else 0.1):
            sound = voices.weakened(sound, rng)
        elif is_voice and rng.random() < 0.3:
            breath = min(1, rng.uniform(0, 1.25)) ** 2 if rng.random() < 0.35 else 0
            scale = rng.uniform(0.88, 1.14) / speed**0.7
            sound = voices.revoiced(sound, rng, breath=breath, formant_scale=scale)
        if rng.random() < 0.24:
            sound = voices.strained(sound, rng) if rng.random() < 0.5 else voices.softened(sound, rng)
        return levelled(sound), source

    def _excerpt(self, role: Role, seconds: float) -> tuple[Samples, Source]:
        """Return a part of a clip that has sound in it, cut at quiet moments."""
        rng, clip = self._rng, self._pick(role)
        search = int((seconds + 5) * SAMPLE_RATE)
        offset = int(rng.integers(max(1, len(clip.stored) - search)))
        samples = clip.stored[offset : offset + search].astype(np.float32)
        samples = np.pad(samples, (0, max(0, SAMPLE_RATE // 4 - len(samples))))
        levels, slots = levels_db(samples), int(seconds * SAMPLE_RATE) // SLOT_SAMPLES
        if len(levels) <= slots + 8:
            return samples, clip.source
        centre = rng.choice(np.flatnonzero(levels > levels.max() - 15))
        start = int(np.clip(centre - slots * rng.uniform(0.2, 0.8), 4, len(levels) - slots - 4))
        start, stop = (cut - 4 + int(levels[cut - 4 : cut + 4].argmin()) for cut in (start, start + slots))
        return samples[start * SLOT_SAMPLES : (stop + 1) * SLOT_SAMPLES], clip.source

    def _pick(self, role: Role) -> CorpusClip:
        weights = self._weights[role]
        return self._clips[role][int(np.searchsorted(weights, self._rng.uniform(0, weights[-1])))]
