"""The large encoder as PyTorch trains it: Whisper's, from samples to a logit for each step and head."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import WhisperFeatureExtractor, WhisperModel

from laughline.detect import SLOTS_PER_STEP
from laughline.detect.encoder import ENCODER_SHAPE, ENCODER_STEPS, VOICE_OUTPUT
from laughline.detect.network import HEADS
from laughline_export.detector.student import exported, fast_arithmetic
from laughline_export.detector.teacher import WHISPER, WIDTH

# The lower layers stay as they were pretrained, at Whisper's own 20 ms. The rest read pairs of those
# frames, which halves their cost.
FROZEN_LAYERS = 2
_RANGE = 1e-7  # 70 dB under the window's peak, everything is silence
_PRIOR_LOGIT = -2.0


class WhisperLogMel(nn.Module):  # type: ignore[misc]
    """Computes Whisper's input, but relative to the window's peak, so that the gain does not matter."""

    def __init__(self) -> None:
        super().__init__()
        whisper = WhisperFeatureExtractor()
        self.hop_samples, size = whisper.hop_length, whisper.n_fft
        # As a convolution, the transform needs no operator that an onnxruntime may lack.
        basis = np.fft.rfft(np.diag(np.hanning(size + 1)[:-1])).T
        self.basis = torch.tensor(np.r_[basis.real, basis.imag][:, None], dtype=torch.float32)
        self.bank = torch.tensor(whisper.mel_filters.T[..., None], dtype=torch.float32)

    def forward(self, samples: Tensor) -> Tensor:
        padding = (self.basis.shape[-1] - 1) // 2
        parts = functional.conv1d(samples[:, None], self.basis, stride=self.hop_samples, padding=padding)
        mel = functional.conv1d((parts * parts).unflatten(1, (2, -1)).sum(1), self.bank)
        return (torch.log10(mel / (mel.amax((1, 2), keepdim=True) + 1e-20) + _RANGE) + 5) / 4


class WhisperEncoder(nn.Module):  # type: ignore[misc]
    """Whisper's encoder with its position table cut to one window, and a linear layer for the heads."""

    def __init__(self) -> None:
        super().__init__()
        whisper = WhisperModel.from_pretrained(WHISPER).encoder
        self.log_mel = WhisperLogMel()
        self.convolutions = nn.Sequential(whisper.conv1, nn.GELU(), whisper.conv2, nn.GELU())
        self.positions = whisper.embed_positions.weight[: ENCODER_STEPS * SLOTS_PER_STEP].detach().clone()
        self.frozen, self.tuned = whisper.layers[:FROZEN_LAYERS], whisper.layers[FROZEN_LAYERS:]
        self.convolutions.requires_grad_(False)
        self.frozen.requires_grad_(False)
        self.heads = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, len(HEADS)))
        nn.init.constant_(self.heads[-1].bias, _PRIOR_LOGIT)

    def forward(self, samples: Tensor) -> tuple[Tensor, Tensor]:
        """Return the features of the voice, and the logits."""
        log_mel, first = self.log_mel(samples), self.frozen[0]
        with fast_arithmetic(self.training):
            frames = self.convolutions(log_mel).transpose(1, 2)
            hidden = frames + self.positions
            # The first layer is spelt out for its hidden units. Later layers tell voices apart less well.
            hidden = hidden + first.self_attn(first.self_attn_layer_norm(hidden))[0]
            units = first.activation_fn(first.fc1(first.final_layer_norm(hidden)))
            hidden = hidden + first.fc2(units)
            for layer in self.frozen[1:]:
                hidden = layer(hidden, None)
            hidden = hidden.unflatten(1, (-1, 2)).mean(2)
            for layer in self.tuned:
                hidden = layer(hidden, None)
        voice = torch.cat([frames.mean(1), frames.std(1, correction=0), units.mean(1)], 1)
        return voice, self.heads(hidden.float()).unflatten(1, (ENCODER_STEPS, -1)).mean(2)

    def to_onnx(self) -> bytes:
        return exported(self, ENCODER_SHAPE, "samples", [VOICE_OUTPUT, "logits"])
