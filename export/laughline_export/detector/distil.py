"""Trains the network on a distillation set."""

from copy import deepcopy

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

from laughline.audio import SAMPLE_RATE
from laughline.detect.network import EMBEDDING_SIZE, HEADS, WINDOW_SHAPE
from laughline_export.detector.distillation_set import LAUGHTER, VIEWS, DistillationSet, log_mel
from laughline_export.detector.mel_augment import crop, degrade, mix
from laughline_export.detector.muon import Muon
from laughline_export.detector.student import SmallNetwork, fast_arithmetic

_TAUGHT_PER_BATCH, _MINED_PER_BATCH, _MIXED_PER_BATCH = 48, 16, 12
_TYPICAL_BATCHES = 4
_VIEW_SHARES = (0.33, 0.22, 0.3, 0.15)
_MUON_RATE, _ADAM_RATE, _WEIGHT_DECAY = 0.02, 0.003, 0.1
_WARM_UP_UPDATES = 50
_FINE_TUNING_PACE, _CATCH_UP_UPDATES = 0.2, 150
# The labels alone would be learnt by heart from so few laughs; imitating the teacher is what generalises.
_TEACHER_WEIGHT, _PROBE_WEIGHT = 4.0, 0.02
_HEAD_WEIGHTS = torch.tensor([1.5, 0.4, 0.15, 0.3, 0.3, 0.2])
_EASY_SCENE = 0.02  # how often a scene with no false alarm is mined, against 1 for a sure one
_SPEECH, _LOUDSPEAKER = HEADS.index("speech"), HEADS.index("loudspeaker")


class Batches:
    """Draws taught scenes at random, and scenes with no laugh by the false alarms that they gave."""

    def __init__(self, scenes: DistillationSet, rng: Generator) -> None:
        self._rng = rng
        arrays = scenes.log_mel, scenes.labels, scenes.teacher
        self._frames, self._labels, self._teacher = map(torch.from_numpy, arrays)
        self._negatives = np.flatnonzero(~np.isin(scenes.subjects, LAUGHTER))
        self._backgrounds = np.flatnonzero(
            np.isin(scenes.subjects, ("speech", "heated speech", "music", "other"))
        )
        self._alarm = np.full(len(scenes.subjects), 0.1)  # how laugh-like each scene last seemed
        hiss = 10 ** torch.from_numpy(log_mel(rng.standard_normal(60 * SAMPLE_RATE, np.float32)))
        self._hiss = hiss.unfold(0, WINDOW_SHAPE[1], 1).transpose(1, 2)

    def draw(self) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Return the windows, their labels, the teacher's embeddings, and the steps for which those hold."""
        rng, odds = self._rng, self._alarm[self._negatives] + _EASY_SCENE
        taught = rng.integers(len(self._teacher), size=_TAUGHT_PER_BATCH)
        self._drawn = np.r_[taught, rng.choice(self._negatives, _MINED_PER_BATCH, p=odds / odds.sum())]
        mel, labels, steps = self._windows(self._drawn, _VIEW_SHARES)
        scenes = torch.from_numpy(self._drawn)[:, None]
        teacher = self._teacher[scenes.clamp(max=len(self._teacher) - 1), steps].float()
        valid = (scenes < len(self._teacher))[..., None].repeat(1, steps.shape[1], 1)

        if len(self._backgrounds):  # mostly the television, which is on while someone laughs or coughs
            some = slice(_MIXED_PER_BATCH)
            behind = rng.choice(self._backgrounds, _MIXED_PER_BATCH)
            background, its_labels, _ = self._windows(behind, (0.1, 0.1, 0.1, 0.7))
            mel[some], drowned = mix(mel[some], background)
            valid[some] &= ~drowned
            for head in (_SPEECH, _LOUDSPEAKER):
                labels[some, :, head] = its_labels[..., head].where(drowned[..., 0], labels[some, :, head])

        mel, heard = degrade(mel, self._hiss[torch.randint(len(self._hiss), (len(mel),))])
        return mel, labels * heard, teacher, valid & heard

    def report(self, laugh_logits: Tensor) -> None:
        """Note how laugh-like the last batch seemed."""
        alarm = laugh_logits.detach().sigmoid().amax(1).numpy()
        self._alarm[self._drawn] = (self._alarm[self._drawn] + alarm) / 2

    def _windows(self, chosen: NDArray[np.int64], shares: tuple[float, ...]) -> tuple[Tensor, Tensor, Tensor]:
        scenes = torch.from_numpy(chosen)
        views = torch.from_numpy(self._rng.choice(len(VIEWS), len(chosen), p=shares))
        mel, steps = crop(self._frames[scenes, views])
        labels = self._labels[scenes[:, None], steps]
        labels[..., _LOUDSPEAKER] = views[:, None] == VIEWS.index("broadcast")
        return mel, labels, steps


def distil(
    scenes: DistillationSet, rng: Generator, *, updates: int, start: SmallNetwork | None = None
) -> SmallNetwork:
    """Train a new network, or fine-tune a copy of `start`."""
    torch.manual_seed(int(rng.integers(2**31)))
    student: SmallNetwork = (deepcopy(start) or SmallNetwork()).to(memory_format=torch.channels_last)
    paces = _fine_tuning_paces if start else _first_paces
    imitator = nn.Sequential(
        nn.Linear(EMBEDDING_SIZE, 256), nn.GELU(), nn.Linear(256, scenes.teacher.shape[-1])
    )
    kernels = [weight for weight in student.parameters() if weight.ndim == 4]
    others = [weight for weight in student.parameters() if weight.ndim != 4]
    muon = Muon(kernels, weight_decay=_WEIGHT_DECAY)
    adam = torch.optim.AdamW([{"params": others}, {"params": imitator.parameters()}], betas=(0.9, 0.98))
    batches = Batches(scenes, rng)

    for update in (progress := trange(updates, desc="Distilling", unit="batch", disable=None)):
        mel, labels, teacher, valid = batches.draw()
        with fast_arithmetic():
            outputs = student(mel)
            logits, imitation = outputs[..., : len(HEADS)].float(), imitator(outputs[..., len(HEADS) :])
        error = (imitation - teacher).square() * valid
        loss = _TEACHER_WEIGHT * error[..., :-1].mean() + _PROBE_WEIGHT * error[..., -1].mean()
        loss += len(HEADS) * functional.binary_cross_entropy_with_logits(logits, labels, _HEAD_WEIGHTS)
        loss.backward()

        pace, imitator_pace = paces(update, updates)
        adam.param_groups[0]["lr"], adam.param_groups[1]["lr"] = _ADAM_RATE * pace, _ADAM_RATE * imitator_pace
        adam.step()
        adam.zero_grad()
        with fast_arithmetic():
            muon.step(_MUON_RATE * pace)
        batches.report(logits[..., 0])
        progress.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
    return student


def average(one: SmallNetwork, other: SmallNetwork) -> SmallNetwork:
    """Return the mean of two networks' weights, which does better on new voices than either."""
    student, others = deepcopy(one), other.state_dict()
    student.load_state_dict({name: (own + others[name]) / 2 for name, own in one.state_dict().items()})
    return student


def typical_windows(scenes: DistillationSet, rng: Generator) -> NDArray[np.float32]:
    """Return (windows, frames, bands) mel energies, as training shows them."""
    torch.manual_seed(int(rng.integers(2**31)))
    batches = Batches(scenes, rng)
    return np.concatenate([batches.draw()[0] for _ in range(_TYPICAL_BATCHES)])


def _first_paces(update: int, updates: int) -> tuple[float, float]:
    """Return the shares of the full learning rates for the network, and for its imitator of the teacher."""
    pace = min((update + 1) / _WARM_UP_UPDATES, 1, 2 * (1 - update / updates))
    return pace, pace


def _fine_tuning_paces(update: int, updates: int) -> tuple[float, float]:
    """Return the paces for fine-tuning. The network hardly moves until its new imitator has caught up."""
    pace = _FINE_TUNING_PACE * min(((update + 1) / _CATCH_UP_UPDATES) ** 3, 1 - update / updates)
    return pace, max(pace, 1 - update / (2 * _CATCH_UP_UPDATES))
