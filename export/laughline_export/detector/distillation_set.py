"""What the network learns from: scenes as mel frames, with each step's labels and teacher embedding."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage, special
from sklearn.decomposition import PCA
from tqdm import tqdm

from laughline.audio import SAMPLE_RATE, Samples
from laughline.detect import HOP_SAMPLES, STEP_SAMPLES
from laughline.detect.network import FRAMES_PER_STEP
from laughline.detect.spectrogram import FRAMING, LOOK_BACK_FRAMES, MEL_BANDS, MEL_BANK
from laughline.features.spectra import power_spectra
from laughline_export.augment import across_a_room, reverberate
from laughline_export.detector.broadcast import through_a_loudspeaker, transmitted
from laughline_export.detector.corpus import CorpusClip
from laughline_export.detector.relabelling import relabel_bursts
from laughline_export.detector.scenes import SceneMixer, Subject
from laughline_export.detector.teacher import WIDTH, WhisperTeacher
from laughline_export.evaluation.learners import logistic

SCENE_STEPS = 32
VIEWS = ("close", "near", "far", "broadcast")
LAUGHTER = ("laugh", "crowd", "ambiguous")  # the subjects that may hold a laugh
_TEACHER_COMPONENTS = 127  # and the probe's logit makes 128
_TAUGHT_SHARES: dict[Subject, float] = {
    "laugh": 0.33, "crowd": 0.04, "ambiguous": 0.04, "distress": 0.12, "exclamation": 0.07, "speech": 0.09,
    "heated speech": 0.1, "vowel": 0.01, "syllables": 0.02, "cough": 0.09, "cry": 0.03, "call": 0.03,
    "music": 0.01, "other": 0.02,
}  # fmt: skip
# False alarms are mined among these as well, so the sounds that fill a day have more room.
_UNTAUGHT_SHARES: dict[Subject, float] = {
    "speech": 0.2, "heated speech": 0.28, "vowel": 0.02, "syllables": 0.04, "cough": 0.14, "distress": 0.05,
    "exclamation": 0.05, "cry": 0.04, "call": 0.03, "music": 0.03, "other": 0.12,
}  # fmt: skip
_SCENE_SHAPE = (len(VIEWS), SCENE_STEPS * FRAMES_PER_STEP, MEL_BANDS)
_BLOCK_SCENES, _BATCH = 400, 8
_PROBE_STEPS = 120_000
_FINE_TUNING_STREAM = 4  # of random numbers; those below it are taken
_SURE_LAUGH_COPIES = 4  # which doubles their share of the laughs, to a third


@dataclass(frozen=True)
class DistillationSet:
    """Scenes to learn from. The first len(teacher) have the teacher's embedding; the rest hold no laugh."""

    log_mel: NDArray[np.float16]  # (scenes, VIEWS, frames, bands)
    labels: NDArray[np.float32]  # (scenes, steps, heads); the loudspeaker's goes with the view, and is 0 here
    teacher: NDArray[np.float16]  # (taught scenes, steps, components + 1)
    subjects: NDArray[np.str_]


def log_mel(samples: Samples) -> NDArray[np.float32]:
    """Return the frames that the device's spectrogram holds for these samples, as log10 energies."""
    power = power_spectra(np.pad(samples, (LOOK_BACK_FRAMES * HOP_SAMPLES, 0)), FRAMING)
    return np.asarray(np.log10(power @ MEL_BANK + 1e-12, dtype=np.float32))


class _Block(NamedTuple):
    subjects: NDArray[np.str_]
    labels: NDArray[np.float32]
    embeddings: NDArray[np.float16]
    sounding: NDArray[np.float32]  # (scenes, steps): the share of each step in which the subject sounds
    sources: NDArray[np.object_]


def prepare(
    clips: Sequence[CorpusClip],
    seed: int,
    *,
    taught: int,
    untaught: int,
    for_fine_tuning: bool = False,
    block_scenes: int = _BLOCK_SCENES,
) -> DistillationSet:
    """Mix that many blocks of scenes. Each has a seed of its own, so more blocks leave the rest unchanged.

    Scenes for fine-tuning are new ones, which lean on the laughs that are surely laughs.
    """
    teacher, stream = WhisperTeacher(), _FINE_TUNING_STREAM if for_fine_tuning else 0
    if for_fine_tuning:
        sure = [clip for clip in clips if clip.source.role == "laugh" and not clip.source.is_amusement]
        clips = [*clips, *sure * _SURE_LAUGH_COPIES]
    keys = [(seed, stream, n) for n in range(taught)] + [(seed, stream + 1, n) for n in range(untaught)]
    frames = np.empty((taught + untaught, block_scenes, *_SCENE_SHAPE), np.float16)
    blocks = [
        _block(clips, teacher if index < taught else None, np.random.default_rng(key), frames[index])
        for index, key in enumerate(tqdm(keys, "Mixing scenes", unit="block", disable=None))
    ]
    subjects, labels, embeddings, sounding, sources = map(np.concatenate, zip(*blocks, strict=True))
    known = slice(len(embeddings))
    laughter = labels[known, :, 0]
    compressed = _compress_and_relabel(embeddings, laughter, subjects, np.random.default_rng(seed))
    if for_fine_tuning:
        relabel_bursts(laughter, sounding[known], embeddings, subjects[known], sources[known])
    return DistillationSet(frames.reshape(-1, *_SCENE_SHAPE), labels, compressed, subjects)


def _block(
    clips: Sequence[CorpusClip], teacher: WhisperTeacher | None, rng: Generator, frames: NDArray[np.float16]
) -> _Block:
    """Fill `frames`. The teacher hears each scene close up only, so the network learns to ignore the room."""
    mixer = SceneMixer(clips, rng)
    subjects = mixer.subjects(_TAUGHT_SHARES if teacher else _UNTAUGHT_SHARES, len(frames))
    scenes = [mixer.scene(subject, SCENE_STEPS * STEP_SAMPLES / SAMPLE_RATE) for subject in subjects]
    for index, scene in enumerate(scenes):
        frames[index] = [log_mel(view) for view in _views(scene.samples, mixer.responses, rng)]
    embeddings = [np.empty((0, SCENE_STEPS, WIDTH), np.float16)]
    if teacher:
        sounds = [scene.samples for scene in scenes]
        embeddings += [teacher.embed(sounds[at : at + _BATCH]) for at in range(0, len(sounds), _BATCH)]
    return _Block(
        np.array(subjects),
        np.array([scene.labels() for scene in scenes]),
        np.concatenate(embeddings),
        np.array([scene.sounding.reshape(SCENE_STEPS, -1).mean(axis=1) for scene in scenes], np.float32),
        np.array([scene.source for scene in scenes]),
    )


def _views(close: Samples, responses: Sequence[Samples], rng: Generator) -> list[Samples]:
    """Return the VIEWS. Microphones and noise come later, in the mel domain, where they cost less."""
    near = reverberate(close, rng) if rng.random() < 0.5 else across_a_room(close, rng, responses)
    played = through_a_loudspeaker(transmitted(close, rng), rng)
    played = reverberate(played, rng) if rng.random() < 0.35 else across_a_room(played, rng, responses)
    return [close, near, across_a_room(close, rng, responses), played]


def _compress_and_relabel(
    embeddings: NDArray[np.float16], laughter: NDArray[np.float32], subjects: NDArray[np.str_], rng: Generator
) -> NDArray[np.float16]:
    """Compress the teacher's embeddings. A probe on them takes what is no laugh out of `laughter`."""
    taught = subjects[: len(embeddings), None]
    steps = embeddings.reshape(-1, embeddings.shape[-1])
    certain = np.flatnonzero(~np.isin(taught, ("ambiguous", "crowd")) & np.isin(laughter, (0, 1)))
    sample = rng.choice(certain, min(_PROBE_STEPS, len(certain)), replace=False)
    rows = steps[sample].astype(np.float32)
    pca = PCA(_TEACHER_COMPONENTS, svd_solver="covariance_eigh").fit(rows)
    probe = logistic(0.01, class_weight="balanced").fit(rows, laughter.ravel()[sample])

    # Half-way to whitening: the strongest components are phonetic, and must not drown the rest.
    scale = pca.explained_variance_**0.25 * np.mean(pca.explained_variance_**0.5) ** 0.5
    compressed = np.empty((*laughter.shape, _TEACHER_COMPONENTS + 1), np.float16)
    for index, embedding in enumerate(embeddings):
        centred = embedding.astype(np.float32) - pca.mean_
        logits = ndimage.uniform_filter1d(embedding @ probe.coef_[0] + probe.intercept_[0], 3)
        compressed[index] = np.column_stack([centred @ pca.components_.T / scale, logits])
    logits = ndimage.uniform_filter1d(compressed[..., -1].astype(np.float32), 3, axis=1)
    # A laugh's label stands unless the probe doubts it; an ambiguous burst is a laugh only if it is sure.
    laughter *= np.select(
        [taught == "laugh", taught == "ambiguous"],
        [np.minimum(1, 2 * special.expit(logits)), special.expit(logits - 2)],
        1,
    )
    return compressed
