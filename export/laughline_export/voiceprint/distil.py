"""Teaches the student to name each voice from across a room, and to place it where the teacher does."""

import math
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

from laughline_export.detector.muon import Muon
from laughline_export.detector.student import fast_arithmetic
from laughline_export.voiceprint.discriminant import fit_discriminant
from laughline_export.voiceprint.examples import FRAMES, Examples
from laughline_export.voiceprint.student import EMBEDDING_SIZE, VoiceStudent

_BATCH, _CROP_FRAMES = 128, 144
_MARGIN, _SCALE = 0.2, 24  # of the additive-margin softmax (Wang et al., 2018)
_FINISH_STRIDE = 3
_MUON_RATE, _ADAM_RATE = 0.02, 4e-3


class Stage(NamedTuple):
    updates: int
    teacher_weight: float
    margin_updates: int  # over which the margin grows
    rate: float  # a share of the full rates
    decay_share: float  # of the updates, over which the rates fall to nothing


# The teacher leads at first. It is itself misled by microphones, so the second stage leans on it less.
STAGES = (Stage(1000, 6, 333, 1, 0.7), Stage(1700, 2, 50, 0.7, 0.5))


def distil(examples: Examples, probes: NDArray[np.float16], *, seed: int, effort: float = 1) -> VoiceStudent:
    torch.manual_seed(seed)
    student = VoiceStudent()
    for i, stage in enumerate(STAGES):
        if i:
            torch.manual_seed(seed + i)  # so that a stage can be run again from the weights before it
        teach(student, examples, stage._replace(updates=max(1, round(stage.updates * effort))))
    torch.manual_seed(seed + len(STAGES))
    finish(student.eval(), examples, probes)
    return student


def teach(student: VoiceStudent, examples: Examples, stage: Stage) -> None:
    log_mel, voices = torch.from_numpy(examples.log_mel), torch.from_numpy(examples.voices)
    targets = _targets(examples)
    centres = nn.Parameter(targets.clone())
    matrices = [weight for weight in student.parameters() if weight.ndim > 1]
    muon = Muon(matrices, weight_decay=0.05)
    adam = torch.optim.Adam([centres, *(weight for weight in student.parameters() if weight.ndim == 1)])
    grain = torch.empty(2 * _BATCH, _CROP_FRAMES, log_mel.shape[2]).log_normal_(0, 0.6)
    for update in trange(stage.updates, desc="Learning", unit="update", disable=None):
        rows = torch.randint(len(voices), (_BATCH,))
        start, noise = int(torch.randint(FRAMES - _CROP_FRAMES, ())), grain[update % _BATCH :][:_BATCH]
        mel = _degraded(log_mel[rows, start : start + _CROP_FRAMES].float().exp(), noise)
        with fast_arithmetic():
            embeddings = student(mel).float()
        margins = (
            functional.one_hot(voices[rows], len(targets)) * _MARGIN * min(1, update / stage.margin_updates)
        )
        cosines = embeddings @ functional.normalize(centres).T
        loss = functional.cross_entropy(_SCALE * (cosines - margins), voices[rows])
        (loss - stage.teacher_weight * (embeddings * targets[voices[rows]]).sum(1).mean()).backward()
        pace = stage.rate * min(1, (update + 1) / 30, (1 - update / stage.updates) / stage.decay_share)
        adam.param_groups[0]["lr"] = _ADAM_RATE * pace
        adam.step()
        adam.zero_grad()
        with fast_arithmetic():
            muon.step(_MUON_RATE * pace)


def finish(student: VoiceStudent, examples: Examples, probes: NDArray[np.float16]) -> None:
    """Replace the head, which only had to name the training voices, with one that suits strangers."""

    def pooled(log_mel: NDArray[np.float16], *, alike: bool) -> NDArray[np.float32]:
        mel = torch.from_numpy(log_mel).float().exp()
        mel = _degraded(mel, torch.empty_like(mel[0]).log_normal_(0, 0.6), alike=alike)
        with torch.no_grad(), fast_arithmetic():
            return np.asarray(student.pooled(mel))

    rows = np.flatnonzero(examples.is_speech[examples.voices])[::_FINISH_STRIDE]
    batches = np.array_split(rows, math.ceil(len(rows) / _BATCH))
    features = np.concatenate([pooled(examples.log_mel[batch], alike=False) for batch in batches])
    places = np.array([pooled(room, alike=True).mean(0) for room in probes])
    weights, bias = fit_discriminant(features, examples.voices[rows], places)
    student.head = nn.Linear(*weights.shape[::-1])
    student.head.load_state_dict({"weight": torch.from_numpy(weights), "bias": torch.from_numpy(bias)})


def _targets(examples: Examples) -> Tensor:
    """Return the teacher's voices about the mean of their kind, on its main axes, half whitened."""
    teacher, is_speech = torch.from_numpy(examples.teacher).clone(), torch.from_numpy(examples.is_speech)
    for kind in (is_speech, ~is_speech):
        teacher[kind] -= teacher[kind].mean(0)
    variances, axes = torch.linalg.eigh(teacher.T @ teacher)
    return functional.normalize((teacher @ axes / variances.clamp(min=1e-6) ** 0.25)[:, -EMBEDDING_SIZE:])


def _degraded(mel: Tensor, noise: Tensor, *, alike: bool = False) -> Tensor:
    """Add another microphone and another noise, so that a recording's own give nothing away."""
    count, bands = 1 if alike else len(mel), mel.shape[2]
    band = torch.arange(bands)

    def uniform(low: float, high: float) -> Tensor:
        return torch.empty(count, 1, 1).uniform_(low, high)

    def curve(knots: int) -> Tensor:
        return functional.interpolate(torch.randn(count, 1, knots), bands, mode="linear", align_corners=True)

    response = 0.35 * curve(5) + 0.25 * curve(14) + 0.08 * curve(bands)  # in bels
    # Some microphones also lose the bass, lose the treble, or have a notch.
    response -= torch.where(uniform(0, 1) < 0.25, 0.25 * (uniform(2, 9) - band).clamp(0, 10), 0.0)
    response -= torch.where(uniform(0, 1) < 0.2, (band - uniform(46, 63)).clamp(0, 4), 0.0)
    has_notch = uniform(0, 1) < 0.3
    is_in_notch = (band - uniform(0, bands)).abs() < uniform(0, 3)
    response -= torch.where(has_notch & is_in_notch, 1.5, 0.0)
    mel *= 10**response
    colour = 10 ** (0.5 * curve(4) - uniform(0, 4) * band / bands)  # white to brown, after pre-emphasis
    colour = colour * mel.mean((1, 2), keepdim=True) / colour.mean(2, keepdim=True) / 10 ** uniform(0.8, 4)
    return mel.addcmul_(noise, colour)
