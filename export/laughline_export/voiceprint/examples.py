"""What the student learns from: each voice as the teacher hears it close by, and as rooms deliver it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import fft
from tqdm import tqdm

from laughline.audio import Samples
from laughline.detect import HOP_SAMPLES
from laughline.detect.spectrogram import FRAMING, MEL_BANDS, MEL_BANK
from laughline.features.spectra import FRAME_SAMPLES, power_spectra
from laughline_export.augment import at_speed
from laughline_export.voiceprint.corpus import BURST_SPEEDS, BURSTS, SPEECH_SPEEDS, Speaker
from laughline_export.voiceprint.places import random_response, without_pauses
from laughline_export.voiceprint.teacher import VoiceTeacher

FRAMES = 208
_SAMPLES = (FRAMES - 1) * HOP_SAMPLES + FRAME_SAMPLES
_FFT_SIZE = 36_000  # an echo that wraps around it stands for that of the sound before
_EXCERPTS, _ROOMS_EACH, _TAUGHT_EXCERPTS = 15, 2, 4  # of each voice
_ROOMS = 1500
_PROBE_ROOMS, _PROBE_ONE_IN = 400, 10


class Examples(NamedTuple):
    log_mel: NDArray[np.float16]  # (examples, FRAMES, MEL_BANDS), with each one's peak at 0
    voices: NDArray[np.int64]  # each example's row of `teacher`
    teacher: NDArray[np.float32]  # each voice's mean embedding
    is_speech: NDArray[np.bool_]  # for each voice


def make_examples(speakers: Sequence[Speaker], responses: Sequence[Samples], rng: Generator) -> Examples:
    teacher, rooms = VoiceTeacher(), np.stack([_room(rng, responses) for _ in range(_ROOMS)])
    voices = [
        (speaker, speed)
        for speaker in speakers
        for speed in (BURST_SPEEDS if speaker.corpus == BURSTS else SPEECH_SPEEDS)
    ]
    log_mel = np.empty((len(voices), _EXCERPTS, _ROOMS_EACH, FRAMES, MEL_BANDS), np.float16)
    taught, waiting = [], []
    for i, (speaker, speed) in enumerate(tqdm(voices, "Rooms", unit="voice", disable=None)):
        sounds = [*speaker.sounds * 2, *speaker.other_sounds]  # laughs matter most, and come first
        sounds = [without_pauses(sound) for sound in sounds[:_EXCERPTS]]
        excerpts = [_excerpt(sounds[j % len(sounds)], speed, rng) for j in range(_EXCERPTS)]
        spectra = (
            fft.rfft(excerpts, _FFT_SIZE)[:, None] * rooms[rng.integers(_ROOMS, size=log_mel.shape[1:3])]
        )
        heard = fft.irfft(spectra)
        for j in np.ndindex(heard.shape[:2]):
            log_mel[i][j] = _log_mel(heard[j])
        waiting += excerpts[:_TAUGHT_EXCERPTS]
        if len(waiting) >= 64 or i == len(voices) - 1:  # the teacher is slow on a small batch
            taught.append(teacher.embed(waiting))
            waiting = []
    return Examples(
        log_mel.reshape(-1, FRAMES, MEL_BANDS),
        np.arange(len(voices)).repeat(_EXCERPTS * _ROOMS_EACH),
        np.concatenate(taught).reshape(len(voices), _TAUGHT_EXCERPTS, -1).mean(axis=1),
        np.array([speaker.corpus != BURSTS for speaker, _ in voices]),
    )


def make_probes(
    speakers: Sequence[Speaker], responses: Sequence[Samples], rng: Generator
) -> NDArray[np.float16]:
    """Return the same few excerpts in many rooms, as (rooms, excerpts, FRAMES, MEL_BANDS)."""
    talkers = [each for each in speakers if each.corpus != BURSTS][::_PROBE_ONE_IN]
    spectra = fft.rfft([_excerpt(without_pauses(each.sounds[0]), 1, rng) for each in talkers], _FFT_SIZE)
    rooms = (fft.irfft(spectra * _room(rng, responses)) for _ in range(_PROBE_ROOMS))
    return np.array([[_log_mel(excerpt) for excerpt in heard] for heard in rooms], np.float16)


def _log_mel(samples: Samples) -> NDArray[np.float32]:
    mel = power_spectra(samples[:_SAMPLES], FRAMING) @ MEL_BANK
    return np.asarray(np.log(mel / (mel.max() + 1e-20) + 1e-9))


def _room(rng: Generator, responses: Sequence[Samples]) -> NDArray[np.complex64]:
    return np.asarray(fft.rfft(random_response(rng, responses), _FFT_SIZE), np.complex64)


def _excerpt(sound: Samples, speed: float, rng: Generator) -> Samples:
    """Return a random excerpt at about that speed. A sound that is too short is repeated."""
    speed *= rng.uniform(0.98, 1.02)
    length = round(_SAMPLES * speed)
    start = rng.integers(max(1, len(sound) - length))
    return np.resize(at_speed(sound[start : start + length], speed), _SAMPLES)
