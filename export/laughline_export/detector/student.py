"""The small network as PyTorch trains it: 1.92 s of mel energies in, logits and an embedding per step out."""

import io

import torch
from torch import Tensor, nn

from laughline.detect.network import EMBEDDING_SIZE, HEADS, WINDOW_SHAPE
from laughline.detect.spectrogram import MEL_BANDS

_RANGE = 1e-6  # 60 dB under the window's peak, everything is silence
_DILATIONS = (1, 2, 4, 6, 1)


def fast_arithmetic(enabled: bool = True) -> torch.autocast:
    """Return a context that computes in bfloat16 if the processor has it, which halves the time."""
    return torch.autocast("cpu", enabled=enabled and torch.cpu.get_capabilities().get("avx512_bf16", False))


def exported(
    module: nn.Module, input_shape: list[int], input_name: str, output_names: list[str] | None = None
) -> bytes:
    """Return a module as an ONNX graph, and leave it in evaluation mode."""
    graph, example = io.BytesIO(), (torch.ones(input_shape),)
    torch.onnx.export(
        module.eval(),
        example,
        graph,
        input_names=[input_name],
        output_names=output_names,
        opset_version=17,
        dynamo=False,
    )
    return graph.getvalue()


def _layer(
    inputs: int, outputs: int, size: tuple[int, int], stride: tuple[int, int], dilation: int = 1
) -> nn.Module:
    padding = tuple((extent - step + 1) // 2 * dilation for extent, step in zip(size, stride, strict=True))
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class SmallNetwork(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.spectral = nn.Sequential(
            nn.Conv2d(2, 16, 4, 2, 1),  # normalising so large a map would slow training by a sixth
            nn.ReLU(inplace=True),
            _layer(16, 32, (3, 3), (2, 2)),
            _layer(32, 48, (3, 3), (1, 2)),
        )
        # From here time runs along the width, which onnxruntime vectorises.
        self.to_steps = _layer(48 * MEL_BANDS // 8, EMBEDDING_SIZE, (1, 2), (1, 2))
        self.temporal = nn.ModuleList(
            _layer(EMBEDDING_SIZE, EMBEDDING_SIZE, (1, 3), (1, 1), dilation) for dilation in _DILATIONS
        )
        self.heads = nn.Linear(EMBEDDING_SIZE, len(HEADS))

    def forward(self, mel: Tensor) -> Tensor:
        # Relative to the peak, the level is gone; less each band's mean, most of the microphone is too.
        level = torch.log(mel / (mel.amax((1, 2), keepdim=True) + 1e-12) + _RANGE) / 4 + 2
        hidden = torch.stack([level, level - level.mean(1, keepdim=True)], 1)
        hidden = self.spectral(hidden.contiguous(memory_format=torch.channels_last))
        hidden = self.to_steps(hidden.permute(0, 3, 1, 2).flatten(1, 2).unsqueeze(2))
        for layer in self.temporal:
            hidden = hidden + layer(hidden)
        embedding = hidden.squeeze(2).transpose(1, 2) / 2
        return torch.cat([self.heads(embedding), embedding], 2)

    def to_onnx(self) -> bytes:
        return exported(self, WINDOW_SHAPE, "mel")
