"""Speech with talk, music or a home's noises behind it, and the same speech alone."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from laughline.audio import SAMPLE_RATE, Samples
from laughline_export.augment import across_a_room, active_rms, add_noise, at_speed, colour, reverberate
from laughline_export.speech.recordings import audio, manifest

FAINTEST_DB = -30.0  # a background's level, against the speaker's. One this faint is as good as none
_LENGTH = 20 * SAMPLE_RATE
_FRAME_SAMPLES = SAMPLE_RATE // 50
_MIXTURES_OF_EACH = 3


class Sources(NamedTuple):
    talkers: list[Samples]
    music: list[Samples]
    noises: list[Samples]
    rooms: list[Samples]


class Mixture(NamedTuple):
    samples: Samples
    background_db: float


def training_sources(data: Path) -> Sources:
    def recordings(folder: str, **wanted: str) -> list[Samples]:
        return [audio(row) for row in manifest(data / folder, split="train", **wanted)]

    return Sources(
        talkers=recordings("laughs", label="speech"),
        music=recordings("laughs", label="music"),
        noises=recordings("home", label="household"),
        rooms=recordings("rooms"),
    )


def scenes(sources: Sources, count: int, rng: Generator) -> Iterator[tuple[Samples, list[Mixture]]]:
    """Yield one person's speech as a microphone hears it, and that speech with several backgrounds."""
    for _ in range(count):
        voice = _placed(_talk(sources, rng, longest_pause_s=rng.uniform(0.3, 2)), sources, rng, far_share=0.3)
        if rng.random() < 0.2:  # the recording runs on
            voice[round(rng.uniform(0.3, 1) * _LENGTH) :] = 0
        voice = add_noise(voice, rng, snr_db=rng.uniform(17, 50))
        yield voice, [with_background(voice, sources, rng) for _ in range(_MIXTURES_OF_EACH)]


def with_background(voice: Samples, sources: Sources, rng: Generator) -> Mixture:
    kind = rng.choice(["none", "talk", "music", "both", "noises"], p=[0.15, 0.45, 0.22, 0.08, 0.1])
    if kind == "none":
        return Mixture(voice, FAINTEST_DB)
    if kind == "both":
        sound = _broadcast(sources, rng) + rng.uniform(0.1, 0.7) * _music(sources, rng)
    else:
        sound = {"talk": _broadcast, "music": _music, "noises": _noises}[kind](sources, rng)
    sound, level_db = _placed(sound, sources, rng, far_share=0.35), rng.triangular(FAINTEST_DB, -8, 0)
    return Mixture(voice + sound * np.float32(10 ** (level_db / 20)), level_db)


def _placed(sound: Samples, sources: Sources, rng: Generator, *, far_share: float) -> Samples:
    if rng.random() < far_share:
        sound = across_a_room(sound, rng, sources.rooms)
    elif rng.random() < 0.3:
        sound = reverberate(sound, rng, direct_db=rng.uniform(5, 20))
    return _levelled(colour(sound, rng))


def _talk(sources: Sources, rng: Generator, *, longest_pause_s: float) -> Samples:
    """Return one talker's phrases in a new order, with new pauses, and in a larger or smaller voice."""
    frames = _frames(at_speed(_excerpt(sources.talkers, rng), rng.uniform(0.8, 1.1)))
    is_loud = frames.std(axis=1) > active_rms(frames.ravel()) / 10
    is_speech = np.convolve(is_loud, np.ones(9), "same") > 0
    frames, is_loud = frames[is_speech], is_loud[is_speech]
    cuts = np.flatnonzero(is_loud[:-1] & ~is_loud[1:]) + 3
    words = [each.ravel() for each in np.split(frames, cuts)]
    phrases: list[Samples] = []
    while sum(map(len, phrases)) < _LENGTH:
        first = rng.integers(len(words))
        phrase = np.concatenate(words[first : first + rng.integers(2, 10)])
        pause = round(rng.uniform(0, longest_pause_s) * SAMPLE_RATE)
        phrases.append(np.pad(phrase, (0, pause)) * np.float32(10 ** (rng.normal(0, 1.5) / 20)))
    return _levelled(np.concatenate(phrases)[:_LENGTH])


def _broadcast(sources: Sources, rng: Generator) -> Samples:
    """Return two talkers in turn, who hardly pause, and whose level is evened out as a studio does."""
    first, second = (_talk(sources, rng, longest_pause_s=rng.uniform(0, 0.6)) for _ in range(2))
    change = rng.integers(_LENGTH)
    talk = np.concatenate([first[:change], second[change:]])
    envelope = np.convolve(_frames(talk).std(axis=1), np.hanning(11) / 5, "same") + 0.1
    gain = np.repeat(envelope ** -rng.uniform(0, 0.6), _FRAME_SAMPLES)
    return _levelled(talk * gain)


def _music(sources: Sources, rng: Generator) -> Samples:
    """Return a recording at another pitch and pace, or else random notes, since the recordings are few."""
    if rng.random() < 0.3:
        return _levelled(sum(_notes(rng) for _ in range(rng.integers(1, 4))) + np.zeros(_LENGTH))
    lengths = np.sqrt([len(each) for each in sources.music])
    piece = sources.music[rng.choice(len(lengths), p=lengths / lengths.sum())]
    return _levelled(np.resize(at_speed(_excerpt([piece], rng), 2 ** rng.uniform(-0.6, 0.6)), _LENGTH))


def _notes(rng: Generator) -> Samples:
    note_samples, harmonics = round(rng.uniform(0.15, 1.5) * SAMPLE_RATE), np.arange(1, 9)
    hz = rng.uniform(55, 330) * 2 ** (rng.integers(0, 15, _LENGTH // note_samples + 1) / 12)
    cycle = np.sin(np.outer(np.linspace(0, 2 * np.pi, 4096), harmonics)) @ harmonics ** -rng.uniform(0.5, 3)
    seconds = np.arange(note_samples) / SAMPLE_RATE
    notes = cycle[(np.outer(hz, seconds) * len(cycle)).astype(int) % len(cycle)]
    return _levelled((notes * np.exp(-rng.uniform(0, 6) * seconds)).ravel()[:_LENGTH])


def _noises(sources: Sources, rng: Generator) -> Samples:
    chosen = [sources.noises[index] for index in rng.integers(len(sources.noises), size=12)]
    return _levelled(np.resize(np.concatenate(chosen), _LENGTH))


def _excerpt(recordings: list[Samples], rng: Generator) -> Samples:
    recording = recordings[rng.integers(len(recordings))]
    start = rng.integers(max(1, len(recording) - _LENGTH))
    return recording[start : start + _LENGTH]


def _frames(samples: Samples) -> Samples:
    return samples[: len(samples) // _FRAME_SAMPLES * _FRAME_SAMPLES].reshape(-1, _FRAME_SAMPLES)


def _levelled(sound: np.ndarray) -> Samples:
    return np.asarray(sound / (active_rms(sound) + 1e-9), np.float32)
