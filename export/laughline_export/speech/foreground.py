"""Trains the network that tells a speaker from what sounds behind them. It needs the `distil` group.

    python -m laughline_export.speech.foreground ../shared/data

It learns from the training splits alone, which the speech model's card credits.
"""

from pathlib import Path

import click
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from laughline.audio import Samples
from laughline.features.signals import Signal
from laughline.features.speech.foreground import DILATIONS, STEP_FRAMES, WEIGHTS_FILE, cues
from laughline.features.speech.frames import SpeechFramer
from laughline.features.speech.meter import SLIP_SEMITONES
from laughline.features.speech.tracks import Tracks
from laughline_export.speech.mixtures import Sources, scenes, training_sources

_SCENES, _EPOCHS, _BATCH, _WIDTH = 1000, 24, 8, 32
# For each frame: the log-odds of sounding and of the speaker's pitch, and the background's level in bels.
_OUTPUTS = 3
_ANSWERS = 5  # those three, its pitch in units of the speaker's spread, and whether that pitch would count
_SAME_PITCH_SEMITONES = 0.7
_NARROWING = (0.55, 1.25)


class ForegroundNetwork(nn.Module):  # type: ignore[misc]
    """What `laughline.features.speech.foreground` runs, with its weights under the same names."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.first = nn.Parameter(torch.randn(inputs, _WIDTH) / inputs**0.5)
        self.layers = nn.Parameter(torch.randn(len(DILATIONS), 4, _WIDTH, _WIDTH) * 0.04)
        self.biases = nn.Parameter(torch.zeros(len(DILATIONS), _WIDTH))
        self.last = nn.Parameter(torch.randn(_WIDTH, STEP_FRAMES * _OUTPUTS) * 0.02)
        self.last_bias = nn.Parameter(torch.zeros(STEP_FRAMES * _OUTPUTS))

    def forward(self, frames: Tensor) -> Tensor:
        hidden = frames.reshape(len(frames), -1, len(self.first)) @ self.first
        for dilation, (before, now, after, whole), bias in zip(
            DILATIONS, self.layers, self.biases, strict=True
        ):
            kernel = torch.stack([before, now, after]).permute(2, 1, 0)[:, :, None]
            nearby = nn.functional.conv2d(
                hidden[:, None].permute(0, 3, 1, 2), kernel, padding=(0, dilation), dilation=(1, dilation)
            )
            overall = hidden.mean(1, keepdim=True) @ whole + bias
            hidden = hidden + torch.relu(nearby[:, :, 0].transpose(1, 2) + overall)
        return (hidden @ self.last + self.last_bias).reshape(len(frames), -1, _OUTPUTS)


def example(alone: Tracks, mixed: Tracks, background_db: float, rng: Generator) -> Signal:
    """Return (frames, cues + answers): what the network reads of a mixture, and what `_loss` judges it by."""
    is_same = (alone.f0_hz > 0) & (np.abs(mixed.semitones - alone.semitones) < _SAME_PITCH_SEMITONES)
    median = np.median(alone.semitones[alone.voiced])
    own, heard = alone.semitones - median, mixed.semitones - median
    is_in_register = np.abs(own) < SLIP_SEMITONES
    # Patients speak more flatly than these talkers, so the speaker's range is often narrowed.
    narrowing = rng.uniform(*_NARROWING)
    heard = np.where(is_same & is_in_register, narrowing * heard, heard)
    mixed.semitones = heard + median
    spread = narrowing * own[alone.voiced & is_in_register].std()
    answers = [
        alone.sounding,
        alone.voiced & is_same,
        np.full(len(own), background_db / 10),
        heard / spread,
        mixed.voiced & (np.abs(heard) < SLIP_SEMITONES),
    ]
    rows = np.column_stack([cues(mixed), *answers]).astype(np.float32)
    return rows[: len(rows) // STEP_FRAMES * STEP_FRAMES]


def _loss(outputs: Tensor, answers: Tensor) -> Tensor:
    """Weigh the errors in each frame, in the background's level, and in the spread of the pitches kept."""
    frames = nn.functional.binary_cross_entropy_with_logits(outputs[..., :2], answers[..., :2])
    _, _, background, pitches, is_counted = answers.unbind(2)
    level = nn.functional.smooth_l1_loss(outputs[..., 2].mean(1), background[:, 0], beta=0.3)
    kept = is_counted * torch.sigmoid(3 * outputs[..., 1]) + 1e-6
    kept = kept / kept.sum(1, keepdim=True)
    variance = (kept * pitches**2).sum(1) - (kept * pitches).sum(1) ** 2  # the speaker's own is 1
    return frames + 0.1 * level + 0.3 * (torch.log(variance + 1e-3) / 2).abs().mean()


def train(examples: Tensor, epochs: int = _EPOCHS) -> dict[str, Signal]:
    torch.manual_seed(0)
    network = ForegroundNetwork(STEP_FRAMES * (examples.shape[2] - _ANSWERS))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    batches = [batch for _ in range(epochs) for batch in torch.randperm(len(examples)).split(_BATCH)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=len(batches), pct_start=0.1)
    for batch in batches:
        optimiser.zero_grad()
        _loss(network(examples[batch, :, :-_ANSWERS]), examples[batch, :, -_ANSWERS:]).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        schedule.step()
    return {name: value.detach().numpy() for name, value in network.named_parameters()}


def make_examples(sources: Sources, count: int = _SCENES) -> Tensor:
    examples, rng = [], np.random.default_rng(0)
    for voice, mixtures in scenes(sources, count, rng):
        alone = _tracks(voice)
        examples += [example(alone, _tracks(each.samples), each.background_db, rng) for each in mixtures]
    return torch.from_numpy(np.array(examples))


def _tracks(samples: Samples) -> Tracks:
    return Tracks(SpeechFramer().push(samples, last=True))


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    np.savez(WEIGHTS_FILE, allow_pickle=False, **train(make_examples(training_sources(data))))


if __name__ == "__main__":
    main()
