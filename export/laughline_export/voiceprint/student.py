"""The network that ships: mel energies of any length in, one unit vector out."""

import io

import torch
from torch import Tensor, nn

from laughline.detect.spectrogram import MEL_BANDS

EMBEDDING_SIZE = 128
_WIDTH, _POOLED = 160, 384
_RANGE = 1e-5  # 50 dB under the peak, everything is silence
_BROAD_SHAPES = 5  # the cosines across the bands that a microphone's response mostly consists of


def _layer(inputs: int, outputs: int, size: int, stride: int = 1, dilation: int = 1) -> nn.Module:
    padding = (size - stride + 1) // 2 * dilation
    convolution = nn.Conv2d(inputs, outputs, (1, size), (1, stride), (0, padding), dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


class VoiceStudent(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        angles = torch.pi * (torch.arange(MEL_BANDS)[:, None] + 0.5) / MEL_BANDS
        shapes = nn.functional.normalize(torch.cos(angles * torch.arange(_BROAD_SHAPES)), dim=0)
        self.register_buffer("broad", shapes @ shapes.T)
        self.front = nn.Sequential(_layer(MEL_BANDS, _WIDTH, 4, 2), _layer(_WIDTH, _WIDTH, 2, 2))
        self.middle = nn.ModuleList([_layer(_WIDTH, _WIDTH, 3), _layer(_WIDTH, _WIDTH, 1)])
        self.wide = _layer(_WIDTH, _POOLED, 1)
        self.head = nn.Sequential(
            nn.BatchNorm1d(2 * _POOLED, affine=False),
            nn.Dropout(0.1),
            nn.Linear(2 * _POOLED, EMBEDDING_SIZE),
        )

    def forward(self, mel: Tensor) -> Tensor:
        return nn.functional.normalize(self.head(self.pooled(mel)))

    def pooled(self, mel: Tensor) -> Tensor:
        """Return the mean and the spread, over time, of what the last layer hears."""
        # Without the level and the broad shape of the mean spectrum, little of a microphone is left.
        level = torch.log(mel / (mel.amax((1, 2), keepdim=True) + 1e-20) + _RANGE)
        level = level - (level.mean(1)[:, None] * self.broad).sum(2)[:, None]
        hidden = self.front(level[:, None].permute(0, 3, 1, 2))
        for layer in self.middle:
            hidden = hidden + layer(hidden)
        hidden = self.wide(hidden).permute(0, 2, 3, 1).squeeze(1).float()
        mean = hidden.mean(1)
        spread = ((hidden * hidden).mean(1) - mean * mean).clamp(min=1e-4).sqrt()
        return torch.cat([mean, spread], 1)

    def to_onnx(self) -> bytes:
        graph = io.BytesIO()
        torch.onnx.export(
            self.eval(),
            (torch.ones(1, 192, MEL_BANDS),),
            graph,
            input_names=["mel"],
            dynamic_axes={"mel": {1: "frames"}},
            opset_version=17,
            dynamo=False,
        )
        return graph.getvalue()
