"""Fine-tunes the large encoder on scenes that are mixed afresh for each batch."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch.nn import functional
from tqdm import trange

from laughline.audio import SAMPLE_RATE, Samples
from laughline.detect import STEP_SAMPLES
from laughline.detect.encoder import ENCODER_STEPS
from laughline.detect.network import HEADS
from laughline_export.augment import across_a_room, add_noise, at_speed, colour, reverberate
from laughline_export.detector.broadcast import through_a_loudspeaker, transmitted
from laughline_export.detector.corpus import CorpusClip
from laughline_export.detector.encoder import WhisperEncoder
from laughline_export.detector.scenes import SceneMixer, Subject

_BATCH = 16
_SHARES: dict[Subject, float] = {
    "laugh": 0.36, "crowd": 0.04, "distress": 0.11, "exclamation": 0.06, "speech": 0.1, "heated speech": 0.11,
    "vowel": 0.01, "syllables": 0.02, "cough": 0.08, "cry": 0.03, "call": 0.04, "music": 0.01, "other": 0.03,
}  # fmt: skip
_VIEW_SHARES = {"close": 0.28, "near": 0.14, "far": 0.44, "broadcast": 0.14}
_HEAD_WEIGHTS = torch.tensor([1.5, 0.4, 0.2, 0.3, 0.3, 0.15])
_LAYER_RATE, _HEAD_RATE = 7e-5, 3e-3
_WARM_UP_UPDATES = 30  # while the new heads still give the layers no useful gradient


def fine_tune(clips: Sequence[CorpusClip], rng: Generator, *, updates: int) -> WhisperEncoder:
    """Return the pretrained encoder, with its upper layers taught to tell the HEADS at each step."""
    torch.manual_seed(int(rng.integers(2**31)))
    encoder, mixer = WhisperEncoder(), SceneMixer(clips, rng)
    groups = [{"params": encoder.tuned.parameters()}, {"params": encoder.heads.parameters()}]
    adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    layers, heads = adam.param_groups
    for update in (progress := trange(updates, desc="Fine-tuning the encoder", unit="batch", disable=None)):
        examples = [_example(mixer, subject, rng) for subject in mixer.subjects(_SHARES, _BATCH)]
        samples, labels = (torch.from_numpy(np.array(column)) for column in zip(*examples, strict=True))
        loss = functional.binary_cross_entropy_with_logits(encoder(samples)[1], labels, _HEAD_WEIGHTS)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(encoder.parameters(), 1)
        remaining = 1 - update / updates
        layers["lr"] = _LAYER_RATE * min((update + 1) / _WARM_UP_UPDATES, remaining)
        heads["lr"] = _HEAD_RATE * remaining
        adam.step()
        adam.zero_grad()
        progress.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
    return encoder


def _example(mixer: SceneMixer, subject: Subject, rng: Generator) -> tuple[Samples, NDArray[np.float32]]:
    """Return a scene as some microphone would hear it, and its (steps, HEADS) labels."""
    scene = mixer.scene(subject, ENCODER_STEPS * STEP_SAMPLES / SAMPLE_RATE)
    samples, labels = scene.samples, scene.labels()
    view = rng.choice(list(_VIEW_SHARES), p=list(_VIEW_SHARES.values()))
    if view == "broadcast":
        samples = through_a_loudspeaker(transmitted(samples, rng), rng)
        labels[:, HEADS.index("loudspeaker")] = 1
    if view == "near":
        samples = reverberate(samples, rng)
    elif view != "close":
        samples = across_a_room(samples, rng, mixer.responses)
    if view != "close" or rng.random() < 0.5:
        samples = add_noise(colour(samples, rng), rng, snr_db=rng.uniform(8, 40))
    # Half of the corpus's coughs came by telephone, so a missing treble must not mean a cough.
    if rng.random() < 0.15:
        samples = np.resize(at_speed(at_speed(samples, 2), 0.5), len(samples))
    # A stream starts in digital silence, and a noise gate makes it too.
    if rng.random() < 0.15:
        silent_steps = int(rng.integers(ENCODER_STEPS // 2))
        samples[: silent_steps * STEP_SAMPLES] = labels[:silent_steps] = 0
    return samples, labels
