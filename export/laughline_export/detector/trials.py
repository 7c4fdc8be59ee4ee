"""Plays the corpus to the device's own segmenter, and labels the candidates that it finds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from laughline.audio import SAMPLE_RATE, Samples
from laughline.detect import SLOT_SAMPLES
from laughline.detect.bouts import MIN_SLOTS
from laughline.detect.candidate_features import evidence_names
from laughline.detect.segmenter import Candidate, Segmenter
from laughline_export.augment import across_a_room, at_speed
from laughline_export.detector.corpus import CorpusClip, Role, Source
from laughline_export.detector.programmes import (
    LOOK_ALIKES,
    ProgrammePart,
    conversation,
    drama,
    recorded,
    talk_show,
    television,
)
from laughline_export.detector.scenes import SceneMixer, Subject

Setting = Literal["as recorded", "in a room", "scene", "programme"]

# The network knows its own training sounds too well, so those that were held out are played in more rooms.
_ROOMS: dict[Role, tuple[int, int]] = {"laugh": (2, 6), "crowd": (6, 6), "distress": (2, 6)}
_OTHER_ROOMS = (1, 3)
# For a corpus of at least `_FULL_CORPUS_S`, among the held-out groups and among the rest.
_SCENES: dict[Subject, int] = {
    "laugh": 400, "crowd": 120, "heated speech": 700, "vowel": 60, "syllables": 150, "cough": 250,
    "distress": 200, "cry": 60, "call": 100,
}  # fmt: skip
_PROGRAMMES, _DRAMAS, _TALK_SHOWS = 240, 120, 160
_FULL_CORPUS_S = 2400
_SCENE_S = 4.0
_STRENGTH = evidence_names().index("laugh_best_6")


@dataclass(frozen=True)
class DetectorTrial:
    """One sound, and the candidates that are known to be of it."""

    source: Source
    sound: Subject | ProgrammePart
    setting: Setting
    seconds: float
    candidates: list[Candidate]


def run_trials(clips: Sequence[CorpusClip], segmenter: Segmenter, rng: Generator) -> list[DetectorTrial]:
    """Play every clip, and scenes and programmes. None mixes learnt groups with held-out ones."""
    shares = [[clip for clip in clips if clip.source.is_held_out == held_out] for held_out in (False, True)]
    return [
        trial
        for share, its_rng in zip(shares, rng.spawn(len(shares)), strict=True)
        for trial in _trials(share, segmenter, its_rng)
    ]


def _trials(clips: Sequence[CorpusClip], segmenter: Segmenter, rng: Generator) -> Iterator[DetectorTrial]:
    mixer = SceneMixer(clips, rng)
    sounds = [clip for clip in clips if clip.source.role not in ("room", "ambiguous")]
    for clip in tqdm(sounds, "Playing clips", unit="clip", disable=None):
        yield from _clip_trials(clip, segmenter, mixer.responses, rng)
    scale = min(1, sum(clip.seconds for clip in clips) / _FULL_CORPUS_S)
    yield from _scene_trials(mixer, segmenter, rng, scale)
    if mixer.has("speech") and mixer.has("laugh"):
        yield from _programme_trials(mixer, segmenter, rng, scale)


def candidates_in(samples: Samples, segmenter: Segmenter) -> list[Candidate]:
    """Return the candidates of a whole sound that are long enough to be laughs."""
    segmenter.reset()
    found = [*segmenter.push(samples), *segmenter.flush()]
    return [candidate for candidate in found if candidate.span.stop - candidate.span.start >= MIN_SLOTS]


def _strongest(found: list[Candidate]) -> list[Candidate]:
    """Keep the most laugh-like candidates, since a laugh's clip may also hold a few words."""
    strongest = max((candidate.evidence[_STRENGTH] for candidate in found), default=0)
    return [candidate for candidate in found if candidate.evidence[_STRENGTH] >= 0.7 * strongest]


def _clip_trials(
    clip: CorpusClip, segmenter: Segmenter, responses: Sequence[Samples], rng: Generator
) -> Iterator[DetectorTrial]:
    source = clip.source
    for room in range(1 + _ROOMS.get(source.role, _OTHER_ROOMS)[source.is_held_out]):
        samples = clip.samples
        if room:
            samples = at_speed(np.pad(samples, SAMPLE_RATE), np.exp(rng.normal(0, 0.05)))
            samples = recorded(across_a_room(samples, rng, responses), rng)
        found = candidates_in(samples, segmenter)
        found = _strongest(found) if source.role in ("laugh", "crowd") else found
        setting: Setting = "in a room" if room else "as recorded"
        yield DetectorTrial(source, source.role, setting, len(samples) / SAMPLE_RATE, found)
        if not (found or source.is_held_out or source.role in _ROOMS):
            return  # the network has learnt this sound, so more of it would teach the forest nothing


def _scene_trials(
    mixer: SceneMixer, segmenter: Segmenter, rng: Generator, scale: float
) -> Iterator[DetectorTrial]:
    subjects = [
        subject for subject, n in _SCENES.items() if mixer.has(subject) for _ in range(int(n * scale))
    ]
    for subject in tqdm(subjects, "Playing scenes", unit="scene", disable=None):
        scene = mixer.scene(subject, _SCENE_S)
        samples = scene.samples
        if rng.random() < 0.4:
            samples = recorded(across_a_room(samples, rng, mixer.responses), rng)
        found = candidates_in(samples, segmenter)
        if subject in ("laugh", "crowd"):
            found = [candidate for candidate in found if scene.sounding[slice(*candidate.span)].mean() > 0.5]
        yield DetectorTrial(scene.source, subject, "scene", _SCENE_S, found)


def _programme_trials(
    mixer: SceneMixer, segmenter: Segmenter, rng: Generator, scale: float
) -> Iterator[DetectorTrial]:
    kinds = [television if index % 4 else conversation for index in range(int(_PROGRAMMES * scale))]
    if any(map(mixer.has, LOOK_ALIKES)):
        kinds += [drama] * int(_DRAMAS * scale)
    kinds += [talk_show] * int(_TALK_SHOWS * scale)
    for kind in tqdm(kinds, "Playing programmes", unit="programme", disable=None):
        programme = kind(mixer, rng)
        found = candidates_in(programme.samples, segmenter)
        for part, source, start, stop in programme.events:
            meets = [c.span.start < stop / SLOT_SAMPLES and start / SLOT_SAMPLES < c.span.stop for c in found]
            its_own = [candidate for candidate, met in zip(found, meets, strict=True) if met]
            found = [candidate for candidate, met in zip(found, meets, strict=True) if not met]
            yield DetectorTrial(source, part, "programme", (stop - start) / SAMPLE_RATE, _strongest(its_own))
        yield DetectorTrial(
            programme.talker, "speech", "programme", len(programme.samples) / SAMPLE_RATE, found
        )
